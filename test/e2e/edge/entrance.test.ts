import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  callMessage,
  connectAgent,
  type Key,
  openStream,
  ORDERS_API,
  postMcp,
  requestMcp,
  sendHttp,
  type Stack,
  startStack,
  startUpstream,
  STATELESS_META,
  statelessHeaders,
  textOf,
  type Upstream,
} from '../../harness/index.js';

const PING = { jsonrpc: '2.0', id: 1, method: 'ping' };
const CALL = callMessage(1, 'getOrder', { orderId: 'A17' });

let upstream: Upstream;
let stack: Stack;
let key: Key;

beforeAll(async () => {
  upstream = await startUpstream();
  const env = {
    TOOLGATE_LOG_LEVEL: 'debug',
    TOOLGATE_PUBLIC_URL: 'https://tools.example',
    TOOLGATE_ALLOWED_HOSTS: 'edge.example',
  };
  stack = await startStack({ env });
  await stack.importApi('orders', ORDERS_API, { baseUrl: upstream.url });
  key = await stack.createKey();
});
afterAll(() => Promise.all([stack?.stop(), upstream?.close()]));

const post = (body: unknown, headers?: Record<string, string>) =>
  postMcp(stack.mcpUrl(), body, { ...key.headers, ...headers });

describe('keys', () => {
  it.each([
    ['authorization', 'Bearer '],
    ['authorization', 'bearer  '],
    ['x-api-key', ''],
  ])('takes one as "%s: %s…"', async (header, start) => {
    expect((await postMcp(stack.mcpUrl(), CALL, { [header]: start + key.key })).status).toBe(200);
  });

  it('takes one in the query on SSE alone, and never logs it', async () => {
    const query = `?api_key=${key.key}`;
    const agent = await connectAgent(stack.mcpUrl({ sse: true }) + query, 'sse');
    expect(textOf(await agent.callTool(CALL.params))).toContain('/orders/A17');
    await agent.close();

    expect((await postMcp(stack.mcpUrl() + query, PING)).status).toBe(401);
    expect((await postMcp(`${stack.edges[0]!.url}/messages${query}`, '{')).status).toBe(400);
    expect((await sendHttp(`${stack.edges[0]!.url}/see${query}`)).text).not.toContain(key.key);
    expect(stack.output).not.toContain(key.key);
  });

  it("gives one answer for an unknown key, a revoked one, another gateway's and an unknown gateway", async () => {
    const revoked = await stack.createKey();
    await stack.admin.delete(`/gateways/default/keys/${revoked.id}`);
    await stack.admin.put('/gateways/shop');
    const foreign = await stack.createKey({ gateway: 'shop' });
    await stack.settle();

    const replies = await Promise.all([
      post(PING, { authorization: 'Bearer made-up' }),
      post(PING, revoked.headers),
      post(PING, foreign.headers),
      postMcp(stack.mcpUrl({ gateway: 'absent' }), PING, key.headers),
    ]);

    expect(replies.map(({ status }) => status)).toEqual([401, 401, 401, 401]);
    expect(new Set(replies.map(({ text }) => text)).size).toBe(1);
    expect(replies[0].headers['www-authenticate']).toMatch(/^Bearer /);
  });

  it.each(['expires', 'is revoked'])('closes every stream of a key that %s', async (fate) => {
    const { id, headers } = await stack.createKey();
    const params = { notifications: { toolsListChanged: true }, _meta: STATELESS_META };
    const streams = await Promise.all([
      openStream(stack.mcpUrl({ sse: true }), { headers }),
      openStream(stack.mcpUrl(), { headers }),
      openStream(stack.mcpUrl(), {
        headers: { ...headers, ...statelessHeaders('subscriptions/listen') },
        body: { ...PING, method: 'subscriptions/listen', params },
      }),
    ]);
    expect(streams.map(({ status }) => status)).toEqual([200, 200, 200]);

    const path = `/gateways/default/keys/${id}`;
    if (fate === 'expires')
      await stack.admin.patch(path, { expiresAt: new Date(Date.now() + 2000).toISOString() });
    else await stack.admin.delete(path);

    await Promise.all(streams.map(({ ended }) => ended));
    expect((await post(PING, headers)).status).toBe(401);
  });

  it.each(['/mcp', '/messages'])('answers 401 at %s before the body has been sent', async (path) => {
    const headers = { 'content-type': 'application/json', 'content-length': 1000 };
    const unfinished = request(stack.edges[0]!.url + path, { method: 'POST', headers });
    unfinished.flushHeaders();

    const [response] = await once(unfinished, 'response');

    expect(response.statusCode).toBe(401);
    unfinished.destroy();
  });
});

