import type { Outcome } from '#contract';
import { InFlightSet, Poll, type Runtime } from '#runtime';
import { type CallFacts, CallStates } from '#store';

const POLL_MS = 250;
/** Most writes are answered sooner than this, and never cost a query. */
const PATIENCE_MS = 500;

export interface Watcher {
  readonly facts: CallFacts;
  /** The call's row has come to an end. */
  ended(outcome: Outcome): void;
}

/** Learns from the ledger how a write ended when no reply says so: its worker died, or the reply was lost. */
export class LedgerWatch {
  private readonly watchers = new InFlightSet<Watcher>();
  private readonly poll = new Poll(POLL_MS, () => this.look());

  private constructor(private readonly states: CallStates) {}

  static async open(runtime: Runtime): Promise<LedgerWatch> {
    return new LedgerWatch(await runtime.share(CallStates));
  }

  add(watcher: Watcher): void {
    this.watchers.add(watcher);
  }

  delete(watcher: Watcher): void {
    this.watchers.delete(watcher);
  }

  close(): Promise<void> {
    return this.poll.close();
  }

  private async look(): Promise<void> {
    const overdue = this.watchers.values().filter(({ facts }) => facts.startedAt < Date.now() - PATIENCE_MS);
    if (overdue.length === 0) return;
    try {
      const states = await this.states.read(overdue.map(({ facts }) => facts));
      for (const watcher of overdue) {
        const outcome = states.get(watcher.facts.id)?.outcome;
        if (outcome) watcher.ended(outcome);
      }
    } catch {
      // The snapshots' poll reports the outage, and each call has its deadline.
    }
  }
}
