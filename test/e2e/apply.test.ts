import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stackForSuite } from '../harness/hooks.js';
import { ORDERS_API } from '../harness/index.js';

/** Nothing is called in these tests. */
const ORDERS = { document: JSON.stringify(ORDERS_API), baseUrl: 'http://orders.invalid' };

const stack = stackForSuite({ edges: 0, workers: 0 });
let gateways = 0;

function newGateway() {
  const id = `g${++gateways}`;
  return {
    id,
    path: `/gateways/${id}`,
    apply: (entry: object, query = '') =>
      stack.admin.post(`/configuration/apply?${query}`, { gateways: { [id]: entry } }),
    refusal: async (entry: object) =>
      (await stack.admin.request('POST', '/configuration/apply', { gateways: { [id]: entry } })).json,
    exported: async () => (await stack.admin.get(`/configuration?gateway=${id}`)).configuration.gateways[id],
  };
}

function documentWith(change: (paths: any) => void) {
  const document = structuredClone(ORDERS_API);
  change(document.paths);
  return { ...ORDERS, document: JSON.stringify(document) };
}

it('removes what the file leaves out only when it prunes', async () => {
  const { apply, exported } = newGateway();
  await apply({
    description: 'Shop',
    upstreams: { orders: { ...ORDERS, timeoutMs: 99 }, spare: { baseUrl: ORDERS.baseUrl } },
    tools: {
      refund: { approval: true },
      ping: { upstream: 'orders', definition: { method: 'GET', path: '/ping', description: 'Ping' } },
    },
    groups: { base: { tools: [] }, heir: { tools: [], inherits: ['base'] } },
    keys: [{ name: 'bot', groups: ['*'] }],
  });
  const bare = { upstreams: { orders: ORDERS } };

  const kept = await apply(bare);
  expect(kept.changes).toEqual([]);
  const unlisted = kept.unlisted.filter(({ kind }) => kind !== 'gateway').map(({ name }) => name);
  expect(unlisted.sort()).toEqual(['base', 'bot', 'heir', 'orders', 'ping', 'refund', 'spare']);

  await apply(bare, 'prune=true');
  expect(await exported()).toEqual({
    upstreams: { orders: { ...ORDERS, baseUrl: `${ORDERS.baseUrl}/` } },
    keys: [expect.objectContaining({ name: 'bot', revoked: true })],
  });
});

it('revives nothing by omission, even when it prunes', async () => {
  const { apply, path } = newGateway();
  const leaked = `tg_${'r'.repeat(43)}`;
  const keys = ['revoked', 'expired', 'rotated'].map((name) => ({
    name,
    groups: ['*'],
    secret: name === 'rotated' ? leaked : undefined,
  }));
  const entry = { upstreams: { orders: ORDERS }, tools: { refund: {}, getOrder: {} }, keys };
  await apply(entry);
  const ids = Object.fromEntries(
    (await stack.admin.get(`${path}/keys`)).items.map(({ name, id }) => [name, id]),
  );

  await stack.admin.delete(`${path}/keys/${ids.revoked}`);
  await stack.admin.patch(`${path}/keys/${ids.expired}`, { expiresAt: '2020-01-01T00:00:00Z' });
  await stack.admin.post(`${path}/keys/${ids.rotated}/rotate`, { overlapSeconds: 0 });
  await stack.admin.patch(`${path}/tools/refund`, { enabled: false });
  await stack.admin.delete(`${path}/tools/getOrder`);
  await stack.admin.put(`${path}/upstreams/orders`, { paused: true });
  const before = await stack.admin.get(path);

  const { changes, warnings } = await apply(entry, 'prune=true');

  expect(changes).toEqual([]);
  expect(await stack.admin.get(path)).toEqual(before);
  expect(warnings.join('\n')).toMatch(
    /getOrder: It is deleted[^]*revoked: It is revoked[^]*rotated: It keeps its secret/,
  );
});

