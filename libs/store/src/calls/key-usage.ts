import { Poll, type Runtime } from '#runtime';
import { Database } from '../database/database.js';

const FLUSH_MS = 2000;

/** When each key was last used, to within a few seconds. It is no change to the catalog, so no revision moves. */
export class KeyUsage {
  private used = new Set<string>();
  private readonly poll = new Poll(FLUSH_MS, () => this.flush());

  constructor(private readonly database: Database) {}

  static async open(runtime: Runtime): Promise<KeyUsage> {
    return new KeyUsage(await runtime.share(Database));
  }

  note(keyId: string): void {
    this.used.add(keyId);
  }

  async close(): Promise<void> {
    await this.poll.close();
    await this.flush();
  }

  private async flush(): Promise<void> {
    if (this.used.size === 0) return;
    const ids = [...this.used];
    this.used = new Set();
    try {
      await this.database.query(
        `UPDATE api_keys SET last_used_at = now()
         WHERE id IN (SELECT id FROM api_keys WHERE id = ANY($1) FOR UPDATE SKIP LOCKED)`,
        [ids],
      );
    } catch {
      for (const id of ids) this.used.add(id);
    }
  }
}
