import { setTimeout as sleep } from 'node:timers/promises';
import type { ConsumeMessage } from 'amqplib';
import type { ToolCall } from '#contract';
import { addressOf, type Logger, messageOf, StartupError } from '#runtime';
import type { Notice } from '../notices.js';
import { type Consumer, type Delivery, EVERYONE, Transport } from '../transport.js';
import { type AmqpOptions, Link } from './link.js';
import { dropIfMalformed } from './malformed.js';
import { NOTICE_EXCHANGE, Notifier } from './notifier.js';
import { Publisher } from './publisher.js';
import { decodeNotices } from './wire.js';
import { type Subscription, WorkQueues } from './work-queues.js';

const RECONNECT_MS = 250;
/** A process that starts while the broker restarts waits this long for it. */
const RESTART_MS = 5000;

/** What lasts only as long as one link. */
interface Session {
  link: Link;
  publisher: Publisher;
  notifier: Notifier;
  queues: WorkQueues;
}

export class AmqpTransport extends Transport {
  private session!: Session;
  private readonly subscriptions = new Set<Subscription>();
  private closed = false;

  private constructor(
    address: string,
    private readonly options: AmqpOptions,
    private readonly log: Logger,
  ) {
    super(address);
    if (options.queueType === 'quorum') {
      this.onNotice('queueCreated', ({ queue, at }) => this.leaveFormerQueue(queue, at));
    }
  }

  /** The first connection must succeed soon. After that it reconnects by itself, for as long as it takes. */
  static async connect(address: string, options: AmqpOptions, log: Logger): Promise<AmqpTransport> {
    const transport = new AmqpTransport(address, options, log);
    const giveUpAt = Date.now() + RESTART_MS;
    for (let attempt = 1; ; attempt++) {
      try {
        await transport.establish();
        return transport;
      } catch (error) {
        const problem = `Cannot connect to RabbitMQ at ${addressOf(options.url)} (AMQP_URL): ${messageOf(error)}`;
        const refused = error instanceof Error && 'code' in error && error.code === 'ECONNREFUSED';
        if (!refused || Date.now() > giveUpAt) throw new StartupError(problem);
        if (attempt === 1) log.warn(`${problem}. Trying for ${RESTART_MS / 1000} s more.`);
        await sleep(RECONNECT_MS);
      }
    }
  }

  get connected(): boolean {
    return this.session.link.open;
  }

  get problem(): string | undefined {
    if (!this.session.link.open) return 'RabbitMQ is not reachable.';
    return this.session.link.blocked
      ? 'RabbitMQ is short of memory or disk, and takes no messages.'
      : undefined;
  }

  canSend(queue: string): boolean {
    const { link, queues } = this.session;
    return link.open && !link.blocked && queues.exists(queue);
  }

  send(queue: string, call: ToolCall, alone: boolean): void {
    this.session.publisher.send(queue, call, alone);
  }

  post(address: string, notice: Notice): boolean {
    return this.session.notifier.post(address, notice);
  }

  async consume(
    queue: string,
    prefetch: number,
    onDelivery: (delivery: Delivery) => void,
  ): Promise<Consumer> {
    const subscription: Subscription = { queue, prefetch, onDelivery };
    this.subscriptions.add(subscription);
    await this.session.queues.subscribe(subscription);
    return {
      stop: () => {
        this.subscriptions.delete(subscription);
        return this.session.queues.unsubscribe(subscription);
      },
    };
  }

  async close(): Promise<void> {
    this.closed = true;
    const { link, queues } = this.session;
    // Lets the last replies and their acknowledgements out, unless the broker is in no state to take them.
    const sent = queues.acknowledger.flush();
    if (!this.problem) await Promise.race([sent, link.lost, sleep(2000, undefined, { ref: false })]);
    await link.close();
  }

  private async establish(): Promise<void> {
    const link = await Link.open(this.options, () => this.emit('writable'));
    try {
      await this.openInbox(link);
      if (this.closed) throw new Error('The transport is closed.');
    } catch (error) {
      link.fail(error);
      throw error;
    }

    const publisher = new Publisher(link, {
      rejected: (callIds, why) => this.emit('rejected', callIds, why),
      unroutable: (queue, callIds) => {
        queues.forget(queue);
        this.emit('unroutable', callIds);
      },
    });
    const notifier = new Notifier(link);
    const queues: WorkQueues = new WorkQueues(link, notifier, this.log, () => this.emit('writable'));
    this.session = { link, publisher, notifier, queues };
    this.listeningSince = Date.now();
    for (const subscription of this.subscriptions) void queues.subscribe(subscription);
    this.emit('connected');
    void link.lost.then((cause) => this.reconnect(cause));
  }

  private async reconnect(cause: Error): Promise<void> {
    if (!this.closed) this.log.warn({ cause: cause.message }, 'Lost RabbitMQ, and reconnecting');
    while (!this.closed) {
      await sleep(RECONNECT_MS * (0.5 + Math.random()));
      try {
        await this.establish();
        return this.log.info('Reconnected to RabbitMQ');
      } catch (error) {
        this.log.debug({ cause: messageOf(error) }, 'RabbitMQ is still not reachable');
      }
    }
  }

  /** The broker names the inbox, since a half-dead connection may still hold the last one. */
  private async openInbox(link: Link): Promise<void> {
    const { consumer } = link;
    await consumer.assertExchange(NOTICE_EXCHANGE, 'direct', { durable: true });
    const { queue } = await consumer.assertQueue('', {
      exclusive: true,
      durable: false,
      arguments: { 'x-queue-type': 'classic' },
    });
    await consumer.bindQueue(queue, NOTICE_EXCHANGE, this.address);
    await consumer.bindQueue(queue, NOTICE_EXCHANGE, EVERYONE);
    const onMessage = (message: ConsumeMessage | null): void => {
      if (!message) return link.fail(new Error('The inbox was deleted.'));
      const notices = dropIfMalformed(this.log, queue, () => decodeNotices(message.content)) ?? [];
      for (const notice of notices) dropIfMalformed(this.log, queue, () => this.receive(notice));
    };
    await consumer.consume(queue, onMessage, { noAck: true });
  }

  /**
   * When a quorum queue is deleted and made again at once, RabbitMQ 3.10 can leave its consumer with no
   * deliveries and no word of it. A new link cures that.
   */
  private leaveFormerQueue(queue: string, createdAt: number): void {
    for (const subscription of this.subscriptions) {
      if (subscription.queue !== queue || (subscription.firstConsumedAt ?? Infinity) >= createdAt) continue;
      subscription.firstConsumedAt = undefined;
      this.session.link.fail(new Error(`${queue} was deleted and made again.`));
    }
  }
}