it('does not let a standing "enabled: true" lift a hold that came later', async () => {
  const { apply, path, exported } = newGateway();
  const tools = { refund: { enabled: true, inject: { reason: '"support"' } } };
  await apply({ upstreams: { orders: ORDERS }, tools });
  const orders = documentWith(
    (paths) => delete paths['/refunds'].post.requestBody.content['application/json'].schema.properties.reason,
  );

  const { warnings } = await apply({ upstreams: { orders }, tools });

  expect(warnings.join()).toContain('It stays off');
  expect(await stack.admin.get(`${path}/tools/refund`)).toMatchObject({ enabled: false });
  const copy = newGateway();
  await copy.apply(await exported());
  expect(await stack.admin.get(`${copy.path}/tools/refund`)).toMatchObject({
    enabled: false,
    holds: [expect.stringContaining('reason')],
  });
});

it("swaps two names, and each group's permission stays with its operation", async () => {
  const { apply, path } = newGateway();
  await apply({ upstreams: { orders: ORDERS }, groups: { readers: { tools: ['getOrder'] } } });

  await apply({
    tools: {
      refund: { upstream: 'orders', operation: 'GET /orders/{orderId}' },
      getOrder: { upstream: 'orders', operation: 'POST /refunds' },
    },
  });

  expect(await stack.admin.get(`${path}/tools/refund`)).toMatchObject({ method: 'GET' });
  expect(await stack.admin.get(`${path}/groups/readers`)).toMatchObject({ tools: ['refund'] });
});

it('gives clashing operations the names that they had, whatever the order of the imports', async () => {
  const [original, copy] = [newGateway(), newGateway()];
  await original.apply({ upstreams: { zebra: ORDERS, alpha: ORDERS } });

  await copy.apply(await original.exported());

  expect(await stack.admin.get(`${copy.path}/tools/getOrder`)).toMatchObject({ source: 'zebra' });
  expect(await copy.exported()).toEqual(await original.exported());
});

it('keeps credentials that the file repeats when the upstream moves, and stores no reference as a secret', async () => {
  const { apply, path, exported, refusal } = newGateway();
  const basic = { username: 'ada', password: 'hunter2' };
  await apply({ upstreams: { orders: { ...ORDERS, basic } } });

  await apply({ upstreams: { orders: { ...ORDERS, basic, baseUrl: 'http://moved.invalid' } } });

  expect(await stack.admin.get(`${path}/upstreams/orders`)).toMatchObject({ credentials: ['basic'] });
  expect((await refusal(await exported())).message).toContain('still names a variable');
});

it('does not let credentials follow a document to an origin that the file does not name', async () => {
  const { apply, path, refusal } = newGateway();
  const servedAt = (url: string) => ({
    document: JSON.stringify({ ...ORDERS_API, servers: [{ url }] }),
    secretHeaders: { 'X-Token': 'hunter2' },
  });
  await apply({ upstreams: { orders: servedAt('http://orders.invalid') } });
  const moved = servedAt('http://moved.invalid');

  expect((await refusal({ upstreams: { orders: moved } })).message).toContain('Give the baseUrl');

  await apply({ upstreams: { orders: { ...moved, baseUrl: 'http://moved.invalid' } } });
  expect(await stack.admin.get(`${path}/upstreams/orders`)).toMatchObject({ credentials: ['secretHeaders'] });
});

it('exports each setting as it was applied, and applies that to another gateway', async () => {
  const [original, copy] = [newGateway(), newGateway()];
  const entry = {
    oauth: { issuer: 'http://issuer.invalid', scopes: ['mcp'], groups: { 'orders:read': 'true' } },
    upstreams: { orders: { paused: true, asDeclared: ['orderId'], maxWaiting: 7, auditPayloads: true } },
    tools: { getOrder: { cacheSeconds: 5 }, refund: { approval: true, approvalSeconds: 77 } },
  };
  await original.apply({ ...entry, upstreams: { orders: { ...ORDERS, ...entry.upstreams.orders } } });

  await copy.apply(await original.exported());

  expect(await copy.exported()).toMatchObject(entry);
});

