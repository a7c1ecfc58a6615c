import { beforeEach, describe, expect, it } from 'vitest';
import { stackForSuite, upstreamForSuite } from '../harness/hooks.js';
import { textOf, type Upstream } from '../harness/index.js';

/** From lines such as `GET /users listUsers userId header:X-Tenant`. */
function api(...operations: string[]): string {
  const paths: Record<string, Record<string, object>> = {};
  for (const line of operations) {
    const [method = '', path = '', operationId, ...names] = line.split(' ');
    const parameters = names.map((name) => ({
      name: name.replace('header:', ''),
      in: name.startsWith('header:') ? 'header' : 'query',
      schema: { type: 'string' },
    }));
    (paths[path] ??= {})[method.toLowerCase()] = { operationId, summary: path, parameters, responses: {} };
  }
  return JSON.stringify({ openapi: '3.0.3', info: { title: 'Shop' }, servers: [{ url: '/v1' }], paths });
}

const stack = stackForSuite({ mode: 'embedded' });
const upstream = upstreamForSuite();
const other = upstreamForSuite();
let gateway: string;
let G: string;
let gateways = 0;

const put = (body: object, name = 'shop') => stack.admin.put(`${G}/upstreams/${name}`, body);
const load = (...operations: string[]) => put({ document: api(...operations), baseUrl: upstream.url });
const agentWith = async (...groups: string[]) => stack.connect(await stack.createKey({ gateway, groups }));
const namesFor = async (group = '*') =>
  (await agentWith(group)).toolNames().then((names) => names.filter((name) => name !== 'getResult'));
const call = async (name: string, args = {}) => (await agentWith('*')).callTool({ name, arguments: args });
const pathOf = async (name: string) => JSON.parse(textOf(await call(name))).path;
const argumentsOf = async (name: string) =>
  Object.keys(
    (await (await agentWith('*')).listTools()).find((tool) => tool.name === name).inputSchema.properties,
  );

beforeEach(async () => {
  gateway = `tenant-${++gateways}`;
  G = `/gateways/${gateway}`;
  await stack.admin.put(G);
  upstream.reset();
  other.reset();
});

describe('a safe reading', () => {
  it('is overridden by a setting, with no new document, while the credential still goes', async () => {
    const secretHeaders = { Token: 'a secret' };
    await put({ document: api('GET /invitations invitation token'), baseUrl: upstream.url, secretHeaders });
    expect(await argumentsOf('invitation')).toEqual([]);

    await put({ asDeclared: ['GET /invitations token'] });
    await call('invitation', { token: 'abc' });
    expect(upstream.requests()).toMatchObject([
      { url: '/v1/invitations?token=abc', headers: { token: 'a secret' } },
    ]);

    await put({ asDeclared: null });
    expect(await argumentsOf('invitation')).toEqual([]);
  });
});

describe("a knife4j gateway's groups", () => {
  it('are called under their context paths, also after their documents are read again', async () => {
    upstream.on('GET /doc.html', { body: '<!DOCTYPE html><div id="app"></div>' });
    const urls = ['books', 'users'].map((name) => ({ url: `/${name}/v3/api-docs`, contextPath: `/${name}` }));
    upstream.on('GET /v3/api-docs/swagger-config', { body: { urls } });
    upstream.on('GET /books/v3/api-docs', { body: api('GET /list books') });
    upstream.on('GET /users/v3/api-docs', { body: api('GET /list users').replace('/v1', '/users') });
    await put({ documentUrl: `${upstream.url}/doc.html` });
    await put({ secretHeaders: { Token: 'a secret' } });

    expect([await pathOf('books'), await pathOf('users')]).toEqual(['/books/v1/list', '/users/list']);
  });
});

