import { describe, expect, it } from 'vitest';
import { stackForSuite } from '../../harness/hooks.js';
import { failureOf, textOf, until } from '../../harness/index.js';
import { idOf, mishapsDuring, openShop, READ, UNKNOWN, WRITE } from './shop.js';

const stack = stackForSuite({ edges: 2 });

const isStopping = (role: { output: string }) => until('the drain', () => role.output.includes('Stopping'));

describe('a rolling restart', () => {
  it('of workers fails nothing', async () => {
    const shop = await openShop(stack);
    const old = stack.workers[0]!;

    const mishaps = await mishapsDuring(shop, async () => {
      await stack.startWorker();
      expect(await old.stop()).toMatchObject({ code: 0 });
    });

    expect(mishaps).toEqual([]);
  });

  it('lets an edge and a worker finish the write that they hold', async () => {
    const shop = await openShop(stack);
    const held = shop.upstream.hold(WRITE);
    const reply = shop.refund('A1', { edge: 1 });
    await held.received;

    const roles = [stack.edges[1]!, stack.workers[0]!];
    const replaced = Promise.all(roles.map((role) => stack.replace(role)));
    await Promise.all(roles.map(isStopping));
    held.release();

    expect(failureOf(await reply)).toBeUndefined();
    expect(shop.refunded).toEqual(['A1']);
    await replaced;
  });

  it('passes on the calls of a paused upstream, and a long read that is under way', async () => {
    const [paused, busy] = await Promise.all([openShop(stack, { paused: true }), openShop(stack)]);
    await busy.setRules('getOrder', { longRunning: true });
    const waiting = paused.refund('A1');
    const held = busy.upstream.hold(READ);
    const pending = await busy.read('B1');
    await held.received;

    await stack.replaceWorker();
    held.release();
    await paused.configure({ paused: false });

    expect(failureOf(await waiting)).toBeUndefined();
    expect(paused.refunded).toEqual(['A1']);
    expect(textOf(await busy.ending(pending))).toContain('B1');
    expect(busy.lookedUp).toEqual(['B1', 'B1']);
  });
});

describe('a killed worker', () => {
  it('has its read run again, and its write reported as unknown and never resent', async () => {
    const shop = await openShop(stack);
    const keyed = { headers: { 'idempotency-key': 'refund-1' } };
    const holds = [shop.upstream.hold(READ), shop.upstream.hold(WRITE)];
    const [read, write] = [shop.read('A1'), shop.refund('A1', keyed)];
    await Promise.all(holds.map(({ received }) => received));

    await stack.replaceWorker('SIGKILL');
    for (const hold of holds) hold.release();

    expect(textOf(await read)).toContain('A1');
    expect(failureOf(await write)).toEqual(UNKNOWN);
    expect(failureOf(await shop.refund('A1', { ...keyed, edge: 1 }))).toEqual(UNKNOWN);
    expect([shop.lookedUp, shop.refunded]).toEqual([['A1', 'A1'], ['A1']]);

    const [unknown, ...others] = await shop.calls('status=unknown');
    expect([unknown.tool, others]).toEqual(['refund', []]);
    const settled = await shop.decide(unknown.id, 'settle', { ran: false, note: 'No refund on file' });
    expect(settled.json).toMatchObject({ status: 'failed', ran: 'no', note: 'No refund on file' });
    expect((await shop.decide(unknown.id, 'settle', { ran: true })).status).toBe(409);
    expect(failureOf(await shop.refund('A1', keyed))).toBeUndefined();
    expect(shop.refunded).toEqual(['A1', 'A1']);
  });

  it('gives back its share of a cap, and loses no long call, though every process dies with it', async () => {
    const shop = await openShop(stack, { maxConcurrency: 1 }, { longRunning: true });
    const held = shop.upstream.hold(WRITE);
    const started = await shop.refund('started');
    await held.received;
    const queued = await shop.refund('queued');

    const roles = stack.processes.filter(({ alive }) => alive);
    await Promise.all(roles.map((role) => stack.replace(role, 'SIGKILL')));
    held.release();

    expect(failureOf(await shop.ending(started))).toEqual(UNKNOWN);
    expect(textOf(await shop.ending(queued, { edge: 1 }))).toContain('queued');
    expect(shop.refunded).toEqual(['started', 'queued']);

    await shop.decide(idOf(started), 'settle', { ran: true });
    expect(textOf(await shop.ending(started))).toContain('took effect');
  }, 120_000);
});

describe('a frozen worker', () => {
  it('is taken for dead, and on waking corrects the record and starts nothing that was given up', async () => {
    const shop = await openShop(stack);
    const held = shop.upstream.hold(WRITE);
    const sent = shop.refund('sent');
    await held.received;
    await shop.setRules('refund', { timeoutMs: 1000 });
    const worker = stack.workers[0]!;

    worker.signal('SIGSTOP');
    const results = await Promise.all([sent, shop.refund('late')]).finally(() => worker.signal('SIGCONT'));
    held.release();

    expect(results.map(failureOf)).toEqual([UNKNOWN, { code: 'NOT_STARTED', ran: 'no' }]);
    await until('the late outcome', async () => (await shop.calls('status=succeeded')).length === 1);
    await shop.setRules('refund', { timeoutMs: null });
    await shop.refund('after');
    expect(shop.refunded).toEqual(['sent', 'after']);
  });
});

describe('a killed edge', () => {
  it('leaves a repeat on another edge to get the result, or to run a call that never started', async () => {
    const [shop, paused] = await Promise.all([openShop(stack), openShop(stack, { paused: true })]);
    const headers = { 'idempotency-key': 'refund-1' };
    const held = shop.upstream.hold(WRITE);
    const lost = Promise.allSettled([shop, paused].map((each) => each.refund('A1', { edge: 1, headers })));
    await held.received;
    const reservations = () =>
      stack.query('select from idempotency_keys where gateway = $1', [paused.gateway]);
    await until('the reservation', async () => (await reservations()).length === 1);

    await stack.replaceEdge('SIGKILL', 1);
    await lost;
    const repeats = Promise.all([shop, paused].map((each) => each.refund('A1', { headers })));
    await until(
      'the original to be given up',
      async () => (await paused.calls('status=failed')).length === 1,
    );
    held.release();
    await paused.configure({ paused: false });

    expect((await repeats).map(failureOf)).toEqual([undefined, undefined]);
    expect([shop.refunded, paused.refunded]).toEqual([['A1'], ['A1']]);
  });
});
