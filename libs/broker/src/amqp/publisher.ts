import type { Message } from 'amqplib';
import { STORED_COPY_MS, type ToolCall } from '#contract';
import { Batcher } from './batcher.js';
import type { Link } from './link.js';
import { callMessage, decodeCalls, encodeCall, type EncodedCall, MAX_MESSAGE_BYTES } from './wire.js';

export interface PublisherListener {
  unroutable(queue: string, callIds: string[]): void;
  rejected(callIds: string[], why: 'full' | 'too large'): void;
}

/** Batches and publishes calls over one link. What it has not sent when the link is lost is never sent. */
export class Publisher {
  private readonly calls = new Batcher<EncodedCall>((queue, batch) => this.publish(queue, batch));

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
    if (alone) this.publish(queue, [encoded]);
    else this.calls.add(queue, encoded, encoded.row.length + encoded.context.length);
  }

  private publish(queue: string, batch: EncodedCall[]): void {
    const { link, listener } = this;
    const content = callMessage(batch);
    const calls = batch.map(({ call }) => call);
    if (content.length > MAX_MESSAGE_BYTES) {
      process.nextTick(() => listener.rejected(idsOf(calls), 'too large'));
      return;
    }
    const longestWaitMs = calls.reduce((longest, call) => Math.max(longest, waitMsOf(call)), 1);
    const options = { mandatory: true, expiration: String(longestWaitMs) };
    const onConfirm = (error: unknown): void => {
      // A closing channel fails its confirms too, and only says that it closed afterwards.
      if (error) setImmediate(() => link.open && listener.rejected(idsOf(calls), 'full'));
    };
    link.write(link.publisher, (channel) => channel.publish('', queue, content, options, onConfirm));
  }
}

function waitMsOf({ stored, deadline }: ToolCall): number {
  return stored ? STORED_COPY_MS : deadline - Date.now();
}

function idsOf(calls: ToolCall[]): string[] {
  return calls.map(({ id }) => id);
}
