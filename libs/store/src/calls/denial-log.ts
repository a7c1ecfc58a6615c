import { Poll, type Runtime } from '#runtime';
import { Database } from '../database/database.js';

const FLUSH_MS = 1000;
const HOUR_MS = 3_600_000;
/** Past this many, while the database is away, further denials are counted without their caller. */
const MAX_WAITING = 20_000;

export interface RequestDenial {
  gateway: string;
  /** Only one whose credentials were genuine. */
  caller?: string | undefined;
  status: number;
  /** One of a fixed few. */
  reason: string;
}

/** The requests of one caller, or of all strangers, that were turned away for one reason within one hour. */
export interface DenialRecord {
  id: number;
  caller: string | null;
  status: number;
  reason: string;
  count: number;
  firstAt: Date;
  lastAt: Date;
}

type Tally = RequestDenial & { count: number; firstAt: number; lastAt: number };

/** Requests that were not let in. They are counted and not listed, so a flood adds to a number and not to the table. */
export class DenialLog {
  private waiting = new Map<string, Tally>();
  private readonly poll = new Poll(FLUSH_MS, () => this.flush());

  constructor(private readonly database: Database) {}

  static async open(runtime: Runtime): Promise<DenialLog> {
    return new DenialLog(await runtime.share(Database));
  }

  note(denial: RequestDenial): void {
    const now = Date.now();
    const caller = this.waiting.size < MAX_WAITING ? denial.caller : undefined;
    this.add({ ...denial, caller, count: 1, firstAt: now, lastAt: now });
  }

  /** Newest first. */
  list(
    gateway: string,
    filter: { caller?: string; before?: number; limit: number },
  ): Promise<DenialRecord[]> {
    return this.database.query<DenialRecord>(
      `SELECT id, nullif(caller, '') AS caller, status, reason, count, first_at AS "firstAt", last_at AS "lastAt"
       FROM denials WHERE gateway = $1 AND ($2::text IS NULL OR caller = $2) AND ($3::bigint IS NULL OR id < $3)
       ORDER BY id DESC LIMIT $4`,
      [gateway, filter.caller, filter.before, filter.limit],
    );
  }

  async close(): Promise<void> {
    await this.poll.close();
    await this.flush();
  }

  private add(tally: Tally): void {
    const key = [Math.floor(tally.firstAt / HOUR_MS), tally.gateway, tally.caller, tally.reason].join('\n');
    const known = this.waiting.get(key);
    if (!known) return void this.waiting.set(key, tally);
    known.count += tally.count;
    known.firstAt = Math.min(known.firstAt, tally.firstAt);
    known.lastAt = Math.max(known.lastAt, tally.lastAt);
  }

  /** Every edge writes its rows in one order, so that two never deadlock. */
  private async flush(): Promise<void> {
    if (this.waiting.size === 0) return;
    const tallies = [...this.waiting.values()];
    this.waiting = new Map();
    try {
      await this.database.query(
        `INSERT INTO denials (hour, gateway, caller, reason, status, count, first_at, last_at)
         SELECT to_timestamp(floor("firstAt" / ${HOUR_MS}) * 3600), gateway, coalesce(caller, ''), reason, status, count,
                to_timestamp("firstAt" / 1000), to_timestamp("lastAt" / 1000)
         FROM json_to_recordset($1)
           AS given (gateway text, caller text, reason text, status int, count bigint, "firstAt" float8, "lastAt" float8)
         ORDER BY 1, 2, 3, 4
         ON CONFLICT (hour, gateway, caller, reason) DO UPDATE SET
           count = denials.count + excluded.count,
           first_at = least(denials.first_at, excluded.first_at),
           last_at = greatest(denials.last_at, excluded.last_at)`,
        [JSON.stringify(tallies)],
      );
    } catch {
      for (const tally of tallies) this.add(tally);
    }
  }
}
