import { beforeEach, describe, expect, it } from 'vitest';
import { stackForSuite, upstreamForSuite } from '../harness/hooks.js';
import {
  failureOf,
  type Key,
  openStream,
  ORDERS_API,
  requestMcp,
  textOf,
  TRANSPORTS,
  until,
} from '../harness/index.js';

const EDGES = [0, 1];
const ORDER = { orderId: 'A1' };

const stack = stackForSuite({ edges: 2 });
const upstream = upstreamForSuite();

/** Each test has a gateway of its own. */
async function open(gateway: string, settings: object = {}) {
  await stack.importApi('orders', ORDERS_API, { gateway, baseUrl: upstream.url, ...settings });
  const path = `/gateways/${gateway}`;
  return {
    path,
    key: (fields: object = {}) => stack.createKey({ gateway, ...fields }),
    rule: (tool: string, rules: object) => stack.admin.patch(`${path}/tools/${tool}`, rules),
    settle: () => stack.settle(gateway),
  };
}

function call(
  { gateway, headers }: Key,
  name: string,
  args: object = ORDER,
  { edge = 0, ...more }: any = {},
) {
  return requestMcp(
    stack.mcpUrl({ gateway, edge }),
    'tools/call',
    { name, arguments: args },
    { ...headers, ...more },
  );
}

const withSecret = (key: Key, secret: string): Key => ({ ...key, headers: { 'x-api-key': secret } });
const statusesOf = (key: Key) =>
  Promise.all(EDGES.map(async (edge) => (await call(key, 'getOrder', ORDER, { edge })).status));
const streamOf = ({ gateway, headers }: Key, edge: number, sse = true) =>
  openStream(stack.mcpUrl({ gateway, edge, sse }), { headers });

beforeEach(() => upstream.reset());

