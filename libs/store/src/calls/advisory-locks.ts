import type { Query } from '../database/query.js';

/** Held until the transaction ends. Everyone takes them in one order, so that two never deadlock. */
export async function lockAll(
  query: Query,
  kind: 'concurrency' | 'outbox' | 'rate',
  subjects: string[],
): Promise<void> {
  await query(
    {
      name: 'lock-all',
      text: `SELECT pg_advisory_xact_lock(hashtext($1), lock)
             FROM (SELECT DISTINCT hashtext(subject) AS lock FROM unnest($2::text[]) subject ORDER BY 1) locks`,
    },
    [kind, subjects],
  );
}
