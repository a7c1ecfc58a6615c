import { EventEmitter } from 'node:events';
import { EVERYONE, sharedTransport, type Transport } from '#broker';
import type { Cancellation } from '#contract';
import type { Runtime } from '#runtime';

const TICK_MS = 1000;

/** Tells those who wait on a stored call when to look at the database. A ring can be lost, so all look once a second. */
export class Bell {
  private readonly calls = new EventEmitter().setMaxListeners(0);
  private readonly timer = setInterval(() => {
    for (const id of this.calls.eventNames()) this.calls.emit(id);
  }, TICK_MS).unref();

  private constructor(private readonly transport: Transport) {
    transport.onNotice('ring', ({ id }) => this.calls.emit(id));
  }

  static async open(runtime: Runtime): Promise<Bell> {
    return new Bell(await runtime.share(sharedTransport));
  }

  ring(id: string): void {
    this.transport.post(EVERYONE, { type: 'ring', id });
  }

  /** Yields at once, and then whenever the call may have changed since it last did, until the wait is cancelled. */
  async *turns(id: string, wait: Cancellation): AsyncGenerator<void> {
    let wake: (() => void) | undefined;
    const listener = (): void => wake?.();
    this.calls.on(id, listener);
    wait.onCancel(listener);
    try {
      while (!wait.reason) {
        const rung = new Promise<void>((resolve) => (wake = resolve));
        yield;
        await rung;
      }
    } finally {
      this.calls.off(id, listener);
    }
  }

  close(): void {
    clearInterval(this.timer);
  }
}
