/** Sound MCP requests, each then spoiled in a few places: its fields, its headers, its address or its bytes. */
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { STATELESS_META, statelessHeaders, type Transport, TRANSPORTS } from '../../harness/index.js';

export interface GarbledRequest {
  transport: Transport;
  method: string;
  /** Put after the transport's path. */
  suffix: string;
  headers: Record<string, string>;
  body: Buffer;
}

const NO_CALL = '01b975e9-b200-7c1e-8a53-5f0d2c7e91b4';
const TASKS = { extensions: { 'io.modelcontextprotocol/tasks': {} } };
const TRACEPARENT = '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01';
const CLIENT = { name: 'fuzz', version: '1' };

const call = (name: string, args: object) => ({ method: 'tools/call', params: { name, arguments: args } });

const sound = fc.tuple(fc.nat(), fc.nat(99)).chain(([id, order]) => {
  const orderId = `A${order}`;
  const requests = [
    ...Array(4).fill(call('getOrder', { orderId })),
    ...Array(4).fill(call('refund', { orderId, reason: 'Broken' })),
    call('invokeTool', { toolName: 'refund', parameters: { orderId } }),
    call('searchTools', { query: 'order' }),
    call('getResult', { callId: NO_CALL, cursor: '0' }),
    call('cancelPendingCall', { callId: NO_CALL }),
    { method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: CLIENT } },
    { method: 'ping' },
    { method: 'server/discover' },
    { method: 'tools/list', params: { cursor: 'YWZ0ZXI6YQ' } },
    { method: 'tools/list', params: { _meta: { 'toolgate/select': { names: ['refund'], limit: 1 } } } },
    { method: 'subscriptions/listen', params: { notifications: { toolsListChanged: true } } },
    { method: 'tasks/get', params: { taskId: NO_CALL } },
    { method: 'tasks/cancel', params: { taskId: NO_CALL } },
    { method: 'tasks/update', params: { taskId: NO_CALL, inputResponses: {} } },
    { method: 'resources/list' },
    { result: {} },
    { error: { code: -32_603, message: 'Broken' } },
  ];
  return fc.constantFrom<any>(
    ...requests.map((request) => ({ jsonrpc: '2.0', id, ...request })),
    { jsonrpc: '2.0', method: 'notifications/initialized' },
    { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id, reason: 'Late' } },
    { jsonrpc: '2.0', method: 'notifications/progress', params: { progressToken: 1, progress: 1 } },
  );
});

/** A string that begins with `raw:` is written without its quotes, for what JavaScript cannot hold. */
const value = fc.oneof(
  fc.constantFrom<unknown>(undefined, null, true, 0, -1, 1.5, [], {}, [[]], [null], { toString: 1 }),
  fc.constantFrom('', ' ', '\0', '\ud800', '\u2028', '\n\ndata: 1\n\n', '订单', 'x'.repeat(70_000)),
  fc.constantFrom('constructor', '__proto__', '2.0', '2026-07-28', '2030-01-01', 'tools/call', TRACEPARENT),
  fc.constantFrom('raw:-0', 'raw:1e999', 'raw:1.0', 'raw:9223372036854775807', 'raw:0.10000000000000000001'),
  fc.jsonValue({ maxDepth: 2 }),
);

const field = fc.constantFrom(
  ...['id', 'method', 'params', 'result', 'error', '_meta', '__proto__', 'constructor', 'toJSON', 'then'],
  ...['task', 'cursor', 'inputResponses', 'requestState', 'taskIds', '_toolGroup', 'isLosslessNumber'],
  ...['progressToken', 'traceparent', 'tracestate', 'toolgate/idempotencyKey', 'toolgate/earlierCalls'],
  ...['io.modelcontextprotocol/logLevel', 'io.modelcontextprotocol/related-task'],
  ...Object.keys(STATELESS_META),
);

/** Sets a field that is there or, if `added` names one, a new field beside it. */
const damage = fc.record({ place: fc.nat(), added: fc.option(field, { freq: 2 }), value });

