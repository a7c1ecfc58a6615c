import { Injectable } from '@nestjs/common';
import type { CallControl } from '#broker';
import { fail, microsSince, type Reply, STORED_COPY_MS, type ToolCall } from '#contract';
import { Snapshots } from '#dispatch';
import { Refusal } from '#policy';
import { Runtime, type TraceContext, type Tracing } from '#runtime';
import { type CallFacts, type Claim, factsOf } from '#store';
import { admit, isBehind, type Job } from './admission.js';
import { Bookkeeper, type Ending, type Executed } from './bookkeeper.js';
import { CodedTools } from './coded/coded-tools.js';
import { Forwarder } from './forwarder.js';
import { QueueSlots } from './slots/queue-slots.js';
import type { Slots } from './slots/slots.js';

/** Takes a call, claims it if it is a write, runs it, records the outcome and replies. */
@Injectable()
export class CallRunner {
  private tracing: Tracing | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly snapshots: Snapshots,
    private readonly slots: QueueSlots,
    private readonly books: Bookkeeper,
    private readonly forwarder: Forwarder,
    private readonly coded: CodedTools,
  ) {}

  async onModuleInit(): Promise<void> {
    this.tracing = await this.runtime.tracing('worker');
  }

  /** All its waiting is done here, since each further async method would cost a call about half a microsecond. */
  async handle(call: ToolCall, control: CallControl): Promise<Reply | undefined> {
    const facts = factsOf(call);
    if (isBehind(call, this.snapshots.get(call.gateway))) await this.snapshots.refresh();

    const slots = this.coded.find(call.toolId) ? this.slots.ofCoded(call) : this.slots.of(control.queue);
    const hasSlot = slots.tryTake() || (await waitForSlot(slots, control));
    const now = Date.now();
    const queue = Math.max(now - call.sentAt, 0) * 1000;
    // After a stall, a call can get here before its timer has fired.
    if (now >= call.deadline) control.cancel('deadline');
    if (!hasSlot)
      return this.books.refuse(call, facts, stopped(control, slots), { queue, worker: 0, upstream: 0 });

    const span = this.tracing?.startMessaging('process', control.queue, call.id, call);
    const takenAt = performance.now();
    let reply: Reply | undefined;
    try {
      let result: Executed | Refusal | undefined;
      try {
        const job = control.reason ? stopped(control, slots) : this.admit(call, facts);
        const needsRow = (call.write || call.stored) && !(job instanceof Refusal);
        const claim = needsRow ? await this.claim(call, facts, control) : undefined;
        if (job instanceof Refusal) result = job;
        else if (claim instanceof Refusal) result = claim;
        else if (claim !== 'lost') {
          const sentAt = performance.now();
          const { outcome, status, late } = await this.execute(job, span ?? call, control);
          result = { outcome, status, late, job, claim, upstreamMicros: microsSince(sentAt) };
        }
      } finally {
        slots.release();
      }

      const upstream = result && !(result instanceof Refusal) ? result.upstreamMicros : 0;
      const timing = { queue, worker: microsSince(takenAt) - upstream, upstream };
      if (result instanceof Refusal) reply = await this.books.refuse(call, facts, result, timing);
      else if (result) {
        const recorded = this.books.record(result, facts, timing, control);
        reply = recorded instanceof Promise ? await recorded : recorded;
      }
    } catch (error) {
      this.runtime.log.error(
        { err: error, callId: call.id, traceId: facts.traceId },
        'A call failed in the worker',
      );
      reply = { outcome: fail('EXECUTION_ERROR', 'The gateway failed while it ran the tool.') };
    }
    span?.end(reply?.outcome?.failure?.code);
    return reply;
  }

  private admit(call: ToolCall, { traceId }: CallFacts): Job | Refusal {
    return admit(call, traceId, this.snapshots.get(call.gateway), this.coded.ownReading);
  }

  /** It is lost if the row is another's: the call has run, is running, or was given up. */
  private async claim(
    call: ToolCall,
    facts: CallFacts,
    control: CallControl,
  ): Promise<Claim | Refusal | 'lost'> {
    const claim = await this.books.claim(call, facts);
    if (claim === 'lost' || claim instanceof Refusal) return claim;
    if (call.stored) control.acknowledge();
    if (Date.now() >= call.deadline) control.cancel('deadline');
    return claim;
  }

  private execute(job: Job, trace: TraceContext, control: CallControl): Promise<Ending> {
    return job.tool.upstream
      ? this.forwarder.forward(job, trace, control)
      : this.coded.execute(job, trace, control);
  }
}

/** A stored call does not wait long here, unacknowledged: its next copy may find a worker that is free. */
async function waitForSlot(slots: Slots, control: CallControl): Promise<boolean> {
  const timer = control.call.stored && setTimeout(() => control.handOn(), STORED_COPY_MS);
  const taken = await slots.wait(control);
  clearTimeout(timer);
  if (!taken) control.handOn();
  return taken;
}

function stopped({ reason, handedOn }: CallControl, { paused }: Slots): Refusal {
  if (reason === 'cancelled' && !handedOn) return new Refusal('CANCELLED', 'The call was cancelled.');
  return new Refusal(
    'NOT_STARTED',
    paused ? 'The service is paused for maintenance.' : 'No worker was free in time.',
  );
}
