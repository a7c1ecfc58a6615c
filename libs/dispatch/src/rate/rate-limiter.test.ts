import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import type { RateLimit } from '#contract';
import type { GrantRequest, Settlement } from '#store';
import { RateLimiter } from './rate-limiter.js';

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** `RateGrants` on the fake clock. The store's own suite holds its SQL to the same rules. */
class Lender {
  exchanges = 0;
  largest = 0;
  /** The way there, the way back, and which of the two fails. */
  next = (): [number, number, string?] => [1, 1];
  private readonly rows = new Map<string, { subject: string; calls: number; until: number }>();

  get counted() {
    return [...this.rows.values()].reduce((sum, { calls }) => sum + calls, 0);
  }

  async exchange(requests: GrantRequest[], settlements: Settlement[]) {
    this.exchanges++;
    this.largest = Math.max(
      this.largest,
      new Set([...requests, ...settlements].map(({ subject }) => subject)).size,
    );
    const [there, back, failure] = this.next();
    await sleep(there);
    if (failure === 'there') throw new Error('Away');
    const now = performance.now();
    for (const { id, used, earlyMs } of settlements) {
      const row = this.rows.get(id);
      if (row) Object.assign(row, { calls: used, until: row.until - earlyMs });
    }
    const grants = requests.map(({ id, subject, limit, needed, wanted, countsMs }) => {
      const counting = [...this.rows.values()].filter(
        (row) => row.subject === subject && row.until > now && row.calls > 0,
      );
      const free = counting.reduce((rest, row) => rest - row.calls, limit);
      const calls = Math.max(0, Math.min(needed, free), Math.min(wanted, Math.floor(free / 4)));
      this.rows.set(id, { subject, calls, until: now + countsMs });
      return { id, calls, freedInMs: Math.min(countsMs, ...counting.map(({ until }) => until - now)) };
    });
    await sleep(back);
    if (failure === 'back') throw new Error('Away');
    return grants;
  }
}

