import fc from 'fast-check';
import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { stackForSuite, upstreamForSuite } from '../../harness/hooks.js';
import {
  callMessage,
  type HttpReply,
  type Key,
  openStream,
  ORDERS_API,
  postMcp,
  STATELESS_META,
  statelessHeaders,
  textOf,
} from '../../harness/index.js';

const LONG = '9223372036854775807';
const LEDGER_API = `
openapi: 3.0.3
info: { title: Ledger, version: '1' }
paths:
  /entries:
    post:
      operationId: addEntry
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: true
              properties:
                account: { type: integer, format: int64 }
      responses: {}
`;

const upstream = upstreamForSuite();
const stack = stackForSuite();
let key: Key;

beforeAll(async () => {
  await stack.importApi('orders', ORDERS_API, { baseUrl: upstream.url });
  await stack.importApi('ledger', LEDGER_API, { baseUrl: upstream.url });
  key = await stack.createKey();
});
beforeEach(() => {
  upstream.reset();
  upstream.on('POST /entries', ({ body }) => ({ headers: { 'content-type': 'application/json' }, body }));
  upstream.on('GET /orders/broken', { status: 500, body: { message: 'Broken' } });
});

/** A field that the protocol lets pass and the edge does not know sends a call by way of the SDK. */
function bothRoutes(message: any, headers: Record<string, string>): Promise<HttpReply[]> {
  const detour = { ...message, params: { ...message.params, unheardOf: true } };
  const texts = [message, detour].map((one) => JSON.stringify(one).replaceAll(`"${LONG}"`, LONG));
  return Promise.all(texts.map((text) => postMcp(stack.mcpUrl(), text, { ...key.headers, ...headers })));
}

/** Whether progress came first, and so made the reply a stream, depends on the machine's load. */
function essence({ status, headers, json, messages }: HttpReply) {
  const type = messages.length > 1 ? 'application/json' : headers['content-type'];
  return { status, type, session: headers['mcp-session-id'], mustWait: 'retry-after' in headers, json };
}

const mostly = <T>(usual: fc.Arbitrary<T>, ...odd: unknown[]) =>
  fc.oneof({ arbitrary: usual, weight: 9 }, { arbitrary: fc.constantFrom(...odd), weight: 1 });

const calls = fc.oneof(
  fc.record({
    name: fc.constant('getOrder'),
    arguments: fc.record({ orderId: fc.constantFrom('A17', 'broken', '订单', 7, null) }),
  }),
  fc.record({
    name: fc.constantFrom('addEntry', 'addEntry', 'absent', 'getResult'),
    arguments: mostly(
      fc.dictionary(
        fc.constantFrom('account', 'note', '__proto__'),
        fc.oneof(fc.constant(LONG), fc.jsonValue({ maxDepth: 2 })),
      ),
      undefined,
      null,
      [],
      'text',
      LONG,
    ),
  }),
);

const envelopes = fc.record({
  'io.modelcontextprotocol/protocolVersion': mostly(fc.constant('2026-07-28'), '2025-11-25', undefined),
  'io.modelcontextprotocol/clientInfo': mostly(
    fc.constant({ name: 'agent', version: '1', title: 'Agent' }),
    undefined,
    { name: 'agent' },
    { name: 'agent', version: '1', title: 7 },
    { name: 'agent', version: '1', icons: 'none' },
  ),
  'io.modelcontextprotocol/clientCapabilities': mostly(
    fc.constantFrom({}, { roots: { listChanged: true }, elicitation: { form: {} } }),
    undefined,
    { sampling: true },
    { experimental: { feature: 1 } },
    { elicitation: { form: 'yes' } },
  ),
});

