import type { ServerResponse } from 'node:http';
import {
  INVALID_REQUEST,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  type JSONRPCMessage,
  type Transport as SdkTransport,
} from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { Transport } from '#broker';
import type { Json } from '#contract';
import { ClientWishes } from '../asking/client-wishes.js';
import { Interviews } from '../asking/interviews.js';
import type { Access } from '../auth/authenticator.js';
import { HttpError, SERVER_ERROR } from '../http-error.js';
import { type CallMessage, recognizeCall } from '../protocol/direct-call.js';
import { type Exchange, STATELESS_VERSION } from '../protocol/exchange.js';
import { Listeners } from '../protocol/listeners.js';
import { OpenCall } from '../protocol/open-call.js';
import { responseText } from '../protocol/results.js';
import { SdkReview } from '../protocol/sdk-review.js';
import { ToolCalls } from '../protocol/tool-calls.js';
import { NotificationStream } from './notification-stream.js';
import { SseSessions } from './sse-sessions.js';

/**
 * The HTTP+SSE transport of 2024-11-05. The edge that gets a POST serves it, under that request's own
 * credentials, and only the answer travels to the edge that holds the stream.
 */
@Injectable()
export class HttpSse {
  constructor(
    private readonly calls: ToolCalls,
    private readonly interviews: Interviews,
    private readonly wishes: ClientWishes,
    private readonly listeners: Listeners,
    private readonly sessions: SseSessions,
    private readonly transport: Transport,
  ) {}

  /** A client whose key came in the query has no other way to send it, so its endpoint carries it on. */
  open(access: Access, endpoint: string, queryKey: string | undefined, response: ServerResponse): void {
    if (response.destroyed) return;
    const stream = new NotificationStream(response, this.listeners, access);
    const sessionId = this.sessions.hold(stream, access.context.caller.id);
    response.on('close', () => this.sessions.release(sessionId));

    const query = new URLSearchParams(queryKey ? { sessionId, api_key: queryKey } : { sessionId });
    stream.send(`${endpoint}?${query.toString()}`, 'endpoint');
  }

  async post(exchange: Exchange, body: Json, response: ServerResponse): Promise<void> {
    const { session } = exchange;
    if (!session)
      throw new HttpError(
        400,
        'sessionId is missing. POST to the address in the stream\'s "endpoint" event.',
      );
    // A proxy that sees this revision trusts headers which only Streamable HTTP compares with the body.
    if (exchange.headers['mcp-protocol-version'] === STATELESS_VERSION)
      throw new HttpError(400, `${STATELESS_VERSION} has no HTTP+SSE. POST to the Streamable HTTP address.`);

    const call = recognizeCall(body, exchange.headers);
    if (!call && !isMessage(body))
      throw new HttpError(400, 'The body is not one JSON-RPC message.', INVALID_REQUEST);
    const isOpen = this.sessions.isOpen(session, exchange.access.context.caller.id);
    if (isOpen !== true && !(await isOpen)) {
      throw this.transport.problem
        ? new HttpError(503, "The session's stream cannot be reached just now.", SERVER_ERROR, {
            'retry-after': '1',
          })
        : new HttpError(404, 'The session has ended. Open a new stream.');
    }

    if (!call) {
      await this.wishes.noteHandshake(exchange, body);
      await this.interviews.takeAnswers(exchange, body);
    }
    response.writeHead(202, { 'content-length': 0 });
    // Nothing waits for it, so the requests of this turn are all read and sent on first.
    setImmediate(() => response.end());
    return call ? this.answerCall(exchange, call, session) : this.askSdk(exchange, body, session);
  }

  private answerCall(exchange: Exchange, message: CallMessage, session: string): Promise<void> {
    const call = new OpenCall(exchange, message);
    const write = (text: string): void => this.sessions.write(session, text);
    return this.calls.run(call, write, (result) => {
      if (!call.reason) write(responseText(message, result, exchange.access.snapshot.gateway));
    });
  }

  private async askSdk(exchange: Exchange, body: Json, session: string): Promise<void> {
    const review = new SdkReview(exchange, body, this.calls, this.wishes);
    const transport: SdkTransport = {
      start: async () => {},
      close: async () => {},
      send: async (answer) => {
        const [call] = review.accepted.values();
        if (call) await this.answerCall(exchange, call, session);
        else this.sessions.write(session, JSON.stringify(answer));
      },
    };
    await review.createServer({ stateless: false }).connect(transport);
    transport.onmessage?.(body as JSONRPCMessage);
  }
}

function isMessage(body: unknown): boolean {
  return isJSONRPCRequest(body) || isJSONRPCNotification(body) || isJSONRPCResponse(body);
}
