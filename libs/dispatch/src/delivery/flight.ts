import type { AnswerPacket, CallClient } from '#broker';
import { fail, microsSince, type Outcome, type Progress, type Reply, type ToolCall } from '#contract';
import type { CallFacts, Ledger } from '#store';
import type { Lane, Traveller } from './lane.js';
import type { LedgerWatch, Watcher } from './ledger-watch.js';

/** After the deadline, how long the worker's own account of it may take to arrive. */
const DEADLINE_GRACE_MS = 200;
/** How long a write that was told to stop, and had started, is given to say how it ended. */
const LAST_WORD_MS = 1000;

export const NO_WORKER = 'The tool is unavailable: no worker that has it is running.';

const WAS_CANCELLED = 'The call was cancelled.';
const NOT_TAKEN = fail('NOT_STARTED', 'No worker took the call in time.');
const NOT_ANSWERED = fail('TIMEOUT', 'No worker answered in time.');

export interface FlightServices {
  client: CallClient;
  ledger: Ledger;
  watch: LedgerWatch;
}

export interface FlightPlan {
  call: ToolCall;
  facts: CallFacts;
  receivedAt: number;
  bytes: number;
  /** Whether it must have a message to itself, so that any free worker can take it. */
  alone: boolean;
  onProgress?: ((progress: Progress) => void) | undefined;
}

/**
 * One call, from its lane to its reply. Once a write is published, only the winner of its row may say that it
 * did not run. The one exception is the refusal of its only copy.
 */
export class Flight implements Traveller, Watcher {
  departed = false;
  private timer: NodeJS.Timeout;
  private stopListening: (() => void) | undefined;
  private queue: string;
  private stranded = false;
  private stopping = false;
  private landed = false;

  constructor(
    private readonly services: FlightServices,
    private readonly plan: FlightPlan,
    private readonly lane: Lane,
    private readonly resolve: (reply: Reply) => void,
  ) {
    this.queue = lane.queue;
    this.timer = setTimeout(expire, plan.call.deadline - Date.now() + DEADLINE_GRACE_MS, this);
  }

  get callerId(): string {
    return this.plan.facts.caller;
  }

  get bytes(): number {
    return this.plan.bytes;
  }

  get facts(): CallFacts {
    return this.plan.facts;
  }

  get taker(): string | undefined {
    return this.services.client.takerOf(this.plan.call);
  }

  depart(): void {
    const { call, facts, receivedAt } = this.plan;
    facts.edgeMicros = call.edgeMicros = microsSince(receivedAt);
    if (call.write) this.services.watch.add(this);
    this.publish();
  }

  /** Its workers are gone, and others have the tool. A second copy is as safe as after any other loss. */
  redirect(queue: string): void {
    this.queue = queue;
    if (!this.stopListening || this.stopping || this.stranded) return;
    this.stopListening();
    this.publish();
  }

  /** No worker has its tool any more. */
  strand(): void {
    if (this.stranded || this.stopping) return;
    this.stranded = true;
    const { call } = this.plan;
    if (call.copies > 0 && !call.write) this.services.client.cancel(call);

    const neverStarted = fail('NOT_STARTED', NO_WORKER);
    // A second copy means a break of some kind, in which the word of a start may have been lost.
    const mayHaveStarted = this.taker || call.copies > 1;
    const lost = fail('EXECUTION_ERROR', `The call's worker was lost. ${NO_WORKER}`);
    this.giveUp(neverStarted, mayHaveStarted ? lost : neverStarted);
  }

  turnAway(): void {
    this.land({ outcome: fail('OVERLOADED', 'Too many calls are waiting for this tool.') });
  }

  ended(outcome: Outcome): void {
    this.land({ outcome, ledger: 'recorded' });
  }

  stop(why: 'cancelled' | 'deadline'): void {
    if (this.stopping || this.landed) return;
    this.stopping = true;
    // Workers know the deadline themselves.
    if (why === 'deadline') return this.giveUp(NOT_TAKEN, NOT_ANSWERED);

    const { call } = this.plan;
    if (call.copies > 0) this.services.client.cancel(call);
    this.giveUp(fail('CANCELLED', WAS_CANCELLED, 'no'), fail('CANCELLED', WAS_CANCELLED));
  }

  /** A read that was sent has no row that could say whether it started. */
  private giveUp(neverStarted: Outcome, ofSentRead: Outcome): void {
    const { copies, write } = this.plan.call;
    if (copies === 0) this.land({ outcome: neverStarted });
    else if (write) void this.abandon({ outcome: neverStarted });
    else this.land({ outcome: ofSentRead });
  }

  private publish(): void {
    const packet = { pattern: this.queue, data: this.plan.call, alone: this.plan.alone || this.lane.slow };
    this.stopListening = this.services.client.publish(packet, (answer) => this.hear(answer));
  }

  private hear(answer: AnswerPacket): void {
    if (!answer.isDisposed) return this.plan.onProgress?.(answer.response);

    const { call } = this.plan;
    const reply = answer.response;
    if (reply.timing) this.lane.noteDuration(reply.timing.upstream);
    const certain =
      !call.write || reply.ledger === 'recorded' || (reply.ledger === 'refused' && call.copies === 1);
    if (certain || !reply.outcome) this.land(reply);
    else void this.abandon({ ...reply, outcome: asNeverStarted(reply.outcome) });
  }

  /** Races the workers for the row. If one of them has it, the ledger will say how the call ended. */
  private async abandon(reply: Reply & { outcome: Outcome }): Promise<void> {
    const { outcome, reason, timing } = reply;
    const race = await this.services.ledger.abandon(this.facts, outcome, { reason, timing });

    if (race === 'won') this.land({ ...reply, ledger: 'recorded' });
    else if (race === 'unavailable')
      this.land({ outcome: unknown('The record of calls cannot be reached.') });
    else if (this.stopping && !this.landed) {
      clearTimeout(this.timer);
      const outOfTime = {
        outcome: unknown('The call was started, but did not end in time.'),
        ledger: 'recorded',
      } as const;
      this.timer = setTimeout(() => this.land(outOfTime), LAST_WORD_MS);
    }
  }

  private land(reply: Reply): void {
    if (this.landed) return;
    this.landed = true;
    clearTimeout(this.timer);
    this.stopListening?.();
    if (this.plan.call.write) this.services.watch.delete(this);
    this.lane.leave(this);
    this.resolve(reply);
  }
}

function expire(flight: Flight): void {
  flight.stop('deadline');
}

/** Whatever stopped the call, the edge records this only if it wins the row, and then no worker has started it. */
function asNeverStarted(outcome: Outcome): Outcome {
  return outcome.failure?.ran === 'no' ? outcome : fail('NOT_STARTED', 'No worker could start the call.');
}

function unknown(detail: string): Outcome {
  return fail('OUTCOME_UNKNOWN', detail);
}
