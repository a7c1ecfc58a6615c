import { randomUUID } from 'node:crypto';
import { Logger } from '@nestjs/common';
import { connect } from 'amqplib';
import { pino } from 'pino';
import { firstValueFrom, toArray } from 'rxjs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { ExactNumber, type Reply, succeed, type ToolCall } from '#contract';
import { createVhost, startProxy, until, type Vhost } from '../../../test/harness/index.js';
import { newCall } from '../../contract/src/testing/calls.js';
import { AmqpTransport } from './amqp/amqp-transport.js';
import { InProcessTransport } from './in-process-transport.js';
import { CALL_PATTERN, CallClient, type CallControl, CallServer, EVERYONE, type Transport } from './index.js';

type Handler = (call: ToolCall, control: CallControl) => Promise<Reply | undefined>;

const echo: Handler = async (call) => ({ outcome: { content: [], structuredContent: call.arguments } });
const untilStopped: Handler = (_call, control) =>
  new Promise((resolve) => control.onCancel((reason) => resolve({ outcome: succeed(reason) })));

Logger.overrideLogger(false);

let vhost: Vhost;
beforeAll(async () => void (vhost = await createVhost()));
afterAll(() => vhost.drop());

/** A caller, and a queue of the test's own for workers to serve. */
async function setUp(kind: 'in-process' | 'classic' | 'quorum') {
  // As long as the longest name that a gateway, a pool and a tool can make.
  const queue = `calls/${randomUUID()}/`.padEnd(229, 'x');
  const inProcess = new InProcessTransport(randomUUID());
  const open = async (url = vhost.url): Promise<Transport> => {
    if (kind === 'in-process') return inProcess;
    const transport = await AmqpTransport.connect(
      randomUUID(),
      { url, queueType: kind },
      pino({ level: 'silent' }),
    );
    onTestFinished(() => transport.close());
    return transport;
  };
  const transport = await open();
  const client = new CallClient(transport);
  const envelope = (fields?: Partial<ToolCall>) => newCall({ replyTo: transport.address, ...fields });

  const ask = (data = envelope(), alone = false) =>
    new Promise<Reply>((resolve) => {
      client.publish(
        { pattern: queue, data, alone },
        (answer) => answer.isDisposed && resolve(answer.response),
      );
    });

  const serve = async (handler: Handler, url?: string) => {
    const ran: string[] = [];
    const own = await open(url);
    const server = new CallServer(own);
    const noting: Handler = (call, control) => {
      ran.push(call.id);
      return handler(call, control);
    };
    server.addHandler(CALL_PATTERN, noting);
    server.listen(() => {});
    await server.serve(new Map([[queue, 8]]));
    return { server, ran, transport: own };
  };
  return { queue, open, transport, client, envelope, ask, serve };
}

