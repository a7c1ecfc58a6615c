import { ExactNumber, isJsonObject, stringifyJson } from '#contract';
import type { Json, JsonObject, ParameterStyle, Serialization } from '#contract';
import { mediaTypeOf } from '../media-type.js';
import type { Escape } from './escaping.js';

/** A name and a value, both escaped. */
export type Pair = [name: string, value: string];

const DELIMITERS: Partial<Record<ParameterStyle, string>> = {
  spaceDelimited: ' ',
  pipeDelimited: '|',
  tabDelimited: '\t',
};

/** Within the 21 digits that the format below keeps, and the range of a double. */
const WITH_EXPONENT = /^-?[\d.]{1,21}e[+-]?[0-2]?\d{1,2}$/i;
const PLAIN_DECIMAL = new Intl.NumberFormat('en', { useGrouping: false, maximumSignificantDigits: 21 });

/** No style says how to write a structure inside a structure, so that is JSON. */
export function textOf(value: Json): string {
  if (value === null) return '';
  if (typeof value === 'number' || value instanceof ExactNumber) return digitsOf(String(value));
  return typeof value === 'object' ? stringifyJson(value) : String(value);
}

/** Outside JSON, many services do not read an exponent such as that of `1e-7`. */
function digitsOf(text: string): string {
  return WITH_EXPONENT.test(text) ? PLAIN_DECIMAL.format(text as `${number}`) : text;
}

function itemText(item: Json, { itemStyle }: Pick<Serialization, 'itemStyle'>): string {
  return itemStyle && Array.isArray(item)
    ? item.map(textOf).join(DELIMITERS[itemStyle] ?? ',')
    : textOf(item);
}

export function textIn(mediaType: string, value: Json): string {
  return mediaTypeOf(mediaType).kind === 'json' ? stringifyJson(value) : textOf(value);
}

/** An argument by name. A parameter may well be called `constructor`, which every object inherits. */
export function valueOf(values: JsonObject, name: string): Json | undefined {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}

/** The styles of a path or a header, which make one piece of text. */
export function writeText(name: string, value: Json, how: Serialization, escape: Escape): string {
  if (how.mediaType) return escape(textIn(how.mediaType, value));
  if (how.style === 'matrix') {
    const pairs = writePairs(name, value, how, escape);
    return pairs.map(([key, text]) => (text ? `;${key}=${text}` : `;${key}`)).join('');
  }
  if (how.style === 'label') return `.${join(value, how.explode ? '.' : ',', how, escape)}`;
  return join(value, delimiterOf(how, escape), how, escape);
}

/** The styles of a query, a cookie or a form. As in RFC 6570, an empty array or object makes no pair. */
export function writePairs(name: string, value: Json, how: Serialization, escape: Escape): Pair[] {
  if (how.mediaType) return [[escape(name), escape(textIn(how.mediaType, value))]];
  if (value === null) return [];
  if (typeof value !== 'object' || value instanceof ExactNumber)
    return [[escape(name), escape(textOf(value))]];
  if (how.style === 'deepObject') return bracketed(name, value, escape);
  if (Object.keys(value).length === 0) return [];

  if (!how.explode) return [[escape(name), join(value, delimiterOf(how, escape), how, escape)]];
  if (Array.isArray(value)) return value.map((item) => [escape(name), escape(itemText(item, how))]);
  return Object.entries(value).flatMap(([key, member]) => dotted(key, member, escape));
}

/** Whether the value's own keys become names on the wire. */
export function spreadsKeys(value: Json, how: Serialization): value is JsonObject {
  return how.explode && !how.mediaType && how.style !== 'deepObject' && isJsonObject(value);
}

export function joinPairs(pairs: Pair[]): string {
  return pairs.map(([name, value]) => `${name}=${value}`).join('&');
}

function delimiterOf({ style }: Serialization, escape: Escape): string {
  const delimiter = DELIMITERS[style];
  return delimiter ? escape(delimiter) : ',';
}

function join(value: Json, delimiter: string, how: Serialization, escape: Escape): string {
  if (Array.isArray(value)) return value.map((item) => escape(itemText(item, how))).join(delimiter);
  if (!isJsonObject(value)) return escape(textOf(value));
  return Object.entries(value)
    .filter(([, member]) => member !== null)
    .map(([key, member]) => escape(key) + (how.explode ? '=' : delimiter) + escape(textOf(member)))
    .join(delimiter);
}

/** `filter[range][low]=1` and `lines[0][sku]=a`, as Rails, PHP and Express read them. */
function bracketed(name: string, value: Json, escape: Escape): Pair[] {
  if (value === null) return [];
  if (!Array.isArray(value) && !isJsonObject(value)) return [[escape(name), escape(textOf(value))]];
  return Object.entries(value).flatMap(([key, member]) => bracketed(`${name}[${key}]`, member, escape));
}

/** `page.size=5` and `lines[0].sku=a`, as Spring and ASP.NET bind an exploded object's nested members. */
function dotted(name: string, value: Json, escape: Escape): Pair[] {
  if (value === null) return [];
  if (Array.isArray(value)) {
    return value.flatMap((item, index) =>
      dotted(isJsonObject(item) ? `${name}[${index}]` : name, item, escape),
    );
  }
  if (!isJsonObject(value)) return [[escape(name), escape(textOf(value))]];
  return Object.entries(value).flatMap(([key, member]) => dotted(`${name}.${key}`, member, escape));
}