const header = fc.tuple(
  fc.constantFrom(
    ...['mcp-protocol-version', 'mcp-method', 'mcp-name', 'mcp-session-id', 'mcp-param-x', 'last-event-id'],
    ...['accept', 'content-type', 'content-encoding', 'origin', 'authorization', 'x-api-key'],
    ...[
      'x-tool-group',
      'x-tool-context',
      'x-forwarded-prefix',
      'idempotency-key',
      'traceparent',
      'tracestate',
    ],
  ),
  fc.oneof(
    fc.constantFrom('', 'null', '*/*', 'gzip', 'text/event-stream', 'application/json; charset=utf-16', ';'),
    fc.constantFrom('2024-11-05', '2025-03-26', '2026-07-28', '2030-01-01', 'tools/call', 'refund', 'Bearer'),
    fc.constantFrom('=?base64?cmVmdW5k?=', '=?base64?!?=', '{"a":', '{"__proto__":1}', 'ÿþ', TRACEPARENT),
    fc.constantFrom('x'.repeat(5000)),
    fc.string(),
  ),
);

const ENCODINGS: Record<string, (text: string, place: number) => Buffer> = {
  'UTF-8': (text) => Buffer.from(text),
  'with a byte order mark': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16': (text) => Buffer.from(text, 'utf16le'),
  gzip: (text) => gzipSync(text),
  twice: (text) => Buffer.from(text + text),
  'cut short': (text, place) => Buffer.from(text.slice(0, place % text.length)),
  'with a repeated field': (text) => Buffer.from(text.replace('"method":', '"method":"ping","method":')),
  'with a wrong byte': (text, place) => {
    const bytes = Buffer.from(text);
    bytes[place % bytes.length] = place % 256;
    return bytes;
  },
};

const rarely = <T>(usual: T, ...odd: T[]) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight: 9 }, { arbitrary: fc.constantFrom(...odd), weight: 1 });

export const garbledRequests: fc.Arbitrary<GarbledRequest> = fc
  .record({
    transport: fc.constantFrom(...TRANSPORTS),
    content: fc.oneof({ arbitrary: sound, weight: 5 }, { arbitrary: fc.array(sound), weight: 1 }),
    damages: fc.array(damage, { maxLength: 2 }),
    oddHeaders: fc.oneof(fc.constant([]), fc.array(header, { maxLength: 2 })),
    encoding: rarely('UTF-8', ...Object.keys(ENCODINGS)),
    place: fc.nat(),
    method: rarely('POST', 'POST', 'POST', 'GET', 'PUT', 'DELETE', 'OPTIONS'),
    suffix: rarely('', '/', '//', '/%', '/%00', '/..%2f', ';a'),
  })
  .map(({ transport, content, damages, oddHeaders, encoding, place, method, suffix }) => {
    const stateless = transport === 'http-2026';
    const root = { content: structuredClone(content) };
    const messages = [root.content].flat();
    for (const message of messages) if (message.method) addMeta(message, stateless);

    const { method: named = 'ping', params } = messages[0] ?? {};
    const headers = {
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...(stateless && statelessHeaders(named, params?.name ?? params?.taskId)),
      ...Object.fromEntries(oddHeaders),
    };

    for (const { place, added, value } of damages) {
      const places = placesIn(root);
      const [owner, name] = places[place % places.length]!;
      const property = { value: structuredClone(value), enumerable: true, configurable: true };
      Object.defineProperty(owner, added ?? name, property);
    }
    const text = (JSON.stringify(root.content) ?? ' ').replaceAll(/"raw:([^"]*)"/g, '$1');
    const request = { transport, method, suffix, headers };
    const describe = () => JSON.stringify({ ...request, encoding, place, text });
    return { ...request, body: ENCODINGS[encoding]!(text, place), [fc.toStringMethod]: describe };
  });

function addMeta(message: any, stateless: boolean): void {
  const envelope = stateless && { ...STATELESS_META, 'io.modelcontextprotocol/clientCapabilities': TASKS };
  const _meta = structuredClone({ progressToken: 1, ...envelope, ...message.params?._meta });
  message.params = { ...message.params, _meta };
}

function placesIn(owner: unknown): [object, string][] {
  if (typeof owner !== 'object' || owner === null) return [];
  return Object.entries(owner).flatMap(([name, inner]) => [[owner, name], ...placesIn(inner)]);
}
