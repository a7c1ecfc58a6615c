import { type ConfirmChannel, connect } from 'amqplib';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  failureOf,
  type RabbitMq,
  sendHttp,
  type Stack,
  startProxy,
  startRabbitMq,
  startStack,
  type TcpProxy,
  textOf,
  until,
} from '../../harness/index.js';
import { callMessage, encodeCall } from '../../../libs/broker/src/amqp/wire.js';
import { newCall } from '../../../libs/contract/src/testing/calls.js';
import { mishapsDuring, openShop, OVERLOADED, READ, WRITE } from './shop.js';

let broker: RabbitMq;
let edgeLink: TcpProxy;
let workerLink: TcpProxy;
let stack: Stack;

beforeAll(async () => {
  broker = await startRabbitMq();
  [edgeLink, workerLink] = await Promise.all([startProxy(broker.url), startProxy(broker.url)]);
  stack = await startStack({ edges: 0, workers: 0, env: { AMQP_URL: broker.url } });
  await Promise.all([
    stack.startEdge({ AMQP_URL: edgeLink.url }),
    stack.startWorker([], { AMQP_URL: workerLink.url }),
  ]);
});
afterAll(async () => {
  await stack?.stop();
  await Promise.all([edgeLink?.close(), workerLink?.close(), broker?.kill()]);
});

async function openChannel(): Promise<ConfirmChannel> {
  const connection = await connect(broker.url);
  onTestFinished(() => connection.close());
  return connection.createConfirmChannel();
}

function isUnready({ url }: { url: string }): Promise<unknown> {
  const probe = async () => (await sendHttp(`${url}/readyz`)).status === 503;
  return until('a process to miss the broker', probe, { timeoutMs: 40_000 });
}

describe('every call completes, and each write runs once,', () => {
  it('when the broker is killed', async () => {
    const [shop, long] = await Promise.all([
      openShop(stack, { timeoutMs: 150_000 }),
      openShop(stack, {}, { longRunning: true }),
    ]);
    let pending: any;

    const mishaps = await mishapsDuring(shop, async () => {
      await broker.kill();
      pending = await long.refund('L1');
      await broker.start();
    });

    expect(mishaps).toEqual([]);
    expect(textOf(await long.ending(pending))).toContain('L1');
    expect(long.refunded).toEqual(['L1']);
  }, 180_000);

  it.each(['edge', 'worker'])("when the %s's connection is cut", async (role) => {
    const shop = await openShop(stack);
    const [link, process] = role === 'edge' ? [edgeLink, stack.edges[0]!] : [workerLink, stack.workers[0]!];

    const mishaps = await mishapsDuring(shop, async () => {
      link.cut();
      await isUnready(process);
      link.restore();
    });

    expect(mishaps).toEqual([]);
  });

  it('when connections go silent', async () => {
    const shop = await openShop(stack);

    const mishaps = await mishapsDuring(shop, async () => {
      for (const link of [edgeLink, workerLink]) link.stall();
      await Promise.all([...stack.edges, ...stack.workers].map(isUnready));
      for (const link of [edgeLink, workerLink]) link.restore();
    });

    expect(mishaps).toEqual([]);
  });

  it('through a memory alarm', async () => {
    const shop = await openShop(stack, { timeoutMs: 150_000 });

    const mishaps = await mishapsDuring(shop, async () => {
      await broker.setMemoryAlarm(true);
      await Promise.any([...stack.edges, ...stack.workers].map(isUnready));
      await broker.setMemoryAlarm(false);
    });

    expect(mishaps).toEqual([]);
  }, 180_000);

  it('when a queue is deleted with calls in it', async () => {
    // One edge publishes no more than the worker prefetches.
    const secondEdge = await stack.startEdge();
    onTestFinished(() => secondEdge.stop());
    const shop = await openShop(stack, { maxConcurrency: 1 });
    const channel = await openChannel();
    const held = shop.upstream.hold(WRITE);
    const replies = Promise.all(
      ['A1', 'A2', 'A3'].map((orderId, index) => shop.refund(orderId, { edge: index % 2 })),
    );
    await held.received;
    await until('a call in the queue', async () => (await channel.checkQueue(shop.queue)).messageCount > 0);

    await channel.deleteQueue(shop.queue);
    held.release();

    expect((await replies).map(failureOf)).toEqual([undefined, undefined, undefined]);
    expect(shop.refunded.toSorted()).toEqual(['A1', 'A2', 'A3']);
  });
});

it('tells how a write ended while its worker is cut off from the broker', async () => {
  const shop = await openShop(stack);
  const held = shop.upstream.hold(WRITE);
  const reply = shop.refund('A1');
  await held.received;

  workerLink.cut();
  onTestFinished(() => workerLink.restore());
  held.release();

  expect(textOf(await reply)).toContain('A1');
  expect(shop.refunded).toEqual(['A1']);
});

it('runs a read again whose worker lost the broker, came back and then died', async () => {
  const shop = await openShop(stack);
  const channel = await openChannel();
  const held = shop.upstream.hold(READ);
  const reply = shop.read('A1');
  await held.received;

  workerLink.cut();
  await until(
    'the call to be back in its queue',
    async () => (await channel.checkQueue(shop.queue)).messageCount,
  );
  workerLink.restore();
  await shop.refund('behind it in the queue');
  await stack.replaceWorker('SIGKILL');
  held.release();

  expect(textOf(await reply)).toContain('A1');
});

it('turns calls away unrun when their queue is full', async () => {
  const shop = await openShop(stack, { pool: 'unserved' });
  const channel = await openChannel();
  await channel.assertQueue(shop.queue, { maxLength: 1, arguments: { 'x-overflow': 'reject-publish' } });
  channel.sendToQueue(shop.queue, Buffer.from('ballast'));
  await channel.waitForConfirms();

  const results = await Promise.all([shop.read('A1'), shop.refund('A1')]);
  await shop.configure({ pool: 'http' });
  await until('the queue to empty', async () => (await channel.checkQueue(shop.queue)).messageCount === 0);
  await shop.refund('A2');

  expect(results.map(failureOf)).toEqual([OVERLOADED, OVERLOADED]);
  expect([shop.lookedUp, shop.refunded]).toEqual([[], ['A2']]);
});

it('drops malformed messages, and goes on', async () => {
  const shop = await openShop(stack, { maxConcurrency: 1 });
  await shop.read('A0');
  const channel = await openChannel();
  const call = newCall({
    id: 'no uuid',
    gateway: shop.gateway,
    revision: 0,
    traceparent: '',
    sentAt: Date.now(),
  });
  const calls = [call, { ...call, replyTo: 'x'.repeat(300) }, { ...call, id: 'stored', stored: {} }];
  const bodies = [
    '',
    '{ not JSON',
    'null',
    '{"format":99}',
    '{"format":1,"contexts":[],"callers":[],"calls":[{},[]],"notices":[[],["a",1,2,3,4,5],{}]}',
    '{"format":1,"notices":[[],["a",1,2,3,4,5]]}',
    ...calls.map((item) => callMessage([encodeCall(item)]).toString()),
  ];

  for (const body of bodies) {
    channel.sendToQueue(shop.queue, Buffer.from(body));
    channel.publish('toolgate.notices', 'everyone', Buffer.from(body));
  }
  await channel.waitForConfirms();

  expect(failureOf(await shop.refund('A1'))).toBeUndefined();
  expect(failureOf(await shop.refund('A2'))).toBeUndefined();
  expect(shop.refunded).toEqual(['A1', 'A2']);
  expect(await channel.checkQueue(shop.queue)).toMatchObject({ messageCount: 0 });
});
