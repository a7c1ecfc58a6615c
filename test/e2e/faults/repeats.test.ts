import { describe, expect, it } from 'vitest';
import { stackForSuite } from '../../harness/hooks.js';
import { failureOf, textOf, until } from '../../harness/index.js';
import { idOf, NOT_STARTED, openShop, orders, READ, UNKNOWN, WRITE } from './shop.js';

const stack = stackForSuite({ edges: 2 });

const headers = { 'idempotency-key': 'refund-1' };

describe('an idempotency key', () => {
  it('runs a write once on whichever edge, and gives every repeat its result', async () => {
    const shop = await openShop(stack);

    const concurrent = await Promise.all(
      orders(10).map((_, index) => shop.refund('A1', { headers, edge: index % 2 })),
    );
    const later = await shop.refund('A1', { meta: { 'toolgate/idempotencyKey': 'refund-1' } });

    expect(textOf(later)).toContain('A1');
    expect(concurrent).toEqual(concurrent.map(() => later));
    expect(shop.refunded).toEqual(['A1']);
  });

  it('is refused with other arguments, or when it is no short text', async () => {
    const shop = await openShop(stack);
    await shop.refund('A1', { headers });

    expect(failureOf(await shop.refund('A2', { headers, edge: 1 }))).toEqual({
      code: 'IDEMPOTENCY_CONFLICT',
      ran: 'no',
    });
    for (const key of [7, '', 'k'.repeat(256)]) {
      expect(failureOf(await shop.refund('A3', { meta: { 'toolgate/idempotencyKey': key } })).code).toBe(
        'INVALID_ARGUMENTS',
      );
    }
    expect(shop.refunded).toEqual(['A1']);
  });

  it('belongs to one owner, and survives the rotation of their key', async () => {
    const shop = await openShop(stack);
    const key = await shop.newKey({ delegates: ['userId'] });
    const as = (userId: string) => ({ ...headers, 'x-tool-context': JSON.stringify({ userId }) });

    await shop.refund('own', { headers });
    await shop.refund('ann', { key, headers: as('ann') });
    await shop.refund('bob', { key, headers: as('bob') });
    const rotated = await stack.admin.post(`${shop.path}/keys/${key.id}/rotate`);
    await stack.settle(shop.gateway);
    const repeat = await shop.refund('ann', {
      headers: { ...as('ann'), authorization: `Bearer ${rotated.key}` },
    });

    expect(textOf(repeat)).toContain('ann');
    expect(shop.refunded).toEqual(['own', 'ann', 'bob']);
  });

  it('is freed by a call that did not run, and kept by one that the upstream refused', async () => {
    const shop = await openShop(stack, { paused: true, timeoutMs: 300 });
    expect(failureOf(await shop.refund('A1', { headers }))).toEqual(NOT_STARTED);
    await shop.configure({ paused: false, timeoutMs: 50_000 });
    shop.upstream.on(WRITE, { status: 422, body: 'Too late' });

    const refused = await shop.refund('A2', { headers, edge: 1 });

    expect(failureOf(refused)).toEqual({ code: 'UPSTREAM_ERROR', ran: 'yes' });
    expect(await shop.refund('A2', { headers })).toEqual(refused);
    expect(shop.refunded).toEqual(['A2']);
  });

  it('leaves the original alone when a repeat times out or is cancelled', async () => {
    const shop = await openShop(stack);
    const held = shop.upstream.hold(WRITE);
    const original = shop.refund('A1', { headers });
    await held.received;

    const impatience = new AbortController();
    const cancelled = shop.refund('A1', { headers, signal: impatience.signal }).catch(() => {});
    await shop.setRules('refund', { timeoutMs: 300 });
    expect(failureOf(await shop.refund('A1', { headers, edge: 1 }))).toEqual(UNKNOWN);
    impatience.abort();
    await cancelled;
    await until('both repeats to end', async () => (await shop.calls('status=failed')).length === 2);
    held.release();

    expect(failureOf(await original)).toBeUndefined();
    expect(shop.upstream.requests(WRITE).map(({ aborted }) => aborted)).toEqual([false]);
  });

  it('makes one pending call of repeats that need approval', async () => {
    const shop = await openShop(stack, {}, { approval: true });

    const [first, second] = await Promise.all([0, 1].map((edge) => shop.refund('A1', { headers, edge })));
    expect(idOf(second)).toBe(idOf(first));
    await shop.decide(idOf(first), 'approve');

    expect(await shop.ending(first)).toEqual(await shop.refund('A1', { headers }));
    expect(shop.refunded).toEqual(['A1']);
  });
});

it('an upstream can be sent the call id as its own idempotency header', async () => {
  const shop = await openShop(stack, { injectHeaders: { 'Idempotency-Key': 'callId' } });

  await shop.refund('A1', { headers });

  const [{ id }] = await shop.calls();
  expect(shop.upstream.requests(WRITE)[0]!.headers['idempotency-key']).toBe(id);
});

describe('the read cache', () => {
  it('answers the same owner and arguments, until that owner writes', async () => {
    const shop = await openShop(stack);
    await shop.setRules('getOrder', { cacheSeconds: 300 });
    const key = await shop.newKey();

    expect(await shop.read('A1')).toEqual(await shop.read('A1'));
    await shop.read('A2');
    await shop.read('A1', { key });
    expect(shop.lookedUp).toEqual(['A1', 'A2', 'A1']);

    await shop.refund('A1');
    await shop.read('A1');
    expect(shop.lookedUp).toHaveLength(4);
  });

  it('forgets what was read while a write was pending, once its owner hears that it has run', async () => {
    const shop = await openShop(stack, {}, { approval: true });
    await shop.setRules('getOrder', { cacheSeconds: 300 });
    const callId = idOf(await shop.refund('A1'));
    await shop.read('A1');

    await shop.decide(callId, 'approve');
    await until('the refund', async () => textOf(await shop.call('getResult', { callId })).includes('A1'));
    await shop.read('A1');
    expect(shop.lookedUp).toEqual(['A1', 'A1']);
  });

  it('keeps no failure, and forgets a result in time', async () => {
    const shop = await openShop(stack);
    await shop.setRules('getOrder', { cacheSeconds: 1 });
    shop.upstream.on(READ, () => ({
      status: shop.lookedUp.length === 1 ? 500 : 200,
      body: `answer ${shop.lookedUp.length}`,
    }));

    expect((await shop.read('A1')).isError).toBe(true);
    expect(textOf(await shop.read('A1'))).toBe('answer 2');
    await expect
      .poll(async () => textOf(await shop.read('A1')), { timeout: 20_000, interval: 200 })
      .toBe('answer 3');
  });
});
