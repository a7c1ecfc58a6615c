import type { ServerResponse } from 'node:http';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest, HTTPMethods } from 'fastify';
import { DEFAULT_GATEWAY, type Json } from '#contract';
import { HostGuard, Runtime } from '#runtime';
import { type Access, Authenticator } from './auth/authenticator.js';
import { headerOf, readCredentials } from './auth/credentials.js';
import { Denial } from './auth/denial.js';
import { HttpError, SERVER_ERROR } from './http-error.js';
import type { Exchange } from './protocol/exchange.js';
import { prefixOf } from './proxy-prefix.js';
import { MAX_BODY_BYTES, parseBody } from './request-body.js';
import { HttpSse } from './transports/http-sse.js';
import { StreamableHttp } from './transports/streamable-http.js';

const GATEWAY_PATH = '/api-gateway/:gateway/mcp';
const NO_BODY = Buffer.alloc(0);
const METHOD_NOT_ALLOWED = new HttpError(
  405,
  'This method is not allowed here. A session needs no ending.',
  SERVER_ERROR,
  { allow: 'GET, POST' },
);
const NOT_STREAMABLE = new HttpError(
  405,
  'This is the address of an SSE stream, which is opened with GET.',
  SERVER_ERROR,
  { allow: 'GET' },
);
const COMPRESSED = new HttpError(415, 'The body may have no Content-Encoding.', SERVER_ERROR, {
  'accept-encoding': 'identity',
});

interface McpRoute {
  Params: { gateway?: string };
  Querystring: Record<string, unknown>;
  Body: Buffer | undefined;
}

type McpRequest = FastifyRequest<McpRoute> & { access?: Access };

type Handler = (request: McpRequest, access: Access, response: ServerResponse) => Promise<void> | void;

/** The MCP addresses. They are plain Fastify routes, because a call cannot afford a controller's layers. */
@Injectable()
export class McpRoutes {
  /** Once set, each response tells its client to connect anew, which takes it to another edge. */
  draining = false;
  private readonly hosts: HostGuard;

  constructor(
    private readonly adapterHost: HttpAdapterHost,
    private readonly runtime: Runtime,
    private readonly authenticator: Authenticator,
    private readonly streamable: StreamableHttp,
    private readonly sse: HttpSse,
  ) {
    this.hosts = new HostGuard(runtime.settings, runtime.settings.publicUrl);
  }

  onModuleInit(): void {
    this.fastify.decorateRequest('access');
    this.fastify.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, bytes, done) =>
      done(null, bytes),
    );

    for (const path of ['/mcp', GATEWAY_PATH]) {
      this.route('POST', path, (request, access, response) => {
        const exchange = exchangeOf(request, access, headerOf(request.headers, 'mcp-session-id'));
        return this.streamable.post(exchange, bodyOf(request), response);
      });
      this.route('GET', path, (request, access, response) =>
        this.streamable.listen(access, request.raw, response),
      );
      this.route(['DELETE', 'PUT', 'PATCH'], path, (_request, _access, response) =>
        METHOD_NOT_ALLOWED.send(response),
      );
    }

    for (const base of ['', GATEWAY_PATH]) {
      const open: Handler = (request, access, response) => {
        const path = base.replace(':gateway', access.snapshot.gateway.id);
        const endpoint = `${prefixOf(this.runtime.settings, request.headers)}${path}/messages`;
        this.sse.open(access, endpoint, queryOf(request, 'api_key'), response);
      };
      const post: Handler = (request, access, response) => {
        const exchange = exchangeOf(request, access, queryOf(request, 'sessionId'));
        return this.sse.post(exchange, bodyOf(request), response);
      };
      const keyInQuery = true;
      this.route('GET', `${base}/sse`, open, keyInQuery);
      this.route('POST', `${base}/messages`, post, keyInQuery);
      this.route(
        'POST',
        `${base}/sse`,
        (_request, _access, response) => NOT_STREAMABLE.send(response),
        keyInQuery,
      );
    }
  }

  private get fastify(): FastifyInstance {
    return this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
  }

  /** The caller is let in, or not, before the body is read. */
  private route(method: HTTPMethods | HTTPMethods[], url: string, handle: Handler, keyInQuery = false): void {
    this.fastify.route<McpRoute>({
      method,
      url,
      exposeHeadRoute: false,
      onRequest: (request: McpRequest, reply, done) => {
        if (this.draining) reply.raw.setHeader('connection', 'close');
        const access = this.admit(request, keyInQuery);
        if (access instanceof Promise) {
          access.then(
            (settled) => this.enter(settled, request, reply, done),
            (error: unknown) => this.fail(error, reply),
          );
        } else this.enter(access, request, reply, done);
      },
      handler: (request: McpRequest, reply) => {
        reply.hijack();
        try {
          handle(request, request.access!, reply.raw)?.catch((error: unknown) => this.fail(error, reply));
        } catch (error) {
          this.fail(error, reply);
        }
      },
      errorHandler: (error, _request, reply) => this.fail(explain(error), reply),
    });
  }

  private admit(request: McpRequest, keyInQuery: boolean): Access | Denial | Promise<Access | Denial> {
    const { headers } = request.raw;
    const refusal = this.hosts.refusal(headers);
    if (refusal) return new Denial(403, refusal);

    const queryKey = keyInQuery ? queryOf(request, 'api_key') : undefined;
    return this.authenticator.admit(readCredentials(gatewayOf(request), headers, queryKey));
  }

  private enter(access: Access | Denial, request: McpRequest, reply: FastifyReply, done: () => void): void {
    if (access instanceof Denial) {
      const gatewayId = gatewayOf(request);
      const address = (request.routeOptions.url ?? '')
        .replace(/messages$/, 'sse')
        .replace(':gateway', () => gatewayId);
      return this.fail(this.authenticator.turnAway(access, gatewayId, address), reply);
    }
    request.access = access;
    done();
  }

  private fail(error: unknown, reply: FastifyReply): void {
    reply.hijack();
    if (!(error instanceof HttpError)) this.runtime.log.error({ err: error }, 'A request failed in the edge');
    if (reply.raw.headersSent) reply.raw.end();
    else (error instanceof HttpError ? error : new HttpError(500, 'The gateway failed.')).send(reply.raw);
  }
}

function exchangeOf(request: McpRequest, access: Access, session: string | undefined): Exchange {
  return {
    access,
    headers: request.raw.headers,
    session,
    receivedAt: performance.now(),
    bytes: request.body?.length ?? 0,
  };
}

function bodyOf({ raw, body = NO_BODY }: McpRequest): Json {
  if ((raw.headers['content-encoding'] ?? 'identity') !== 'identity') throw COMPRESSED;
  return parseBody(body);
}

function gatewayOf(request: McpRequest): string {
  return request.params.gateway ?? DEFAULT_GATEWAY;
}

function queryOf(request: McpRequest, name: string): string | undefined {
  const value = request.query[name];
  return typeof value === 'string' ? value : undefined;
}

/** Fastify's own refusals, in words that name the limit. */
function explain(error: FastifyError): Error {
  const { statusCode = 500 } = error;
  if (statusCode === 413)
    return new HttpError(413, `The body is over the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB.`);
  if (statusCode === 415) return new HttpError(415, 'Content-Type must be application/json.');
  return statusCode < 500 ? new HttpError(statusCode, error.message) : error;
}