describe('on two edges', () => {
  it('does not run a queued call after its key is revoked, its tool is switched off or its guard changes', async () => {
    const shops = await Promise.all(['revoked', 'off', 'guarded', 'unchanged'].map((id) => open(id)));
    const keys = await Promise.all(
      shops.map((shop) => shop.key({ rateLimit: { calls: 1, perSeconds: 3600 } })),
    );
    await stack.workers[0]!.stop('SIGTERM');

    // The limit lets one of each pair in, so the other's refusal shows that it waits.
    const pairs = keys.map((key) =>
      EDGES.map((edge) => call(key, 'refund', { orderId: key.gateway }, { edge })),
    );
    for (const pair of pairs) expect((await Promise.race(pair)).status).toBe(429);
    await stack.admin.delete(`${shops[0]!.path}/keys/${keys[0]!.id}`);
    await shops[1]!.rule('refund', { enabled: false });
    await shops[2]!.rule('refund', { guard: 'args.orderId == "another"' });
    await stack.startWorker();

    const replies = (await Promise.all(pairs.flat())).filter(({ status }) => status === 200);
    expect(replies.map(({ json }) => failureOf(json.result))).toEqual([
      { code: 'DENIED', ran: 'no' },
      { code: 'TOOL_NOT_FOUND', ran: 'no' },
      { code: 'DENIED', ran: 'no' },
      undefined,
    ]);
    expect(upstream.requests().map(({ json }) => json.orderId)).toEqual(['unchanged']);
    await until('the reason in the audit', async () => {
      const { items } = await stack.admin.get(`${shops[0]!.path}/calls`);
      return items.some(({ reason }: any) => reason === 'The key is revoked.');
    });
  });

  it('tells the agents whose list changes, on every transport, and no others', async () => {
    const shop = await open('changing');
    const [plain, vip] = [await shop.key(), await shop.key({ attributes: { level: 'vip' } })];
    const agents = await Promise.all(
      TRANSPORTS.flatMap((transport) => EDGES.map((edge) => stack.connect(plain, transport, { edge }))),
    );
    const watches = await Promise.all(agents.map((agent) => agent.watchTools()));
    const untouched = await streamOf(vip, 1);

    // A 2025 client opens its stream in the background, so the change is repeated until every one has heard.
    let restricted = false;
    await until('every notice', async () => {
      restricted = !restricted;
      await shop.rule('refund', { when: restricted ? 'caller.attributes.level == "vip"' : null });
      const heard = watches[0]!.changes;
      await until('a notice', () => watches[0]!.changes > heard, { timeoutMs: 1000 }).catch(() => {});
      return restricted && watches.every(({ changes }) => changes > 0);
    });
    await shop.settle();
    for (const agent of agents) expect(await agent.toolNames()).toEqual(['getOrder', 'getResult']);
    expect(untouched.text).not.toContain('list_changed');
  });

  it("closes a revoked key's streams, and keeps another's", async () => {
    const shop = await open('closing');
    const [key, other] = [await shop.key(), await shop.key()];
    const streams = await Promise.all(
      EDGES.flatMap((edge) => [streamOf(key, edge), streamOf(key, edge, false)]),
    );
    const kept = await streamOf(other, 0);
    expect(streams.map(({ status }) => status)).toEqual([200, 200, 200, 200]);

    await stack.admin.delete(`${shop.path}/keys/${key.id}`);
    await until('the streams to end', () => streams.every(({ finished }) => finished));
    expect(await statusesOf(key)).toEqual([401, 401]);
    expect(kept.finished).toBe(false);
  });

  it('rotates a key with an overlap, under one owner, and notes its last use', async () => {
    const shop = await open('rotating');
    const first = await shop.key();
    const rotate = async (overlapSeconds: number) => {
      const { key } = await stack.admin.post(`${shop.path}/keys/${first.id}/rotate`, { overlapSeconds });
      await shop.settle();
      return withSecret(first, key);
    };
    const ownerOf = async ({ gateway, headers }: Key) =>
      (await requestMcp(stack.mcpUrl({ gateway }), 'tools/list', {}, headers)).json.result._meta[
        'toolgate/owner'
      ];

    const second = await rotate(3600);
    expect([...(await statusesOf(first)), ...(await statusesOf(second))]).toEqual([200, 200, 200, 200]);
    expect(await ownerOf(second)).toBe(await ownerOf(first));

    const stream = await streamOf(second, 1);
    const third = await rotate(1);
    await until('the overlap to end the stream', () => stream.finished);
    expect(await Promise.all([first, second, third].map(statusesOf))).toEqual([
      [401, 401],
      [401, 401],
      [200, 200],
    ]);
    await until(
      'the last use',
      async () => (await stack.admin.get(`${shop.path}/keys/${first.id}`)).lastUsedAt,
    );
  });

  it('admits exactly the limit, and counts a call through invokeTool once', async () => {
    const key = await (await open('limited')).key({ rateLimit: { calls: 30, perSeconds: 3600 } });
    const invocation = { toolName: 'getOrder', parameters: ORDER };
    const replies = await Promise.all(
      Array.from({ length: 80 }, (_, index) => call(key, 'invokeTool', invocation, { edge: index % 2 })),
    );
    expect(Number(replies.find(({ status }) => status === 429)!.headers['retry-after'])).toBeGreaterThan(
      3000,
    );

    await until(
      'what an edge left unused',
      async () => (await statusesOf(key)) && upstream.requests().length >= 30,
    );
    expect(await statusesOf(key)).toEqual([429, 429]);
    expect(upstream.requests()).toHaveLength(30);
  });
});