describe.each(['in-process', 'classic', 'quorum'] as const)('the %s transport', (kind) => {
  it('gives each of many calls its own reply, with long numbers exact', async () => {
    const { ask, envelope, serve } = await setUp(kind);
    const { ran } = await serve(echo);
    const sent = Array.from({ length: 500 }, (_, index) => ({
      index,
      id: new ExactNumber('9007199254740993'),
    }));

    const replies = await Promise.all(sent.map((args) => ask(envelope({ arguments: args }))));

    expect(replies.map(({ outcome }) => outcome?.structuredContent)).toEqual(sent);
    expect(ran).toHaveLength(500);
  });

  it("streams progress and then the reply through Nest's send", async () => {
    const { queue, client, envelope, serve } = await setUp(kind);
    await serve(async (_call, control) => {
      for (const progress of [1, 2]) control.progress({ progress });
      return { outcome: succeed('done') };
    });

    const heard = await firstValueFrom(client.send(queue, envelope()).pipe(toArray()));

    expect(heard).toEqual([{ progress: 1 }, { progress: 2 }, { outcome: succeed('done') }]);
  });

  it('holds a call for a worker that comes later, unless it was given up', async () => {
    const { queue, client, ask, envelope, serve } = await setUp(kind);
    const [unwanted, wanted] = [envelope(), envelope()];
    const giveUp = client.publish({ pattern: queue, data: unwanted }, () => {});
    const reply = ask(wanted);
    if (kind !== 'in-process')
      await until('the publication', () => wanted.sentAt > 0 && wanted.sentAt < Date.now());
    giveUp();

    const { ran } = await serve(echo);
    await reply;

    expect(ran).toEqual([wanted.id]);
  });

  it('stops a call that is cancelled, and one whose deadline passes', async () => {
    const { client, ask, envelope, serve } = await setUp(kind);
    const { ran } = await serve(untilStopped);
    const call = envelope();
    const reply = ask(call);
    await until('the start', () => ran.length === 1);

    client.cancel(call);

    expect((await reply).outcome).toEqual(succeed('cancelled'));
    expect((await ask(envelope({ deadline: Date.now() + 2000 }))).outcome).toEqual(succeed('deadline'));
  });

  it('sends a reply without waiting for the rest of its batch, and drains before it closes', async () => {
    const { client, ask, envelope, serve } = await setUp(kind);
    const { server } = await serve((call, control) =>
      (call.tool === 'slow' ? untilStopped : echo)(call, control),
    );
    const slow = envelope({ tool: 'slow' });
    const slowReply = ask(slow);
    await ask();

    const events: string[] = [];
    const closed = server.close().then(() => events.push('closed'));
    await new Promise((resolve) => setTimeout(resolve, 50));
    events.push('cancelled');
    client.cancel(slow);
    await closed;

    expect(events).toEqual(['cancelled', 'closed']);
    expect((await slowReply).outcome).toEqual(succeed('cancelled'));
  });

  it('answers for a handler that throws', async () => {
    const { ask, serve } = await setUp(kind);
    const { server } = await serve(() => Promise.reject(new Error('A defect that this test provokes')));

    expect((await ask()).outcome?.failure).toEqual({ code: 'EXECUTION_ERROR', ran: 'maybe' });
    await server.close();
  });

  it('brings a notice to its address, and a broadcast to the sender too', async () => {
    const { transport, open } = await setUp(kind);
    const other = await open();
    const heard: string[] = [];
    transport.onNotice('slotsChanged', ({ worker }) => heard.push(worker));

    other.post(randomUUID(), { type: 'slotsChanged', worker: 'for nobody' });
    other.post(transport.address, { type: 'slotsChanged', worker: 'addressed' });
    transport.post(EVERYONE, { type: 'slotsChanged', worker: 'broadcast' });

    await expect.poll(() => heard.toSorted(), { timeout: 20_000 }).toEqual(['addressed', 'broadcast']);
  });
});