describe('names', () => {
  it('stay with their operations when springfox renumbers them', async () => {
    await load('GET /books listUsingGET', 'GET /users listUsingGET_1');
    await stack.admin.put(`${G}/groups/readers`, { tools: ['listUsingGET'] });
    await load('GET /audits listUsingGET', 'GET /books listUsingGET_1', 'GET /users listUsingGET_2');

    expect(await namesFor('readers')).toEqual(['listUsingGET']);
    expect(await pathOf('listUsingGET')).toBe('/v1/books');
    expect(await pathOf('shop_listUsingGET')).toBe('/v1/audits');
  });

  it('of an operation that has gone pass on only by an edit, and without its permissions', async () => {
    await load('GET /books list');
    await stack.admin.put(`${G}/groups/readers`, { tools: ['list'] });
    await load();
    await load('GET /salaries list');
    expect(await namesFor('readers')).toEqual([]);

    const refusal = await stack.admin.request('PATCH', `${G}/tools/shop_list`, { name: 'list' });
    expect(refusal).toMatchObject({ status: 409, text: expect.stringContaining('readers') });
    await stack.admin.delete(`${G}/groups/readers`);
    await stack.admin.patch(`${G}/tools/shop_list`, { name: 'list' });
    await load('GET /salaries list', 'GET /books books');
    expect([await pathOf('list'), await pathOf('books')]).toEqual(['/v1/salaries', '/v1/books']);
  });

  it('that two upstreams share leave both usable', async () => {
    await load('GET /books list');
    await put({ document: api('GET /users list'), baseUrl: other.url }, 'people');
    expect([await pathOf('list'), await pathOf('people_list')]).toEqual(['/v1/books', '/v1/users']);
  });

  it('leave every group when their upstream is deleted', async () => {
    await load('GET /books list');
    await stack.admin.put(`${G}/groups/readers`, { tools: ['list', 'get*'] });
    await stack.admin.delete(`${G}/upstreams/shop`);
    await load('GET /salaries list');

    expect((await stack.admin.get(`${G}/groups/readers`)).tools).toEqual(['get*']);
    expect([await namesFor(), await namesFor('readers')]).toEqual([['list'], []]);
  });
});

describe('a re-import', () => {
  it("shows its diff in a dry run, keeps an operator's edits, and rolls back", async () => {
    await load('GET /books list', 'POST /books add');
    await stack.admin.put(`${G}/groups/readers`, { tools: ['list'] });
    await stack.admin.patch(`${G}/tools/list`, { name: 'listBooks', description: 'Mine', timeoutMs: 5000 });

    const document = api('GET /books list page', 'DELETE /books wipe');
    const preview = await put({ document }, 'shop?dryRun=true');
    expect(preview.diff).toEqual({
      added: [{ name: 'wipe', method: 'DELETE', path: '/books' }],
      removed: [{ name: 'add', method: 'POST', path: '/books' }],
      changed: [{ name: 'listBooks', method: 'GET', path: '/books', changes: ['argument added: page'] }],
    });
    expect(await namesFor()).toEqual(['add', 'listBooks']);

    expect(await put({ document })).toEqual(preview);
    expect([await namesFor(), await namesFor('readers')]).toEqual([['listBooks'], ['listBooks']]);
    expect((await stack.admin.get(`${G}/tools/listBooks`)).rules).toEqual({
      description: 'Mine',
      timeoutMs: 5000,
    });
    await stack.admin.patch(`${G}/tools/wipe`, { enabled: true });
    expect(await namesFor()).toEqual(['listBooks', 'wipe']);

    await stack.admin.post(`${G}/upstreams/shop/rollback`);
    expect([await namesFor(), await argumentsOf('listBooks')]).toEqual([['add', 'listBooks'], []]);
    expect((await stack.admin.get(`${G}/upstreams/shop/versions`)).items).toMatchObject([
      { version: 2, serving: false },
      { version: 1, serving: true, title: 'Shop', toolCount: 2 },
    ]);
  });

  it('changes nothing when it is repeated, or when it fails', async () => {
    const body = {
      document: api('GET /books list'),
      baseUrl: upstream.url,
      secretHeaders: { 'X-Key': 'sesame' },
    };
    await put(body);
    const before = [await stack.admin.get(G), await stack.admin.get('/changes?limit=1')];

    await put(body);
    expect(
      (await stack.admin.request('PUT', `${G}/upstreams/shop`, { document: '{', timeoutMs: 1 })).status,
    ).toBe(400);
    expect([await stack.admin.get(G), await stack.admin.get('/changes?limit=1')]).toEqual(before);
    expect(await pathOf('list')).toBe('/v1/books');
  });

  it('switches off a tool whose injected argument has gone, until its rule is mended', async () => {
    await load('GET /orders list userId');
    await stack.admin.patch(`${G}/tools/list`, { inject: { userId: 'caller.id' } });
    const { tools } = await load('GET /orders list customer');
    expect(tools).toMatchObject([{ enabled: false, holds: ['Its injected argument "userId" has gone.'] }]);
    expect((await stack.admin.request('PATCH', `${G}/tools/list`, { enabled: true })).status).toBe(400);

    await stack.admin.patch(`${G}/tools/list`, { enabled: true, inject: { customer: 'caller.id' } });
    expect(await argumentsOf('list')).toEqual([]);
  });

  it('reports its safe readings, and does not bring a deleted tool back on', async () => {
    const operations = ['GET /actuator/env env', 'GET /books list'];
    const { tools } = await load(...operations);
    expect(tools[0]).toMatchObject({ enabled: false, notes: [expect.stringContaining('actuator')] });

    await stack.admin.delete(`${G}/tools/list`);
    await load(...operations);
    expect(await namesFor()).toEqual([]);
  });
});

