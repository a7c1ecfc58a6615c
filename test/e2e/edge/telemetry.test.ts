import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import {
  type Collector,
  freePort,
  type Key,
  newTrace,
  ORDERS_API,
  requestMcp,
  sendHttp,
  type Stack,
  startCollector,
  startStack,
  startUpstream,
  TRANSPORTS,
  until,
  type Upstream,
} from '../../harness/index.js';

const SECRET = 'private-order-4711';
const GET_ORDER = { name: 'getOrder', arguments: { orderId: SECRET } };
const QUEUE = 'toolgate.calls/default/orders';

let upstream: Upstream;
let collector: Collector;
let stack: Stack;
let key: Key;
let metricsUrl: string;

beforeAll(async () => {
  [upstream, collector] = await Promise.all([startUpstream(), startCollector()]);
  stack = await startStack({ env: { ...collector.env, TOOLGATE_LOG_LEVEL: 'debug' } });
  const metricsPort = String(await freePort());
  metricsUrl = `http://127.0.0.1:${metricsPort}`;
  await stack.startEdge({ OTEL_EXPORTER_OTLP_ENDPOINT: undefined, TOOLGATE_METRICS_PORT: metricsPort });
  await stack.importApi('orders', ORDERS_API, { baseUrl: upstream.url });
  key = await stack.createKey();
});
beforeEach(() => upstream.reset());
afterAll(async () => {
  await stack?.stop();
  await Promise.all([upstream?.close(), collector?.close()]);
});

const call = (params: object, headers?: object, edge = 0) =>
  requestMcp(stack.mcpUrl({ edge }), 'tools/call', params, { ...key.headers, ...headers });

async function auditOf(traceId: string, gateway = 'default') {
  const calls = `/gateways/${gateway}/calls`;
  const { id } = await until(
    'the audit row',
    async () => (await stack.admin.get(`${calls}?traceId=${traceId}`)).items[0],
  );
  return stack.admin.get(`${calls}/${id}`);
}

describe('a trace', () => {
  it.each(TRANSPORTS)(
    'runs from the header through the queue to the upstream, over %s',
    async (transport) => {
      const { traceId, spanId, traceparent } = newTrace();
      const agent = await stack.connect(key, transport, { headers: { traceparent, tracestate: 'shop=7' } });

      await agent.callTool(GET_ORDER);

      const spans = await collector.trace(traceId, 4);
      const chain = [spans.find(({ parentSpanId }) => parentSpanId === spanId)!];
      while (chain.length < 4) chain.push(spans.find((span) => span.parentSpanId === chain.at(-1)!.spanId)!);
      const messaging = { 'messaging.system': 'rabbitmq', 'messaging.destination.name': QUEUE };
      expect(chain).toMatchObject([
        {
          service: 'toolgate-edge',
          kind: 'server',
          name: 'tools/call getOrder',
          attributes: {
            'mcp.method.name': 'tools/call',
            'gen_ai.tool.name': 'getOrder',
            'jsonrpc.request.id': expect.any(String),
          },
        },
        { service: 'toolgate-edge', kind: 'producer', name: `send ${QUEUE}`, attributes: messaging },
        { service: 'toolgate-worker', kind: 'consumer', name: `process ${QUEUE}`, attributes: messaging },
        {
          service: 'toolgate-worker',
          kind: 'client',
          name: 'GET /orders/{orderId}',
          attributes: {
            'url.template': '/orders/{orderId}',
            'server.address': '127.0.0.1',
            'server.port': Number(new URL(upstream.url).port),
            'http.response.status_code': 200,
          },
        },
      ]);
      expect(upstream.requests()[0]!.headers).toMatchObject({
        traceparent: `00-${traceId}-${chain[3]!.spanId}-01`,
        tracestate: 'shop=7',
      });
    },
  );

  it('follows _meta before the header, and the header if _meta is malformed', async () => {
    const [inMeta, inHeader] = [newTrace(), newTrace()];

    for (const traceparent of [inMeta.traceparent, 'malformed'])
      await call({ ...GET_ORDER, _meta: { traceparent } }, { traceparent: inHeader.traceparent });

    const traceIds = upstream.requests().map(({ headers }) => String(headers.traceparent).slice(3, 35));
    expect(traceIds).toEqual([inMeta.traceId, inHeader.traceId]);
  });

  it('has an id where nothing is exported, which the log and the audit row share', async () => {
    await call(GET_ORDER, {}, 1);

    const traceId = String(upstream.requests()[0]!.headers.traceparent).slice(3, 35);
    const { id } = await auditOf(traceId);
    const line = await until('the log line', () =>
      stack.edges[1]!.logs.find((log) => log.traceId === traceId),
    );
    expect(line).toMatchObject({ role: 'edge', callId: id, tool: 'getOrder', caller: key.id });
  });
});

