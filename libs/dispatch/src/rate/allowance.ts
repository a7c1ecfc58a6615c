import type { RateLimit } from '#contract';
import type { Grant, GrantRequest, Settlement } from '#store';
import { OwnCount } from './own-count.js';

/** A chunk is this part of the limit, and may be spent for this part of the period. */
const SHARE = 1 / 20;
const SHORTEST_LEASE_MS = 100;
const LONGEST_LEASE_MS = 5000;
/**
 * A busy edge is slow to hear from the database. A lease that is borrowed ahead stretches to this many round trips,
 * up to a point, so that the next arrives in its last quarter. No other does, since it may count for that much longer.
 */
const ROUND_TRIPS_A_LEASE = 12;
const LONGEST_STRETCH_MS = 1000;
/** A smaller lease is the last of a limit, or a part of a small one, and is not worth borrowing ahead of. */
const BORROW_AHEAD_FROM = 8;
const LONGEST_SILENCE_MS = 1000;

/** Calls that this edge may admit until `usableUntil`. Until they are settled, they count for a period beyond that. */
interface Lease {
  id: string;
  subject: string;
  calls: number;
  left: number;
  usableUntil: number;
  lastsMs: number;
  lastSpentAt: number;
  borrowedAhead: boolean;
}

/** One edge's part of one caller's rate limit. Times are readings of `performance.now()`. */
export class Allowance {
  /** Calls that wait for the database's answer. */
  readonly waiting: ((retryAfterMs: number) => void)[] = [];
  /** Whether to ask for a lease although no call waits. */
  private wantsAhead = false;
  /** After a refusal, the database is left alone until other edges may have given something back. */
  private askAgainAt = 0;
  private freedAt = 0;
  private lastRoundTripMs = 0;
  private slowestRecentTripMs = 0;
  /** Oldest first, until they are settled. */
  private leases: Lease[] = [];
  private readonly own = new OwnCount();

  constructor(
    private readonly caller: string,
    readonly limit: RateLimit,
    private readonly onExpiry: (allowance: Allowance) => void,
  ) {}

  spend(now: number): boolean {
    for (const lease of this.leases) {
      if (lease.left === 0 || now >= lease.usableUntil) continue;
      lease.left--;
      lease.lastSpentAt = now;
      return true;
    }
    return false;
  }

  /** For when the database is away: gives 0 if this edge alone is within the limit, and otherwise the time to wait. */
  spendAlone(now: number): number {
    const held = this.leases.filter(({ lastSpentAt }) => lastSpentAt + this.periodMs > now);
    const spent = held.reduce((sum, { calls, left }) => sum + calls - left, this.own.countAt(now));
    if (spent >= this.limit.calls) return Math.max((this.own.freedAt ?? now + this.periodMs) - now, 1);
    this.own.add(1, now + this.periodMs, this.leaseMs);
    return 0;
  }

  /** True once for each lease as it runs low, so that a busy caller seldom waits for the database. */
  borrowsAhead(now: number): boolean {
    const lease = this.leases.at(-1);
    if (!lease || lease.borrowedAhead || lease.calls < BORROW_AHEAD_FROM) return false;
    if (lease.left >= lease.calls / 2 && now < lease.usableUntil - lease.lastsMs / 4) return false;
    return (this.wantsAhead = lease.borrowedAhead = true);
  }

  /** How long to wait, if the database has only just said that nothing is left. */
  knownWait(now: number): number {
    return now < this.askAgainAt ? Math.max(this.freedAt - now, 1) : 0;
  }

  /** Gives up the leases that are spent or over by `time`. */
  settle(time: number): Settlement[] {
    const isOver = ({ left, usableUntil }: Lease): boolean => left === 0 || usableUntil <= time;
    const over = this.leases.filter(isOver);
    this.leases = this.leases.filter((lease) => !isOver(lease));
    this.own.countAt(performance.now());
    for (const { calls, left, lastSpentAt } of over)
      this.own.add(calls - left, lastSpentAt + this.periodMs, 0);
    return over.map(({ id, subject, calls, left, usableUntil, lastSpentAt }) => ({
      id,
      subject,
      used: calls - left,
      earlyMs: Math.floor(usableUntil - lastSpentAt),
    }));
  }

  request(id: string): GrantRequest | undefined {
    const { limit, waiting, wantsAhead } = this;
    this.wantsAhead = false;
    if (waiting.length === 0 && !wantsAhead) return undefined;
    return {
      id,
      // Calls that were counted for a day must not hold back a limit that is now by the second.
      subject: `${this.caller} ${limit.perSeconds}`,
      limit: limit.calls,
      needed: waiting.length,
      wanted: Math.ceil(limit.calls * SHARE),
      countsMs: Math.max(this.leaseMs, wantsAhead ? this.stretchedMs : 0) + this.periodMs,
    };
  }

  /** The lease runs from when it was asked for, which is no later than the database began to count it. */
  receive(
    { id, calls, freedInMs }: Grant,
    { subject, needed, countsMs }: GrantRequest,
    askedAt: number,
  ): void {
    const now = performance.now();
    const lastsMs = countsMs - this.periodMs;
    const usableUntil = askedAt + lastsMs;
    this.lastRoundTripMs = now - askedAt;
    this.slowestRecentTripMs = Math.max(this.lastRoundTripMs, this.slowestRecentTripMs * 0.75);
    if (calls > 0) {
      const lease = {
        id,
        subject,
        calls,
        left: calls,
        usableUntil,
        lastsMs,
        lastSpentAt: askedAt,
        borrowedAhead: false,
      };
      this.leases.push(lease);
      while (this.waiting.length > 0 && this.spend(now)) this.waiting.shift()?.(0);
      if (lease.left > 0) this.giveBackAtExpiry(lease);
      // A grant that comes too late admits nobody. Those who wait ask again, for a longer lease.
      if (now >= usableUntil) return;
    }
    if (calls >= needed) return;

    this.freedAt = now + freedInMs;
    this.askAgainAt = now + Math.min(freedInMs, this.leaseMs, LONGEST_SILENCE_MS);
    this.answerWaiting(() => Math.max(freedInMs, 1));
  }

  answerWaiting(retryAfterMs: () => number): void {
    for (const resolve of this.waiting.splice(0)) resolve(retryAfterMs());
  }

  /** A timer may fire a little early, when the lease could not be settled yet. */
  private giveBackAtExpiry(lease: Lease): void {
    const remainingMs = lease.usableUntil - performance.now();
    if (remainingMs <= 0) return this.onExpiry(this);
    setTimeout(() => lease.left > 0 && this.giveBackAtExpiry(lease), Math.ceil(remainingMs)).unref();
  }

  private get periodMs(): number {
    return this.limit.perSeconds * 1000;
  }

  private get leaseMs(): number {
    const share = Math.min(Math.max(this.periodMs * SHARE, SHORTEST_LEASE_MS), LONGEST_LEASE_MS);
    return Math.max(share, Math.ceil(2 * this.lastRoundTripMs));
  }

  private get stretchedMs(): number {
    return Math.ceil(Math.min(ROUND_TRIPS_A_LEASE * this.slowestRecentTripMs, LONGEST_STRETCH_MS));
  }
}
