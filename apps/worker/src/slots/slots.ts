import type { Cancellation } from '#contract';

/** How many calls of one queue run at once in this worker. Prefetch cannot say, because it counts messages. */
export class Slots {
  taken = 0;
  /** Calls that have lent their slots to others, and will be back. */
  away = 0;
  paused = false;
  /** For leased slots, the reading of `performance.now()` from which others may have been given them. */
  leasedUntil: number | undefined;
  /** Called when a call has to wait, and when a slot is released while the slots are leased. */
  onDemand: (() => void) | undefined;
  private draining = false;
  private readonly waiting = new Set<(taken: boolean) => void>();

  constructor(public limit: number) {}

  get wanted(): number {
    return this.taken + (this.paused ? 0 : this.waiting.size);
  }

  /** Calls that already run above a lower limit are left to finish. */
  change(limit: number, paused: boolean = this.paused): void {
    this.limit = limit;
    this.paused = paused;
    this.admitWaiting();
  }

  /** From now on no call waits out a pause here, since another worker will be there when it ends. */
  drain(): void {
    this.draining = true;
    this.admitWaiting();
  }

  tryTake(): boolean {
    if (this.taken >= this.limit || this.paused) return false;
    if (this.leasedUntil !== undefined && performance.now() > this.leasedUntil) return false;
    this.taken++;
    return true;
  }

  /** False if the call is stopped before its turn, or should go to another worker. */
  wait(cancellation: Cancellation): Promise<boolean> {
    return new Promise((resolve) => {
      if (this.draining && this.paused) return resolve(false);
      this.waiting.add(resolve);
      cancellation.onCancel(() => {
        if (this.waiting.delete(resolve)) resolve(false);
      });
      this.onDemand?.();
    });
  }

  /** For a call that waits for a person. */
  lend(): void {
    this.away++;
    this.release();
  }

  /** The call has begun, so it goes on even above the limit. */
  takeBack(): void {
    this.away--;
    this.taken++;
  }

  release(): void {
    this.taken--;
    this.admitWaiting();
    this.onDemand?.();
  }

  private admitWaiting(): void {
    if (this.waiting.size === 0) return;
    for (const next of this.waiting) {
      const taken = this.tryTake();
      if (!taken && !(this.draining && this.paused)) return;
      this.waiting.delete(next);
      next(taken);
    }
  }
}
