import { EventEmitter } from 'node:events';
import type { ToolCall } from '#contract';
import type { Notice, Notices, NoticeType } from './notices.js';

/** The address that reaches every process, the sender included. */
export const EVERYONE = 'everyone';

export interface Delivery {
  calls: ToolCall[];
  /** Another worker was given these calls and never acknowledged them. */
  redelivered: boolean;
  /** Takes effect once the broker has every notice that was posted before it, and unless `atOnce` a moment later. */
  acknowledge(atOnce?: boolean): void;
}

export interface Consumer {
  /** No delivery follows once this resolves. Those already made must still be acknowledged. */
  stop(): Promise<void>;
}

export interface TransportEvents {
  /** The inbox is new, so any call or notice that was under way may be lost. */
  connected: [];
  /** `canSend` may have turned true for some queue. */
  writable: [];
  /** The queue did not exist, so these copies are gone. */
  unroutable: [callIds: string[]];
  /** The broker would not take these copies. */
  rejected: [callIds: string[], why: 'full' | 'too large'];
}

/** Moves calls and notices between processes. It keeps nothing back to send later. */
export abstract class Transport extends EventEmitter<TransportEvents> {
  /** When the inbox was made. Broadcasts from before then were not heard. */
  listeningSince = 0;
  private readonly handlers = new Map<NoticeType, ((notice: never) => void)[]>();

  constructor(readonly address: string) {
    super();
  }

  /** While it is false, what is posted is lost. `connected` is emitted when that ends. */
  abstract get connected(): boolean;

  /** What keeps messages from flowing, if anything does. */
  abstract get problem(): string | undefined;

  /** When this is false, `writable` follows once it may have changed. */
  abstract canSend(queue: string): boolean;

  /** A call sent `alone` gets its own message, so that slow calls spread evenly over workers. */
  abstract send(queue: string, call: ToolCall, alone: boolean): void;

  /** `prefetch` counts deliveries that are not yet acknowledged. Consuming resumes after a reconnection. */
  abstract consume(
    queue: string,
    prefetch: number,
    onDelivery: (delivery: Delivery) => void,
  ): Promise<Consumer>;

  /** False if the notice is too large for a message, and so was not sent. */
  abstract post(address: string, notice: Notice): boolean;

  abstract close(): Promise<void>;

  onNotice<Type extends NoticeType>(type: Type, handler: (notice: Notices[Type]) => void): void {
    this.handlers.set(type, [...(this.handlers.get(type) ?? []), handler]);
  }

  protected receive(notice: Notice): void {
    for (const handler of this.handlers.get(notice.type) ?? []) handler(notice as never);
  }
}
