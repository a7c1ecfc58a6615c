import type { Runtime } from '#runtime';
import { Database } from '../database/database.js';
import { lockAll } from './advisory-locks.js';

export interface LeaseRequest {
  queue: string;
  cap: number;
  /** The most that the worker can have running until it hears the answer. */
  holding: number;
  /** Its calls that run or wait. */
  wanted: number;
}

export interface Share {
  worker: string;
  held: number;
  wanted: number;
}

/** Who holds how much of each capped upstream. A dead worker's share goes when it is buried. */
export class ConcurrencyLeases {
  constructor(private readonly database: Database) {}

  static async open(runtime: Runtime): Promise<ConcurrencyLeases> {
    return new ConcurrencyLeases(await runtime.share(Database));
  }

  /**
   * Replaces all of a worker's leases, and gives its new limit for each queue: what `entitlement` says, or
   * as much of that as the others leave free.
   */
  exchange(
    worker: string,
    requests: LeaseRequest[],
    entitlement: (request: LeaseRequest, others: Share[]) => number,
  ): Promise<Map<string, number>> {
    const queues = requests.map(({ queue }) => queue);
    return this.database.transaction(async (query) => {
      await lockAll(query, 'concurrency', queues);
      const shares = await query<Share & { queue: string }>(
        'SELECT queue, worker, held, wanted FROM concurrency_leases WHERE queue = ANY($1) AND worker <> $2',
        [queues, worker],
      );

      const leases = requests.map((request) => {
        const { queue, cap, holding, wanted } = request;
        const others = shares.filter((share) => share.queue === queue);
        const free = others.reduce((rest, { held }) => rest - held, cap);
        const limit = Math.max(Math.min(entitlement(request, others), free), 0);
        return { queue, limit, held: Math.max(limit, holding), wanted };
      });
      await query(
        `WITH dropped AS (DELETE FROM concurrency_leases WHERE worker = $1 AND queue <> ALL($2))
         INSERT INTO concurrency_leases (queue, worker, held, wanted)
         SELECT queue, $1, held, wanted FROM json_to_recordset($3) AS given (queue text, held int, wanted int)
         WHERE NOT EXISTS (
           SELECT FROM concurrency_leases same
           WHERE (same.queue, same.worker, same.held, same.wanted) = (given.queue, $1, given.held, given.wanted)
         )
         ON CONFLICT (queue, worker) DO UPDATE SET held = excluded.held, wanted = excluded.wanted`,
        [worker, queues, JSON.stringify(leases)],
      );
      return new Map(leases.map(({ queue, limit }) => [queue, limit]));
    });
  }
}
