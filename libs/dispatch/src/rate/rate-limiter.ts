import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { RateLimit } from '#contract';
import { type Logger, messageOf, type Runtime } from '#runtime';
import { type GrantRequest, RateGrants, type Settlement } from '#store';
import { Allowance } from './allowance.js';

const RETRY_DATABASE_MS = 250;
/** An exchange locks each of its callers, and the database has room for only some thousands of locks. */
const MAX_EXCHANGED = 500;

/**
 * Rate limits across all edges. An edge borrows calls from the database in chunks and spends them locally, so
 * no span of `perSeconds` ever admits more than `calls`. While the database is away, an edge cannot know what
 * the others admit, so each counts alone.
 */
export class RateLimiter {
  private readonly allowances = new LRUCache<string, Allowance>({ max: 100_000 });
  /** Those that have something to ask for or to give back. */
  private readonly due = new Set<Allowance>();
  private settlements: Settlement[] = [];
  private exchanging: Promise<void> | undefined;
  private databaseAway = false;
  private closed = false;

  constructor(
    private readonly grants: Pick<RateGrants, 'exchange'>,
    private readonly log: Pick<Logger, 'warn'>,
  ) {}

  static async open(runtime: Runtime): Promise<RateLimiter> {
    return new RateLimiter(await runtime.share(RateGrants), runtime.log);
  }

  /** Gives 0 if the call may go ahead, and otherwise the milliseconds to wait. Most calls need no promise. */
  admit(caller: string, limit: RateLimit): number | Promise<number> {
    const allowance = this.allowanceOf(caller, limit);
    const now = performance.now();
    if (allowance.spend(now)) {
      if (allowance.borrowsAhead(now)) this.schedule(allowance);
      return 0;
    }
    if (this.databaseAway) return allowance.spendAlone(now);
    return (
      allowance.knownWait(now) ||
      new Promise((resolve) => {
        allowance.waiting.push(resolve);
        this.schedule(allowance);
      })
    );
  }

  /** What is left of the leases goes back, or each restart would cost a daily limit a part of its day. */
  async close(): Promise<void> {
    this.closed = true;
    await this.exchanging;
    const unused = [...this.allowances.values()].flatMap((allowance) => allowance.settle(Infinity));
    this.settlements = this.settlements.concat(unused);
    while (this.settlements.length > 0 && !this.databaseAway) await this.exchange();
  }

  /** What was borrowed under another limit is not spent under this one. */
  private allowanceOf(caller: string, limit: RateLimit): Allowance {
    const known = this.allowances.get(caller);
    if (known?.limit.calls === limit.calls && known.limit.perSeconds === limit.perSeconds) return known;

    this.settlements.push(...(known?.settle(Infinity) ?? []));
    const allowance = new Allowance(caller, limit, this.schedule);
    this.allowances.set(caller, allowance);
    return allowance;
  }

  private readonly schedule = (allowance: Allowance): void => {
    this.due.add(allowance);
    this.exchanging ??= this.exchangeAll();
  };

  /** All the callers that ran out in one turn of the event loop share a transaction. */
  private async exchangeAll(): Promise<void> {
    do {
      await new Promise((resolve) =>
        this.databaseAway ? setTimeout(resolve, RETRY_DATABASE_MS) : setImmediate(resolve),
      );
      await this.exchange();
    } while (this.databaseAway ? !this.closed : this.due.size + this.settlements.length > 0);
    this.exchanging = undefined;
  }

  private async exchange(): Promise<void> {
    const askedAt = performance.now();
    const due: Allowance[] = [];
    for (const allowance of this.due) {
      if (due.push(allowance) === MAX_EXCHANGED) break;
    }
    for (const allowance of due) this.due.delete(allowance);
    const settlements = [
      ...this.settlements.splice(0, MAX_EXCHANGED),
      ...due.flatMap((allowance) => allowance.settle(askedAt)),
    ];

    const asked = new Map<string, { allowance: Allowance; request: GrantRequest }>();
    const subjects = new Set<string>();
    for (const allowance of due) {
      const request = allowance.request(randomUUID());
      if (!request) continue;
      // While a limit changes, its old and new allowance may both ask, and must not be lent the same calls.
      if (subjects.has(request.subject)) this.due.add(allowance);
      else asked.set(request.id, { allowance, request });
      subjects.add(request.subject);
    }
    const requests = [...asked.values()].map(({ request }) => request);
    if (requests.length + settlements.length === 0 && !this.databaseAway) return;

    try {
      const grants = await this.grants.exchange(requests, settlements);
      this.databaseAway = false;
      for (const grant of grants) {
        const { allowance, request } = asked.get(grant.id)!;
        allowance.receive(grant, request, askedAt);
        if (allowance.waiting.length > 0) this.due.add(allowance);
      }
    } catch (error) {
      if (!this.databaseAway) {
        this.log.warn(
          { cause: messageOf(error) },
          'Rate limits are counted at each edge alone until the database is back',
        );
      }
      this.databaseAway = true;
      for (const allowance of [...due, ...this.due]) {
        allowance.answerWaiting(() => allowance.spendAlone(performance.now()));
      }
      // The exchange may have committed: its grants were never used, and no time may be taken off a lease twice.
      for (const settlement of settlements) this.settlements.push({ ...settlement, earlyMs: 0 });
      for (const { id, subject } of requests) this.settlements.push({ id, subject, used: 0, earlyMs: 0 });
    }
  }
}