describe('settings', () => {
  it("change without a document, and a new baseUrl keeps the document's base path", async () => {
    await put({ document: api('GET /books list'), baseUrl: `${upstream.url}/old`, timeoutMs: 5000 });
    const reply = await put({ baseUrl: other.url, inject: { usr: 'caller.id' } });
    expect(reply.upstream).toMatchObject({
      version: 1,
      settings: { baseUrl: `${other.url}/v1`, timeoutMs: 5000 },
    });
    expect(reply.warnings).toEqual(['inject: no tool of this upstream has the argument "usr".']);

    await call('list');
    expect(other.requests('GET /v1/books')).toHaveLength(1);
  });

  it('withdraw the parameters that the gateway comes to fill, and offer them again', async () => {
    await load('GET /books list token header:X-Tenant header:X-User page');
    await put({ secretQuery: { TOKEN: 'sesame' }, injectHeaders: { 'x-tenant': 'gateway' } });
    await stack.admin.patch(`${G}/tools/list`, { injectHeaders: { 'x-user': 'caller.id' } });
    expect(await argumentsOf('list')).toEqual(['page']);

    await put({ secretQuery: null, injectHeaders: null });
    expect(await argumentsOf('list')).toEqual(['token', 'X-Tenant', 'page']);
    await stack.admin.patch(`${G}/tools/list`, { injectHeaders: null });
    expect(await argumentsOf('list')).toEqual(['token', 'X-Tenant', 'X-User', 'page']);
  });
});

