import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import {
  failureOf,
  type Postgres,
  type Stack,
  startPostgres,
  startProxy,
  startStack,
  type TcpProxy,
  textOf,
  until,
} from '../../harness/index.js';
import { idOf, NOT_STARTED, openShop, orders, READ, type Shop, UNKNOWN, WRITE } from './shop.js';

let postgres: Postgres;
let workerLink: TcpProxy;
let stack: Stack;

beforeAll(async () => {
  postgres = await startPostgres();
  workerLink = await startProxy(postgres.url);
  stack = await startStack({ workers: 0, env: { DATABASE_URL: postgres.url } });
  await stack.startWorker([], { DATABASE_URL: workerLink.url });
});
afterEach(async () => {
  workerLink.restore();
  if (!postgres.program.alive) await postgres.start();
});
afterAll(async () => {
  await stack?.stop();
  await Promise.all([workerLink?.close(), postgres?.kill()]);
});

const writesFlow = (shop: Shop) => until('writes to flow', async () => !(await shop.refund('after')).isError);

it('without PostgreSQL, reads go on within their limits, writes are refused unrun, and all recovers', async () => {
  const [shop, capped] = [await openShop(stack), await openShop(stack, { maxConcurrency: 2 })];
  const long = await openShop(stack, { paused: true }, { longRunning: true });
  const limited = await shop.newKey({ rateLimit: { calls: 3, perSeconds: 3600 } });
  await capped.read('A0');
  const pending = await long.refund('accepted');
  const held = shop.upstream.hold(WRITE);
  const used = { headers: { 'idempotency-key': 'refund-0' } };
  const underWay = shop.refund('under way', used);
  await held.received;

  await postgres.kill();
  held.release();

  expect(textOf(await underWay)).toContain('under way');
  expect((await Promise.all([shop.read('A1'), capped.read('A1')])).map(failureOf)).toEqual([
    undefined,
    undefined,
  ]);
  const withinLimit = await Promise.allSettled(
    orders(6).map((orderId) => shop.read(orderId, { key: limited })),
  );
  expect(withinLimit.filter(({ status }) => status === 'fulfilled')).toHaveLength(3);
  const keyed = { headers: { 'idempotency-key': 'refund-1' } };
  const writes = [
    shop.refund('plain'),
    shop.refund('keyed', keyed),
    capped.refund('capped'),
    long.refund('long'),
  ];
  expect((await Promise.all(writes)).map(failureOf)).toEqual(writes.map(() => NOT_STARTED));
  expect(failureOf(await shop.refund('under way', used))).toEqual(UNKNOWN);
  expect(failureOf(await long.call('getResult', { callId: idOf(pending) }))).toEqual(UNKNOWN);

  await postgres.start();
  await writesFlow(shop);
  await until('the admin API', () => long.configure({ paused: false }).then(() => true));

  expect(failureOf(await shop.refund('keyed', keyed))).toBeUndefined();
  expect(textOf(await long.ending(pending))).toContain('accepted');
  expect([shop, capped, long].map(({ refunded }) => refunded)).toEqual([
    ['under way', 'after', 'keyed'],
    [],
    ['accepted'],
  ]);
  await expect.poll(() => shop.calls('tool=refund&status=succeeded'), { timeout: 20_000 }).toHaveLength(3);
  await expect.poll(() => shop.calls('tool=getOrder&status=succeeded'), { timeout: 20_000 }).toHaveLength(4);
}, 120_000);

describe('a worker that is cut off from PostgreSQL', () => {
  it('serves the reads of a key that it has not heard of, but no tool that it knows to have changed', async () => {
    const shop = await openShop(stack);
    await shop.read('A0');

    workerLink.cut();
    const key = await shop.newKey();
    expect(textOf(await shop.read('A1', { key }))).toContain('A1');

    await shop.setRules('getOrder', { trim: 'body.method' });
    expect(failureOf(await shop.read('A2', { key }))).toEqual(NOT_STARTED);
    expect(shop.lookedUp).toEqual(['A0', 'A1']);
  });

  it('promises no pages of a long result that it could not store, and still delivers a large one', async () => {
    const shop = await openShop(stack);
    shop.upstream.on('GET /orders/text', { body: 'x'.repeat(300_000) });
    shop.upstream.on('GET /orders/image', {
      headers: { 'content-type': 'image/png' },
      body: Buffer.alloc(2_000_000, 7),
    });
    await shop.read('A0');

    workerLink.cut();
    const [text, image] = await Promise.all([shop.read('text'), shop.read('image')]);

    expect(textOf(text)).toContain('cannot be stored');
    expect(JSON.stringify(text)).not.toMatch(/getResult|toolgate\/preview/);
    expect(Buffer.from(image.content.find(({ type }: any) => type === 'image').data, 'base64')).toHaveLength(
      2_000_000,
    );
    expect(shop.upstream.requests(READ)).toHaveLength(3);
  });

  it('never runs a write whose claim went unanswered, even when the claim arrives later', async () => {
    const shop = await openShop(stack);
    await writesFlow(shop);

    workerLink.stall();
    const [read, write] = await Promise.all([shop.read('A1'), shop.refund('A1')]);
    workerLink.restore();
    await writesFlow(shop);

    expect([read, write].map(failureOf)).toEqual([undefined, NOT_STARTED]);
    expect(shop.refunded).toEqual(['after', 'after']);
    const unsettled = async () => (await shop.calls()).filter(({ status }) => /running|unknown/.test(status));
    await expect.poll(unsettled, { timeout: 20_000 }).toEqual([]);
  });
});