describe('Origin and Host', () => {
  it.each([
    [200, { host: 'tools.example' }],
    [200, { host: 'EDGE.example:8443' }],
    [200, { host: 'localhost:1', origin: 'http://localhost:1' }],
    [200, { origin: 'https://tools.example' }],
    [403, { origin: 'https://elsewhere.example' }],
    [403, { origin: 'null' }],
    [403, { host: 'rebound.example', origin: 'http://rebound.example' }],
    [403, { host: 'rebound.example' }],
  ])('answers %i to %o', async (status, headers) => {
    const stream = await openStream(stack.mcpUrl({ sse: true }), { headers: { ...key.headers, ...headers } });
    stream.close();

    expect([(await post(CALL, headers)).status, (await post(PING, headers)).status, stream.status]).toEqual([
      status,
      status,
      status,
    ]);
  });
});

describe('bad input', () => {
  const nested = (levels: number) =>
    JSON.stringify(CALL).replace('"A17"', '['.repeat(levels - 3) + ']'.repeat(levels - 3));

  it.each([
    ['no body', '', 400, -32_700, /not valid JSON/],
    ['broken JSON', '{"jsonrpc":', 400, -32_700, /not valid JSON/],
    ['bytes that are not UTF-8', Buffer.from([0x22, 0xff, 0x22]), 400, -32_700, /not valid JSON/],
    ['a scalar', '7', 400, -32_600, /JSON-RPC/],
    ['null', 'null', 400, -32_600, /JSON-RPC/],
    ['no jsonrpc field', { id: 1, method: 'ping' }, 400, -32_600, /JSON-RPC/],
    ['an id that is an object', { ...CALL, id: {} }, 400, -32_600, /JSON-RPC/],
    ['an empty batch', [], 400, -32_600, /batch/],
    ['a batch that repeats an id', [CALL, CALL], 400, -32_600, /same id/],
    ['an unknown method', { ...PING, method: 'tools/juggle' }, 200, -32_601, /not found/],
    ['a call without a name', { ...CALL, params: {} }, 200, -32_602, /name/],
    [
      'arguments that are a list',
      { ...CALL, params: { name: 'getOrder', arguments: [] } },
      200,
      -32_602,
      /arguments/,
    ],
    ['65 levels', nested(65), 400, -32_600, /64 levels/],
    ['a million levels', nested(1_000_000), 400, -32_600, /64 levels/],
  ])('names the fault in %s', async (_what, body, status, code, message) => {
    const reply = await post(body);

    expect(reply.json.error).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(reply.status).toBe(status);
    expect((await post(CALL)).json.result.isError).toBeUndefined();
  });

  it('takes 64 levels and 4 MiB, and refuses a byte more', async () => {
    expect((await post(nested(64))).status).toBe(200);
    expect((await post(JSON.stringify(CALL).padEnd(4 * 2 ** 20))).status).toBe(200);

    const headers = { ...key.headers, 'content-type': 'application/json', 'content-length': 4 * 2 ** 20 + 1 };
    const oversized = request(stack.mcpUrl(), { method: 'POST', headers });
    oversized.flushHeaders();
    const [response] = await once(oversized, 'response');
    expect(response.statusCode).toBe(413);
    expect((await response.toArray()).join('')).toContain('4 MiB');
    oversized.destroy();
  });

  it.each([
    ['POST', '/mcp', { 'content-type': 'text/plain' }, 415, /application\/json/],
    ['POST', '/mcp', { 'mcp-protocol-version': '1999-01-01' }, 400, /version/i],
    ['GET', '/mcp', { 'mcp-protocol-version': '1999-01-01', accept: 'text/event-stream' }, 400, /2025-11-25/],
    ['GET', '/mcp', { 'mcp-protocol-version': '2026-07-28' }, 405, /subscriptions\/listen/],
    ['GET', '/mcp', {}, 406, /text\/event-stream/],
    ['DELETE', '/mcp', {}, 405, /not allowed/],
    ['POST', '/sse', {}, 405, /GET/],
    ['POST', '/messages', {}, 400, /sessionId/],
    ['POST', '/messages?sessionId=none', {}, 404, /new stream/],
    ['POST', '/api-gateway/shop', {}, 404, /\/api-gateway\/\{id}\/mcp/],
    ['POST', '/mcp', { 'content-encoding': 'gzip' }, 415, /Content-Encoding/],
    ['POST', '/messages?sessionId=none', { 'mcp-protocol-version': '2026-07-28' }, 400, /Streamable HTTP/],
    ['GET', '/sse/%?api_key=secret', {}, 404, /^Nothing is served/],
    ['POST', `/api-gateway/${'a'.repeat(300)}/mcp`, {}, 404, /^Nothing is served/],
    ['GET', '/', {}, 404, /\/mcp/],
  ])('refuses %s %s with %o', async (method, path, headers, status, message) => {
    const body = method === 'POST' ? CALL : undefined;
    const reply = await sendHttp(stack.edges[0]!.url + path, {
      method,
      body,
      headers: { ...key.headers, ...headers },
    });

    expect([reply.status, reply.json.error.message]).toEqual([status, expect.stringMatching(message)]);
  });

  it.each([{ 'mcp-name': 'refund' }, { 'mcp-method': 'tools/list' }])(
    'runs nothing when %o belies the body',
    async (headers) => {
      upstream.reset();
      const reply = await requestMcp(stack.mcpUrl(), 'tools/call', CALL.params, {
        ...key.headers,
        ...headers,
      });

      expect([reply.status, reply.json.error.code]).toEqual([400, -32_020]);
      expect(upstream.requests()).toEqual([]);
    },
  );

  it('keeps an SSE stream open after a bad message', async () => {
    const stream = await openStream(stack.mcpUrl({ sse: true }), { headers: key.headers });
    const endpoint = stack.edges[0]!.url + (await stream.endpoint());

    for (const body of ['{', { id: 1 }, [CALL]])
      expect((await postMcp(endpoint, body, key.headers)).status).toBe(400);
    await postMcp(endpoint, { ...CALL, id: 2, params: {} }, key.headers);
    await postMcp(endpoint, { ...CALL, id: 3, params: { ...CALL.params, unheardOf: true } }, key.headers);

    expect((await stream.answerTo(2)).error.code).toBe(-32_602);
    expect(textOf((await stream.answerTo(3)).result)).toContain('/orders/A17');
    stream.close();
  });

  it('forgives a trailing slash, a charset and a client that takes only JSON', async () => {
    const headers = {
      ...key.headers,
      accept: 'application/json',
      'content-type': 'application/json; charset=UTF-8',
    };

    for (const body of [PING, CALL])
      expect((await postMcp(`${stack.mcpUrl()}/`, body, headers)).json).toHaveProperty('result');
  });

  it('has logged none of it as a fault of its own', () => {
    expect(stack.edges[0]!.logs.filter(({ level }) => level === 'error')).toEqual([]);
  });
});
