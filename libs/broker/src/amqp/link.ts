import { unescape } from 'node:querystring';
import { type Channel, type ChannelModel, type ConfirmChannel, connect, credentials } from 'amqplib';
import { writeNow } from './write-now.js';

const CONNECT_TIMEOUT_MS = 3000;
/** Each side gives up a silent peer after two or three of these, which leaves a call half of its usual 30 s. */
const HEARTBEAT_SECONDS = '5';
const CLOSE_TIMEOUT_MS = 1000;
const NOT_FOUND = 404;
const PRECONDITION_FAILED = 406;

/** A queue holds this much before it turns calls away. */
const MAX_QUEUE_BYTES = 256 * 2 ** 20;
/** The queue of a deleted upstream goes away after this long without a consumer. */
const UNUSED_QUEUE_MS = 24 * 3600_000;
/**
 * Above the day that a call may take. After its default of 30 minutes the broker would close the channel, and so
 * take back every other call on it too. RabbitMQ before 3.12 ignores this.
 */
const ACKNOWLEDGE_WITHIN_MS = 25 * 3600_000;

export interface AmqpOptions {
  url: string;
  queueType: 'classic' | 'quorum';
}

/**
 * One generation of connections: one that publishes and one that consumes, because a memory alarm blocks a
 * publisher's whole connection, acknowledgements and all. If any part fails, all of it is given up.
 */
export class Link {
  /** Resolves with the cause when the link has failed or been closed. */
  readonly lost: Promise<Error>;
  open = true;
  blocked = false;
  publisher!: ConfirmChannel;
  notifier!: Channel;
  consumer!: Channel;

  private readonly connections: ChannelModel[] = [];
  private readonly sockets = new AbortController();
  private announceLoss!: (cause: Error) => void;

  private constructor(private readonly options: AmqpOptions) {
    this.lost = new Promise((resolve) => (this.announceLoss = resolve));
  }

  static async open(options: AmqpOptions, onUnblocked: () => void): Promise<Link> {
    const link = new Link(options);
    try {
      const publishing = await link.connect('publisher');
      publishing.on('blocked', () => (link.blocked = true));
      publishing.on('unblocked', () => {
        link.blocked = false;
        onUnblocked();
      });
      link.publisher = link.watch(await publishing.createConfirmChannel());
      link.notifier = link.watch(await publishing.createChannel());
      link.consumer = link.watch(await (await link.connect('consumer')).createChannel());
      return link;
    } catch (error) {
      link.fail(error);
      throw error;
    }
  }

  /**
   * Makes the work queue if it is missing, and says whether it was, or why the broker would not. One that exists
   * keeps its type.
   */
  async declare(queue: string): Promise<boolean | Error> {
    if (!(await this.refusalOf((channel) => channel.checkQueue(queue), NOT_FOUND))) return false;

    const make = (more: object) => (channel: Channel) =>
      channel.assertQueue(queue, {
        durable: true,
        expires: UNUSED_QUEUE_MS,
        arguments: {
          'x-queue-type': this.options.queueType,
          'x-max-length-bytes': MAX_QUEUE_BYTES,
          'x-overflow': 'reject-publish',
          ...more,
        },
      });
    // A classic queue has no such timeout in RabbitMQ 4.3, and since 4.3.2 the argument is refused.
    const timed = make({ 'x-consumer-timeout': ACKNOWLEDGE_WITHIN_MS });
    if (!(await this.refusalOf(timed, PRECONDITION_FAILED))) return true;
    return (await this.refusalOf(make({}), PRECONDITION_FAILED)) ?? true;
  }

  /** What `send` gives the channel leaves at once. It is not called once the link is lost. */
  write<Used extends Channel>(channel: Used, send: (channel: Used) => void): void {
    if (!this.open) return;
    try {
      send(channel);
      writeNow(channel);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Drops the sockets at once: a broker that is blocked or gone would never answer a polite close. */
  fail(cause: unknown): void {
    if (!this.open) return;
    this.open = false;
    this.announceLoss(cause instanceof Error ? cause : new Error('The connection was closed.'));
    this.sockets.abort();
  }

  async close(): Promise<void> {
    const timer = setTimeout(() => this.sockets.abort(), CLOSE_TIMEOUT_MS);
    const closePolitely = async (): Promise<void> => {
      await this.publisher.waitForConfirms();
      // Closing the channel first lets its last acknowledgements out ahead of the connection's goodbye.
      this.open = false;
      await this.consumer.close();
      await Promise.all(this.connections.map((connection) => connection.close()));
    };
    const aborted = new Promise((resolve) => this.sockets.signal.addEventListener('abort', resolve));
    if (this.open) await Promise.race([closePolitely().catch(() => {}), aborted]);
    clearTimeout(timer);
    this.open = false;
    this.sockets.abort();
  }

  /** The broker's error, if it has this code. An error closes the channel, so each request has its own. */
  private async refusalOf(
    ask: (channel: Channel) => Promise<unknown>,
    code: number,
  ): Promise<Error | undefined> {
    const channel = await this.connections[1]!.createChannel();
    channel.on('error', () => {});
    try {
      await ask(channel);
      await channel.close();
      return undefined;
    } catch (error) {
      if (error instanceof Error && 'code' in error && error.code === code) return error;
      throw error;
    }
  }

  private async connect(purpose: string): Promise<ChannelModel> {
    const url = new URL(this.options.url);
    if (!url.searchParams.has('heartbeat')) url.searchParams.set('heartbeat', HEARTBEAT_SECONDS);
    const socketOptions = {
      noDelay: true,
      timeout: CONNECT_TIMEOUT_MS,
      signal: this.sockets.signal,
      clientProperties: { connection_name: `toolgate ${purpose}` },
      // The URL holds them in UTF-8, which amqplib would read as Latin-1.
      credentials: url.username
        ? credentials.plain(unescape(url.username), unescape(url.password))
        : undefined,
    };
    const connection = this.watch(await connect(url.href, socketOptions));
    this.connections.push(connection);
    return connection;
  }

  private watch<Part extends NodeJS.EventEmitter>(part: Part): Part {
    part.on('error', (error) => this.fail(error));
    // A channel closes just before its connection gives the reason.
    part.on('close', (error) => (error ? this.fail(error) : queueMicrotask(() => this.fail(undefined))));
    return part;
  }
}
