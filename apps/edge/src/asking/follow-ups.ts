import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Access } from '../auth/authenticator.js';
import { HttpError, SERVER_ERROR } from '../http-error.js';

/** Each second, for each call a second that the caller's limit allows, and for one at least. */
const FOLLOW_UPS = 100;

export const TOO_MANY = new HttpError(
  429,
  'There are too many retries, answers or session settings. More are allowed in 1 s.',
  SERVER_ERROR,
  { 'retry-after': '1' },
);

/**
 * Retries, answers and session settings reach the database. They count as no calls, or a caller's last call could not
 * be answered, so a caller who has a rate limit has this allowance for them at each edge.
 */
@Injectable()
export class FollowUps {
  private readonly thisSecond = new LRUCache<string, { count: number }>({ max: 100_000, ttl: 1000 });

  admit({ rateLimit, context: { caller } }: Access): boolean {
    if (!rateLimit) return true;
    let made = this.thisSecond.get(caller.id);
    if (!made) this.thisSecond.set(caller.id, (made = { count: 0 }));
    return ++made.count <= FOLLOW_UPS * Math.max(rateLimit.calls / rateLimit.perSeconds, 1);
  }
}
