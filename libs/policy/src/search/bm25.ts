import SearchableMap from 'minisearch/SearchableMap';

/** BM25+: how soon repeats stop counting, how much a field's length matters, and what any match is worth. */
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.7;
const FLOOR = 0.5;
const PREFIX_WEIGHT = 0.375;
const MISSPELLING_WEIGHT = 0.45;

interface Field {
  boost: number;
  /** How often each document has a term. */
  postings: Map<string, Map<number, number>>;
  /** Each document's number of distinct terms. */
  lengths: number[];
  totalLength: number;
}

/**
 * An inverted index of numbered documents. Scores go into an array, where a general library makes several objects
 * for each match and sorts them, which is slow for a word that every tool has.
 */
export class Bm25 {
  private readonly fields: Field[];
  /** The terms that a loose one, which is an English word, may stand for. */
  private readonly lexicon = new SearchableMap<true>();
  private documents = 0;

  constructor(boosts: number[]) {
    this.fields = boosts.map((boost) => ({ boost, postings: new Map(), lengths: [], totalLength: 0 }));
  }

  add(document: number, termsByField: string[][]): void {
    this.documents++;
    for (const [position, field] of this.fields.entries()) {
      let length = 0;
      for (const term of termsByField[position] ?? []) {
        let counts = field.postings.get(term);
        if (!counts) {
          field.postings.set(term, (counts = new Map<number, number>()));
          if (/[a-z]/.test(term)) this.lexicon.set(term, true);
        }
        const count = counts.get(document) ?? 0;
        counts.set(document, count + 1);
        if (count === 0) length++;
      }
      field.lengths[document] = length;
      field.totalLength += length;
    }
  }

  /** The terms must be those that it was added with. */
  remove(document: number, termsByField: string[][]): void {
    this.documents--;
    for (const [position, field] of this.fields.entries()) {
      field.totalLength -= field.lengths[document] ?? 0;
      for (const term of termsByField[position] ?? []) {
        const counts = field.postings.get(term);
        if (!counts?.delete(document) || counts.size > 0) continue;
        field.postings.delete(term);
        if (!this.has(term)) this.lexicon.delete(term);
      }
    }
  }

  has(term: string): boolean {
    return this.fields.some(({ postings }) => postings.has(term));
  }

  /** Each document's score, by its number. A loose term may be misspelt, or the start of a longer one. */
  scoresOf(term: string, loose: boolean): Float64Array {
    const scores = new Float64Array(this.fields[0]?.lengths.length ?? 0);
    for (const [variant, weight] of loose ? this.variantsOf(term) : [[term, 1] as const]) {
      for (const field of this.fields) this.addScores(scores, field, variant, weight);
    }
    return scores;
  }

  private variantsOf(term: string): Map<string, number> {
    const weights = new Map<string, number>();
    for (const near of this.lexicon.fuzzyGet(term, 1).keys())
      weights.set(near, (MISSPELLING_WEIGHT * near.length) / (near.length + 1));
    for (const longer of this.lexicon.atPrefix(term).keys())
      weights.set(
        longer,
        (PREFIX_WEIGHT * longer.length) / (longer.length + 0.3 * (longer.length - term.length)),
      );
    return weights.set(term, 1);
  }

  private addScores(scores: Float64Array, field: Field, term: string, weight: number): void {
    const counts = field.postings.get(term);
    if (!counts) return;
    const rarity = Math.log(1 + (this.documents - counts.size + 0.5) / (counts.size + 0.5));
    const worth = weight * field.boost * rarity;
    const meanLength = field.totalLength / this.documents;
    counts.forEach((count, document) => {
      const damping =
        SATURATION * (1 - LENGTH_EFFECT + (LENGTH_EFFECT * field.lengths[document]!) / meanLength);
      scores[document]! += worth * (FLOOR + (count * (SATURATION + 1)) / (count + damping));
    });
  }
}
