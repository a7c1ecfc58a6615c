import type { RequestId } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { EVERYONE, Transport } from '#broker';
import { ASKS, EARLIER_CALLS, fail, type Progress } from '#contract';
import { type CallRequest, Dispatcher } from '#dispatch';
import { Refusal } from '#policy';
import { InFlightSet, newCallId, readTraceContext, Runtime } from '#runtime';
import { Interviews } from '../asking/interviews.js';
import { Reports } from '../asking/reports.js';
import { headerOf } from '../auth/credentials.js';
import { readableIn } from './content.js';
import { toolNameOf } from './direct-call.js';
import type { Exchange } from './exchange.js';
import type { OpenCall } from './open-call.js';
import type { RequestResult } from './results.js';

/** A client chooses its request ids, and a span is not to grow with them. */
const MAX_ID_CHARACTERS = 128;

/** Hands `tools/call` requests to the dispatcher, and knows which are open, to cancel them and to drain. */
@Injectable()
export class ToolCalls {
  private readonly open = new InFlightSet<OpenCall>();
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly interviews: Interviews,
    private readonly reports: Reports,
    private readonly transport: Transport,
    private readonly runtime: Runtime,
  ) {
    transport.onNotice('cancelRequest', ({ callerId, session, requestId }) =>
      this.cancelHere(callerId, session, requestId),
    );
  }

  /**
   * `answer` gets a result whatever fails: on HTTP+SSE the request has been accepted by now, and only that can end the
   * wait. It is a callback so that a transport needs no promise of its own.
   */
  async run<Answer>(
    call: OpenCall,
    notify: OpenCall['notify'],
    answer: (result: RequestResult) => Answer,
  ): Promise<Answer> {
    const { exchange, message } = call;
    const { access, headers, receivedAt, bytes } = exchange;
    const revision = headerOf(headers, 'mcp-protocol-version');
    const { traceparent, tracestate } = message.meta;
    const onProgress =
      notify && call.progressToken !== undefined
        ? (progress: Progress): void => call.sendProgress(progress)
        : undefined;

    call.notify = notify;
    this.open.add(call);
    let result: RequestResult;
    try {
      result = await this.dispatch(call, {
        snapshot: access.snapshot,
        context: access.context,
        rateLimit: access.rateLimit,
        name: message.name,
        arguments: message.arguments,
        cancellation: call,
        trace:
          readTraceContext(traceparent, tracestate) ??
          readTraceContext(headers.traceparent, headers.tracestate),
        idempotencyKey: message.meta['toolgate/idempotencyKey'] ?? headers['idempotency-key'],
        earlierCalls: message.meta[EARLIER_CALLS],
        receivedAt,
        bytes,
        onProgress,
        describe: () => ({
          'jsonrpc.request.id': String(message.id).slice(0, MAX_ID_CHARACTERS),
          'mcp.protocol.version': revision,
          'mcp.session.id': exchange.session,
          'network.transport': 'tcp',
        }),
      });
      if (call.logging) await call.logging;
      const outcome = readableIn(revision, result.outcome);
      if (outcome !== result.outcome) result = { ...result, outcome };
    } catch (error) {
      this.runtime.log.error({ err: error }, 'A call failed in the edge');
      result = { outcome: fail('OUTCOME_UNKNOWN', 'The gateway failed while it handled the call.') };
    } finally {
      this.open.delete(call);
      if (call.hears) this.reports.unsubscribe(call, call.hears);
      if (this.open.size === 0) this.onIdle?.();
    }
    return answer(result);
  }

  /** Without a session, a request id could be that of any agent that shares the key, so nothing is cancelled. */
  cancel({ access, session }: Exchange, requestId: RequestId): void {
    const callerId = access.context.caller.id;
    if (!session || this.cancelHere(callerId, session, requestId)) return;
    this.transport.post(EVERYONE, { type: 'cancelRequest', callerId, session, requestId });
  }

  keepAlive(olderThanMs: number): void {
    const before = performance.now() - olderThanMs;
    for (const call of this.open.values()) if (call.exchange.receivedAt < before) call.keepAlive?.();
  }

  /** Each open call has a deadline. */
  async drain(): Promise<void> {
    if (this.open.size > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
  }

  private dispatch(call: OpenCall, request: CallRequest): Promise<RequestResult> {
    const { message } = call;
    if (message.retry?.state !== undefined) return this.interviews.resume(call, request, message.retry.state);

    const { catalog } = request.snapshot;
    const name = toolNameOf(message);
    const tool = name === undefined ? undefined : catalog.named(name);
    if (!tool || tool.upstream) return this.dispatcher.call(request);

    if (tool.record.definition.meta?.[ASKS] && !(catalog.find(tool.name, request.context) instanceof Refusal))
      return this.interviews.start(call, request, tool);
    // Any coded tool may log.
    request.callId = newCallId(Date.now());
    this.reports.subscribe(call, request.callId);
    return this.dispatcher.call(request);
  }

  private cancelHere(callerId: string, session: string, requestId: RequestId): boolean {
    for (const call of this.open.values()) {
      const { exchange, message } = call;
      if (
        message.id !== requestId ||
        exchange.session !== session ||
        exchange.access.context.caller.id !== callerId
      )
        continue;
      call.cancel('cancelled');
      return true;
    }
    return false;
  }
}
