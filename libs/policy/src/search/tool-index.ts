import type { Tool } from '../tool.js';
import { Bm25 } from './bm25.js';
import { fitOf, summaryOf } from './fit.js';
import { readQuery, type Wording } from './query.js';
import { termsOf, unitsOf, wordsOfName } from './terms.js';

/** Read from the listing alone, so that what a model may not see cannot be found by matching either. */
const FIELDS: { boost: number; read(tool: Tool): string }[] = [
  { boost: 1, read: ({ name }) => wordsOfName(name) },
  { boost: 1, read: summaryOf },
  { boost: 0.5, read: ({ listing }) => listing.description },
  { boost: 0.3, read: argumentsOf },
];
const CANDIDATES = 50;
/** Calls get their turn between chunks while a large catalog is indexed. */
const TOOLS_PER_CHUNK = 50;

/** Ranks a gateway's tools with BM25. It is built at the first search, and then follows the catalog's changes. */
export class ToolIndex {
  private readonly index = new Bm25(FIELDS.map(({ boost }) => boost));
  /** Each tool's number in the index. That of a tool that has gone is used again. */
  private readonly numbers = new Map<Tool, number>();
  private readonly freeNumbers: number[] = [];
  private catalog: readonly Tool[] | undefined;
  private lastSearch: Promise<unknown> = Promise.resolve();

  /** The best of `allowed`, a part of `catalog`. Searches take turns, as two may come from different revisions. */
  search(query: string, catalog: readonly Tool[], allowed: readonly Tool[], limit: number): Promise<Tool[]> {
    const found = this.lastSearch.then(async () => {
      if (this.catalog !== catalog) await this.follow(catalog);
      return this.rank(query, allowed).slice(0, limit);
    });
    this.lastSearch = found.catch(() => {});
    return found;
  }

  private async follow(catalog: readonly Tool[]): Promise<void> {
    const current = new Set(catalog);
    const gone = [...this.numbers.keys()].filter((tool) => !current.has(tool));
    const changes = [...gone, ...catalog.filter((tool) => !this.numbers.has(tool))];
    for (const [count, tool] of changes.entries()) {
      if (count % TOOLS_PER_CHUNK === TOOLS_PER_CHUNK - 1) await new Promise(setImmediate);
      if (!tool.isOffered) continue;
      const terms = FIELDS.map((field) => termsOf(unitsOf(field.read(tool))));
      const known = this.numbers.get(tool);
      if (known === undefined) {
        const number = this.freeNumbers.pop() ?? this.numbers.size;
        this.numbers.set(tool, number);
        this.index.add(number, terms);
      } else {
        this.numbers.delete(tool);
        this.freeNumbers.push(known);
        this.index.remove(known, terms);
      }
    }
    this.catalog = catalog;
  }

  private rank(text: string, allowed: readonly Tool[]): Tool[] {
    const query = readQuery(text);
    const sums = new Float64Array(this.numbers.size + this.freeNumbers.length);
    for (const wordings of query.parts) {
      const best = this.bestScoresOf(wordings, sums.length);
      // The root makes matching more of the query count for more than matching one rare word well.
      for (let number = 0; number < sums.length; number++) sums[number]! += Math.cbrt(best[number]!);
    }

    const ranked = allowed
      .map((tool): [Tool, number] => [tool, sums[this.numbers.get(tool)!]!])
      .filter(([, score]) => score > 0)
      .sort(byScore)
      .slice(0, CANDIDATES)
      .map(([tool, score]): [Tool, number] => [tool, score * fitOf(tool, query)])
      .sort(byScore)
      .map(([tool]) => tool);
    const named = allowed.find(({ name }) => name === text.trim());
    return named ? [named, ...ranked.filter((tool) => tool !== named)] : ranked;
  }

  private bestScoresOf(wordings: Wording[], size: number): Float64Array {
    const best = new Float64Array(size);
    for (const { terms, weight, loose = false } of wordings) {
      if (terms.length === 0 || !(loose || terms.every((term) => this.index.has(term)))) continue;
      // A tool must have every term of a phrase, which then counts as one word.
      const scores = terms.map((term) => this.index.scoresOf(term, loose)).reduce(sumWhereBoth);
      for (let number = 0; number < size; number++)
        best[number] = Math.max(best[number]!, (weight * scores[number]!) / terms.length);
    }
    return best;
  }
}

function sumWhereBoth(one: Float64Array, other: Float64Array): Float64Array {
  return one.map((score, number) => score && other[number]! && score + other[number]!);
}

function byScore([, one]: [Tool, number], [, other]: [Tool, number]): number {
  return other - one;
}

function argumentsOf({ listing }: Tool): string {
  return Object.entries(listing.inputSchema.properties)
    .map(
      ([name, { description }]) =>
        `${wordsOfName(name)} ${typeof description === 'string' ? description : ''}`,
    )
    .join('\n');
}