describe('tenants and end users', () => {
  it('keeps keys and stored results to their gateway and their owner', async () => {
    const [north, south] = [await open('north', { maxResultBytes: 1000 }), await open('south')];
    const [key, stranger] = [
      await north.key({ delegates: ['userId'] }),
      await south.key({ delegates: ['userId'] }),
    ];
    expect(await statusesOf({ ...key, gateway: 'south' })).toEqual([401, 401]);

    const as = (userId: string) => ({ 'x-tool-context': JSON.stringify({ userId }) });
    upstream.on('GET /orders/{orderId}', { body: { text: 'long '.repeat(2000) } });
    const [callId] = /[\da-f]{8}-[\da-f-]{27}/.exec(
      textOf((await call(key, 'getOrder', ORDER, as('ann'))).json.result),
    )!;
    const read = async (reader: Key, userId: string) =>
      failureOf((await call(reader, 'getResult', { callId }, { edge: 1, ...as(userId) })).json.result)?.code;
    expect([await read(key, 'ann'), await read(key, 'bob'), await read(stranger, 'ann')]).toEqual([
      undefined,
      'RESULT_NOT_FOUND',
      'RESULT_NOT_FOUND',
    ]);
  });

  it('injects for a whole upstream, and shows the model none of the context', async () => {
    const shop = await open('injected', {
      inject: { orderId: 'caller.attributes.order' },
      injectHeaders: { 'X-Trace': 'traceId' },
    });
    const [key, lacking] = [await shop.key({ attributes: { order: 'private-7' } }), await shop.key()];
    const link = '</orders/private-7/refunds?orderId=private-7&page=2>; rel="next"';
    upstream.on('POST /refunds', { headers: { link }, body: {} });
    const replies = [
      await requestMcp(stack.mcpUrl({ gateway: key.gateway }), 'tools/list', {}, key.headers),
      await call(key, 'searchTools', { query: 'refund' }),
      await call(key, 'refund', { order_id: 'A1', _toolName: 'getOrder', _toolGroup: 'orders:write' }),
      await call(key, 'refund', { reason: 1 }),
      await call(lacking, 'refund'),
    ];
    for (const { text } of replies) expect(text).not.toMatch(/orderId|private-7/);
    expect(replies[2]!.text).toContain('next page: /orders/[injected]/refunds?page=2');
    expect(replies.map(({ json }) => failureOf(json.result)?.code).slice(2)).toEqual([
      undefined,
      'INVALID_ARGUMENTS',
      'MISSING_CONTEXT',
    ]);
    expect(upstream.requests()).toMatchObject([
      { headers: { 'x-trace': expect.stringMatching(/^[\da-f]{32}$/) } },
    ]);
    expect(upstream.requests()[0]!.json).toEqual({ orderId: 'private-7' });
  });
});

describe('the invoker', () => {
  it('lists three tools, through which a caller finds and calls only its own', async () => {
    const shop = await open('invoker');
    await stack.admin.put(shop.path, { listing: 'invoker' });
    const agent = await stack.connect(await shop.key({ groups: ['orders:read'] }));
    expect((await agent.toolNames()).sort()).toEqual(['getResult', 'invokeTool', 'searchTools']);

    const found = await agent.callTool({ name: 'searchTools', arguments: { query: '订单退款' } });
    expect(JSON.parse(textOf(found)).tools).toMatchObject([
      { name: 'getOrder', inputSchema: { required: ['orderId'] } },
    ]);
    const invoke = async (toolName: string) =>
      failureOf(await agent.callTool({ name: 'invokeTool', arguments: { toolName, parameters: ORDER } }))
        ?.code;
    expect([await invoke('getOrder'), await invoke('refund'), await invoke('')]).toEqual([
      undefined,
      'TOOL_NOT_FOUND',
      'INVALID_TOOL_NAME',
    ]);

    const [row] = await until('the audit', async () => {
      const { items } = await stack.admin.get(`${shop.path}/calls?tool=refund`);
      return items.length > 0 && items;
    });
    expect(row.reason).toBe("None of the caller's groups includes the tool.");
  });
});

