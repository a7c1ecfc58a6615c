import { firstCallIdAt, type Logger, Poll, type Runtime } from '#runtime';
import { EXPIRED_TALLY } from '../activity/call-tallies.js';
import { EXPIRED_LOAD } from '../activity/queue-loads.js';
import { Database } from '../database/database.js';
import { EXPIRED_IDEMPOTENCY_KEY } from './idempotency-keys.js';

const EVERY_MS = 60_000;
const BATCH = 5000;

/** Erases what has outlived its use, in small batches. Any number of processes may do so at once. */
export class Retention {
  private readonly poll = new Poll(EVERY_MS, () =>
    this.purge().catch((error: unknown) => this.log.warn({ err: error }, 'Old records could not be purged')),
  );
  private closed = false;

  constructor(
    private readonly database: Database,
    private readonly auditDays: number,
    private readonly log: Logger,
  ) {}

  static async open(runtime: Runtime): Promise<Retention> {
    const retention = new Retention(await runtime.share(Database), runtime.settings.auditDays, runtime.log);
    retention.poll.runSoon();
    return retention;
  }

  /** A call that is running or unknown is never purged: someone has yet to learn how it ended. */
  async purge(): Promise<void> {
    await this.deleteAll('call_payloads', 'expires_at < now()');
    await this.deleteAll('call_questions', 'expires_at < now()');
    await this.deleteAll('client_sessions', 'expires_at < now()');
    await this.deleteAll('idempotency_keys', EXPIRED_IDEMPOTENCY_KEY);
    await this.deleteAll('chat_turns', 'expires_at < now()');
    await this.deleteAll('rate_grants', 'counts_until < now()');
    await this.deleteAll('denials', 'hour < now() - make_interval(days => $1, hours => 1)', [this.auditDays]);
    await this.deleteAll('call_tallies', EXPIRED_TALLY);
    await this.deleteAll('queue_loads', EXPIRED_LOAD);

    // Walks the index from one gateway to the next, deleted ones included, instead of reading every row.
    const gateways = await this.database.query<{ gateway: string }>(`
      WITH RECURSIVE found AS (
        SELECT min(gateway) AS gateway FROM calls
        UNION ALL SELECT (SELECT min(gateway) FROM calls WHERE gateway > found.gateway) FROM found WHERE gateway IS NOT NULL
      ) SELECT gateway FROM found WHERE gateway IS NOT NULL`);
    const oldestKept = firstCallIdAt(Date.now() - this.auditDays * 86_400_000);
    for (const { gateway } of gateways) {
      await this.deleteAll('calls', "gateway = $1 AND id < $2 AND status IN ('succeeded', 'failed')", [
        gateway,
        oldestKept,
      ]);
    }
  }

  close(): Promise<void> {
    this.closed = true;
    return this.poll.close();
  }

  private async deleteAll(table: string, condition: string, values: unknown[] = []): Promise<void> {
    for (let deleted = BATCH; deleted === BATCH && !this.closed;) {
      const [row] = await this.database.query<{ count: number }>(
        `WITH deleted AS (
           DELETE FROM ${table}
           WHERE ctid = ANY(ARRAY(SELECT ctid FROM ${table} WHERE ${condition} LIMIT ${BATCH} FOR UPDATE SKIP LOCKED))
           RETURNING 1
         ) SELECT count(*)::int AS count FROM deleted`,
        values,
      );
      deleted = row?.count ?? 0;
    }
  }
}
