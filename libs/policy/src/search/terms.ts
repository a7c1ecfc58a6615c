import { LRUCache } from 'lru-cache';
import { stemmer } from 'stemmer';

/** A Chinese character, a word in another script, or the punctuation that keeps two characters from being a pair. */
const UNIT = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}])+|(?<=\p{Script=Han})[^\p{L}\p{N}]/gu;
const HAN = /^\p{Script=Han}$/u;
const PAIR = /^\p{Script=Han}{2}$/u;
const CAMEL_CASE = /\b[a-z][a-z\d]*[A-Z]\w*/g;
const WORD_START = /(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g;

/** A catalog says the same words over and over. */
const stems = new LRUCache<string, string>({
  max: 10_000,
  maxSize: 200_000,
  sizeCalculation: (_stem, unit) => unit.length,
});

const STOP_WORDS = new Set(
  unitsOf(
    'a an the of to for in on at by from with and or as is are be was were been it its this that these those ' +
      'do does did has have had can s please want need how what which there about into 的 了 吗 呢 吧 把 请 是',
  ),
);

/** Text as a row of stemmed words and single Chinese characters. `getOrderById` is four words, and `GitHub` is one. */
export function unitsOf(text: string): string[] {
  const spaced = text.normalize('NFKC').replace(CAMEL_CASE, wordsOfName).toLowerCase();
  return (spaced.match(UNIT) ?? []).map(stemOf);
}

function stemOf(unit: string): string {
  let stem = stems.get(unit);
  if (stem === undefined) stems.set(unit, (stem = /[\p{L}\p{N}]/u.test(unit) ? stemmer(unit) : ''));
  return stem;
}

/** Splits an identifier, whichever letter it starts with. */
export function wordsOfName(name: string): string {
  return name.replace(WORD_START, ' ');
}

/** Chinese has no spaces, so each character and each pair of neighbours is a term: that needs no dictionary. */
export function termsOf(units: readonly string[]): string[] {
  const terms: string[] = [];
  for (const [index, unit] of units.entries()) {
    const next = units[index + 1] ?? '';
    if (unit !== '' && !STOP_WORDS.has(unit)) terms.push(unit);
    if (isCharacter(unit) && isCharacter(next)) terms.push(unit + next);
  }
  return terms;
}

export function isCharacter(term: string): boolean {
  return HAN.test(term);
}

export function isPair(term: string): boolean {
  return PAIR.test(term);
}