describe('the audit', () => {
  it('records each request that is turned away, with its reason, and strangers only as a count', async () => {
    const shop = await open('denying');
    const [key, revoked, expired] = [
      await shop.key({ groups: ['orders:read'] }),
      await shop.key(),
      await shop.key(),
    ];
    await stack.admin.delete(`${shop.path}/keys/${revoked.id}`);
    await stack.admin.patch(`${shop.path}/keys/${expired.id}`, {
      expiresAt: new Date(Date.now() + 1000).toISOString(),
    });
    await until('the expiry', async () => (await call(expired, 'nothing')).status === 401);
    await shop.settle();
    await call(revoked, 'getOrder');
    await call(key, 'getOrder', ORDER, { 'x-tool-group': 'orders:write' });
    await call(key, 'getOrder', ORDER, { 'x-tool-context': '{"userId":"u1"}' });
    await Promise.all(
      Array.from({ length: 50 }, (_, index) => statusesOf(withSecret(key, `tg_made-up-${index}`))),
    );
    await statusesOf({ ...key, gateway: 'made-up' });

    const items = await until('the denials', async () => {
      const page = await stack.admin.get(`${shop.path}/denials`);
      const strangers = page.items.filter(({ caller }: any) => caller === null);
      return strangers.reduce((sum: number, { count }: any) => sum + count, 0) >= 100 && page.items;
    });
    const denial = (caller: string, status: number, words: string) =>
      expect.objectContaining({ caller, status, reason: expect.stringContaining(words) });
    expect(items).toEqual(
      expect.arrayContaining([
        denial(revoked.id, 401, 'revoked'),
        denial(expired.id, 401, 'expired'),
        denial(key.id, 403, 'X-Tool-Group'),
        denial(key.id, 403, 'delegates'),
      ]),
    );
    expect(items.length).toBeLessThan(10);
    expect(await stack.query("SELECT 1 FROM denials WHERE gateway = 'made-up'")).toEqual([]);
  });

  it('explains a caller, a tool and a call', async () => {
    const shop = await open('explaining');
    await shop.rule('refund', {
      when: 'caller.attributes.level == "vip"',
      guard: 'args.orderId.startsWith("A")',
    });
    const { id: keyId } = await shop.key({ groups: ['orders:read', 'orders:write'], delegates: ['level'] });
    const explain = async (body: object) => (await stack.admin.post(`${shop.path}/explain`, body)).tools;
    const vip = { keyId, delegated: { level: 'vip' }, tool: 'refund' };

    expect(await explain({ keyId })).toMatchObject([
      { name: 'getOrder', allowed: true, groups: ['orders:read'] },
      {
        name: 'refund',
        allowed: false,
        reason: expect.stringContaining('`caller.attributes.level` is missing'),
      },
    ]);
    expect(await explain({ ...vip, arguments: ORDER })).toMatchObject([
      { allowed: true, call: { allowed: true } },
    ]);
    expect(await explain({ ...vip, arguments: { orderId: 'B1' } })).toMatchObject([
      { allowed: true, call: { allowed: false, code: 'DENIED', reason: "The tool's guard is false." } },
    ]);
    expect((await explain({ ...vip, toolGroup: 'orders:read' }))[0].reason).toContain('narrowed');
    expect((await explain({ ...vip, delegated: { role: 1 } }))[0].reason).toContain('delegates');
    expect(await explain({ groups: ['*'], attributes: { level: 'vip' }, tool: 'refund' })).toMatchObject([
      { allowed: true },
    ]);

    const oauth = { issuer: upstream.url, groups: { 'orders:read': 'claims.staff' } };
    await stack.admin.put(shop.path, { oauth });
    expect(await explain({ claims: { sub: 'ann', staff: true } })).toMatchObject([
      { allowed: true },
      { allowed: false },
    ]);
    await stack.admin.delete(`${shop.path}/keys/${keyId}`);
    expect((await explain(vip))[0]).toMatchObject({ allowed: false, reason: 'The key is revoked.' });

    for (const body of [{}, { keyId, groups: [] }, { keyId, arguments: {} }]) {
      expect((await stack.admin.request('POST', `${shop.path}/explain`, body)).status).toBe(400);
    }
    expect(upstream.requests()).toEqual([]);
  });
});
