import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { stackForSuite } from '../../harness/hooks.js';
import { failureOf, freePort, textOf, until } from '../../harness/index.js';
import { idOf, NOT_STARTED, openShop, orders, OVERLOADED, READ, WRITE } from './shop.js';

const stack = stackForSuite({ edges: 2, workers: 2 });

describe('an upstream that', () => {
  it('resets has a read retried, and never a write', async () => {
    const shop = await openShop(stack);
    shop.upstream.on(WRITE, (_request, response) => void response.destroy());
    shop.upstream.on(READ, (_request, response) =>
      shop.lookedUp.length < 3 ? void response.destroy() : { body: 'third time' },
    );

    expect(textOf(await shop.read('A1'))).toBe('third time');
    expect(failureOf(await shop.refund('A1'))).toEqual({ code: 'UPSTREAM_ERROR', ran: 'maybe' });
    expect(shop.refunded).toEqual(['A1']);
    expect(await shop.calls('status=unknown')).toHaveLength(1);
  });

  it('answers with an error is asked only once', async () => {
    const shop = await openShop(stack);
    for (const route of [READ, WRITE])
      shop.upstream.on(route, { status: 503, headers: { 'retry-after': '0' } });

    const results = await Promise.all([shop.read('A1'), shop.refund('A1')]);

    expect(results.map((result) => failureOf(result).ran)).toEqual(['yes', 'maybe']);
    expect([shop.lookedUp, shop.refunded]).toEqual([['A1'], ['A1']]);
  });

  it.each(['hangs', 'drips'])('%s is given up at the deadline, and holds up no other', async (how) => {
    const [shop, other] = await Promise.all([openShop(stack), openShop(stack)]);
    await Promise.all([shop.read('warm'), other.read('warm')]);
    await shop.configure({ timeoutMs: 3000 });
    shop.upstream.reset();
    for (const route of [READ, WRITE]) {
      shop.upstream.on(route, async (request, response) => {
        while (how === 'drips' && !request.aborted) await sleep(50, response.write(' '));
      });
    }

    const replies = Promise.all([shop.read('A1'), shop.refund('A1')]);
    await until('both requests', () => shop.upstream.requests().length === 2);
    expect(textOf(await other.refund('B1'))).toContain('B1');

    expect((await replies).map((result) => failureOf(result).ran)).toEqual(['maybe', 'maybe']);
    await expect
      .poll(() => shop.upstream.requests().map(({ aborted }) => aborted), { timeout: 20_000 })
      .toEqual([true, true]);
  });

  it('refuses connections gets no write, and opens the circuit breaker', async () => {
    const shop = await openShop(stack, { baseUrl: `http://127.0.0.1:${await freePort()}` });

    const results: any[] = [];
    await until('the breaker', async () =>
      textOf(results[results.push(await shop.refund('A1')) - 1]).includes('breaker'),
    );

    expect(results.map(failureOf)).toEqual(results.map(() => ({ code: 'UPSTREAM_ERROR', ran: 'no' })));
  });
});

describe('a call that waits', () => {
  it.each([
    ['in a worker', { paused: true }, { paused: false }],
    ['in the queue', { pool: 'unserved' }, { pool: 'http' }],
  ])('%s never starts once its caller has timed out or cancelled', async (_where, stopped, flowing) => {
    const shop = await openShop(stack, stopped);
    const impatience = new AbortController();
    const { signal } = impatience;
    const cancelled = Promise.allSettled([
      shop.read('cancelled', { signal }),
      shop.refund('cancelled', { signal }),
    ]);
    await shop.configure({ timeoutMs: 500 });

    const [read, write] = await Promise.all([shop.read('late'), shop.refund('late')]);
    impatience.abort();
    await cancelled;
    await until('the audit of all four', async () => (await shop.calls('status=failed')).length === 4);
    await shop.configure({ ...flowing, timeoutMs: 50_000 });
    await Promise.all([shop.read('wanted'), shop.refund('wanted')]);

    expect([read.isError, failureOf(write)]).toEqual([true, NOT_STARTED]);
    expect([shop.lookedUp, shop.refunded]).toEqual([['wanted'], ['wanted']]);
  });
});

describe('protecting the upstream', () => {
  it('holds maxConcurrency across edges and workers, and uses all of it', async () => {
    const shop = await openShop(stack, { maxConcurrency: 3 });
    const running = { now: 0, most: 0 };
    shop.upstream.on(WRITE, async () => {
      running.most = Math.max(running.most, ++running.now);
      await until('the cap to be reached', () => running.most >= 3);
      await sleep(10);
      running.now--;
      return { body: 'done' };
    });

    const results = await Promise.all(
      orders(60).map((orderId, index) => shop.refund(orderId, { edge: index % 2 })),
    );

    expect(results.filter(failureOf)).toEqual([]);
    expect([running.most, shop.refunded.length]).toEqual([3, 60]);
  });

  it('refuses the excess of ten times its capacity while the rest still wait, and lets another key in', async () => {
    const shop = await openShop(stack, { maxConcurrency: 1, maxWaiting: 19 });
    const key = await shop.newKey();
    const held = shop.upstream.hold(WRITE);
    const refused: any[] = [];
    const flood = orders(200).map(async (orderId) => {
      const result = await shop.refund(orderId);
      if (result.isError) refused.push(failureOf(result));
      return result.isError ? [] : [orderId];
    });
    await until('the refusals', () => refused.length === 180);

    const quiet = shop.refund('quiet', { key });
    await until('room to be made', () => refused.length === 181);
    held.release();
    const served = (await Promise.all(flood)).flat();

    expect(failureOf(await quiet)).toBeUndefined();
    expect(refused).toEqual(Array.from({ length: 181 }, () => OVERLOADED));
    expect(shop.refunded.toSorted()).toEqual([...served, 'quiet'].toSorted());
    expect(shop.refunded.indexOf('quiet')).toBeLessThan(10);
  });

  it('bounds long calls too, and gives a second key its turn among them', async () => {
    const shop = await openShop(
      stack,
      { maxConcurrency: 1, maxWaiting: 80, paused: true },
      { longRunning: true },
    );
    const key = await shop.newKey();
    const flood = await Promise.all(
      orders(100).map((orderId, index) => shop.refund(orderId, { edge: index % 2 })),
    );
    const quiet = await shop.refund('quiet', { key });

    expect(flood.filter(idOf)).toHaveLength(80);
    expect(flood.filter(failureOf).map(failureOf)).toEqual(Array.from({ length: 20 }, () => OVERLOADED));
    await shop.configure({ paused: false });
    await shop.ending(quiet, { key });
    await until('every accepted call', () => shop.refunded.length === 81, { timeoutMs: 40_000 });

    expect(new Set(shop.refunded).size).toBe(81);
    expect(shop.refunded.indexOf('quiet')).toBeLessThan(40);
  });

  it('sends nothing while it is paused, and what waited once it is resumed', async () => {
    const shop = await openShop(stack, { paused: true });
    const waiting = Promise.all([shop.read('A1'), shop.refund('A1')]);
    await shop.setRules('getOrder', { timeoutMs: 1000 });

    expect((await shop.read('late')).isError).toBe(true);
    expect(shop.upstream.requests()).toEqual([]);
    await shop.configure({ paused: false });

    expect((await waiting).map(failureOf)).toEqual([undefined, undefined]);
    expect([shop.lookedUp, shop.refunded]).toEqual([['A1'], ['A1']]);
  });
});
