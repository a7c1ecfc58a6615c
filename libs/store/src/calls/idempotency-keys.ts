import DataLoader from 'dataloader';
import type { Runtime } from '#runtime';
import { Database } from '../database/database.js';
import type { CallFacts } from './call-row.js';
import { DEAD_AFTER_MS } from './workers.js';

/** A key lasts a day, and beyond that for as long as its call is unsettled or its result is kept. */
export const EXPIRED_IDEMPOTENCY_KEY = `
  created_at < now() - interval '24 hours'
  AND NOT EXISTS (SELECT FROM call_payloads WHERE call_payloads.call_id = idempotency_keys.call_id)
  AND NOT EXISTS (
    SELECT FROM calls WHERE (calls.gateway, calls.id) = (idempotency_keys.gateway, idempotency_keys.call_id)
    AND status NOT IN ('succeeded', 'failed')
  )`;

export interface Reservation {
  callId: string;
  fingerprint: string;
  /** The edge that made the call has gone quiet, so if no worker has the call, none may ever get it. */
  unattended: boolean;
}

type Request = [hash: string, fingerprint: string, gateway: string, callId: string];

/** Keys are inserted in one order everywhere, so that two batches never deadlock. */
const RESERVE = {
  name: 'idempotency-reserve',
  text: `
    WITH asked AS (SELECT given->>0 AS hash, given->>1, given->>2, (given->>3)::uuid FROM jsonb_array_elements($1) given),
    made AS (
      INSERT INTO idempotency_keys (hash, fingerprint, gateway, call_id) SELECT * FROM asked ORDER BY hash
      ON CONFLICT DO NOTHING RETURNING hash, call_id, fingerprint, attended_at
    ),
    earlier AS (
      SELECT hash, call_id, fingerprint, attended_at FROM idempotency_keys
      WHERE hash = ANY(ARRAY(SELECT hash FROM asked EXCEPT SELECT hash FROM made))
    )
    SELECT hash, call_id AS "callId", fingerprint, attended_at < now() - interval '${DEAD_AFTER_MS} milliseconds' AS unattended
    FROM (TABLE made UNION ALL TABLE earlier) found`,
};

/** Which call each idempotency key stands for. Keys are stored only as hashes. */
export class IdempotencyKeys {
  /** One turn of the event loop's reservations share a commit. */
  private readonly reservations = new DataLoader(
    (requests: readonly Request[]) => this.reserveAll(requests),
    {
      cache: false,
      maxBatchSize: 1000,
      batchScheduleFn: setImmediate,
    },
  );

  constructor(private readonly database: Database) {}

  static async open(runtime: Runtime): Promise<IdempotencyKeys> {
    return new IdempotencyKeys(await runtime.share(Database));
  }

  /** Gives the key's reservation, which is this call's if it had none. Nothing if it changed hands meanwhile. */
  reserve(hash: string, fingerprint: string, { gateway, id }: CallFacts): Promise<Reservation | undefined> {
    return this.reservations.load([hash, fingerprint, gateway, id]);
  }

  /** Says that this edge still waits for these keys' calls. */
  async attend(hashes: string[]): Promise<void> {
    await this.database.query(
      `UPDATE idempotency_keys SET attended_at = now()
       WHERE hash IN (SELECT hash FROM idempotency_keys WHERE hash = ANY($1) FOR UPDATE SKIP LOCKED)`,
      [hashes],
    );
  }

  async free(hash: string, callId: string): Promise<void> {
    await this.database.query('DELETE FROM idempotency_keys WHERE hash = $1 AND call_id = $2', [
      hash,
      callId,
    ]);
  }

  private async reserveAll(requests: readonly Request[]): Promise<(Reservation | undefined)[]> {
    const rows = await this.database.query<Reservation & { hash: string }>(RESERVE, [
      JSON.stringify(requests),
    ]);
    const byHash = new Map(rows.map(({ hash, ...reservation }) => [hash, reservation]));
    return requests.map(([hash]) => byHash.get(hash));
  }
}
