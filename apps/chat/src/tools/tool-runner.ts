import type { Tool } from '@modelcontextprotocol/client';
import { SpanKind } from '@opentelemetry/api';
import {
  boundEarlierCalls,
  EARLIER_CALLS,
  type EarlierCall,
  type JsonObject,
  RETURN_DIRECT,
} from '#contract';
import type { TraceContext, Tracing } from '#runtime';
import { ChatError } from '../chat-error.js';
import type { EdgeClient } from '../edge/edge-client.js';
import { failedResult, type ToolResult } from '../edge/tool-result.js';
import { shorten } from '../shorten.js';
import type { Offer } from './offer.js';
import { type Answer, Repeats } from './repeats.js';
import type { RequestedCall } from './requested-call.js';

const MAX_CALLS_A_ROUND = 32;
const MAX_DIRECT_BYTES = 2 * 2 ** 20;
const EARLIER_RESULT_LENGTH = 4000;

/** A call and how it ended, as the caller is shown it. */
export interface CallReport extends Answer {
  id: string;
  name: string;
  arguments: JsonObject;
  /** Set when the result is the turn's answer. */
  returnDirect?: true;
}

/** Runs one turn's tool calls. Every call gets a result, even when the turn cannot go on. */
export class ToolRunner {
  /** The edge's refusal of the caller, which ends the turn once the round has. */
  refusal: ChatError | undefined;
  private readonly repeats: Repeats;
  private earlier: EarlierCall[] | undefined;

  constructor(
    private readonly edge: EdgeClient,
    private readonly offer: Offer,
    private readonly tracing: Tracing | undefined,
    private readonly trace: TraceContext,
    seed: string,
  ) {
    this.repeats = new Repeats(seed);
  }

  /** The calls run at once. The reports are in their order, and `onReport` gets each as it ends. */
  async runRound(calls: RequestedCall[], onReport: (report: CallReport) => void): Promise<CallReport[]> {
    const reports = await Promise.all(
      calls.map(async (call, index) => {
        const answer =
          index < MAX_CALLS_A_ROUND
            ? await this.answer(call)
            : failedResult('NOT_STARTED', `At most ${MAX_CALLS_A_ROUND} calls run at once.`);
        const report = { id: call.id, name: call.name, arguments: call.arguments, ...answer };
        onReport(report);
        return report;
      }),
    );
    this.repeats.endRound();
    this.earlier = boundEarlierCalls([...(this.earlier ?? []), ...reports.map(asEarlierCall)]);
    return reports;
  }

  private async answer(call: RequestedCall): Promise<Answer & Pick<CallReport, 'returnDirect'>> {
    if (call.mistake) return call.mistake;
    const tool = await this.offer.find(call.name).catch((error: unknown) => this.interrupted(error, false));
    if (!tool)
      return failedResult(
        'TOOL_NOT_FOUND',
        `There is no tool "${shorten(call.name, 64)}". ${this.offer.hint}`,
      );
    if ('result' in tool) return tool;

    const answer = await this.runOnce(tool, call);
    const direct = tool._meta?.[RETURN_DIRECT] === true && !answer.isError && !answer.pending;
    return direct ? { ...(await this.inFull(answer)), returnDirect: true } : answer;
  }

  /** A preview spares a model's context, and a direct result goes to no model. */
  private async inFull(answer: Answer): Promise<Answer> {
    const { preview, repeated } = answer;
    if (!preview || repeated || preview.totalBytes > MAX_DIRECT_BYTES) return answer;
    const result = await this.edge.readPages(preview.callId, this.trace);
    return result === undefined ? answer : { ...answer, result, preview: undefined };
  }

  private runOnce(tool: Tool, call: RequestedCall): Promise<Answer> {
    // Its answer changes by itself, when the call that it asks about ends.
    if (tool.name === 'getResult') return this.send(tool, call, {});
    return tool.annotations?.readOnlyHint
      ? this.repeats.read(tool.name, call.arguments, () => this.send(tool, call, {}))
      : this.repeats.write(tool.name, call.arguments, (key) =>
          this.send(tool, call, { 'toolgate/idempotencyKey': key }),
        );
  }

  private async send(tool: Tool, call: RequestedCall, meta: JsonObject): Promise<ToolResult> {
    const span = this.tracing?.start(`execute_tool ${tool.name}`, SpanKind.CLIENT, this.trace, {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool.name,
      'gen_ai.tool.call.id': call.id,
      'gen_ai.tool.type': 'function',
      'mcp.method.name': 'tools/call',
    });
    const result = await this.edge
      .call(
        tool,
        call.arguments,
        this.earlier ? { ...meta, [EARLIER_CALLS]: this.earlier } : meta,
        span ?? this.trace,
      )
      .catch((error: unknown) => this.interrupted(error, true));
    span?.end(result.isError ? (result.failure?.code ?? 'tool_error') : undefined);
    return result;
  }

  private interrupted(error: unknown, sent: boolean): ToolResult {
    if (!(error instanceof ChatError) || error.code === 'CANCELLED' || error.code === 'UNAVAILABLE')
      return failedResult(sent ? 'OUTCOME_UNKNOWN' : 'NOT_STARTED', 'The turn was stopped during this call.');

    this.refusal ??= error;
    return failedResult(error.code === 'RATE_LIMITED' ? 'RATE_LIMITED' : 'NOT_STARTED', error.message);
  }
}

function asEarlierCall({ name, arguments: args, result, isError }: CallReport): EarlierCall {
  return { name, arguments: args, result: shorten(result, EARLIER_RESULT_LENGTH), isError };
}
