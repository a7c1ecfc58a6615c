import { type CustomTransportStrategy, Server } from '@nestjs/microservices';
import { LRUCache } from 'lru-cache';
import { fail, type Reply, type ToolCall } from '#contract';
import { InFlight } from '#runtime';
import { CallControl } from './call-control.js';
import { Deadlines } from './deadlines.js';
import type { Consumer, Delivery, Transport } from './transport.js';

/** The message pattern of the handler that runs calls. */
export const CALL_PATTERN = 'call';

const TOO_LARGE = fail('EXECUTION_ERROR', 'The tool ran, but its result is too large to deliver.', 'yes');

/** With no reply, it leaves the answer to whoever holds the call's row. */
type Handler = (call: ToolCall, control: CallControl) => Promise<Reply | undefined>;

/**
 * The serving side. It runs a call only from its first delivery, and hands any other back to its sender, who
 * knows whether it is still wanted. So a copy that was turned away cannot come back and run. Of a stored call any copy
 * will do, because its row says whether it is wanted.
 */
export class CallServer extends Server implements CustomTransportStrategy {
  private readonly consumers = new Map<string, { prefetch: number; consumer: Promise<Consumer> }>();
  private readonly running = new InFlight<string, CallControl>();
  private readonly deadlines = new Deadlines(() => this.running.values());
  /** Calls that are not running here, and are either cancelled or were handed back once. */
  private readonly remembered = new LRUCache<string, 'cancelled' | 'returned'>({ max: 100_000 });
  private handler!: Handler;
  private onEnd: (() => void) | undefined;

  constructor(private readonly transport: Transport) {
    super();
    transport.onNotice('cancel', ({ id }) => {
      this.remembered.set(id, 'cancelled');
      this.running.get(id)?.cancel('cancelled');
    });
  }

  listen(callback: () => void): void {
    this.handler = this.getHandlerByPattern(CALL_PATTERN) as Handler;
    callback();
  }

  /** Consumes exactly these queues, each with its own prefetch. */
  async serve(prefetchByQueue: ReadonlyMap<string, number>): Promise<void> {
    const changes: Promise<unknown>[] = [];
    for (const [queue, { prefetch, consumer }] of this.consumers) {
      if (prefetchByQueue.get(queue) === prefetch) continue;
      this.consumers.delete(queue);
      changes.push(consumer.then((started) => started.stop()));
    }
    for (const [queue, prefetch] of prefetchByQueue) {
      if (this.consumers.has(queue)) continue;
      const consumer = this.transport.consume(queue, prefetch, (delivery) => this.take(queue, delivery));
      this.consumers.set(queue, { prefetch, consumer });
      changes.push(consumer);
    }
    await Promise.all(changes);
  }

  /** Takes no more calls, and waits for those it has, each of which has a deadline. */
  close(): Promise<void> {
    return this.drain(new Map());
  }

  /** The same, except that it goes on serving the `kept` queues, and does not wait for their calls. */
  async drain(kept: ReadonlyMap<string, number>): Promise<void> {
    await this.serve(kept);
    for (const control of this.running.values()) if (control.call.stored) control.handOn();
    while ([...this.running.values()].some(({ queue }) => !kept.has(queue))) {
      await new Promise<void>((resolve) => (this.onEnd = resolve));
    }
  }

  on(event: string, callback: Function): void {
    this.transport.on(event as 'connected', callback as () => void);
  }

  unwrap<T>(): T {
    return this.transport as T;
  }

  private take(queue: string, delivery: Delivery): void {
    let unfinished = delivery.calls.length;
    // Were this worker to die with a call's old copy and its new one, it would count as two lost workers.
    let handedBack = false;
    const finished = (): void => {
      if (--unfinished === 0) delivery.acknowledge(handedBack);
    };

    for (const call of delivery.calls) {
      const memory = this.remembered.size > 0 ? this.remembered.peek(call.id) : undefined;
      const running = this.running.get(call.id);
      if (memory === 'cancelled') finished();
      else if (running) running.absorb(finished);
      else if (call.stored) this.run(queue, call, finished);
      else if (delivery.redelivered || (call.sentAt < this.transport.listeningSince && !memory)) {
        // A call from before this worker listened may have been cancelled without its hearing.
        if (!delivery.redelivered) this.remembered.set(call.id, 'returned');
        this.handBack(call, delivery.redelivered);
        handedBack = true;
        finished();
      } else this.run(queue, call, finished);
    }
  }

  private run(queue: string, call: ToolCall, finished: () => void): void {
    const control = new CallControl(queue, call, this.transport, finished);
    this.deadlines.watch(control);
    this.running.set(call.id, control);

    const end = (reply: Reply | undefined): void => {
      this.running.delete(call.id);
      if (!call.stored) this.answer(control, reply);
      control.acknowledge();
      this.onEnd?.();
    };
    this.handler(call, control).then(end, (error: unknown) => {
      this.logger.error(error);
      end({ outcome: fail('EXECUTION_ERROR', 'The gateway failed while it ran the tool.') });
    });
  }

  private answer({ call, handedOn }: CallControl, reply: Reply | undefined): void {
    if (handedOn) return this.handBack(call, false);

    const { id, replyTo } = call;
    if (!reply || this.transport.post(replyTo, { type: 'reply', id, reply })) return;
    const outcome = reply.ledger === 'recorded' ? undefined : TOO_LARGE;
    this.transport.post(replyTo, { type: 'reply', id, reply: { ...reply, outcome } });
  }

  private handBack({ id, replyTo }: ToolCall, redelivered: boolean): void {
    this.transport.post(replyTo, { type: 'returned', id, redelivered });
  }
}