describe('the direct route and the SDK route', () => {
  it('give the same reply to any call', async () => {
    const requests = fc.record({
      id: mostly(fc.oneof(fc.integer(), fc.string()), 1.5, LONG),
      call: calls,
      version: mostly(
        fc.constantFrom(undefined, '2025-03-26', '2025-11-25', '2026-07-28', '2026-07-28'),
        '2030-01-01',
        '2024-10-07',
      ),
      envelope: envelopes,
      progressToken: mostly(fc.constantFrom(undefined, 0, 'token'), 1.5, null, {}),
      accept: fc.constantFrom('application/json, text/event-stream', 'application/json', '*/*'),
      belied: mostly(fc.constant({}), { 'mcp-name': 'refund' }, { 'mcp-method': 'ping' }),
    });
    const statuses = new Set<number>();

    const property = fc.asyncProperty(
      requests,
      async ({ id, call, version, envelope, progressToken, accept, belied }) => {
        const stateless = version === '2026-07-28';
        const params = { ...call, _meta: { progressToken, ...(stateless && envelope) } };
        const headers = {
          accept,
          ...(version && { 'mcp-protocol-version': version }),
          ...(stateless && statelessHeaders('tools/call', call.name)),
          ...(belied as object),
        };

        const [direct, bySdk] = await bothRoutes(
          { jsonrpc: '2.0', id, method: 'tools/call', params },
          headers,
        );

        expect(essence(direct!)).toEqual(essence(bySdk!));
        statuses.add(direct!.status);
      },
    );

    await fc.assert(property, { seed: 2026, numRuns: 400 });
    expect(statuses).toEqual(new Set([200, 400]));
  });

  it('keep a 64-bit number intact, there and back', async () => {
    for (const [meta, headers] of [
      [{}, {}],
      [STATELESS_META, statelessHeaders('tools/call', 'addEntry')],
    ]) {
      const replies = await bothRoutes(callMessage(1, 'addEntry', { account: LONG }, meta), headers!);

      for (const { json } of replies) expect(textOf(json.result)).toBe(`{"account":${LONG}}`);
    }
  });

  it('answer 429 over the rate limit, even to a call that asks for progress', async () => {
    const { headers } = await stack.createKey({ rateLimit: { calls: 1, perSeconds: 3600 } });
    const call = callMessage(1, 'getOrder', { orderId: 'A17' }, { progressToken: 1 });
    await postMcp(stack.mcpUrl(), call, headers);

    for (const reply of await bothRoutes(call, headers))
      expect(essence(reply)).toMatchObject({
        status: 429,
        mustWait: true,
        json: { id: 1, error: { code: -31_000 } },
      });
  });
});

describe('a batch of 2025-03-26', () => {
  const order = (id: number, meta?: object) => callMessage(id, 'getOrder', { orderId: `A${id}` }, meta);
  const INITIALIZED = { jsonrpc: '2.0', method: 'notifications/initialized' };

  it('gets an answer for each request, and none for a notification', async () => {
    const batch = [
      order(1),
      INITIALIZED,
      { jsonrpc: '2.0', id: 'ping', method: 'ping' },
      callMessage(3, 'absent'),
      order(4),
    ];

    const { json } = await postMcp(stack.mcpUrl(), batch, key.headers);

    expect(json).toMatchObject([
      { id: 1, result: { content: [{ text: expect.stringContaining('/orders/A1') }] } },
      { id: 'ping', result: {} },
      { id: 3, error: { code: -32_602 } },
      { id: 4, result: { content: [{ text: expect.stringContaining('/orders/A4') }] } },
    ]);
    expect((await postMcp(stack.mcpUrl(), [order(1)], key.headers)).json).toMatchObject([{ id: 1 }]);
    expect((await postMcp(stack.mcpUrl(), [INITIALIZED], key.headers)).status).toBe(202);
  });

  it('counts each of its calls against the rate limit', async () => {
    const { headers } = await stack.createKey({ rateLimit: { calls: 2, perSeconds: 3600 } });

    const { json } = await postMcp(stack.mcpUrl(), [order(1), order(2), order(3)], headers);

    expect(json.filter(({ error }: any) => error?.data.retryAfterSeconds > 0)).toHaveLength(1);
    expect(upstream.requests()).toHaveLength(2);
  });

  it('streams progress, and leaves out the answer to a cancelled call', async () => {
    const held = upstream.hold('GET /orders/A1');
    const headers = { ...key.headers, 'mcp-session-id': 'batch' };
    const stream = await openStream(stack.mcpUrl(), {
      headers,
      body: [order(1, { progressToken: 'slow' }), order(2)],
    });
    await held.received;

    await postMcp(
      stack.mcpUrl(),
      { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } },
      headers,
    );

    await Promise.all([held.aborted, stream.ended]);
    expect(stream.messages[0].params.progressToken).toBe('slow');
    expect(stream.messages.flatMap(({ id }) => id ?? [])).toEqual([2]);
  });
});
