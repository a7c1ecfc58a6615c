import type { CallControl } from './call-control.js';

/** However many calls run out of time, they are looked through no more often than this. */
const STEP_MS = 20;
/** A timer does not follow the clock when that leaps, as it does when a machine wakes. */
const LONGEST_MS = 1000;

/** Stops running calls at their deadlines. Nearly all end sooner, so they share one timer, set for the earliest. */
export class Deadlines {
  private earliest = Infinity;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly running: () => CallControl[]) {}

  watch(control: CallControl, now = Date.now()): void {
    const { deadline } = control.call;
    if (deadline <= now) return control.cancel('deadline');
    if (deadline >= this.earliest) return;

    clearTimeout(this.timer);
    const waitMs = Math.min(Math.max(deadline - now, STEP_MS), LONGEST_MS);
    this.earliest = Math.min(deadline, now + waitMs);
    this.timer = setTimeout(() => this.look(), waitMs).unref();
  }

  private look(): void {
    const now = Date.now();
    this.earliest = Infinity;
    for (const control of this.running()) this.watch(control, now);
  }
}
