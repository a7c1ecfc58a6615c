import { setTimeout as sleep } from 'node:timers/promises';
import type { Cancellation } from '#contract';
import { Refusal } from '../refusal.js';
import { CircuitBreaker } from './circuit-breaker.js';
import type { Connections } from './connections.js';
import type { Breakdown, HttpRequest, HttpResponse } from './exchange.js';

const RETRY_PAUSES_MS = [100, 300];

/**
 * Sends the requests of one tool. Failures to connect open the breaker of the whole upstream; requests that
 * were sent and never answered open only the tool's, so that one slow report does not take down the rest.
 */
export class Sender {
  private readonly toolBreaker = new CircuitBreaker();

  constructor(
    private readonly connections: Connections,
    private readonly upstreamBreaker: CircuitBreaker,
    private readonly readOnly: boolean,
  ) {}

  /** Throws a `Refusal` while a breaker is open. */
  admit(): void {
    if (this.toolBreaker.admits() && this.upstreamBreaker.admits()) return;
    throw new Refusal(
      'UPSTREAM_ERROR',
      'The upstream is failing, so its circuit breaker is open. Wait a few seconds.',
    );
  }

  /** The first try. It is apart from `retry` and `record`, so that most calls wait on no promise but the exchange's. */
  send(request: HttpRequest, cancellation: Cancellation): Promise<HttpResponse | Breakdown> {
    return this.connections.send(request, cancellation);
  }

  /** Only a read is sent again, and only when no response began. */
  async retry(
    request: HttpRequest,
    first: Breakdown,
    cancellation: Cancellation,
  ): Promise<HttpResponse | Breakdown> {
    let last = first;
    for (const pauseMs of this.readOnly ? RETRY_PAUSES_MS : []) {
      if (last.problem.kind !== 'connection' || last.status !== undefined) break;
      if (this.toolBreaker.isOpen || this.upstreamBreaker.isOpen) break;

      // A cancellation cuts the pause short, and the attempt that follows reports it without sending.
      const jittered = pauseMs * (0.5 + Math.random() / 2);
      await sleep(jittered, undefined, { signal: cancellation.signal }).catch(() => undefined);
      const ending = await this.connections.send(request, cancellation);
      if (!ending.problem) return ending;
      last = { ...ending, sent: ending.sent || last.sent };
    }
    return last;
  }

  record(ending: HttpResponse | Breakdown, cancellation: Cancellation): void {
    if (!ending.problem || ending.problem.kind === 'content') {
      this.upstreamBreaker.recordSuccess();
      this.toolBreaker.recordSuccess();
    } else if (ending.problem.kind !== 'stopped' || cancellation.reason === 'deadline') {
      if (!ending.sent) return this.upstreamBreaker.recordFailure();
      this.upstreamBreaker.recordSuccess();
      this.toolBreaker.recordFailure();
    }
  }
}
