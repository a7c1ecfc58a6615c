import { LRUCache } from 'lru-cache';
import { Cancellation } from '#contract';
import type { OpenCall } from '../protocol/open-call.js';

const MAX_BYTES = 128 * 2 ** 20;
/** What a request counts as at least, which allows 4,096 of them. */
const LEAST_BYTES = 32 * 2 ** 10;

/**
 * Bounds the requests that follow stored calls. Any number can follow one call, and outlast their connections, so a
 * caller's oldest gives way to their newest.
 */
export class Seats {
  private readonly byCaller = new Map<string, LRUCache<Cancellation, true>>();

  /** The wait ends when the request is cancelled, or loses its seat. */
  async hold<Result>(call: OpenCall, work: (wait: Cancellation) => Promise<Result>): Promise<Result> {
    const { access, bytes } = call.exchange;
    const { id } = access.context.caller;
    const seats = this.byCaller.get(id) ?? new LRUCache({ maxSize: MAX_BYTES, dispose: unseat });
    const wait = new Cancellation();
    call.onCancel((reason) => wait.cancel(reason));
    this.byCaller.set(id, seats.set(wait, true, { size: Math.max(bytes, LEAST_BYTES) }));
    try {
      return await work(wait);
    } finally {
      if (seats.delete(wait) && seats.size === 0) this.byCaller.delete(id);
    }
  }
}

function unseat(_seated: true, wait: Cancellation): void {
  wait.cancel('cancelled');
}