function cluster(edges: number) {
  const lender = new Lender();
  const limiters = Array.from({ length: edges }, () => new RateLimiter(lender, { warn: () => {} }));
  const admitted: number[] = [];
  const answers: Promise<unknown>[] = [];
  const send = (limit: RateLimit, edge = 0, calls = 1) => {
    const note = (waitMs: number) => waitMs === 0 && admitted.push(performance.now());
    for (let call = 0; call < calls; call++) {
      answers.push(Promise.resolve(limiters[edge % edges]!.admit('key', limit)).then(note));
    }
  };
  /** Resolves once every call has its answer. */
  const answered = async (ms = 50) => {
    await vi.advanceTimersByTimeAsync(ms);
    await Promise.all(answers);
    return admitted.length;
  };
  return { lender, limiters, admitted, send, answered };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

describe('the rate limiter', () => {
  it('never admits more than it says in any window, however slow the database is', async () => {
    const delay = fc.constantFrom(0, 1, 5, 40, 150, 900);
    const trip = fc.tuple(delay, delay);
    const burst = fc.record({
      edge: fc.nat(2),
      calls: fc.integer({ min: 1, max: 120 }),
      pauseMs: fc.nat(700),
    });
    const limits = fc.record({ calls: fc.constantFrom(1, 3, 20, 200), perSeconds: fc.constantFrom(1, 3) });

    let reached = 0;
    const property = fc.asyncProperty(
      limits,
      fc.array(burst, { minLength: 10, maxLength: 30 }),
      fc.array(trip, { maxLength: 20, size: 'max' }),
      async (limit, bursts, trips) => {
        const { lender, admitted, send, answered } = cluster(3);
        lender.next = () => trips[lender.exchanges - 1] ?? [1, 1];
        for (const { edge, calls, pauseMs } of bursts) {
          send(limit, edge, calls);
          await vi.advanceTimersByTimeAsync(pauseMs);
        }
        if ((await answered(60_000)) > limit.calls) reached++;
        const spans = admitted.slice(limit.calls).map((time, index) => time - admitted[index]!);
        expect(Math.min(...spans)).toBeGreaterThanOrEqual(limit.perSeconds * 1000);
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 100 });
    expect(reached).toBeGreaterThan(50);
  });

  it('admits nearly all of the limit under steady overload, with few round trips', async () => {
    const { lender, send, answered } = cluster(2);
    for (let tick = 0; tick < 1000; tick++) {
      send({ calls: 1000, perSeconds: 1 }, tick, 20);
      await vi.advanceTimersByTimeAsync(10);
    }
    expect(await answered()).toBeGreaterThan(9500);
    expect(lender.exchanges).toBeLessThan(20_000 / 25);
  });

  it('keeps no call of a busy caller waiting while the database is slow to answer', async () => {
    const { lender, limiters } = cluster(1);
    lender.next = () => [20, 20];
    const waits: unknown[] = [];
    for (let tick = 0; tick < 1000; tick++) {
      for (let call = 0; call < 50; call++) {
        const admission = limiters[0]!.admit('key', { calls: 100_000, perSeconds: 1 });
        if (tick > 50 && admission !== 0) waits.push(admission);
      }
      await vi.advanceTimersByTimeAsync(5);
    }
    expect(waits).toHaveLength(0);
  });

  it.each([10, 400])(
    'never refuses bursts of %i, a whole limit, on two slow edges in turn',
    async (calls) => {
      const { lender, send, answered } = cluster(2);
      lender.next = () => [20, 20];
      for (let burst = 1; burst <= 10; burst++) {
        send({ calls, perSeconds: 1 }, burst, calls);
        expect(await answered(1300)).toBe(burst * calls);
      }
    },
  );

  it('asks for no more than a thousand callers at once, after an outage and at its end too', async () => {
    const { lender, limiters, answered } = cluster(1);
    const callAll = () =>
      Array.from({ length: 2500 }, async (_, key) =>
        limiters[0]!.admit(`key ${key}`, { calls: 100, perSeconds: 60 }),
      );
    const first = callAll();
    await answered();
    lender.next = () => [1, 1, 'there'];
    await answered(5000);
    lender.next = () => [1, 1];
    await answered(1000);
    const second = callAll();
    await answered();
    const closed = limiters[0]!.close();
    await answered();
    await closed;

    expect(new Set(await Promise.all([...first, ...second]))).toEqual(new Set([0]));
    expect(lender.largest).toBeLessThanOrEqual(1000);
    expect(lender.counted).toBe(5000);
  });

  it('never refuses a caller who keeps just under the limit', async () => {
    const { send, answered } = cluster(1);
    for (let call = 1; call <= 20; call++) {
      send({ calls: 1, perSeconds: 1 });
      expect(await answered(1020)).toBe(call);
    }
  });

  it.each(['expires', 'stops'])('lets another edge have what one leaves unused when it %s', async (how) => {
    const limit = { calls: 100, perSeconds: 86_400 };
    const { limiters, send, answered } = cluster(2);
    send(limit);
    await answered();
    if (how === 'stops') void limiters[0]!.close();
    await answered(how === 'stops' ? 50 : 6000);
    send(limit, 1, 200);
    expect(await answered()).toBe(100);
  });

  it.each(['there', 'back'])(
    'counts at each edge alone while the database is away on the way %s',
    async (failure) => {
      const limit = { calls: 100, perSeconds: 60 };
      const { lender, send, answered } = cluster(2);
      send(limit, 0, 30);
      await answered();

      lender.next = () => [1, 1, failure];
      send(limit, 0, 200);
      expect(await answered(1000)).toBe(100);
      send(limit, 1, 200);
      expect(await answered(1000)).toBe(200);
      await answered(65_000);
      send(limit, 0, 200);
      expect(await answered(1000)).toBe(300);

      lender.next = () => [1, 1];
      await answered(65_000);
      send(limit, 0, 200);
      send(limit, 1, 200);
      expect(await answered()).toBe(400);
    },
  );

  it('follows a changed limit at once', async () => {
    const { send, answered } = cluster(1);
    send({ calls: 1000, perSeconds: 86_400 }, 0, 5);
    await answered();
    send({ calls: 10, perSeconds: 86_400 }, 0, 50);
    expect(await answered()).toBe(10);
    send({ calls: 10, perSeconds: 1 }, 0, 50);
    expect(await answered()).toBe(20);
  });
});
