import { EventEmitter } from 'node:events';
import type { ToolRecord } from '#contract';
import { Poll, type Runtime } from '#runtime';
import { type Supply, ToolOffers } from '#store';
import { Snapshots } from '../snapshots.js';
import { Workforce } from '../workforce.js';

const POLL_MS = 500;

/**
 * Keeps the catalog true to which workers live, so that everything else learns it from a snapshot. `judged` gives
 * the reading of `performance.now()` from before the look, after which a worker may have come unseen.
 */
export class Availability extends EventEmitter<{ judged: [askedAt: number] }> {
  private supplies = new Map<string, Supply>();
  private readonly poll = new Poll(POLL_MS, () => this.look());

  private constructor(
    private readonly offers: ToolOffers,
    private readonly snapshots: Snapshots,
    private readonly workforce: Workforce,
  ) {
    super();
  }

  static async open(runtime: Runtime): Promise<Availability> {
    return new Availability(
      await runtime.share(ToolOffers),
      await runtime.share(Snapshots),
      await runtime.share(Workforce),
    );
  }

  /** How many calls of this version of a coded tool can run at once. Nothing if no living worker was seen with it. */
  capacityFor({ id, version = '' }: ToolRecord): number | undefined {
    return this.supplies.get(id)?.capacities[version];
  }

  close(): Promise<void> {
    return this.poll.close();
  }

  private async look(): Promise<void> {
    const hasCodedTools = this.snapshots.all().some(({ catalog }) => catalog.hasCodedTools);
    if (!hasCodedTools && this.supplies.size === 0) return;
    try {
      const askedAt = performance.now();
      const supplies = await this.offers.supplies();
      this.supplies = new Map(supplies.map((supply) => [supply.toolId, supply]));
      if (!this.workforce.silenceIsDeath) return;

      const outdated = supplies.filter((supply) => supply.outdated);
      for (const gateway of new Set(outdated.map((supply) => supply.gateway))) {
        await this.offers.settle(
          gateway,
          outdated.filter((supply) => supply.gateway === gateway).map(({ toolId }) => toolId),
        );
      }
      if (outdated.length > 0) await this.snapshots.announce();
      this.emit('judged', askedAt);
    } catch {
      // The snapshots' poll reports the outage.
    }
  }
}
