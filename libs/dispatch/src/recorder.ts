import { type Histogram, SpanKind } from '@opentelemetry/api';
import { microsSince, type Outcome, type Reply } from '#contract';
import {
  type Logger,
  newCallId,
  newTraceContext,
  type Runtime,
  type Span,
  type TraceContext,
  traceIdOf,
  type Tracing,
} from '#runtime';
import { AuditLog, type CallFacts, CallTallies, Retention } from '#store';
import type { CallRequest } from './call-request.js';

/** JSON-RPC's code for invalid parameters. */
const UNKNOWN_TOOL = '-32602';
const DURATION_BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

/** One call's identity and trace, from the moment it is known which tool was meant. */
export interface Recording {
  readonly facts: CallFacts;
  readonly receivedAt: number;
  /** False when `facts.tool` is only what the agent sent, which no span name or metric label may be. */
  readonly known: boolean;
  /** The client gets JSON-RPC's error for an unknown tool, and no result. */
  readonly rejected?: true;
  /** Its upstream or pool. */
  readonly source: string | undefined;
  readonly span: Span | undefined;
  /** The parent of whatever the call goes on to do. */
  trace: TraceContext;
  sendSpan?: Span;
}

/** Gives each call its audit row, spans, metrics and log line. None of them holds an argument or a result. */
export class Recorder {
  private constructor(
    private readonly audit: AuditLog,
    private readonly tallies: CallTallies,
    private readonly tracing: Tracing | undefined,
    private readonly durations: Histogram | undefined,
    private readonly log: Logger,
  ) {}

  static async open(runtime: Runtime): Promise<Recorder> {
    await runtime.share(Retention);
    const durations = runtime.meter?.createHistogram('toolgate_call_duration_seconds', {
      description: 'Tool calls from arrival to answer, by gateway, tool and outcome',
      advice: { explicitBucketBoundaries: DURATION_BUCKETS },
    });
    const tracing = await runtime.tracing(runtime.role === 'start' ? 'edge' : runtime.role);
    const tallies = await runtime.share(CallTallies);
    return new Recorder(await runtime.share(AuditLog), tallies, tracing, durations, runtime.log);
  }

  begin(
    request: CallRequest,
    tool: { readOnly: boolean; record?: { source: string } } | undefined,
  ): Recording {
    const { snapshot, context, name, receivedAt } = request;
    const startedAt = Date.now();
    const id = request.callId ?? newCallId(startedAt);
    const span = this.tracing?.start(
      tool ? `tools/call ${name}` : 'tools/call',
      SpanKind.SERVER,
      request.trace,
      {
        'mcp.method.name': 'tools/call',
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': tool && name,
        'gen_ai.tool.call.id': id,
        'toolgate.gateway': snapshot.gateway.id,
      },
    );
    if (span && request.describe) span.recorded.setAttributes(request.describe());
    const trace = span ?? request.trace ?? newTraceContext();
    const facts = {
      id,
      gateway: snapshot.gateway.id,
      tool: name,
      write: tool?.readOnly === false,
      caller: context.caller.id,
      owner: context.owner,
      traceId: traceIdOf(trace),
      startedAt,
      edgeMicros: 0,
    };
    return { facts, receivedAt, known: tool !== undefined, source: tool?.record?.source, span, trace };
  }

  sending(recording: Recording, queue: string): void {
    if (!this.tracing) return;
    recording.sendSpan = this.tracing.startMessaging('send', queue, recording.facts.id, recording.trace);
    recording.trace = recording.sendSpan;
  }

  end(
    { facts, receivedAt, known, rejected, source, span, sendSpan }: Recording,
    { failure }: Outcome,
    reply: Omit<Reply, 'outcome'>,
  ): void {
    const { reason, status, timing } = reply;
    facts.edgeMicros ||= microsSince(receivedAt);
    if (reply.ledger !== 'recorded')
      this.audit.record(facts, { failure, reason, httpStatus: status, timing });

    // Only a call that was turned away for want of room failed in its sending.
    sendSpan?.end(failure?.code === 'OVERLOADED' ? failure.code : undefined);
    span?.end(
      failure && (rejected ? UNKNOWN_TOOL : 'tool_error'),
      failure && {
        'toolgate.failure.code': failure.code,
        'toolgate.failure.ran': failure.ran,
        'rpc.response.status_code': rejected && UNKNOWN_TOOL,
      },
    );
    const elapsedMs = performance.now() - receivedAt;
    this.tallies.of(facts.gateway, source).count(elapsedMs, failure, status);
    this.durations?.record(elapsedMs / 1000, {
      gateway: facts.gateway,
      tool: known ? facts.tool : '',
      outcome: failure?.code ?? 'OK',
    });

    // An overload must not be made worse by a line for each call that it turns away.
    const level =
      !failure || failure.code === 'OVERLOADED' || failure.code === 'RATE_LIMITED' ? 'debug' : 'info';
    if (!this.log.isLevelEnabled(level)) return;
    const { id: callId, traceId, gateway, caller } = facts;
    const line = {
      callId,
      traceId,
      gateway,
      caller,
      tool: known ? facts.tool : undefined,
      status,
      ...failure,
    };
    this.log[level](line, failure ? 'A call failed' : 'A call succeeded');
  }
}
