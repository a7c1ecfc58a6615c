import MiniSearch from 'minisearch';
import type { Tool } from '../tool.js';
import { fitOf, summaryOf } from './fit.js';
import { readQuery, type Wording } from './query.js';
import { termsOf, unitsOf, wordsOfName } from './terms.js';

/** Read from the listing alone, so that what a model may not see cannot be found by matching either. */
const FIELDS: Record<string, { boost: number; read(tool: Tool): string }> = {
  name: { boost: 1, read: ({ name }) => wordsOfName(name) },
  summary: { boost: 1, read: summaryOf },
  description: { boost: 0.5, read: ({ listing }) => listing.description },
  arguments: { boost: 0.3, read: argumentsOf },
};
const CANDIDATES = 50;
/** Calls get their turn between chunks while a large catalog is indexed. */
const TOOLS_PER_CHUNK = 50;

/** Ranks a gateway's tools with BM25. It is built at the first search, and then follows the catalog's changes. */
export class ToolIndex {
  private readonly index = new MiniSearch<Tool>({
    fields: Object.keys(FIELDS),
    extractField: (tool, field) => FIELDS[field]?.read(tool) ?? tool,
    tokenize: (text) => termsOf(unitsOf(text)),
    processTerm: (term) => term,
    searchOptions: {
      tokenize: (text) => text.split(' '),
      combineWith: 'AND',
      boost: Object.fromEntries(Object.entries(FIELDS).map(([field, { boost }]) => [field, boost])),
    },
  });
  private readonly indexed = new Set<Tool>();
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
    const offered = new Set(catalog.filter((tool) => tool.isOffered));
    const gone = [...this.indexed].filter((tool) => !offered.has(tool));
    const changes = [...gone, ...[...offered].filter((tool) => !this.indexed.has(tool))];
    for (const [count, tool] of changes.entries()) {
      if (count % TOOLS_PER_CHUNK === TOOLS_PER_CHUNK - 1) await new Promise(setImmediate);
      if (this.indexed.delete(tool)) this.index.remove(tool);
      else {
        this.index.add(tool);
        this.indexed.add(tool);
      }
    }
    this.catalog = catalog;
  }

  private rank(text: string, allowed: readonly Tool[]): Tool[] {
    const query = readQuery(text);
    const scores = new Map(allowed.map((tool) => [tool, 0]));
    for (const wordings of query.parts) {
      for (const [tool, score] of this.scoresOf(wordings)) {
        const sum = scores.get(tool);
        // The root makes matching more of the query count for more than matching one rare word well.
        if (sum !== undefined) scores.set(tool, sum + Math.cbrt(score));
      }
    }

    const ranked = [...scores]
      .filter(([, score]) => score > 0)
      .sort(byScore)
      .slice(0, CANDIDATES)
      .map(([tool, score]): [Tool, number] => [tool, score * fitOf(tool, query)])
      .sort(byScore)
      .map(([tool]) => tool);
    const named = allowed.find(({ name }) => name === text.trim());
    return named ? [named, ...ranked.filter((tool) => tool !== named)] : ranked;
  }

  private scoresOf(wordings: Wording[]): Map<Tool, number> {
    const best = new Map<Tool, number>();
    for (const { terms, weight, loose = false } of wordings) {
      for (const { id, score } of this.index.search(terms.join(' '), { prefix: loose, fuzzy: loose && 1 })) {
        const tool = id as Tool;
        // MiniSearch adds up the terms' scores and multiplies by their number. A phrase counts as one word.
        best.set(tool, Math.max(best.get(tool) ?? 0, (weight * score) / terms.length ** 2));
      }
    }
    return best;
  }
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