describe('credentials', () => {
  const secretHeaders = { 'X-Key': 'open-sesame' };
  const keysSentTo = (service: Upstream) => service.requests().map(({ headers }) => headers['x-key']);

  it("fetch a knife4j page's groups, are kept when omitted, and are never shown", async () => {
    upstream.on('GET /doc.html', { body: '<html></html>' });
    upstream.on('GET /swagger-resources', { body: [{ url: '/docs/a' }, { url: '/docs/b' }] });
    upstream.on('GET /docs/a', { body: api('GET /books list') });
    upstream.on('GET /docs/b', { body: api('GET /users list') });
    const documentUrl = `${upstream.url}/doc.html`;

    const replies = [await put({ documentUrl, secretHeaders }), await put({ documentUrl })];
    expect([await pathOf('list'), await pathOf('shop_list')]).toEqual(['/v1/books', '/v1/users']);
    expect(new Set(keysSentTo(upstream))).toEqual(new Set(['open-sesame']));

    replies.push(await stack.admin.get(`${G}/upstreams`), await stack.admin.get('/changes'));
    expect(replies[2].items).toMatchObject([{ credentials: ['secretHeaders'], toolCount: 2 }]);
    expect(JSON.stringify(replies) + stack.output).not.toContain('open-sesame');
  });

  it.each(['documentUrl', 'baseUrl', 'document'])('do not follow a %s to another origin', async (field) => {
    const at = ({ url }: Upstream) => api('GET /books list').replace('/v1', url);
    other.on('GET /docs', { body: at(other) });
    await put({ document: at(upstream), secretHeaders });

    const move = { documentUrl: `${other.url}/docs`, baseUrl: other.url, document: at(other) }[field];
    const reply = await put({ [field]: move });
    await call('list');
    expect(reply).toMatchObject({
      upstream: { credentials: [] },
      warnings: [expect.stringContaining('origin changed')],
    });
    expect(new Set(keysSentTo(other))).toEqual(new Set([undefined]));
  });
});

describe('a hand-written tool', () => {
  const stock = {
    method: 'get',
    path: '/v1/stock/{sku}',
    description: 'How many are in stock',
    parameters: [
      { name: 'sku', in: 'path', required: true, schema: { type: 'string' } },
      { name: 'key', in: 'query', schema: { type: 'string' } },
    ],
  };

  it('needs no document, follows its credentials, and keeps its identity', async () => {
    await put({ baseUrl: upstream.url });
    await put(stock, 'shop/tools/stock');
    await put({ secretQuery: { key: 'sesame' } });
    expect(await argumentsOf('stock')).toEqual(['sku']);
    await call('stock', { sku: 'A1' });
    expect(upstream.requests().map(({ url }) => url)).toEqual(['/v1/stock/A1?key=sesame']);

    const moved = await stack.admin.request('PUT', `${G}/upstreams/shop/tools/stock`, {
      ...stock,
      method: 'DELETE',
    });
    expect(moved.status).toBe(409);
    await stack.admin.delete(`${G}/tools/stock`);
    expect(await namesFor()).toEqual([]);
  });

  const secret = { method: 'GET', path: '/files/secret', description: 'Guarded' };
  const [files, mine] = [() => load('GET /files/** files'), () => put(secret, 'shop/tools/secret')];
  const written = () => put({ ...secret, path: '/files/**' }, 'shop/tools/files');
  it.each([
    ['an earlier import', files, mine],
    ['a later import', mine, files],
    ['another hand-written tool', mine, written],
  ])('is out of the reach of a wildcard from %s', async (_source, first, second) => {
    await put({ baseUrl: upstream.url + '/v1' });
    await first();
    await second();
    expect(await namesFor()).toEqual(['secret']);
    expect((await stack.admin.get(`${G}/tools/files`)).notes).toContain(
      'Its wildcard reaches GET /files/secret too, so it is switched off.',
    );
    expect((await put({ timeoutMs: 5000 })).diff.changed).toEqual([]);

    await stack.admin.patch(`${G}/tools/files`, { enabled: true });
    await first();
    await second();
    expect(await namesFor()).toEqual(['files', 'secret']);
  });

  it('outlives imports, and wins over the same operation in a document', async () => {
    await load('GET /books list');
    await put({ method: 'GET', path: '/users', description: 'Mine' }, 'shop/tools/users');
    const { skipped } = await load('GET /books list', 'GET /users listUsers');
    expect(skipped).toMatchObject([{ path: '/users', reason: expect.stringContaining('hand-written') }]);
    expect(await namesFor()).toEqual(['list', 'users']);
  });
});
