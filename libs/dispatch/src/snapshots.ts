import { EventEmitter } from 'node:events';
import { EVERYONE, sharedTransport, type Transport } from '#broker';
import { Snapshot } from '#policy';
import { type Logger, messageOf, Poll, type Runtime } from '#runtime';
import { CatalogReader } from '#store';

/** Behind the broadcast, so that a change arrives within a second even when the broker is away. */
const POLL_MS = 500;

/** Every gateway's current snapshot. While the database is away, the last ones go on serving. */
export class Snapshots extends EventEmitter<{ change: [gatewayId: string] }> {
  private readonly current = new Map<string, Snapshot>();
  private poll: Poll | undefined;
  private lastRefresh: Promise<void> = Promise.resolve();
  private nextRefresh: Promise<void> | undefined;
  private failing = false;

  private constructor(
    private readonly reader: CatalogReader,
    private readonly transport: Transport,
    private readonly log: Logger,
  ) {
    super();
  }

  static async open(runtime: Runtime): Promise<Snapshots> {
    const reader = await runtime.share(CatalogReader);
    const snapshots = new Snapshots(reader, await runtime.share(sharedTransport), runtime.log);
    await snapshots.load();
    snapshots.transport.onNotice('changed', () => void (snapshots.poll && snapshots.refresh()));
    snapshots.poll = new Poll(POLL_MS, () => snapshots.refresh());
    return snapshots;
  }

  get(gatewayId: string): Snapshot | undefined {
    return this.current.get(gatewayId);
  }

  all(): Snapshot[] {
    return [...this.current.values()];
  }

  /** Tells every process of a committed change, and resolves once this one has it. */
  announce(): Promise<void> {
    this.transport.post(EVERYONE, { type: 'changed' });
    return this.refresh();
  }

  /** Resolves after a read that began no earlier than this call. It never rejects. */
  refresh(): Promise<void> {
    this.nextRefresh ??= this.lastRefresh = this.lastRefresh.then(async () => {
      this.nextRefresh = undefined;
      try {
        await this.load();
        if (this.failing) this.log.info('The catalog can be read again');
        this.failing = false;
      } catch (error) {
        if (!this.failing)
          this.log.warn({ cause: messageOf(error) }, 'Cannot read the catalog; serving the last one');
        this.failing = true;
      }
    });
    return this.nextRefresh;
  }

  async close(): Promise<void> {
    const { poll } = this;
    this.poll = undefined;
    await poll?.close();
    await this.lastRefresh;
  }

  private async load(): Promise<void> {
    const revisions = await this.reader.revisions();
    for (const id of new Set([...revisions.keys(), ...this.current.keys()])) {
      const known = this.current.get(id);
      if (known?.gateway.revision === revisions.get(id)) continue;

      const changes = await this.reader.changesSince(id, known?.gateway);
      if (changes) this.current.set(id, new Snapshot(changes, known));
      else this.current.delete(id);
      this.emit('change', id);
    }
  }
}
