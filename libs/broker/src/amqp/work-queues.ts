import type { ConsumeMessage } from 'amqplib';
import type { Logger } from '#runtime';
import { type Delivery, EVERYONE } from '../transport.js';
import { Acknowledger } from './acknowledger.js';
import type { Link } from './link.js';
import { dropIfMalformed } from './malformed.js';
import type { Notifier } from './notifier.js';
import { decodeCalls } from './wire.js';

const REDECLARE_MS = 2000;

/** A wish to consume a queue, which outlasts any one link. */
export interface Subscription {
  queue: string;
  prefetch: number;
  onDelivery(delivery: Delivery): void;
  stopped?: boolean;
  consumerTag?: string;
  firstConsumedAt?: number;
}

/** Makes and consumes the work queues over one link. */
export class WorkQueues {
  readonly acknowledger: Acknowledger;
  /** By whether they are known to exist yet. */
  private readonly queues = new Map<string, boolean>();
  /** Prefetch is set on the channel for its next consumer, so changes take turns. */
  private lastChange: Promise<void> = Promise.resolve();

  constructor(
    private readonly link: Link,
    private readonly notifier: Notifier,
    private readonly log: Logger,
    private readonly onWritable: () => void,
  ) {
    this.acknowledger = new Acknowledger(link, notifier);
  }

  /** If it is not known to, it is made, and `onWritable` follows. */
  exists(queue: string): boolean {
    if (!this.queues.has(queue)) this.prepare(queue);
    return this.queues.get(queue) === true;
  }

  /** For a queue that turns out to be gone. */
  forget(queue: string): void {
    if (this.queues.get(queue)) this.queues.delete(queue);
  }

  subscribe(subscription: Subscription): Promise<void> {
    return this.change(() => this.consume(subscription));
  }

  unsubscribe(subscription: Subscription): Promise<void> {
    subscription.stopped = true;
    return this.change(async () => {
      if (subscription.consumerTag) await this.link.consumer.cancel(subscription.consumerTag);
    });
  }

  private prepare(queue: string): void {
    this.queues.set(queue, false);
    void this.change(async () => {
      await this.declare(queue, () => {
        // The next call that waits for the queue asks for it again.
        if (this.queues.get(queue) === false) this.queues.delete(queue);
        this.onWritable();
      });
    });
  }

  /** A broker at its limit of queues refuses a new one. The link stays, for the sake of the other queues. */
  private async declare(queue: string, retry: () => void): Promise<boolean> {
    const at = Date.now();
    const made = await this.link.declare(queue);
    if (made instanceof Error) {
      this.log.warn({ queue, cause: made.message }, 'RabbitMQ refuses to make a queue');
      setTimeout(() => this.link.open && retry(), REDECLARE_MS).unref();
      return false;
    }
    if (made) this.notifier.post(EVERYONE, { type: 'queueCreated', queue, at });
    this.queues.set(queue, true);
    this.onWritable();
    return true;
  }

  private async consume(subscription: Subscription): Promise<void> {
    const { link, acknowledger } = this;
    const { queue, prefetch } = subscription;
    subscription.consumerTag = undefined;
    if (subscription.stopped) return;

    const again = (): void => void this.subscribe(subscription);
    let unacknowledged = 0;
    // Calls that have ended must not use up the prefetch, and so keep the next ones in the queue.
    const makeRoom = (): void => {
      if (unacknowledged * 2 >= prefetch) acknowledger.hurry();
    };
    const onMessage = (message: ConsumeMessage | null): void => {
      // The broker cancels a consumer whose queue was deleted.
      if (!message) return again();

      unacknowledged++;
      makeRoom();
      const acknowledge = (atOnce = false): void => {
        acknowledger.add(message, () => unacknowledged--);
        if (atOnce) acknowledger.hurry();
        else makeRoom();
      };
      const calls = dropIfMalformed(this.log, queue, () => decodeCalls(message.content));
      if (calls?.length)
        subscription.onDelivery({ calls, redelivered: message.fields.redelivered, acknowledge });
      else acknowledge();
    };
    if (!(await this.declare(queue, again))) return;
    await link.consumer.prefetch(prefetch);
    subscription.consumerTag = (await link.consumer.consume(queue, onMessage)).consumerTag;
    subscription.firstConsumedAt ??= Date.now();
  }

  /** A change that fails gives up the link, and the next link is built from scratch. */
  private change(work: () => Promise<void>): Promise<void> {
    this.lastChange = this.lastChange
      .then(() => (this.link.open ? work() : undefined))
      .catch((error: unknown) => this.link.fail(error));
    return this.lastChange;
  }
}
