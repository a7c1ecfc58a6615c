import type { IncomingMessage, ServerResponse } from 'node:http';
import { pipeline, Readable } from 'node:stream';
import { INVALID_REQUEST, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import type { Json } from '#contract';
import { ClientWishes } from '../asking/client-wishes.js';
import { Interviews } from '../asking/interviews.js';
import type { Access } from '../auth/authenticator.js';
import { headerOf } from '../auth/credentials.js';
import { HttpError, SERVER_ERROR, sendJson } from '../http-error.js';
import { type CallMessage, recognizeCall } from '../protocol/direct-call.js';
import { type Exchange, STATELESS_VERSION } from '../protocol/exchange.js';
import { Listeners } from '../protocol/listeners.js';
import { OpenCall } from '../protocol/open-call.js';
import { errorText, type RequestResult, responseText } from '../protocol/results.js';
import { isRequest, SdkReview } from '../protocol/sdk-review.js';
import { ToolCalls } from '../protocol/tool-calls.js';
import { unmetDemand } from '../protocol/tool-demands.js';
import { EVENT_STREAM, EventStream } from './event-stream.js';
import { NotificationStream } from './notification-stream.js';
import { SdkHttp } from './sdk-http.js';

const NO_GET = new HttpError(
  405,
  `${STATELESS_VERSION} has no GET. Use subscriptions/listen.`,
  SERVER_ERROR,
  {
    allow: 'POST',
  },
);
const UNKNOWN_VERSION = new HttpError(
  400,
  `MCP-Protocol-Version must be one of ${SUPPORTED_PROTOCOL_VERSIONS.join(', ')}.`,
);
const NOT_ACCEPTED = new HttpError(
  406,
  `GET opens a stream of notifications, so it must accept ${EVENT_STREAM}. Calls are POSTed.`,
);
const REPEATED_ID = new HttpError(400, 'Two requests in the batch have the same id.', INVALID_REQUEST);

/** Streamable HTTP, from 2025-03-26 to 2026-07-28. A session id names a client, and no edge keeps anything under it. */
@Injectable()
export class StreamableHttp {
  constructor(
    private readonly calls: ToolCalls,
    private readonly interviews: Interviews,
    private readonly wishes: ClientWishes,
    private readonly listeners: Listeners,
    private readonly sdk: SdkHttp,
  ) {}

  post(exchange: Exchange, body: Json, response: ServerResponse): Promise<void> | void {
    const message = recognizeCall(body, exchange.headers);
    return message ? this.answerCall(exchange, message, response) : this.askSdk(exchange, body, response);
  }

  listen(access: Access, { headers }: IncomingMessage, response: ServerResponse): void {
    const version = headerOf(headers, 'mcp-protocol-version');
    if (version === STATELESS_VERSION) return NO_GET.send(response);
    if (version && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) return UNKNOWN_VERSION.send(response);
    if (!headers.accept?.includes(EVENT_STREAM)) return NOT_ACCEPTED.send(response);
    new NotificationStream(response, this.listeners, access, headerOf(headers, 'mcp-session-id')).keepAlive();
  }

  private answerCall(
    exchange: Exchange,
    message: CallMessage,
    response: ServerResponse,
  ): Promise<void> | void {
    const call = new OpenCall(exchange, message);
    // Before 2026-07-28, a lost connection is no cancellation.
    if (message.stateless) {
      const unmet = unmetDemand(exchange, message);
      if (unmet) return sendJson(response, 400, errorText(message.id, unmet));
      if (response.destroyed) return;
      response.on('close', () => response.writableEnded || call.cancel('cancelled'));
    }

    const events = eventsFor(exchange, response);
    return this.run(call, events, (result) => respond(call, result, events, response));
  }

  /** One status cannot speak for a whole batch, so a rate limit shows only in the answers that it concerns. */
  private async answerBatch(
    exchange: Exchange,
    parts: (CallMessage | string)[],
    response: ServerResponse,
  ): Promise<void> {
    const events = eventsFor(exchange, response);
    const answers = await Promise.all(
      parts.map(async (part) => {
        if (typeof part === 'string') return part;
        const call = new OpenCall(exchange, part);
        return this.run(call, events, (result) =>
          call.reason && events ? [] : responseText(part, result, exchange.access.snapshot.gateway),
        );
      }),
    );

    const texts = answers.flat();
    if (!events || (!response.headersSent && texts.length > 0))
      return sendJson(response, 200, `[${texts.join(',')}]`);
    for (const text of texts) events.send(text);
    events.close();
  }

  private run<Answer>(
    call: OpenCall,
    events: EventStream | undefined,
    answer: (result: RequestResult) => Answer,
  ): Promise<Answer> {
    if (!events) return this.calls.run(call, undefined, answer);
    call.keepAlive = (): void => events.keepAlive();
    return this.calls.run(call, (notification) => events.send(notification), answer);
  }

  private async askSdk(exchange: Exchange, body: Json, response: ServerResponse): Promise<void> {
    const ids = Array.isArray(body) ? body.filter(isRequest).map(({ id }) => id) : [];
    if (new Set(ids).size < ids.length) throw REPEATED_ID;

    const review = new SdkReview(exchange, body, this.calls, this.wishes);
    const reply = await this.sdk.ask(review, exchange, body, response);
    if (reply.ok) await this.interviews.takeAnswers(exchange, body);
    if (Array.isArray(body) && reply.status === 200) {
      // The SDK leaves the brackets off a batch's only answer.
      const answers = [await reply.json()].flat() as { id: unknown }[];
      const parts = answers.map((answer) => review.accepted.get(answer.id) ?? JSON.stringify(answer));
      return this.answerBatch(exchange, parts, response);
    }
    const [call] = review.accepted.values();
    return call ? this.answerCall(exchange, call, response) : relay(reply, response);
  }
}

/** Answers as JSON, unless a notification, a question or a keep-alive has had to go out first. */
function respond(
  { exchange, message, reason }: OpenCall,
  result: RequestResult,
  events: EventStream | undefined,
  response: ServerResponse,
): void {
  // A cancelled request gets no response.
  if (reason && events) return events.close();
  const text = responseText(message, result, exchange.access.snapshot.gateway);
  if (events && response.headersSent) {
    events.send(text);
    events.close();
  } else if (result.rejection?.kind === 'rate limit') {
    sendJson(response, 429, text, { 'retry-after': String(result.rejection.retryAfterSeconds) });
  } else sendJson(response, 200, text);
}

function eventsFor({ headers }: Exchange, response: ServerResponse): EventStream | undefined {
  return headers.accept?.includes(EVENT_STREAM) ? new EventStream(response) : undefined;
}

/** The only failure is a client that has gone, which ends both sides. */
function relay({ status, headers, body }: Response, response: ServerResponse): void {
  response.writeHead(status, Object.fromEntries(headers));
  if (body) pipeline(Readable.fromWeb(body), response, () => {});
  else response.end();
}
