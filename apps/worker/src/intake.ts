import type { CallServer } from '#broker';
import { queueOf, type Snapshots } from '#dispatch';
import type { CodedTools } from './coded/coded-tools.js';
import type { QueueSlots } from './slots/queue-slots.js';
import type { WorkerOptions } from './worker-options.js';

/** The most that AMQP can say. Nested calls are bounded by slots instead, where a deeper one can overtake. */
const NESTED_PREFETCH = 65_535;

/** Keeps the worker on the queues of its pool's upstreams and of its coded tools, as those change. */
export class Intake {
  private draining = false;

  constructor(
    private readonly options: WorkerOptions,
    private readonly server: CallServer,
    private readonly snapshots: Snapshots,
    private readonly slots: QueueSlots,
    private readonly coded: CodedTools,
  ) {
    snapshots.on('change', () => void this.update());
    coded.onChange = () => this.update();
  }

  async update(): Promise<void> {
    const { pool, concurrency } = this.options;
    const upstreams = this.snapshots
      .all()
      .flatMap(({ gateway, catalog }) =>
        [...catalog.upstreams.values()]
          .filter(({ settings }) => settings.pool === pool)
          .map(({ name, settings }) => [queueOf(gateway.id, name), settings] as const),
      );
    // A pause or a new cap applies to the calls that are finishing too.
    this.slots.configure(new Map(upstreams));
    if (this.draining) return;

    const prefetch = this.nestedQueues();
    // Under a cap, a slot that comes free finds its next call here, and does not wait for the broker.
    for (const [queue, { maxConcurrency = concurrency }] of upstreams)
      prefetch.set(queue, Math.min(2 * maxConcurrency, concurrency));
    for (const queue of [...this.coded.queues('direct'), ...this.coded.queues('stored')])
      prefetch.set(queue, concurrency);
    await this.server.serve(prefetch);
  }

  /** Nested calls are taken to the last, since the calls that are finishing may have no other worker to turn to. */
  async drain(): Promise<void> {
    this.draining = true;
    this.slots.drain();
    await this.server.drain(this.nestedQueues());
    await this.server.close();
  }

  private nestedQueues(): Map<string, number> {
    return new Map(this.coded.queues('nested').map((queue) => [queue, NESTED_PREFETCH]));
  }
}
