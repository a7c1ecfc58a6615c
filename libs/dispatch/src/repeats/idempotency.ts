import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { canonicalJson, fail, type Outcome, pend, type Reply } from '#contract';
import type { Tool } from '#policy';
import { Poll, type Runtime } from '#runtime';
import { type CallFacts, CallStates, IdempotencyKeys, Ledger, type Reservation } from '#store';
import { Anteroom } from '../anteroom.js';
import type { CallRequest } from '../call-request.js';

const MAX_KEY_LENGTH = 255;
const ATTEND_MS = 1000;
const FIRST_PAUSE_MS = 10;
const LONGEST_PAUSE_MS = 250;
/** Each waiting repeat polls the database. */
const MAX_WAITING_REPEATS = 1000;

const STILL_RUNNING = fail('OUTCOME_UNKNOWN', 'An earlier call with this idempotency key has not ended yet.');
const CANNOT_TELL = fail(
  'OUTCOME_UNKNOWN',
  'An earlier call has this idempotency key, and its record cannot be reached.',
);

interface Attempt {
  tool: Tool;
  request: CallRequest;
  facts: CallFacts;
  keyHash: string;
  fingerprint: string;
}

/** One owner's key runs a call once, on whichever edge. A repeat only reads the ledger, and so leaves the original alone. */
export class Idempotency {
  /** The keys whose calls this edge has under way. */
  private readonly attended = new Set<string>();
  private readonly poll = new Poll(ATTEND_MS, async () => {
    if (this.attended.size > 0) await this.keys.attend([...this.attended]).catch(() => {});
  });
  /** Keys that this edge has seen in use. Without the database, it must not say of their repeats that nothing ran. */
  private readonly used = new LRUCache<string, true>({ max: 50_000 });
  private readonly anteroom = new Anteroom();
  private waitingRepeats = 0;

  private constructor(
    private readonly keys: IdempotencyKeys,
    private readonly states: CallStates,
    private readonly ledger: Ledger,
  ) {}

  static async open(runtime: Runtime): Promise<Idempotency> {
    return new Idempotency(
      await runtime.share(IdempotencyKeys),
      await runtime.share(CallStates),
      await runtime.share(Ledger),
    );
  }

  async once(
    tool: Tool,
    request: CallRequest,
    facts: CallFacts,
    start: () => Promise<Reply>,
  ): Promise<Reply> {
    const key = request.idempotencyKey;
    if (typeof key !== 'string' || key === '' || key.length > MAX_KEY_LENGTH) {
      return {
        outcome: fail(
          'INVALID_ARGUMENTS',
          `An idempotency key must be text of 1 to ${MAX_KEY_LENGTH} characters.`,
        ),
      };
    }
    const keyHash = hash('sha256', JSON.stringify([facts.owner, key]), 'base64url');
    const fingerprint = hash('sha256', canonicalJson([key, tool.record.id, request.arguments]), 'base64url');

    const answer = await this.anteroom.hold(request.bytes, () =>
      this.reserveOrReplay({ tool, request, facts, keyHash, fingerprint }),
    );
    if (answer) {
      // The original's row is the record of the write. This one only notes that it was asked for again.
      facts.write = false;
      return answer;
    }

    this.attended.add(keyHash);
    const reply = await start().finally(() => this.attended.delete(keyHash));
    if (reply.outcome?.failure?.ran !== 'no') return reply;

    this.used.delete(keyHash);
    // If this fails, the next call with the key finds the same outcome in the ledger and frees it.
    await this.keys.free(keyHash, facts.id).catch(() => {});
    return reply;
  }

  close(): Promise<void> {
    return this.poll.close();
  }

  /** Gives nothing once the key is this call's. */
  private async reserveOrReplay(attempt: Attempt): Promise<Reply | undefined> {
    const { tool, request, facts, keyHash, fingerprint } = attempt;
    let original: Reservation | undefined;
    let outcome: Outcome | undefined;
    try {
      for (let pauseMs = FIRST_PAUSE_MS; !outcome; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
        original = await this.keys.reserve(keyHash, fingerprint, facts);
        this.used.set(keyHash, true);
        if (original?.callId === facts.id) return undefined;

        outcome = original && (await this.outcomeOf(original, attempt));
        const outOfTime = request.cancellation.reason || Date.now() > facts.startedAt + tool.timeoutMs;
        if (!outcome && (outOfTime || this.waitingRepeats >= MAX_WAITING_REPEATS)) outcome = STILL_RUNNING;
        if (!outcome) await this.pause(pauseMs);
      }
    } catch {
      outcome = this.used.has(keyHash)
        ? CANNOT_TELL
        : fail('NOT_STARTED', 'The record of calls cannot be reached. Keep the same idempotency key.');
    }
    return { outcome, reason: original && `It repeats the call ${original.callId}.` };
  }

  /** What to tell a repeat, or nothing if it must ask again. An original that never ran gives up the key. */
  private async outcomeOf(
    original: Reservation,
    { tool, request, facts, keyHash, fingerprint }: Attempt,
  ): Promise<Outcome | undefined> {
    const { callId } = original;
    const state = await this.states.find(facts.gateway, callId);
    if (state?.outcome?.failure?.ran === 'no') {
      await this.keys.free(keyHash, callId);
      return undefined;
    }
    if (!state && original.unattended) {
      const lost = fail('NOT_STARTED', 'A repeat took the place of this call.');
      await this.ledger.abandon({ ...facts, id: callId }, lost, { reason: 'Its edge went away.' });
      return undefined;
    }

    if (original.fingerprint !== fingerprint) {
      return fail(
        'IDEMPOTENCY_CONFLICT',
        'This idempotency key was already used for another tool or other arguments.',
      );
    }
    if (!state || state.outcome) return state?.outcome;
    return state.status === 'running' && !tool.longRunning && !request.client
      ? undefined
      : pend(callId, state.status === 'awaiting');
  }

  private async pause(ms: number): Promise<void> {
    this.waitingRepeats++;
    await sleep(ms);
    this.waitingRepeats--;
  }
}
