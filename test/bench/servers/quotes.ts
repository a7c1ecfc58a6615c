const LINE_SCHEMA = {
  type: 'object',
  required: ['isbn', 'count'],
  properties: { isbn: { type: 'string' }, count: { type: 'integer', minimum: 1 }, note: { type: 'string' } },
};

export const QUOTE_SCHEMA = {
  type: 'object',
  required: ['id', 'lines'],
  properties: {
    id: { type: 'integer' },
    userId: { type: 'string' },
    lines: { type: 'array', items: LINE_SCHEMA },
  },
};

/** An answer that grows with its question, for the backend and for a coded tool alike. */
export function quote({ id, lines }: { id: number; lines: { isbn: string; count: number }[] }) {
  return {
    reference: `quote-${id}`,
    lines: lines.map(({ isbn, count }) => ({ isbn, count, price: 12.5 * count })),
  };
}
