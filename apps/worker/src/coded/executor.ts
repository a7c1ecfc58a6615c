import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { SpanKind } from '@opentelemetry/api';
import type { CallControl } from '#broker';
import { fail, type JsonObject, type Outcome, type Ran, stringifyJson } from '#contract';
import { Dispatcher, Snapshots } from '#dispatch';
import { Refusal } from '#policy';
import { type Logger, type Runtime, type TraceContext, traceIdOf, type Tracing } from '#runtime';
import { type CodedTool, createContext, type Respondent, runTool } from '#tools';
import type { Job } from '../admission.js';
import type { Ending } from '../bookkeeper.js';

/** How long a tool that was told to stop is waited for. The edge waits a little longer than this. */
const STOPPING_MS = 100;

/** Runs an author's code for one call, and makes the calls that it makes in turn. */
export class Executor {
  private constructor(
    private readonly dispatcher: Dispatcher,
    private readonly snapshots: Snapshots,
    private readonly tracing: Tracing | undefined,
    private readonly log: Logger,
  ) {}

  static async open(runtime: Runtime): Promise<Executor> {
    return new Executor(
      await runtime.share(Dispatcher),
      await runtime.share(Snapshots),
      await runtime.tracing('worker'),
      runtime.log,
    );
  }

  /** It never throws, and ends soon after the call is stopped whether or not the tool does. */
  async execute(
    tool: CodedTool,
    job: Job,
    parent: TraceContext,
    control: CallControl,
    respondent?: Respondent,
  ): Promise<Ending> {
    const { call } = control;
    if (!call.write && !call.stored) await tellTaken(control);
    if (control.reason) return { outcome: stopped(control, 'no') };

    const span = this.tracing?.start(`execute_tool ${call.tool}`, SpanKind.INTERNAL, parent, {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': call.tool,
      'gen_ai.tool.call.id': call.id,
      'code.function.name': tool.origin,
      'toolgate.pool': job.tool.record.source,
    });
    const running = this.run(tool, job, span ?? parent, control, respondent);
    const givenUp = new Promise<undefined>((resolve) => control.onCancel(() => resolve(sleep(STOPPING_MS))));
    const ended = await Promise.race([running, givenUp]);

    const outcome = ended ?? stopped(control, 'maybe');
    span?.end(outcome.failure?.code);
    if (ended) return { outcome };
    this.log.warn(
      { callId: call.id, traceId: traceIdOf(call), tool: call.tool },
      'A tool runs on although its signal is aborted',
    );
    return { outcome, late: running };
  }

  private async run(
    tool: CodedTool,
    { caller, prepared }: Job,
    trace: TraceContext,
    control: CallControl,
    respondent: Respondent | undefined,
  ): Promise<Outcome> {
    const { call } = control;
    const traceId = traceIdOf(call);
    let isOver = false;
    const context = createContext({
      caller,
      gateway: call.gateway,
      callId: call.id,
      traceId,
      traceparent: trace.traceparent,
      earlierCalls: call.earlierCalls,
      control,
      respondent,
      onProgress: (progress) => call.progress && !isOver && control.progress(progress),
      // A context that is kept must not act for its caller ever after.
      call: async (name, args) =>
        isOver || control.reason
          ? fail('CANCELLED', 'The call that this context belongs to has ended.', 'no')
          : this.callNested(name, args, trace, control),
    });

    let threw = false;
    const outcome = await runTool(tool, prepared.arguments, context, (error) => {
      threw = true;
      const level = control.reason ? 'debug' : 'error';
      this.log[level]({ err: error, callId: call.id, traceId, tool: call.tool }, 'A tool threw an exception');
    });
    isOver = true;
    return threw && control.reason && outcome.failure?.ran === 'maybe' ? stopped(control, 'maybe') : outcome;
  }

  private async callNested(
    name: string,
    args: JsonObject,
    trace: TraceContext,
    control: CallControl,
  ): Promise<Outcome> {
    const parent = control.call;
    const snapshot = this.snapshots.get(parent.gateway);
    if (!snapshot) return fail('DENIED', 'The gateway no longer exists.');
    const context = snapshot.renew(parent.context, Date.now());
    if (context instanceof Refusal) return context.outcome;

    const { keyId } = context;
    const { outcome } = await this.dispatcher.call({
      snapshot,
      context,
      rateLimit: keyId ? snapshot.keys.byId(keyId)?.record.rateLimit : snapshot.gateway.oauth?.rateLimit,
      name,
      arguments: args,
      parent,
      cancellation: control,
      trace,
      receivedAt: performance.now(),
      bytes: stringifyJson(args).length,
    });
    return outcome;
  }
}

/**
 * A read has no row to show that it started, so its sender is told, in case this worker is lost. The notice takes
 * one turn to be batched and one to be written, and must be out before a tool can block or end the process.
 */
async function tellTaken(control: CallControl): Promise<void> {
  control.taken();
  await nextTurn();
  await nextTurn();
}

function stopped({ reason, call }: CallControl, ran: Ran): Outcome {
  if (ran === 'maybe' && call.write)
    return fail('OUTCOME_UNKNOWN', 'The tool was started, and told to stop before it had ended.');
  if (reason === 'cancelled') return fail('CANCELLED', 'The call was cancelled.', ran);
  return ran === 'no'
    ? fail('NOT_STARTED', 'No worker was free in time.')
    : fail('TIMEOUT', 'The tool did not end in time.');
}
