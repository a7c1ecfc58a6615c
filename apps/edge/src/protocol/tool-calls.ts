import type { RequestId } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { EVERYONE, type Report, Transport } from '#broker';
import { ASKS, EARLIER_CALLS, fail, LOG_LEVELS, type Progress } from '#contract';
import { type CallRequest, Dispatcher } from '#dispatch';
import { Refusal, type Tool } from '#policy';
import { InFlightSet, readTraceContext, Runtime } from '#runtime';
import { ClientWishes } from '../asking/client-wishes.js';
import { Interviews } from '../asking/interviews.js';
import { withdraw } from '../asking/server-requests.js';
import type { Access } from '../auth/authenticator.js';
import { headerOf } from '../auth/credentials.js';
import { readableIn } from './content.js';
import { type CallMessage, toolNameOf } from './direct-call.js';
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
    private readonly wishes: ClientWishes,
    private readonly transport: Transport,
    private readonly runtime: Runtime,
  ) {
    transport.onNotice('cancelRequest', ({ callerId, session, requestId }) =>
      this.cancelHere(callerId, session, requestId),
    );
    transport.onNotice('report', ({ id, report }) => {
      for (const call of this.open.values()) if (call.callId === id && call.notify) this.relay(call, report);
    });
  }

  /** It never throws: on HTTP+SSE the request has been accepted by now, and only a result can end the wait. */
  async run(call: OpenCall, notify: OpenCall['notify']): Promise<RequestResult> {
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
    try {
      const result = await this.dispatch(call, {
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
        receipt: call,
        describe: () => ({
          'jsonrpc.request.id': String(message.id).slice(0, MAX_ID_CHARACTERS),
          'mcp.protocol.version': revision,
          'mcp.session.id': exchange.session,
          'network.transport': 'tcp',
        }),
      });
      if (call.logging) await call.logging;
      const outcome = readableIn(revision, result.outcome);
      return outcome === result.outcome ? result : { ...result, outcome };
    } catch (error) {
      this.runtime.log.error({ err: error }, 'A call failed in the edge');
      return { outcome: fail('OUTCOME_UNKNOWN', 'The gateway failed while it handled the call.') };
    } finally {
      this.open.delete(call);
      if (this.open.size === 0) this.onIdle?.();
    }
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
    const { exchange, message } = call;
    if (message.retry?.state !== undefined) return this.interviews.resume(call, message.retry.state);
    const tool = askingToolOf(exchange.access, message);
    return tool ? this.interviews.start(call, request, tool) : this.dispatcher.call(request);
  }

  /** The client's level is looked up at the first log message, so a call that sends none costs nothing. */
  private relay(call: OpenCall, report: Report): void {
    if ('progress' in report) return call.sendProgress(report.progress);
    if ('withdrawn' in report) return withdraw(call, report.withdrawn);
    call.logging = (call.logging ?? this.wishes.logLevelOf(call)).then((least) => {
      if (least && LOG_LEVELS.indexOf(report.log.level) >= LOG_LEVELS.indexOf(least))
        call.send('notifications/message', report.log);
      return least;
    });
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

/** The tool that the message is for, if that asks and the caller may use it. */
function askingToolOf({ snapshot: { catalog }, context }: Access, message: CallMessage): Tool | undefined {
  const name = toolNameOf(message);
  if (name === undefined || !catalog.named(name)?.record.definition.meta?.[ASKS]) return undefined;
  const tool = catalog.find(name, context);
  return tool instanceof Refusal ? undefined : tool;
}
