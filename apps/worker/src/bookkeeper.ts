import { Injectable } from '@nestjs/common';
import type { CallControl } from '#broker';
import {
  DEFAULT_MAX_RESULT_BYTES,
  fail,
  NO_LEDGER_DETAIL,
  type Outcome,
  type Reply,
  type Timing,
  type ToolCall,
} from '#contract';
import { Bell } from '#dispatch';
import { Refusal } from '#policy';
import { Runtime } from '#runtime';
import { type CallFacts, type Claim, DEAD_AFTER_MS, Ledger, type Payload, Payloads } from '#store';
import type { Job } from './admission.js';
import { fitsInMessage, limitText, withoutRest } from './result-size.js';

const NO_LEDGER = new Refusal('NOT_STARTED', NO_LEDGER_DETAIL);

export interface Ending {
  outcome: Outcome;
  /** The upstream's HTTP status. */
  status?: number | undefined;
  /** How a coded tool ends that was given up while it ran. */
  late?: Promise<Outcome> | undefined;
}

/** A worker that stalled this long after its last beat may have been taken for dead. */
const STALL_MS = DEAD_AFTER_MS / 2;

/** A call that has been executed, and is yet to be recorded. */
export interface Executed extends Ending {
  job: Job;
  claim: Claim | undefined;
  upstreamMicros: number;
}

/** What a worker writes to the database about a call, before it runs and after. */
@Injectable()
export class Bookkeeper {
  constructor(
    private readonly runtime: Runtime,
    private readonly ledger: Ledger,
    private readonly payloads: Payloads,
    private readonly bell: Bell,
  ) {}

  /** A claim that got no answer may have been written all the same, so it is undone when the database is back. */
  async claim(call: ToolCall, facts: CallFacts): Promise<Claim | Refusal | 'lost'> {
    if (!this.ledger.available) return NO_LEDGER;

    const claim = this.ledger.newClaim(facts);
    const askedAt = performance.now();
    const race = await this.ledger.start(claim);
    if (race === 'lost') return race;
    if (race === 'won' && (performance.now() - askedAt < STALL_MS || (await this.stillHolds(claim))))
      return claim;

    const { outcome, reason } = NO_LEDGER;
    void (call.stored
      ? this.ledger.requeue(claim)
      : this.ledger.end(claim, { failure: outcome.failure, reason }, { outcome }));
    return NO_LEDGER;
  }

  /** Nobody waits for a stored call. If it merely could not start, its next copy will; any other refusal ends it. */
  async refuse(
    call: ToolCall,
    facts: CallFacts,
    { outcome, reason }: Refusal,
    timing: Timing,
  ): Promise<Reply> {
    if (call.stored && outcome.failure?.code !== 'NOT_STARTED')
      await this.ledger.abandon(facts, outcome, { reason, timing });
    return { outcome, reason, timing, ledger: 'refused' };
  }

  /** A claimed call's outcome is stored before it is told, unless the database is away; a read's only if it must be. */
  record(
    executed: Executed,
    facts: CallFacts,
    timing: Timing,
    control: CallControl,
  ): Reply | Promise<Reply | undefined> {
    const { claim, outcome, late } = executed;
    const harmless = outcome.failure && (!facts.write || outcome.failure.ran === 'no');
    if (claim && control.handedOn && harmless) return this.ledger.requeue(claim).then(() => undefined);

    const { call } = control;
    if (claim && facts.write)
      void late?.then((last) => this.keepOrFail({ ...executed, outcome: last }, facts, timing, call));
    return this.keepOrFail(executed, facts, timing, call);
  }

  /** Were the row left running, nothing would ever end it while this worker lives. */
  private keepOrFail(
    executed: Executed,
    facts: CallFacts,
    timing: Timing,
    call: ToolCall,
  ): Reply | Promise<Reply> {
    try {
      return this.keep(executed, facts, timing, call);
    } catch (error) {
      this.runtime.log.error(
        { err: error, callId: facts.id, traceId: facts.traceId },
        'A result is unusable',
      );
      const ran = executed.outcome.failure?.ran ?? 'yes';
      const outcome = fail('EXECUTION_ERROR', 'The result could not be handled.', ran);
      return this.keep({ ...executed, outcome }, facts, timing, call);
    }
  }

  private keep(
    { job, claim, outcome, status }: Executed,
    facts: CallFacts,
    timing: Timing,
    call: ToolCall,
  ): Reply | Promise<Reply> {
    const settings = job.tool.upstream?.settings;
    const maxBytes =
      job.tool.record.rules.maxResultBytes ?? settings?.maxResultBytes ?? DEFAULT_MAX_RESULT_BYTES;
    // The limit spares a model's context, and a tool that calls another needs the whole.
    const payload: Payload = call.depth ? { outcome } : limitText(outcome, facts.id, maxBytes);
    if (settings?.auditPayloads) payload.arguments = job.prepared.arguments;
    const needed = claim || payload.overflow || payload.arguments || !fitsInMessage(payload.outcome);
    if (!needed) return { outcome: payload.outcome, timing, status };

    const tell = (stored: boolean): Reply => ({
      outcome: toldOf(payload, stored),
      timing,
      status,
      ledger: claim && 'recorded',
    });
    if (!claim) return this.storeUnclaimed(facts, payload).then(tell);
    const ending = { failure: payload.outcome.failure, httpStatus: status, timing };
    return this.ledger.end(claim, ending, payload).then((race) => {
      if (call.stored?.attended) this.bell.ring(call.id);
      return tell(race === 'won');
    });
  }

  /** An operator may have settled a call that was taken for unknown, and its caller may have made it again. */
  private async stillHolds(claim: Claim): Promise<boolean> {
    return (await this.ledger.start(claim)) === 'won';
  }

  private async storeUnclaimed(facts: CallFacts, payload: Payload): Promise<boolean> {
    try {
      await this.payloads.put(facts, payload);
      return true;
    } catch (error) {
      this.runtime.log.warn(
        { err: error, callId: facts.id, traceId: facts.traceId },
        'A result could not be stored',
      );
      return false;
    }
  }
}

/** Nobody is sent to the store for what is not there. Nothing means that the edge fetches the outcome from it. */
function toldOf({ outcome, overflow }: Payload, stored: boolean): Outcome | undefined {
  if (stored) return fitsInMessage(outcome) ? outcome : undefined;
  return overflow ? withoutRest(outcome) : outcome;
}
