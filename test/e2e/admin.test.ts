import { beforeAll, describe, expect, it } from 'vitest';
import { stackForSuite, upstreamForSuite } from '../harness/hooks.js';
import { MODES, ORDERS_API, requestMcp, sendHttp, until } from '../harness/index.js';

const G = '/gateways/default';

describe.each(MODES)('the admin API, %s', (mode) => {
  const stack = stackForSuite({ mode });
  const upstream = upstreamForSuite();

  const send = (method: string, path: string, body: unknown, headers = {}) =>
    sendHttp(`${stack.admin.url}/api${path}`, {
      method,
      body,
      headers: { authorization: `Bearer ${stack.admin.token}`, ...headers },
    });
  const statusWith = async (key: string) =>
    (await requestMcp(stack.mcpUrl(), 'tools/list', {}, { authorization: `Bearer ${key}` })).status;

  async function readAll(path: string): Promise<any[]> {
    const items = [];
    for (let cursor = ''; ;) {
      const page = await stack.admin.get(`${path}?limit=2${cursor}`);
      items.push(...page.items);
      if (!page.nextCursor) return items;
      cursor = `&cursor=${page.nextCursor}`;
    }
  }

  beforeAll(async () => {
    await stack.importApi('orders', ORDERS_API, { baseUrl: upstream.url });
  });

  it.each([
    [{ authorization: '' }, 401, 'Send the admin token'],
    [{ authorization: 'Bearer wrong' }, 401, 'The admin token is wrong'],
    [{ origin: 'https://elsewhere.test' }, 403, 'Origin'],
    [{ host: 'elsewhere.test' }, 403, 'Host'],
    [{ 'content-type': 'text/plain' }, 415, 'Content-Type: application/json'],
  ])('refuses %j before it reads the body', async (headers, status, message) => {
    const reply = await send('PUT', '/gateways/a', '{ not JSON', headers);
    expect(reply).toMatchObject({ status, json: { message: expect.stringContaining(message) } });
  });

  it.each<[string, unknown, number, string]>([
    ['PUT /gateways/a', Buffer.from('{"name": "café"}', 'latin1'), 400, 'not UTF-8 text'],
    ['PUT /gateways/a', Buffer.from('\ufeff{"name": "x"}', 'utf16le'), 400, 'not UTF-8 text'],
    ['PUT /gateways/a', '{"name": "x" oops}', 400, 'not valid JSON at position 13'],
    [`POST ${G}/keys`, { name: 'k', groups: ['a:read', 'a:writ'] }, 400, 'which item 2 is not'],
    [`POST ${G}/keys`, { name: 'k', groups: Array(10_001).fill('a') }, 400, 'hold at most 10000'],
    ['PUT /gateways/a', [], 400, 'The body must be an object'],
    ['PUT /gateways/a', { nmae: 'x' }, 400, 'Unknown field "nmae". The fields are: name,'],
    [
      'PUT /gateways/a',
      '{"__proto__": {}, "constructor": 1}',
      400,
      'Unknown field "__proto__", "constructor"',
    ],
    ['PUT /gateways/a', { name: 'a\0' }, 400, 'name must be text'],
    ['PUT /gateways/a', { listing: null }, 400, 'listing must be one of tools, invoker'],
    ['PUT /gateways/a', '['.repeat(100_000) + ']'.repeat(100_000), 400, 'nests more than 64 levels'],
    ['PUT /gateways/a', { description: 'x'.repeat(5_000_000) }, 413, 'The limit is 4 MiB'],
    ['PUT /gateways/a%20b', {}, 400, "A gateway's id must be"],
    ['GET /gateways/a%00', undefined, 400, 'NUL'],
    ['GET /gateways?limit=0', undefined, 400, 'limit must be a whole number from 1 to 1000'],
    ['GET /gateways/nowhere/tools', undefined, 404, 'There is no gateway "nowhere"'],
    ['GET /nothing', undefined, 404, '/api/nothing'],
    [`DELETE ${G}`, undefined, 409, 'always exists'],
    [`GET ${G}/keys/7`, undefined, 404, 'no key'],
    [`GET ${G}/keys?cursor=7`, undefined, 400, 'cursor must be'],
    [`GET ${G}/calls/7`, undefined, 404, 'no call'],
    [`POST ${G}/keys`, { name: 'a' }, 400, 'groups must be a list'],
    [
      `POST ${G}/keys`,
      { name: 'a', groups: [], expiresAt: '2030-02-31T00:00:00Z' },
      400,
      'expiresAt must be',
    ],
    [
      `POST ${G}/keys`,
      { name: 'a', groups: [], rateLimit: { calls: 1 } },
      400,
      'rateLimit.perSeconds must be',
    ],
    [`PUT ${G}/groups/orders:read`, { tools: [] }, 409, 'built in'],
    [`PUT ${G}/groups/loop`, { tools: [], inherits: ['loop'] }, 400, 'cycle: loop → loop'],
    [`PATCH ${G}/tools/getOrder`, { when: 'caller.' }, 400, 'when: `caller.` is not valid CEL'],
    [`PATCH ${G}/tools/getOrder`, { trim: 'nobody' }, 400, 'trim: `nobody` cannot work'],
    [`PATCH ${G}/tools/getOrder`, { inject: { user: 'caller.id' } }, 400, 'no argument "user"'],
    [`PATCH ${G}/tools/getOrder`, { name: 'refund' }, 409, 'already has a tool named "refund"'],
    [`PATCH ${G}/tools/getOrder`, { name: 'getResult' }, 409, 'built-in tool'],
    [`PUT ${G}/upstreams/u`, {}, 400, 'Give a document'],
    [`PUT ${G}/upstreams/u`, { document: ORDERS_API }, 400, 'document must be the text'],
    [`PUT ${G}/upstreams/u`, { document: JSON.stringify(ORDERS_API) }, 400, 'Give a baseUrl'],
    [`PUT ${G}/upstreams/u`, { documentUrl: 'ftp://127.0.0.1/a' }, 400, 'http or https'],
    [`PUT ${G}/upstreams/orders?dryrun=true`, {}, 400, 'Unknown field "dryrun"'],
    [`PUT ${G}/upstreams/orders`, { secretHeaders: { 'X-Key': 'a\nb' } }, 400, 'line break'],
    [`PUT ${G}/upstreams/orders`, { basic: { user: 'a' } }, 400, 'Unknown field "basic.user"'],
    [`POST ${G}/upstreams/orders/rollback`, {}, 409, 'no earlier version'],
  ])('names what is wrong with %s (%#)', async (route, body, status, message) => {
    const [method = '', path = ''] = route.split(' ');
    const reply = await send(method, path, body);
    expect([reply.status, reply.json.message]).toEqual([status, expect.stringContaining(message)]);
  });

  it('refuses a document of over 64 MiB', async () => {
    const reply = await send('PUT', `${G}/upstreams/big`, { document: 'x'.repeat(64 * 2 ** 20 + 1) });
    expect(reply).toMatchObject({ status: 400, json: { message: expect.stringContaining('64 MiB') } });
  });

  it('reads a body that was saved with a byte order mark', async () => {
    const reply = await send('PUT', G, '\ufeff{"description": "café"}\r\n');
    expect(reply).toMatchObject({ status: 200, json: { description: 'café' } });
  });

  it('keeps gateways apart, and deletes one with all that it holds', async () => {
    await stack.admin.put('/gateways/tenant', { name: 'Tenant', version: '2' });
    const gateway = await stack.admin.put('/gateways/tenant', { version: null });
    expect(gateway).toMatchObject({ name: 'Tenant', version: null, listing: 'tools' });

    const key = await stack.admin.post('/gateways/tenant/keys', { name: 'a', groups: ['*'] });
    expect(key.urls).toEqual({ mcp: gateway.urls.mcp, sse: `${gateway.urls.mcp}/sse` });
    expect(key.urls.mcp).toMatch(/\/api-gateway\/tenant\/mcp$/);
    expect((await stack.admin.request('DELETE', `${G}/keys/${key.id}`)).status).toBe(404);
    expect((await stack.admin.request('GET', '/gateways/tenant/tools/getOrder')).status).toBe(404);

    await stack.admin.delete('/gateways/tenant');
    expect((await readAll('/gateways')).map(({ id }) => id)).toEqual(['default']);
    await stack.admin.put('/gateways/tenant');
    expect(await readAll('/gateways/tenant/keys')).toEqual([]);
  });

  it('shows a key once, rotates it with an overlap, and revokes it for good', async () => {
    const { id, key: first } = await stack.createKey();
    const { key: second } = await stack.admin.post(`${G}/keys/${id}/rotate`, { overlapSeconds: 600 });
    await stack.settle();
    expect([await statusWith(first), await statusWith(second)]).toEqual([200, 200]);

    const { key: third } = await stack.admin.post(`${G}/keys/${id}/rotate`, { overlapSeconds: 0 });
    await stack.settle();
    expect(await Promise.all([first, second, third].map(statusWith))).toEqual([401, 401, 200]);
    await until('the last use', async () => (await stack.admin.get(`${G}/keys/${id}`)).lastUsedAt);

    await stack.admin.delete(`${G}/keys/${id}`);
    await stack.settle();
    expect(await statusWith(third)).toBe(401);
    expect((await stack.admin.request('POST', `${G}/keys/${id}/rotate`)).status).toBe(409);

    const keys = await readAll(`${G}/keys`);
    expect(keys).toEqual((await stack.admin.get(`${G}/keys`)).items);
    expect(keys.find((key) => key.id === id).status).toBe('revoked');
    expect(JSON.stringify([keys, await readAll('/changes')]) + stack.output).not.toMatch(/tg_[\w-]{43}/);
  });

  it("changes a key's terms, keeping every digit of an attribute", async () => {
    const { id, key } = await stack.createKey({ rateLimit: { calls: 100, perSeconds: 1 } });
    const patch = '{"attributes":{"userId":1874523690123456789},"rateLimit":null,"groups":["later"]}';
    const { json } = await send('PATCH', `${G}/keys/${id}`, patch);
    expect(json).toMatchObject({ rateLimit: null, warnings: ['There is no group "later" yet.'] });
    expect((await send('GET', `${G}/keys/${id}`, undefined)).text).toContain('"userId":1874523690123456789');

    await stack.admin.patch(`${G}/keys/${id}`, { expiresAt: '2020-01-01T00:00:00+08:00' });
    await stack.settle();
    expect(await statusWith(key)).toBe(401);
  });

  it('lists groups, and keeps one that another inherits', async () => {
    const base = await stack.admin.put(`${G}/groups/base`, { tools: ['get*', 'refnud'] });
    await stack.admin.put(`${G}/groups/heir`, { tools: [], inherits: ['base'] });
    expect(base.warnings).toEqual(['There is no tool "refnud" yet.']);
    expect(
      (await stack.admin.request('PUT', `${G}/groups/base`, { tools: [], inherits: ['heir'] })).status,
    ).toBe(400);
    expect((await stack.admin.request('DELETE', `${G}/groups/base`)).status).toBe(409);

    await stack.admin.delete(`${G}/groups/heir`);
    const { items } = await stack.admin.get(`${G}/groups`);
    expect(items.map(({ name }: any) => name)).toEqual(['*', 'orders:read', 'orders:write', 'base']);
  });

  it('sets and clears rules, and records who did so and why', async () => {
    const reason = { 'x-reason': Buffer.from('工单 42').toString('latin1') };
    await send('PATCH', `${G}/tools/refund`, { rolloutPercent: 5, guard: 'true' }, reason);
    const tool = await stack.admin.patch(`${G}/tools/refund`, { rolloutPercent: null });
    expect(tool.rules).toEqual({ guard: 'true' });
    expect((await stack.admin.get(`${G}/tools?search=FUN&source=orders`)).items).toMatchObject([
      { name: 'refund' },
    ]);

    expect((await stack.admin.get('/changes?gateway=default&limit=2')).items).toMatchObject([
      { action: 'tool.update', target: 'refund', reason: null, details: { rolloutPercent: null } },
      { action: 'tool.update', actor: 'admin', reason: '工单 42' },
    ]);
  });

  it('lists the calls of a gateway, and reads one', async () => {
    const key = await stack.createKey();
    const agent = await stack.connect(key);
    for (const orderId of ['A1', 'A2', 'A3'])
      await agent.callTool({ name: 'getOrder', arguments: { orderId } });

    const calls = await until('the audit rows', async () => {
      const found = await readAll(`${G}/calls`);
      return found.length === 3 && found;
    });
    const call = await stack.admin.get(`${G}/calls/${calls[0].id}`);
    expect(call).toMatchObject({ tool: 'getOrder', caller: key.id, status: 'succeeded' });
    expect((await stack.admin.get(`${G}/calls?traceId=${call.traceId}`)).items).toEqual([call]);
  });
});
