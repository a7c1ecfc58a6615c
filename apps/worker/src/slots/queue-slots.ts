import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { ToolCall } from '#contract';
import { EVERYONE, Transport } from '#broker';
import { Poll, Runtime } from '#runtime';
import { ConcurrencyLeases, DatabaseUnavailable, DEAD_AFTER_MS, type LeaseRequest } from '#store';
import { WorkerOptions } from '../worker-options.js';
import { fairShare } from './fair-share.js';
import { Slots } from './slots.js';

/** Behind the notices, by which a worker that waits hears of a free slot at once. */
const RENEW_MS = 250;
const SHORTEST_GAP_MS = 10;
/** Longer than it takes to give up on a silent database once more. */
const OUTAGE_LEASE_MS = 10_000;
/** Where there are too few slots to go round, how long one worker comes first. */
const TURN_MS = 500;

export interface QueueLimits {
  /** Across all workers. */
  maxConcurrency?: number | undefined;
  paused?: boolean | undefined;
}

/**
 * Each queue's slots. Those of a capped queue are leased from the database, where a worker holds at least as many
 * as it can be using: it lowers its own limit first, and only then gives any up.
 */
@Injectable()
export class QueueSlots {
  private readonly slots = new Map<string, Slots>();
  private readonly caps = new Map<string, number>();
  private readonly poll = new Poll(RENEW_MS, () => this.renew());
  private lastRequests = '[]';
  private unanswered = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: WorkerOptions,
    private readonly leases: ConcurrencyLeases,
    private readonly transport: Transport,
  ) {
    transport.onNotice('slotsChanged', ({ worker }) => worker !== runtime.id && this.poll.runSoon());
  }

  of(queue: string): Slots {
    let slots = this.slots.get(queue);
    if (!slots) this.slots.set(queue, (slots = new Slots(this.options.concurrency)));
    return slots;
  }

  /** A coded tool has slots for each depth, so a call waits only for deeper ones, and the deepest for none. */
  ofCoded({ toolId, depth = 0 }: ToolCall): Slots {
    return this.of(`${toolId} ${depth}`);
  }

  /** A queue that is no longer served keeps its limits until its last calls have ended. */
  configure(queues: ReadonlyMap<string, QueueLimits>): void {
    for (const [queue, slots] of this.slots) {
      if (queues.has(queue) || slots.wanted + slots.away > 0) continue;
      this.slots.delete(queue);
      this.caps.delete(queue);
    }
    for (const [queue, { maxConcurrency: cap, paused = false }] of queues) {
      const slots = this.of(queue);
      const leased = this.caps.has(queue) ? slots.limit : 0;
      slots.onDemand = cap === undefined ? undefined : (): void => this.noteDemand(slots, cap);
      if (cap === undefined) slots.leasedUntil = undefined;
      slots.change(cap === undefined ? this.options.concurrency : Math.min(leased, cap), paused);
      if (cap === undefined) this.caps.delete(queue);
      else this.caps.set(queue, cap);
    }
    this.poll.runSoon();
  }

  drain(): void {
    for (const slots of this.slots.values()) slots.drain();
  }

  onApplicationShutdown(): Promise<void> {
    return this.poll.close();
  }

  /** A worker that has the whole cap has nobody to ask and nobody to tell. */
  private noteDemand({ limit }: Slots, cap: number): void {
    if (limit < Math.min(cap, this.options.concurrency)) this.poll.runSoon();
  }

  private async renew(): Promise<void> {
    const { concurrency } = this.options;
    const worker = this.runtime.id;
    const requests = [...this.caps].map(([queue, cap]): LeaseRequest => {
      const { taken, limit, wanted } = this.of(queue);
      return { queue, cap, holding: Math.max(taken, limit), wanted: Math.min(wanted, cap, concurrency) };
    });
    const summary = JSON.stringify(requests);
    if (requests.length === 0 && summary === this.lastRequests) return;

    let contested = false;
    const askedAt = performance.now();
    const turn = Math.floor(Date.now() / TURN_MS);
    const limits = await this.leases
      .exchange(worker, requests, ({ cap, wanted }, others) => {
        contested ||= others.length > 0;
        return Math.min(fairShare(cap, [...others, { worker, wanted }], worker, turn), concurrency);
      })
      // A database that answers and refuses has buried this worker, which has no share until it beats again.
      .catch((error: unknown) =>
        error instanceof DatabaseUnavailable ? undefined : new Map<string, number>(),
      );

    this.unanswered = limits ? 0 : this.unanswered + 1;
    // One failure may be this worker's own stall, during which the others were given its share.
    if (this.unanswered === 1) return this.poll.runSoon();

    for (const { queue, cap } of requests) {
      if (this.caps.get(queue) !== cap) continue;
      const slots = this.of(queue);
      // While the database is away each worker keeps its share, and one that had none may run a call at a time.
      const limit = limits ? (limits.get(queue) ?? 0) : Math.max(slots.limit, 1);
      slots.leasedUntil = limits ? askedAt + DEAD_AFTER_MS : performance.now() + OUTAGE_LEASE_MS;
      if (limit < slots.limit) this.poll.runSoon();
      slots.change(limit);
    }
    if (!limits) return sleep(RENEW_MS);

    if (contested && summary !== this.lastRequests)
      this.transport.post(EVERYONE, { type: 'slotsChanged', worker });
    this.lastRequests = summary;
    await sleep(SHORTEST_GAP_MS);
  }
}
