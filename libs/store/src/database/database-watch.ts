import { messageOf, Poll, type Runtime } from '#runtime';
import { Database } from './database.js';

const PROBE_INTERVAL_MS = 1000;

/** Keeps a role that can do nothing without the database ready only while that answers. */
export class DatabaseWatch {
  private problem: string | undefined;
  private readonly poll = new Poll(PROBE_INTERVAL_MS, () => this.probe());

  private constructor(private readonly database: Database) {}

  static async open(runtime: Runtime): Promise<DatabaseWatch> {
    const watch = new DatabaseWatch(await runtime.share(Database));
    runtime.health.require(() => watch.problem);
    return watch;
  }

  /** Does not wait for a probe, which a silent database would hold up. */
  close(): void {
    void this.poll.close();
  }

  private async probe(): Promise<void> {
    this.problem = await this.database.query('select 1').then(() => undefined, messageOf);
  }
}
