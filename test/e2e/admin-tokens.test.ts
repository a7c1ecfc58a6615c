import { expect, it } from 'vitest';
import { stackForSuite, upstreamForSuite } from '../harness/hooks.js';
import { ORDERS_API } from '../harness/index.js';
import { AdminClient } from '../harness/product/admin-client.js';

const stack = stackForSuite();
const upstream = upstreamForSuite();

async function issue(name: string, role: string, terms = {}) {
  const issued = await stack.admin.post('/tokens', { name, role, ...terms });
  return { ...issued, client: new AdminClient(stack.admin.url, issued.token) };
}

it('serves every described route, and holds each to its least role', async () => {
  const roles = ['viewer', 'approver', 'admin'];
  const clients = await Promise.all(roles.map(async (role) => (await issue(`every-${role}`, role)).client));
  const { paths } = await clients[0].get('/openapi.json');
  const changesOpenToOthers: string[] = [];

  for (const [template, operations] of Object.entries<Record<string, any>>(paths)) {
    const path = template.replace('/api', '').replace(/\{\w+\}/g, '-none-');
    for (const [method, { operationId, 'x-least-role': least }] of Object.entries(operations)) {
      if (method !== 'get' && least !== 'admin') changesOpenToOthers.push(`${operationId} ${least}`);
      for (const [rank, client] of clients.entries()) {
        const { status, text } = await client.request(method.toUpperCase(), path);
        expect(status === 403, `${operationId} as ${roles[rank]}`).toBe(rank < roles.indexOf(least));
        expect(text, operationId).not.toMatch(/Cannot (GET|PUT|POST|PATCH|DELETE)/);
      }
    }
  }
  expect(changesOpenToOthers.sort()).toEqual([
    'Calls_approve approver',
    'Calls_deny approver',
    'Calls_settle approver',
    'Explanation_explain viewer',
  ]);
});

it('names who made a change, and who decided a call', async () => {
  const [ada, li] = [await issue('ada@example.com', 'admin'), await issue('李雷', 'approver')];
  expect(await li.client.get('/me')).toEqual({ name: '李雷', role: 'approver' });
  expect(await stack.admin.get('/me')).toEqual({ name: 'admin', role: 'admin' });

  await stack.importApi('orders', ORDERS_API, { baseUrl: upstream.url });
  await ada.client.patch('/gateways/default/tools/refund', { approval: true });
  const { items } = await li.client.get('/changes?limit=1');
  expect(items).toMatchObject([{ actor: 'ada@example.com', action: 'tool.update' }]);

  const agent = await stack.connect(await stack.createKey());
  const result: any = await agent.callTool({ name: 'refund', arguments: { orderId: 'A17' } });
  const call = `/gateways/default/calls/${result._meta['toolgate/pending'].callId}`;
  expect(await li.client.post(`${call}/deny`)).toMatchObject({ decidedBy: '李雷' });
});

it('keeps only a hash, and ends a revoked token with its next request', async () => {
  const { id, token, client } = await issue('pipeline', 'admin');
  await client.get('/me');
  expect(await stack.admin.get(`/tokens/${id.toUpperCase()}`)).toMatchObject({
    lastUsedAt: expect.any(String),
  });

  await stack.admin.delete(`/tokens/${id}`);
  await stack.admin.delete(`/tokens/${id}`);

  expect(await client.request('GET', '/me')).toMatchObject({
    status: 401,
    json: { message: 'The admin token is revoked.' },
  });
  const changes = await stack.query('select * from admin_changes where target = $1 order by id', [id]);
  expect(changes.map(({ action }) => action)).toEqual(['token.create', 'token.revoke']);
  const stored = JSON.stringify([changes, await stack.query('select * from admin_tokens')]);
  expect(stored + stack.output).not.toContain(token);
  expect((await issue('pipeline', 'viewer')).status).toBe('active');
});

it('refuses an expired token', async () => {
  const { client } = await issue('bygone', 'viewer', { expiresAt: '2020-01-01T00:00:00Z' });
  expect((await client.request('GET', '/me')).json.message).toBe('The admin token is expired.');
});

it('lets no two live tokens, and no token and the first, share a name in the audit', async () => {
  await issue('grace', 'viewer');
  for (const name of ['Grace', 'ADMIN']) {
    expect((await stack.admin.request('POST', '/tokens', { name, role: 'admin' })).status).toBe(409);
  }
});
