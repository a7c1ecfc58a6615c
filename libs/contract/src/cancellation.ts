export type CancelReason = 'cancelled' | 'deadline';

/** An `AbortController` for the call path, where a real one costs microseconds that most calls never need. */
export class Cancellation {
  reason: CancelReason | undefined;
  private listeners: ((reason: CancelReason) => void)[] | undefined;
  private controller: AbortController | undefined;

  cancel(reason: CancelReason): void {
    if (this.reason) return;
    this.reason = reason;
    this.controller?.abort(new Error(`The call was stopped: ${reason}`));
    for (const listener of this.listeners ?? []) listener(reason);
  }

  /** Runs the listener at once if the call is already cancelled. */
  onCancel(listener: (reason: CancelReason) => void): void {
    if (this.reason) listener(this.reason);
    else if (this.listeners) this.listeners.push(listener);
    else this.listeners = [listener];
  }

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.reason) this.controller.abort(new Error(`The call was stopped: ${this.reason}`));
    return this.controller.signal;
  }
}