it('keeps arguments and results out of spans, logs and audit rows, however a call ends', async () => {
  upstream.on('POST /refunds', { status: 500, body: { message: `Cannot refund ${SECRET}` } });
  const endings = [
    [GET_ORDER, 4, null],
    [{ name: 'refund', arguments: { orderId: SECRET } }, 4, 'UPSTREAM_ERROR'],
    [{ name: 'getOrder', arguments: { orderId: [SECRET], [SECRET]: 1 } }, 1, 'INVALID_ARGUMENTS'],
    [{ name: 'absent', arguments: { orderId: SECRET } }, 1, 'TOOL_NOT_FOUND'],
  ] as const;

  for (const [params, spanCount, code] of endings) {
    const { traceId, traceparent } = newTrace();
    await call(params, { traceparent });

    const spans = await collector.trace(traceId, spanCount);
    expect(spans.some(({ failed }) => failed)).toBe(code !== null);
    await until(`the code ${code}`, async () => (await auditOf(traceId)).code === code);
    await until('the log line', () => stack.output.includes(traceId));
    expect(JSON.stringify(await auditOf(traceId))).not.toContain(SECRET);
  }

  const rows = await stack.query('select * from calls');
  expect(JSON.stringify([collector.spans, rows]) + stack.output).not.toContain(SECRET);
});

it.each([
  [{ name: 'absent' }, '-32602'],
  [{ name: 'invokeTool', arguments: { toolName: 'absent', parameters: {} } }, undefined],
  [{ name: 'invokeTool', arguments: { toolName: 'getOrder', _toolGroup: 7 } }, undefined],
])('traces the unknown tool of %j with the error that the client gets', async (params, code) => {
  const { traceId, traceparent } = newTrace();
  const { json } = await call(params, { traceparent });

  const { attributes } = (await collector.trace(traceId, 1))[0]!;
  expect(json.error?.code.toString()).toBe(code);
  expect(attributes['rpc.response.status_code']).toBe(code);
  expect(attributes['error.type']).toBe(code ?? 'tool_error');
});

describe('the audit row', () => {
  it.each(['getOrder', 'refund'])('says who called %s, and where the time went', async (name) => {
    const { traceId, traceparent } = newTrace();

    await call({ ...GET_ORDER, name }, { traceparent });

    const row = await auditOf(traceId);
    expect(row).toMatchObject({ tool: name, caller: key.id, status: 'succeeded', httpStatus: 200, traceId });
    for (const time of [row.edgeMs, row.workerMs, row.upstreamMs]) expect(time).toBeGreaterThan(0);
    expect(row.queueMs).toBeGreaterThanOrEqual(0);
  });

  it.each(['getOrder', 'refund'])('holds the payloads of %s where the upstream opts in', async (name) => {
    await stack.importApi('orders', ORDERS_API, {
      gateway: 'open',
      baseUrl: upstream.url,
      auditPayloads: true,
    });
    const agent = await stack.connect(await stack.createKey({ gateway: 'open' }));
    const { traceId, traceparent } = newTrace();

    const { content } = await agent.callTool({ ...GET_ORDER, name, _meta: { traceparent } });

    expect(await auditOf(traceId, 'open')).toMatchObject({
      arguments: GET_ORDER.arguments,
      result: { content },
    });
  });
});

it('serves metrics on their own port alone, with no label that an agent chose', async () => {
  await call({ name: 'refund', arguments: { orderId: 'A17' } }, {}, 1);
  await call({ name: 'made_up' }, {}, 1);

  const { text } = await sendHttp(`${metricsUrl}/metrics`);

  expect(text).toContain(
    'toolgate_call_duration_seconds_count{gateway="default",tool="refund",outcome="OK"} 1',
  );
  expect(text).toContain(`toolgate_calls_in_flight{queue="${QUEUE}"} 0`);
  expect(text).toMatch(/^process_cpu_seconds_total \d/m);
  expect(text).not.toContain('made_up');
  expect((await sendHttp(`${stack.edges[1]!.url}/metrics`, { headers: key.headers })).status).toBe(404);
  for (const path of ['/healthz', '/readyz']) expect((await sendHttp(metricsUrl + path)).status).toBe(200);
});
