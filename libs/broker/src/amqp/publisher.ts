import type { Message } from 'amqplib';
import { STORED_COPY_MS, type ToolCall } from '#contract';
import type { Notice } from '../notices.js';
import { Batcher } from './batcher.js';
import type { Link } from './link.js';
import {
  callMessage,
  decodeCalls,
  encodeCall,
  type EncodedCall,
  encodeNotice,
  MAX_MESSAGE_BYTES,
  noticeMessage,
} from './wire.js';
import { writeNow } from './write-now.js';

export const NOTICE_EXCHANGE = 'toolgate.notices';

export interface PublisherListener {
  unroutable(queue: string, callIds: string[]): void;
  rejected(callIds: string[], why: 'full' | 'too large'): void;
}

/** Batches and publishes over one link. What it has not sent when the link is lost is never sent. */
export class Publisher {
  private readonly calls = new Batcher<EncodedCall>((queue, batch) => this.publishCalls(queue, batch));
  private readonly notices = new Batcher<string>((address, batch) => this.publishNotices(address, batch));
  private unconfirmedNotices = 0;
  private awaitingConfirms: (() => void)[] = [];

  constructor(
    private readonly link: Link,
    private readonly listener: PublisherListener,
  ) {
    link.publisher.on('return', ({ fields, content }: Message) => {
      listener.unroutable(fields.routingKey, idsOf(decodeCalls(content)));
    });
  }

  send(queue: string, call: ToolCall, alone: boolean): void {
    const encoded = encodeCall(call);
    if (alone) this.publishCalls(queue, [encoded]);
    else this.calls.add(queue, encoded, encoded.row.length + encoded.context.length);
  }

  post(address: string, notice: Notice): boolean {
    const text = encodeNotice(notice);
    // A character takes at most three bytes, so few texts need measuring.
    if (text.length * 3 > MAX_MESSAGE_BYTES && Buffer.byteLength(text) > MAX_MESSAGE_BYTES) return false;
    this.notices.add(address, text, text.length);
    return true;
  }

  /** Runs the action once the broker has every notice posted so far, and never if the link is lost first. */
  afterNotices(action: () => void): void {
    if (this.awaitingConfirms.push(action) > 1) return;
    setImmediate(() => {
      const actions = this.awaitingConfirms;
      this.awaitingConfirms = [];
      this.notices.flush();
      const run = (): void => {
        if (this.link.open) for (const waiting of actions) waiting();
      };
      if (this.unconfirmedNotices === 0 || !this.link.open) run();
      else this.link.publisher.waitForConfirms().then(run, run);
    });
  }

  private publishCalls(queue: string, batch: EncodedCall[]): void {
    const content = callMessage(batch);
    const calls = batch.map(({ call }) => call);
    if (content.length > MAX_MESSAGE_BYTES) {
      process.nextTick(() => this.listener.rejected(idsOf(calls), 'too large'));
      return;
    }
    const longestWaitMs = calls.reduce((longest, call) => Math.max(longest, waitMsOf(call)), 1);
    const options = { mandatory: true, expiration: String(longestWaitMs) };
    this.publish('', queue, content, options, (error) => {
      // A closing channel fails its confirms too, and only says that it closed afterwards.
      if (error) setImmediate(() => this.link.open && this.listener.rejected(idsOf(calls), 'full'));
    });
  }

  private publishNotices(address: string, texts: string[]): void {
    this.unconfirmedNotices++;
    this.publish(NOTICE_EXCHANGE, address, noticeMessage(texts), {}, () => this.unconfirmedNotices--);
  }

  private publish(
    exchange: string,
    key: string,
    content: Buffer,
    options: object,
    onConfirm: (error: unknown) => void,
  ): void {
    if (!this.link.open) return;
    try {
      this.link.publisher.publish(exchange, key, content, options, onConfirm);
      writeNow(this.link.publisher);
    } catch (error) {
      this.link.fail(error);
    }
  }
}

function waitMsOf({ stored, deadline }: ToolCall): number {
  return stored ? STORED_COPY_MS : deadline - Date.now();
}

function idsOf(calls: ToolCall[]): string[] {
  return calls.map(({ id }) => id);
}
