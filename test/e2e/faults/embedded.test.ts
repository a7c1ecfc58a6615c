import { expect, it } from 'vitest';
import { stackForTest } from '../../harness/hooks.js';
import { failureOf, textOf } from '../../harness/index.js';
import { idOf, openShop, UNKNOWN, WRITE } from './shop.js';

it('an embedded install that is killed mid-write repeats nothing and loses no accepted call', async () => {
  const stack = await stackForTest({ mode: 'embedded' });
  const shop = await openShop(stack);
  const long = await openShop(stack, { paused: true }, { longRunning: true });
  const guarded = await openShop(stack, {}, { approval: true });
  const keyed = (key: string) => ({ headers: { 'idempotency-key': key } });

  const done = await shop.refund('done', keyed('1'));
  const [queued, awaiting] = await Promise.all([long.refund('queued'), guarded.refund('awaiting')]);
  const held = shop.upstream.hold(WRITE);
  const lost = shop.refund('sent', keyed('2')).catch(() => {});
  await held.received;

  await stack.replaceEdge('SIGKILL');
  await lost;
  held.release();
  await long.configure({ paused: false });
  await guarded.decide(idOf(awaiting), 'approve');

  expect(await shop.refund('done', keyed('1'))).toEqual(done);
  expect(failureOf(await shop.refund('sent', keyed('2')))).toEqual(UNKNOWN);
  expect(textOf(await long.ending(queued))).toContain('queued');
  expect(textOf(await guarded.ending(awaiting))).toContain('awaiting');
  expect([shop, long, guarded].map(({ refunded }) => refunded)).toEqual([
    ['done', 'sent'],
    ['queued'],
    ['awaiting'],
  ]);
}, 180_000);
