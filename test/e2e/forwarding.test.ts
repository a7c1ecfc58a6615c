import { readFileSync } from 'node:fs';
import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { stackForSuite, upstreamForSuite } from '../harness/hooks.js';
import { type Agent, failureOf, type Key, textOf, type Transport, TRANSPORTS } from '../harness/index.js';

const CASES: any[] = JSON.parse(readFileSync(new URL('../fixtures/cases.json', import.meta.url), 'utf8'));
const [ID, AMOUNT] = ['9223372036854775807', '12345678901234567890.123456789'];
const LONG = { type: 'integer', format: 'int64' };
const LEDGER = {
  openapi: '3.0.3',
  paths: {
    '/accounts/{id}': {
      post: {
        operationId: 'book',
        parameters: [
          { name: 'id', in: 'path', schema: LONG },
          { name: 'after', in: 'query', schema: LONG },
          { name: 'X-Batch', in: 'header', schema: LONG },
        ],
        requestBody: {
          content: {
            'application/json': {
              schema: { properties: { ids: { items: LONG }, amount: { type: 'number' } } },
            },
          },
        },
        responses: { 200: { content: { '*/*': { schema: { type: 'object' } } } } },
      },
    },
  },
};

const stack = stackForSuite();
const upstream = upstreamForSuite();
let key: Key;
let agent: Agent;
let listed: any[];
const toolNames = new Map<string, string>();

/** The official clients would round a long number, so its digits go into the request after they have written it. */
function connect(transport: Transport): Promise<Agent> {
  const unquote = (body: string) =>
    body.replace(/\{"verbatim":("(?:[^"\\]|\\.)*")\}/g, (_, text) => JSON.parse(text));
  return stack.connect(key, transport, {
    headers: { cookie: 'agent=1' },
    fetch: (url, init) =>
      fetch(url, typeof init?.body === 'string' ? { ...init, body: unquote(init.body) } : init),
  });
}

const sorted = (pairs: Iterable<string[]>) =>
  [...pairs].toSorted(([left], [right]) => left!.localeCompare(right!));

beforeAll(async () => {
  await stack.importApi('ledger', LEDGER, { baseUrl: upstream.url });
  for (const { id, spec, baseUrlPath = '' } of CASES) {
    const { tools } = await stack.importApi(id, spec, { baseUrl: upstream.url + baseUrlPath });
    toolNames.set(id, tools[0].name);
  }
  key = await stack.createKey();
  agent = await connect('http-2026');
  listed = await agent.listTools();
});
beforeEach(() => upstream.reset());

describe('an imported operation', () => {
  it.each(CASES)('$id', async ({ id, respond, expect: wanted, ...call }) => {
    const { status, headers, body = '', bodyBase64 } = respond ?? { body: '{"ok":true}' };
    upstream.otherwise({
      status,
      headers: headers ?? { 'content-type': 'application/json' },
      body: bodyBase64 ? Buffer.from(bodyBase64, 'base64') : body,
    });
    const name = toolNames.get(id)!;
    const result = await agent.callTool({
      name,
      arguments: call.arguments ?? { verbatim: call.argumentsRaw },
    });

    if ('isError' in wanted) expect(result.isError ?? false, textOf(result)).toBe(wanted.isError);
    for (const part of wanted.textIncludes ?? []) expect(textOf(result)).toContain(part);
    if (wanted.contentKind) expect(result.content[0].type).toBe(wanted.contentKind);
    const { properties, required } = listed.find((tool) => tool.name === name).inputSchema;
    for (const argument of wanted.schemaHas ?? []) expect(Object.keys(properties)).toContain(argument);
    for (const argument of wanted.schemaLacks ?? []) expect(Object.keys(properties)).not.toContain(argument);
    for (const argument of wanted.schemaRequired ?? []) expect(required).toContain(argument);

    expect(upstream.requests()).toHaveLength(wanted.noRequest ? 0 : 1);
    for (const request of upstream.requests()) {
      const text = request.body.toString();
      if (wanted.method) expect(request.method).toBe(wanted.method);
      if (wanted.path) expect(request.path).toBe(wanted.path);
      if (wanted.query) expect(sorted(request.query)).toEqual(sorted(wanted.query));
      if (wanted.form) expect(sorted(new URLSearchParams(text))).toEqual(sorted(wanted.form));
      if ('json' in wanted) expect(JSON.parse(text)).toEqual(wanted.json);
      if (wanted.contentType) expect(request.headers['content-type']).toContain(wanted.contentType);
      expect(request.headers).toMatchObject(wanted.headers ?? {});
      for (const header of wanted.absentHeaders ?? []) expect(request.headers[header]).toBeUndefined();
      for (const part of wanted.bodyIncludes ?? []) expect(text).toContain(part);
    }
  });

  it('fails on an HTML page where it describes an object under */*', async () => {
    upstream.otherwise({ headers: { 'content-type': 'text/html' }, body: '<h1>Down for maintenance</h1>' });
    const result = await agent.callTool({ name: 'book', arguments: { id: 1 } });
    expect(failureOf(result).code).toBe('UPSTREAM_ERROR');
  });
});

describe.each(TRANSPORTS)('over %s, long numbers keep every digit', (transport) => {
  const BODY = `{"ids":[${ID},-${ID}],"amount":${AMOUNT}}`;
  const parameters = {
    verbatim: `{"id":${ID},"after":"${ID}","X-Batch":${ID},"ids":["${ID}",-${ID}],"amount":${AMOUNT}}`,
  };

  it.each([
    { name: 'book', arguments: parameters },
    { name: 'invokeTool', arguments: { toolName: 'book', parameters } },
  ])('through $name', async (call) => {
    upstream.otherwise({ headers: { 'content-type': 'application/json' }, body: BODY });
    const result = await (await connect(transport)).callTool(call);

    expect(textOf(result)).toBe(BODY);
    const sent = upstream
      .requests()
      .map(({ url, headers, body }) => [url, headers['x-batch'], body.toString()]);
    expect(sent).toEqual([[`/accounts/${ID}?after=${ID}`, ID, BODY]]);
  });
});

it('keeps the digits of long numbers through a trim', async () => {
  await stack.admin.patch('/gateways/default/tools/book', { trim: '[body.id, body.amount]' });
  await stack.settle();
  upstream.otherwise({ body: `{"id":${ID},"amount":${AMOUNT},"rest":1}` });
  expect(textOf(await agent.callTool({ name: 'book', arguments: { id: 1 } }))).toBe(`[${ID},${AMOUNT}]`);
});
