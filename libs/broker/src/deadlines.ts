import type { CallControl } from './call-control.js';

/** However many calls run out of time, they are looked through no more often than this. */
const STEP_MS = 20;

/** Stops running calls at their deadlines. Nearly all end sooner, so they share one timer, set for the earliest. */
export class Deadlines {
  private earliest = Infinity;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly running: () => CallControl[]) {}

  watch(control: CallControl, now = Date.now()): void {
    const { deadline } = control.call;
    if (deadline <= now) return control.cancel('deadline');
    if (deadline >= this.earliest) return;

    this.earliest = deadline;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.look(), Math.max(deadline - now, STEP_MS)).unref();
  }

  private look(): void {
    const now = Date.now();
    this.earliest = Infinity;
    for (const control of this.running()) this.watch(control, now);
  }
}
