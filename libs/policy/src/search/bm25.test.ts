import fc from 'fast-check';
import MiniSearch from 'minisearch';
import { expect, it } from 'vitest';
import { Bm25 } from './bm25.js';

const word = fc.constantFrom('order', 'orders', 'orderly', 'older', 'border', 'book');
const field = fc.array(word, { maxLength: 5 });
const documents = fc.array(fc.record({ terms: fc.tuple(field, field), removed: fc.boolean() }), {
  maxLength: 12,
});

it('scores as MiniSearch does, and as if a removed document had never been there', () => {
  const property = fc.property(documents, word, fc.boolean(), (all, term, loose) => {
    const index = new Bm25([1, 0.5]);
    const oracle = new MiniSearch({ fields: ['a', 'b'], tokenize: (text) => text.match(/\w+/g) ?? [] });
    all.forEach(({ terms }, id) => index.add(id, terms));
    all.forEach(({ terms, removed }, id) =>
      removed ? index.remove(id, terms) : oracle.add({ id, a: terms[0], b: terms[1] }),
    );

    const found = oracle.search(term, { boost: { b: 0.5 }, prefix: loose, fuzzy: loose && 1 });
    expect([...index.scoresOf(term, loose)]).toEqual(
      all.map((_, id) => expect.closeTo(found.find((result) => result.id === id)?.score ?? 0, 9)),
    );
  });
  fc.assert(property, { seed: 25, numRuns: 300 });
});
