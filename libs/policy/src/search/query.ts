import { stemmer } from 'stemmer';
import { isCharacter, termsOf, unitsOf } from './terms.js';
import { VOCABULARY } from './vocabulary.js';

const SYNONYM_WEIGHT = 0.4;
/** One character alone says little, next to a pair. */
const CHARACTER_WEIGHT = 0.3;

/** One way to say a part of the query. A tool must have all of its terms. */
export interface Wording {
  terms: string[];
  weight: number;
  /** A word that the vocabulary does not know may be misspelt, or the start of a longer one. */
  loose?: boolean;
}

export interface Query {
  /** Each with its wordings. Only a part's best wording counts, so synonyms do not add up. */
  parts: Wording[][];
  /** Of all the wordings. */
  terms: Set<string>;
  /** Each two terms that follow one another, with a space between them. */
  neighbours: string[];
  isQuestion: boolean;
}

const QUESTION = /^\s*(who|what|which|when|where|why|how|is|are|was|were|do|does|did|has|have)\b/i;
const UNDOING = new Set(unitsOf('remove stop'));

const SYNONYMS = new Map<string, Map<string, string[]>>();
for (const line of VOCABULARY) {
  const phrases = line.split(', ').map(unitsOf);
  for (const phrase of phrases) {
    const synonyms = SYNONYMS.get(phrase.join(' ')) ?? new Map<string, string[]>();
    for (const other of phrases) if (other !== phrase) synonyms.set(other.join(' '), tellingTerms(other));
    SYNONYMS.set(phrase.join(' '), synonyms);
  }
}
const LONGEST_PHRASE = Math.max(...[...SYNONYMS.keys()].map((phrase) => phrase.split(' ').length));

export function readQuery(text: string): Query {
  const units = unitsOf(text);
  const parts = withOpposites(partsOf(units));
  const row = termsOf(units);
  return {
    parts,
    terms: new Set(parts.flat().flatMap(({ terms }) => terms)),
    neighbours: row.slice(1).map((term, index) => `${row[index]} ${term}`),
    isQuestion: QUESTION.test(text),
  };
}

function partsOf(units: string[]): Wording[][] {
  const parts = new Map<string, Wording[]>();
  const covered = new Set<string>();
  for (let start = 0; start < units.length; start++) {
    const phrase = knownPhraseAt(units, start);
    if (!phrase) continue;
    const synonyms = [...(SYNONYMS.get(phrase.join(' '))?.values() ?? [])];
    parts.set(phrase.join(' '), [
      { terms: tellingTerms(phrase), weight: 1 },
      ...synonyms.map((terms) => ({ terms, weight: SYNONYM_WEIGHT })),
    ]);
    for (const term of termsOf(phrase)) covered.add(term);
    start += phrase.length - 1;
  }
  for (const term of termsOf(units)) {
    if (!covered.has(term))
      parts.set(term, [
        { terms: [term], weight: isCharacter(term) ? CHARACTER_WEIGHT : 1, loose: /^[a-z]{5,}$/.test(term) },
      ]);
  }
  return [...parts.values()];
}

/** "Stop following" is also "unfollow", which then answers both of its parts. */
function withOpposites(parts: Wording[][]): Wording[][] {
  const undoing = parts.find((part) => part.some(({ terms }) => UNDOING.has(terms.join(' '))));
  if (!undoing) return parts;
  // The longer word may have a shorter stem: "mute", but "unmut".
  const oppositeOf = ([own]: Wording[]): Wording => ({
    terms: [stemmer(`un${own?.terms.join('')}`)],
    weight: 1,
  });
  const opposites = parts.filter((part) => part !== undoing).map(oppositeOf);
  return parts.map((part) => [...part, ...(part === undoing ? opposites : [oppositeOf(part)])]);
}

function knownPhraseAt(units: string[], start: number): string[] | undefined {
  for (let length = LONGEST_PHRASE; length > 0; length--) {
    const phrase = units.slice(start, start + length);
    if (SYNONYMS.has(phrase.join(' '))) return phrase;
  }
  return undefined;
}

/** A Chinese word is found by its pairs, which already hold its characters. */
function tellingTerms(phrase: string[]): string[] {
  const terms = termsOf(phrase);
  return phrase.length > 1 ? terms.filter((term) => !isCharacter(term)) : terms;
}
