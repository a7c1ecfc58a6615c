import type { Tool } from '../tool.js';
import type { Query } from './query.js';
import { isCharacter, isPair, termsOf, unitsOf } from './terms.js';

/** When the query accounts for a tool's whole summary. It puts the plain tool before its variants. */
const COVERAGE_GAIN = 1;
/** When all of the query's neighbouring words are neighbours in the description too. */
const PHRASE_GAIN = 0.3;
/** For a read, when the query is a question. */
const ANSWER_GAIN = 0.4;

/** A description's terms in their order, with a space on either side of each. */
const rows = new WeakMap<Tool, string>();

/** A factor for what counting terms cannot see. It is worth working out only for the best few tools. */
export function fitOf(tool: Tool, { terms, neighbours, isQuestion }: Query): number {
  return (
    (1 + COVERAGE_GAIN * coverage(tool, terms)) *
    (1 + PHRASE_GAIN * phrasing(tool, neighbours)) *
    (isQuestion && tool.readOnly ? 1 + ANSWER_GAIN : 1)
  );
}

export function summaryOf({ listing: { title, description } }: Tool): string {
  return title ?? description.split(/\n|\. |。/, 1).join('');
}

/** The share of the summary's words that were asked for. A Chinese character also counts as half of a pair. */
function coverage(tool: Tool, asked: Set<string>): number {
  const words = termsOf(unitsOf(summaryOf(tool))).filter((term) => !isPair(term));
  const isAsked = (word: string, index: number): boolean =>
    asked.has(word) ||
    (isCharacter(word) &&
      [`${words[index - 1]}${word}`, `${word}${words[index + 1]}`].some((pair) => asked.has(pair)));
  return words.filter(isAsked).length / Math.max(words.length, 1);
}

function phrasing(tool: Tool, neighbours: string[]): number {
  const row = rows.get(tool) ?? ` ${termsOf(unitsOf(tool.listing.description)).join(' ')} `;
  rows.set(tool, row);
  return neighbours.filter((two) => row.includes(` ${two} `)).length / Math.max(neighbours.length, 1);
}
