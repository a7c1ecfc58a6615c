import pg from 'pg';
import type { Logger, Runtime } from '#runtime';
import { Database } from '../database/database.js';
import {
  byId,
  type CallEnding,
  type CallFacts,
  type CallRow,
  ROW_COLUMNS,
  ROW_VALUES,
  toRow,
} from './call-row.js';
import { writeIsolating } from './isolate.js';

const FLUSH_MS = 100;
const RETRY_MS = 1000;
const MAX_BATCH = 5000;
/** About ten seconds of calls at full speed, which is what an outage of the database may cost in memory. */
const MAX_WAITING = 200_000;

const UNIQUE_VIOLATION = '23505';

const INSERT = {
  name: 'audit',
  text: `INSERT INTO calls (${ROW_COLUMNS}) SELECT ${ROW_VALUES} FROM jsonb_array_elements($1) given`,
};
const INSERT_MISSING = `${INSERT.text} ON CONFLICT DO NOTHING`;

/** Records, in batches and behind the reply, the calls that no worker claimed: reads and refusals. */
export class AuditLog {
  private waiting: CallRow[] = [];
  private dropped = 0;
  private timer: NodeJS.Timeout | undefined;
  private flushing: Promise<boolean> = Promise.resolve(true);
  private closed = false;

  constructor(
    private readonly database: Database,
    private readonly log: Logger,
  ) {}

  static async open(runtime: Runtime): Promise<AuditLog> {
    return new AuditLog(await runtime.share(Database), runtime.log);
  }

  record(facts: CallFacts, ending: CallEnding): void {
    if (this.waiting.length < MAX_WAITING) this.waiting.push(toRow(facts, ending));
    else this.dropped++;
    if (!this.timer) this.flushIn(FLUSH_MS);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.flushing;
    while (this.waiting.length > 0 && (await this.flush()));
    this.dropped += this.waiting.length;
    this.reportDropped();
  }

  private flushIn(delayMs: number): void {
    this.timer = setTimeout(() => {
      this.flushing = this.flush();
      void this.flushing.then((stored) => {
        this.timer = undefined;
        if (this.waiting.length === 0 || this.closed) return;
        if (!stored) this.flushIn(RETRY_MS);
        else this.flushIn(this.waiting.length >= MAX_BATCH ? 0 : FLUSH_MS);
      });
    }, delayMs);
  }

  private async flush(): Promise<boolean> {
    const batch = this.waiting.splice(0, MAX_BATCH).sort(byId);
    try {
      await writeIsolating(
        batch,
        (rows) => this.insert(rows),
        ([callId], sqlState) => this.log.error({ callId, sqlState }, 'The database refuses an audit row'),
      );
      this.reportDropped();
      return true;
    } catch (error) {
      this.log.warn(
        { err: error, waiting: this.waiting.length + batch.length },
        'Audit rows wait for the database',
      );
      this.waiting = batch.concat(this.waiting);
      return false;
    }
  }

  /** A row is there already only after a fault, and looking for each beforehand would cost a quarter more. */
  private async insert(rows: CallRow[]): Promise<void> {
    const values = [JSON.stringify(rows)];
    try {
      await this.database.query(INSERT, values);
    } catch (error) {
      if (!(error instanceof pg.DatabaseError && error.code === UNIQUE_VIOLATION)) throw error;
      await this.database.query(INSERT_MISSING, values);
    }
  }

  private reportDropped(): void {
    if (this.dropped > 0)
      this.log.error({ rows: this.dropped }, 'Audit rows were lost while the database was away');
    this.dropped = 0;
  }
}
