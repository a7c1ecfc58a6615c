import { Poll, type Runtime } from '#runtime';
import { Database } from '../database/database.js';
import { type Counts, Tally } from './tally.js';

const FLUSH_MS = 1000;
const FINE_SECONDS = 10;
const COARSE_SECONDS = 900;
const FINE_MS = FINE_SECONDS * 1000;

/** In place of a source's name: all of a gateway's calls. */
const ALL = '*';

export const EXPIRED_TALLY = `
  at < now() - CASE seconds WHEN ${FINE_SECONDS} THEN interval '2 hours' ELSE interval '8 days' END`;

interface Row {
  gateway: string;
  source: string;
  seconds: number;
  at: number;
  tally: Tally;
}

/**
 * Sums of calls over time, so that a plot costs the same however many calls there were. A call only adds to
 * numbers in memory, and each process adds its numbers to the shared rows once a second.
 */
export class CallTallies {
  private current = new Map<string, Map<string | undefined, Tally>>();
  private unsaved = new Map<string, Row>();
  /** Apart from the flush, so that calls are dated rightly while that waits for the database. */
  private readonly collecting = setInterval(() => this.collect(), FLUSH_MS);
  private readonly flushing = new Poll(FLUSH_MS, () => this.flush());

  constructor(private readonly database: Database) {}

  static async open(runtime: Runtime): Promise<CallTallies> {
    return new CallTallies(await runtime.share(Database));
  }

  /** Where to count a call that ends now. A built-in or unknown tool has no source. */
  of(gateway: string, source: string | undefined): Tally {
    let sources = this.current.get(gateway);
    if (!sources) this.current.set(gateway, (sources = new Map<string | undefined, Tally>()));
    let tally = sources.get(source);
    if (!tally) sources.set(source, (tally = new Tally()));
    return tally;
  }

  /** `count` steps from the time `from`, which is a multiple of the step. */
  async series(gateway: string, from: number, stepSeconds: number, count: number): Promise<Tally[]> {
    const rows = await this.database.query<Counts & { at: Date }>(
      `SELECT at, calls, errors, refusals, to_json(latencies) AS latencies FROM call_tallies
       WHERE gateway = $1 AND source = '${ALL}' AND seconds = $2 AND at >= $3`,
      [gateway, stepSeconds % COARSE_SECONDS === 0 ? COARSE_SECONDS : FINE_SECONDS, new Date(from)],
    );
    const steps = Array.from({ length: count }, () => new Tally());
    for (const row of rows) steps[Math.floor((row.at.getTime() - from) / 1000 / stepSeconds)]?.add(row);
    return steps;
  }

  /** The calls of each source since a time within the last two hours. */
  async bySource(gateway: string, sources: string[], since: number): Promise<Map<string, Tally>> {
    const rows = await this.database.query<Counts & { source: string }>(
      `SELECT source, calls, errors, refusals, to_json(latencies) AS latencies FROM call_tallies
       WHERE gateway = $1 AND source = ANY($2) AND seconds = ${FINE_SECONDS} AND at >= $3`,
      [gateway, sources, new Date(since)],
    );
    const tallies = new Map(sources.map((source) => [source, new Tally()]));
    for (const row of rows) tallies.get(row.source)?.add(row);
    return tallies;
  }

  async close(): Promise<void> {
    clearInterval(this.collecting);
    await this.flushing.close();
    this.collect();
    await this.flush();
  }

  private collect(): void {
    const now = Date.now();
    const fine = { seconds: FINE_SECONDS, at: now - (now % FINE_MS) };
    const coarse = { seconds: COARSE_SECONDS, at: now - (now % (COARSE_SECONDS * 1000)) };
    for (const [gateway, sources] of this.current) {
      for (const [source, tally] of sources) {
        if (source) this.keep({ gateway, source, ...fine, tally });
        this.keep({ gateway, source: ALL, ...fine, tally });
        this.keep({ gateway, source: ALL, ...coarse, tally });
      }
    }
    this.current.clear();
  }

  private keep(row: Row): void {
    const key = [row.gateway, row.source, row.seconds, row.at].join();
    const tally = this.unsaved.get(key)?.tally ?? new Tally();
    this.unsaved.set(key, { ...row, tally: tally.add(row.tally) });
  }

  /** Every process writes its rows in one order, so that two never deadlock. */
  private async flush(): Promise<void> {
    if (this.unsaved.size === 0) return;
    const rows = [...this.unsaved.values()];
    this.unsaved = new Map();
    try {
      await this.database.query(
        `INSERT INTO call_tallies AS known (gateway, source, seconds, at, calls, errors, refusals, latencies)
         SELECT gateway, source, seconds, to_timestamp(at / 1000), calls, errors, refusals, latencies
         FROM json_to_recordset($1) AS given (
           gateway text, source text, seconds int, at bigint, calls bigint, errors bigint, refusals bigint, latencies int[]
         )
         ORDER BY 1, 2, 3, 4
         ON CONFLICT (gateway, source, seconds, at) DO UPDATE SET
           calls = known.calls + excluded.calls,
           errors = known.errors + excluded.errors,
           refusals = known.refusals + excluded.refusals,
           latencies = ARRAY(SELECT one + other FROM unnest(known.latencies, excluded.latencies) pair (one, other))`,
        [JSON.stringify(rows.map(({ tally, ...place }) => Object.assign(place, tally)))],
      );
    } catch {
      // What an outage holds back is bounded by age: fine rows would expire soon after they were saved.
      for (const row of rows) if (row.at > Date.now() - 3_600_000) this.keep(row);
    }
  }
}
