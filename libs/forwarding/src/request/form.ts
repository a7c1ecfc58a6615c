import { isJsonObject } from '#contract';
import type { BodyField, Json, Serialization } from '#contract';
import { mediaTypeOf } from '../media-type.js';
import { invalidArgument } from '../refusal.js';
import { escapeReservedQuery, type Escape } from './escaping.js';
import { checkSpreadKeys, overridesMethod } from './spread-keys.js';
import { joinPairs, spreadsKeys, writePairs } from './styles.js';

export type Field = [name: string, value: Json, how: BodyField | undefined];

/** The members of a form or a multipart body, none of which poses as another or replaces the method. */
export function fieldsOf(
  { argument = 'body', fields = {} }: { argument?: string; fields?: Record<string, BodyField> },
  value: Json,
  encoding: 'form' | 'multipart',
): Field[] {
  if (!isJsonObject(value)) throw invalidArgument(argument, 'must be an object of form fields');
  return Object.entries(value).map(([name, member]) => {
    const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
    if (!field && overridesMethod(name))
      throw invalidArgument(name, 'would change the method of the request');

    const styled = encoding === 'form' || field?.style !== undefined || field?.explode !== undefined;
    if (styled && !field?.file && spreadsKeys(member, styleOf(member, field))) {
      const others = Object.keys(value).filter((other) => other !== name);
      checkSpreadKeys(name, member, others);
    }
    return [name, member, field];
  });
}

export function writeForm(fields: Field[], escape: Escape): string {
  const pairs = fields.flatMap(([name, member, field]) => {
    if (member === null) return [];
    return writePairs(
      name,
      member,
      styleOf(member, field),
      field?.allowReserved ? escapeReservedQuery : escape,
    );
  });
  return joinPairs(pairs);
}

/** Only JSON can hold a whole array. Any other media type is that of each item. */
function styleOf(
  value: Json,
  { style = 'form', explode = true, mediaType, itemStyle }: BodyField = {},
): Serialization {
  const isByItem = Array.isArray(value) && mediaTypeOf(mediaType).kind !== 'json';
  return { style, explode, mediaType: isByItem ? undefined : mediaType, itemStyle };
}