const optional = <T>(fields: Record<string, fc.Arbitrary<T>>) => fc.record(fields, { requiredKeys: [] });
const rules = optional<unknown>({
  enabled: fc.boolean(),
  approval: fc.constantFrom(true, 'args.orderId == "A17"', null),
  rolloutPercent: fc.constantFrom(0, 50, null),
  injectHeaders: fc.constant({ 'X-User': 'caller.id' }),
});
const entries = fc
  .record({
    settings: optional<unknown>({
      description: fc.constantFrom('订单', '', null),
      listing: fc.constantFrom('tools', 'invoker'),
    }),
    upstream: optional<unknown>({
      paused: fc.boolean(),
      pool: fc.constantFrom('http', 'far', null),
      timeoutMs: fc.constantFrom(10, null),
    }),
    names: fc.shuffledSubarray(['getOrder', 'refund', 'other'], { minLength: 2, maxLength: 2 }),
    rules: fc.tuple(rules, rules, rules),
    hasPing: fc.boolean(),
    groups: fc.shuffledSubarray(['one', 'two', 'three']),
    keys: fc.uniqueArray(
      fc.record(
        {
          name: fc.constantFrom('a', 'b', 'c'),
          groups: fc.subarray(['*', 'one']),
          revoked: fc.boolean(),
          expiresAt: fc.constantFrom('2020-01-01T08:00:00+08:00', '2999-01-01T00:00:00Z', null),
          attributes: fc.constantFrom({}, { tier: 'gold' }),
        },
        { requiredKeys: ['name', 'groups'] },
      ),
      { selector: ({ name }) => name },
    ),
  })
  .map(({ settings, upstream, names, rules: [read, write, ping], hasPing, groups, keys }) => ({
    ...settings,
    upstreams: { orders: { ...ORDERS, ...upstream } },
    tools: {
      [names[0]!]: { upstream: 'orders', operation: 'GET /orders/{orderId}', ...read },
      [names[1]!]: { upstream: 'orders', operation: 'POST /refunds', ...write },
      ...(hasPing && {
        ping: {
          upstream: 'orders',
          definition: { method: 'get', path: '/ping', description: 'Ping' },
          ...ping,
        },
      }),
    },
    // Each inherits from the one before it, so one file often reverses another's chain.
    groups: Object.fromEntries(
      groups.map((name, index) => [
        name,
        { tools: [names[index % 2]], inherits: groups.slice(0, index).slice(-1) },
      ]),
    ),
    keys,
  }));

it('from any state: does what its dry run said, then nothing, and exports what rebuilds the result', async () => {
  const property = fc.asyncProperty(entries, entries, async (first, second) => {
    const [gateway, copy] = [newGateway(), newGateway()];
    await gateway.apply(first);
    const before = await gateway.exported();

    const planned = await gateway.apply(second, 'prune=true&dryRun=true');
    expect(await gateway.exported()).toEqual(before);
    const { changes } = await gateway.apply(second, 'prune=true');
    expect(changes).toEqual(planned.changes);
    const after = await gateway.exported();
    expect(changes.length > 0).toBe(JSON.stringify(after) !== JSON.stringify(before));

    const { revision } = await stack.admin.get(gateway.path);
    await gateway.apply(second, 'prune=true');
    await gateway.apply(after, 'prune=true');
    expect(await stack.admin.get(gateway.path)).toMatchObject({ revision });

    await stack.admin.delete(gateway.path);
    await copy.apply(after);
    expect(await copy.exported()).toEqual(after);
  });
  await fc.assert(property, { seed: 8778, numRuns: Number(process.env.APPLY_RUNS ?? 8) });
}, 300_000);

it('deletes the gateways that the file leaves out only when told to, and never the default one', async () => {
  const [{ apply, id }, other] = [newGateway(), newGateway()];
  await other.apply({});

  await apply({}, 'prune=true');
  expect(await stack.admin.get(other.path)).toMatchObject({ id: other.id });

  await apply({}, 'pruneGateways=true');
  expect((await stack.admin.get('/gateways')).items.map((gateway) => gateway.id)).toEqual(['default', id]);
});

it('applies its own export of a renamed operation whose method is not in capitals', async () => {
  const gateway = newGateway();
  const additionalOperations = { Purge_2: { operationId: 'purge', responses: {} } };
  const document = { ...ORDERS_API, openapi: '3.2.0', paths: { '/cache': { additionalOperations } } };
  await stack.importApi('orders', document, { gateway: gateway.id, baseUrl: ORDERS.baseUrl });
  await stack.admin.patch(`${gateway.path}/tools/purge`, { name: 'flush' });

  const exported = await gateway.exported();

  expect(exported.tools.flush.operation).toBe('Purge_2 /cache');
  expect((await gateway.apply(exported)).changes).toEqual([]);
});