describe.each(['classic', 'quorum'] as const)('a %s queue', (kind) => {
  async function openChannel() {
    const connection = await connect(vhost.url);
    onTestFinished(() => connection.close());
    return connection.createChannel();
  }

  async function openProxy() {
    const proxy = await startProxy(vhost.url);
    onTestFinished(() => proxy.close());
    return proxy;
  }

  it('gets the calls of one turn in one message, and those sent alone in their own', async () => {
    const { queue, transport, open, envelope } = await setUp(kind);
    const sizes: number[] = [];
    await (await open()).consume(queue, 10, ({ calls }) => sizes.push(calls.length));
    await until('the queue', () => transport.canSend(queue));

    for (const alone of [false, true, false, true, false]) transport.send(queue, envelope(), alone);

    await expect.poll(() => sizes, { timeout: 20_000 }).toEqual([1, 1, 3]);
  });

  it('is emptied through a prefetch of one, and keeps no message that was acknowledged', async () => {
    const { queue, transport, open, envelope } = await setUp(kind);
    const worker = await open();
    let taken = 0;
    await worker.consume(queue, 1, (delivery) => (taken++, delivery.acknowledge()));
    await until('the queue', () => transport.canSend(queue));

    for (let sent = 0; sent < 20; sent++) transport.send(queue, envelope(), true);
    await until('every call', () => taken === 20);
    await worker.close();

    expect(await (await openChannel()).get(queue)).toBe(false);
  });

  it('refuses calls once it is full', async () => {
    const { queue, transport, ask } = await setUp(kind);
    const limits = { 'x-queue-type': kind, 'x-max-length': 1, 'x-overflow': 'reject-publish' };
    await (await openChannel()).assertQueue(queue, { arguments: limits });
    const replies: Reply[] = [];
    await until('the queue', () => transport.canSend(queue));

    // A quorum queue lets a few more in before it refuses.
    await until('a refusal', () => {
      void ask().then((reply) => replies.push(reply));
      return replies.length;
    });

    expect(replies[0]!.outcome?.failure).toEqual({ code: 'OVERLOADED', ran: 'no' });
  });

  it('is made again when it has been deleted', async () => {
    const { queue, ask, serve } = await setUp(kind);
    await serve(echo);
    await ask();

    await (await openChannel()).deleteQueue(queue);

    expect((await ask()).outcome?.failure).toBeUndefined();
  });

  it('gives the call of a lost worker to another, and fails one that has lost three', async () => {
    const { ask, envelope, serve } = await setUp(kind);
    const [poison, innocent] = [envelope({ tool: 'poison' }), envelope()];
    const replies = [ask(poison), ask(innocent)];

    for (let lost = 0; lost < 3; lost++) {
      const proxy = await openProxy();
      const { ran } = await serve(
        (call, control) => (lost > 0 && call.tool !== 'poison' ? echo : untilStopped)(call, control),
        proxy.url,
      );
      await until('the poison', () => ran.includes(poison.id));
      if (lost === 1) await replies[1];
      proxy.cut();
    }
    const { ran } = await serve(echo);

    expect((await Promise.all(replies)).map(({ outcome }) => outcome?.failure?.code)).toEqual([
      'EXECUTION_ERROR',
      undefined,
    ]);
    expect(ran).not.toContain(poison.id);
  });

  it('refuses a call or a reply that no message can hold, and keeps its connection', async () => {
    const { ask, envelope, serve, transport } = await setUp(kind);
    const huge = 'x'.repeat(16 * 2 ** 20);
    const worker = await serve(async ({ tool }) => ({ outcome: succeed(tool === 'huge' ? huge : 'small') }));
    const since = [transport.listeningSince, worker.transport.listeningSince];

    const replies = await Promise.all([
      ask(envelope({ arguments: { huge } })),
      ask(envelope({ tool: 'huge' })),
      ask(),
    ]);

    expect(replies.map(({ outcome }) => outcome?.failure)).toEqual([
      { code: 'INVALID_ARGUMENTS', ran: 'no' },
      { code: 'EXECUTION_ERROR', ran: 'yes' },
      undefined,
    ]);
    expect([transport.listeningSince, worker.transport.listeningSince]).toEqual(since);
  });

  it('keeps its connections when the broker has no room for a queue, and makes it once there is', async () => {
    const limited = await createVhost();
    onTestFinished(() => limited.drop());
    const { queue, open, envelope, serve } = await setUp(kind);
    // Room for the caller's inbox and the worker's, and no more.
    await limited.limitQueues(2);
    const transport = await open(limited.url);
    const worker = await serve(echo, limited.url);
    const since = transport.listeningSince;
    const reply = new Promise((resolve) => {
      new CallClient(transport).publish(
        { pattern: queue, data: envelope({ replyTo: transport.address }) },
        resolve,
      );
    });
    expect(worker.transport.connected).toBe(true);

    await limited.limitQueues(3);

    expect(await reply).toMatchObject({ response: { outcome: { content: [] } } });
    expect(transport.listeningSince).toBe(since);
  });

  it('passes on a cancellation that was made while the caller was cut off', async () => {
    const { queue, open, envelope, serve } = await setUp(kind);
    const proxy = await openProxy();
    const transport = await open(proxy.url);
    const client = new CallClient(transport);
    let control: CallControl | undefined;
    await serve((call, given) => untilStopped(call, (control = given)));
    const call = envelope({ replyTo: transport.address });
    const giveUp = client.publish({ pattern: queue, data: call }, () => {});
    await until('the start', () => control);

    proxy.cut();
    await until('the loss', () => transport.problem);
    client.cancel(call);
    giveUp();
    proxy.restore();

    expect(await until('the cancellation', () => control?.reason)).toBe('cancelled');
  });
});
