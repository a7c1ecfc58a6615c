import type { ServerResponse } from 'node:http';
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  isSpecType,
  type JSONRPCErrorResponse,
  type ServerEventBus,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import type { Json } from '#contract';
import { Attendance, StoredCalls } from '#dispatch';
import { Settings } from '#runtime';
import { newSessionId } from '../asking/client-wishes.js';
import { SERVER_ERROR } from '../http-error.js';
import type { Exchange } from '../protocol/exchange.js';
import { Listeners } from '../protocol/listeners.js';
import { isRequest, type SdkReview } from '../protocol/sdk-review.js';
import { Tasks, undeclaredTaskFilter } from '../protocol/tasks.js';
import { EVENT_STREAM } from './event-stream.js';

/** The SDK reads only the headers of a request whose body is given to it parsed. */
const ANY_URL = 'http://localhost/mcp';
const SDK_SERVER_ERROR = -32_000;

/** Puts a Streamable HTTP request to whichever of the SDK's two handlers speaks its revision. */
@Injectable()
export class SdkHttp {
  constructor(
    private readonly listeners: Listeners,
    private readonly settings: Settings,
    private readonly storedCalls: StoredCalls,
    private readonly attendance: Attendance,
  ) {}

  async ask(review: SdkReview, exchange: Exchange, body: Json, response: ServerResponse): Promise<Response> {
    const disconnection = new AbortController();
    response.on('close', () => response.writableEnded || disconnection.abort());
    if (response.destroyed) disconnection.abort();

    // A client that takes only JSON is answered in JSON, where the SDK would refuse it.
    const headers = new Headers({
      accept: `application/json, ${EVENT_STREAM}`,
      'content-type': 'application/json',
    });
    for (const [name, value] of Object.entries(exchange.headers))
      if (name.startsWith('mcp-')) headers.set(name, String(value));
    const request = new Request(ANY_URL, { method: 'POST', headers, signal: disconnection.signal });

    const reply = (await isLegacyRequest(request, body))
      ? await this.askWithSession(review, body, request)
      : await this.askStateless(review, exchange, body, request);
    return reply.status >= 400 && reply.body ? reworded(reply, body) : reply;
  }

  private async askWithSession(review: SdkReview, body: Json, request: Request): Promise<Response> {
    const handshake = [body].flat().find((message) => isInitializeRequest(message));
    const transport = new WebStandardStreamableHTTPServerTransport({
      enableJsonResponse: true,
      sessionIdGenerator: handshake ? (): string => newSessionId(handshake) : undefined,
    });
    await review.createServer({ stateless: false }).connect(transport);
    return transport.handleRequest(request, { parsedBody: body });
  }

  private async askStateless(
    review: SdkReview,
    { access }: Exchange,
    body: Json,
    request: Request,
  ): Promise<Response> {
    const bus: ServerEventBus = {
      publish: () => {},
      subscribe: (deliver) => {
        const listener = {
          listChanged: () => deliver({ kind: 'tools_list_changed' }),
          close: () => void handler.close(),
        };
        this.listeners.add(listener, access);
        return () => this.listeners.delete(listener);
      },
    };
    const tasks = new Tasks(access, this.storedCalls, this.attendance);
    const extensions = [tasks.extension];
    const handler = createMcpHandler(() => review.createServer({ stateless: true, extensions }), {
      legacy: 'reject',
      keepAliveMs: this.settings.keepAliveSeconds * 1000,
      bus,
    });
    const reply = await handler.fetch(request, { parsedBody: body });
    const error = reply.status === 200 && undeclaredTaskFilter(body);
    if (!error) return tasks.withExactNumbers(reply);
    await handler.close();
    return Response.json({ error }, { status: 400 });
  }
}

/** The SDK's refusals have a null id even where the request has one, and a code that MCP has retired. */
async function reworded(refusal: Response, body: Json): Promise<Response> {
  const { error } = (await refusal.json()) as JSONRPCErrorResponse;
  const id = isRequest(body) && isSpecType.RequestId(body.id) ? body.id : undefined;
  const code = error.code === SDK_SERVER_ERROR ? SERVER_ERROR : error.code;
  return Response.json({ jsonrpc: '2.0', id, error: { ...error, code } }, { status: refusal.status });
}
