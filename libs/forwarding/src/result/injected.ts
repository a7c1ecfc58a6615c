import { unescape } from 'node:querystring';
import { type Injected, isJsonObject, type Json } from '#contract';
import { textOf } from '../request/styles.js';

const HIDDEN = '[injected]';
/** A shorter value would be found inside other words by chance. */
const SHORTEST_WITHIN_A_WORD = 8;
/** A variable of a path template, with the letters that touch it, as in `/u{id}`. */
const AFFIXED_VARIABLE = /([\p{L}\p{N}]*)\{[^{}]*\}([\p{L}\p{N}]*)/gu;
/** A header of JSON may escape the ampersand. */
const PAIR_SEPARATOR = /&|\\u0026/;

/**
 * A link repeats its request, and so what was injected into it. The model's own parameters stay as they are, even
 * where one has an injected value by chance, since it needs them to ask for the next page.
 */
export function withoutInjected(link: string, template: string, injected: Injected | undefined): string {
  if (!injected) return link;
  const holdsValue = finderOf(injected.values, template);
  const [path = '', query = ''] = link.split(/\?(.*)/s);

  const segments = path.split('/').map((segment) => (holdsValue(segment) ? HIDDEN : segment));
  // A value with a slash in it spans several segments.
  const shownPath = holdsValue(segments.join('/')) ? HIDDEN : segments.join('/');

  const pairs = query.split(PAIR_SEPARATOR).flatMap((pair) => {
    const [name = '', value = ''] = pair.split(/=(.*)/s);
    const filler = injected.fillerOf(unescape(name));
    if (filler === 'model') return pair;
    if (filler === 'gateway' || holdsValue(name)) return [];
    return holdsValue(value) ? `${name}=${HIDDEN}` : pair;
  });
  return query ? `${shownPath}?${pairs.join('&')}` : shownPath;
}

function finderOf(values: Json[], template: string): (text: string) => boolean {
  const affixes = [[], ...template.matchAll(AFFIXED_VARIABLE)];
  const sought = values
    .flatMap(textsIn)
    .flatMap((text) => affixes.map(([, before = '', after = '']) => wordsOf(before + text + after)))
    .filter(Boolean)
    .map((words) => (words.length < SHORTEST_WITHIN_A_WORD ? ` ${words} ` : words));
  return (text) => {
    const words = ` ${wordsOf(text)} `;
    return sought.some((one) => words.includes(one));
  };
}

function textsIn(value: Json): string[] {
  return Array.isArray(value) || isJsonObject(value)
    ? Object.values(value).flatMap(textsIn)
    : [textOf(value)];
}

/** The same for a value however it is escaped, which is twice over in a link within a link. */
function wordsOf(text: string): string {
  const plain = unescape(unescape(text)).toLowerCase();
  return plain.match(/[\p{L}\p{N}]+/gu)?.join(' ') ?? '';
}
