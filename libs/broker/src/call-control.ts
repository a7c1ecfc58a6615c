import { Cancellation, type Progress, type ToolCall } from '#contract';
import type { Report } from './notices.js';
import { EVERYONE, type Transport } from './transport.js';

/** What a handler gets beside the call. */
export class CallControl extends Cancellation {
  /** Set when the call is stopped only so that another worker can have it. */
  handedOn = false;
  private acknowledged = false;

  constructor(
    readonly queue: string,
    readonly call: ToolCall,
    private readonly transport: Transport,
    private onAcknowledge: () => void,
  ) {
    super();
  }

  /** A stored call is acknowledged once it is claimed, since the broker would not wait hours for its end. */
  acknowledge(): void {
    if (!this.acknowledged) this.onAcknowledge();
    this.acknowledged = true;
  }

  /**
   * Takes in another copy of the call. It may be the only one that the broker still has, so it is acknowledged
   * no sooner than the first: if this worker dies, the call must come back.
   */
  absorb(acknowledgeCopy: () => void): void {
    if (this.acknowledged) return acknowledgeCopy();
    const acknowledgeEarlier = this.onAcknowledge;
    this.onAcknowledge = (): void => {
      acknowledgeEarlier();
      acknowledgeCopy();
    };
  }

  /** For a call that has not started, or a stored one. A stored write that has been claimed is left to run. */
  handOn(): void {
    if (this.reason || (this.call.write && this.acknowledged)) return;
    this.handedOn = true;
    this.cancel('cancelled');
  }

  taken(): void {
    this.transport.post(this.call.replyTo, {
      type: 'taken',
      id: this.call.id,
      worker: this.transport.address,
    });
  }

  /** It is dropped while the broker takes no messages, or it would pile up for as long as that lasts. */
  progress(progress: Progress): void {
    if (this.call.stored) return this.report({ progress });
    if (this.transport.problem) return;
    this.transport.post(this.call.replyTo, { type: 'progress', id: this.call.id, progress });
  }

  /** Dropped likewise, and when no client waits. The client of an attended call may wait at any edge. */
  report(report: Report): void {
    const { id, replyTo, depth, stored } = this.call;
    if (this.transport.problem || depth || (stored && !stored.attended)) return;
    this.transport.post(stored ? EVERYONE : replyTo, { type: 'report', id, report });
  }
}
