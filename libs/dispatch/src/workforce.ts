import { DEFAULT_CONCURRENCY, HTTP_POOL } from '#contract';
import type { Tool } from '#policy';
import { Poll, type Runtime } from '#runtime';
import { DEAD_AFTER_MS, Workers } from '#store';

const POLL_MS = 500;
/** A longer silence between two answers of the database is an outage, during which nobody could beat. */
const OUTAGE_MS = 1500;
const BURIAL_EVERY_MS = 10_000;

/** What this process knows of the living workers. While the database is away, the last picture stands. */
export class Workforce {
  private concurrencyByPool = new Map<string, number>();
  private living = new Set<string>();
  private answeredAt = -Infinity;
  private answeringSince = Infinity;
  private buriedAt = -Infinity;
  private failedLooks = 0;
  private readonly poll = new Poll(POLL_MS, () => this.look());

  private constructor(private readonly workers: Workers) {}

  static async open(runtime: Runtime): Promise<Workforce> {
    const workforce = new Workforce(await runtime.share(Workers));
    await workforce.look();
    return workforce;
  }

  /** How many calls of the tool's queue can run at once. */
  capacityFor(tool: Tool): number {
    const { pool = HTTP_POOL, maxConcurrency = Infinity } = tool.upstream?.settings ?? {};
    return Math.min(this.concurrencyByPool.get(pool) ?? DEFAULT_CONCURRENCY, maxConcurrency);
  }

  isAlive(worker: string): boolean {
    return this.living.has(worker);
  }

  /** One failure may be no more than a stale connection. */
  get databaseIsAway(): boolean {
    return this.failedLooks >= 2;
  }

  /** False during an outage, and after one until the living have had time to beat. */
  get silenceIsDeath(): boolean {
    const now = performance.now();
    return now - this.answeredAt <= OUTAGE_MS && now - this.answeringSince >= DEAD_AFTER_MS;
  }

  close(): Promise<void> {
    return this.poll.close();
  }

  private async buryDead(now: number): Promise<void> {
    if (!this.silenceIsDeath) return;
    this.buriedAt = now;
    await this.workers.buryDead();
  }

  private async look(): Promise<void> {
    try {
      const known = await this.workers.all();
      const alive = known.filter((worker) => worker.alive);
      const now = performance.now();
      if (now - this.answeredAt > OUTAGE_MS) this.answeringSince = now;
      this.answeredAt = now;
      this.failedLooks = 0;

      this.living = new Set(alive.map(({ id }) => id));
      this.concurrencyByPool = new Map();
      for (const { pool, concurrency } of alive) {
        this.concurrencyByPool.set(pool, (this.concurrencyByPool.get(pool) ?? 0) + concurrency);
      }
      if (alive.length < known.length || now - this.buriedAt > BURIAL_EVERY_MS) await this.buryDead(now);
    } catch {
      // The snapshots' poll reports the outage.
      this.answeredAt = -Infinity;
      this.failedLooks++;
    }
  }
}
