import { beforeAll, describe, expect, it } from 'vitest';
import { stackForSuite, stackForTest, upstreamForSuite } from '../harness/hooks.js';
import { type Agent, MODES, ORDERS_API, until } from '../harness/index.js';

const GATEWAY = '/gateways/default';

describe.each(MODES)('what an operator sees of calls, %s', (mode) => {
  const stack = stackForSuite({ mode, env: { TOOLGATE_JAEGER_URL: 'http://127.0.0.1:16686/' } });
  const upstream = upstreamForSuite();
  let agent: Agent;
  const getOrder = (orderId: string) => agent.callTool({ name: 'getOrder', arguments: { orderId } });
  const calls = (query: string) => stack.admin.get(`${GATEWAY}/calls?${query}`);
  const overviewWhen = (holds: (overview: any) => boolean, range = '1h') =>
    until('the overview', async () => {
      const overview = await stack.admin.get(`${GATEWAY}/overview?range=${range}`);
      return holds(overview) && overview;
    });

  beforeAll(async () => {
    upstream.on('GET /orders/missing', () => ({ status: 404 }));
    upstream.on('GET /orders/broken', () => ({ status: 500 }));
    await stack.importApi('orders', ORDERS_API, { baseUrl: upstream.url, maxConcurrency: 2 });
    agent = await stack.connect(await stack.createKey());

    await agent.callTool({ name: 'refund', arguments: { orderId: 'A1' } });
    for (const orderId of ['A1', 'A2', 'A3', 'A4', 'missing', 'broken']) await getOrder(orderId);
    await until('the audit', async () => (await calls('')).items.length === 7);
  });

  it.each(['15m', '1h', '24h', '7d'])("tells a service's errors from a caller's, over %s", async (range) => {
    const { total, series, upstreams } = await overviewWhen((seen) => seen.total.calls === 7, range);

    expect(total).toMatchObject({ errors: 1, refusals: 1, p50Ms: expect.any(Number) });
    expect(series.reduce((sum: number, step: any) => sum + step.calls, 0)).toBe(7);
    expect(upstreams).toMatchObject([{ name: 'orders', state: 'degraded' }]);
  });

  it("shows nothing of another gateway's", async () => {
    await stack.admin.put('/gateways/other');
    expect(await stack.admin.get('/gateways/other/overview')).toMatchObject({
      total: { calls: 0 },
      pools: [],
    });
  });

  it('finds a rare call a few rows at a time, and each call once', async () => {
    const pages = [await calls('tool=refund&searchLimit=2')];
    while (pages.at(-1).nextCursor)
      pages.push(await calls(`tool=refund&searchLimit=2&cursor=${pages.at(-1).nextCursor}`));

    expect(pages.map(({ items }) => items.length)).toEqual([0, 0, 0, 1]);
  });

  it('filters calls by failure and by time', async () => {
    expect((await calls('code=UPSTREAM_ERROR')).items).toMatchObject([
      { httpStatus: 500 },
      { httpStatus: 404 },
    ]);
    const { items } = await calls('');
    expect((await calls(`until=${items[5].startedAt}`)).items).toMatchObject([{ tool: 'refund' }]);
  });

  it('counts the calls that run and wait, until they end', async () => {
    const held = upstream.hold('GET /orders/slow');
    const replies = Promise.all(Array.from({ length: 5 }, () => getOrder('slow')));

    const { pools } = await overviewWhen((seen) => seen.pools[0].waiting === 3);
    expect(pools).toEqual([{ name: 'http', workers: 1, running: 2, waiting: 3 }]);

    held.release();
    await replies;
    await overviewWhen((seen) => seen.pools[0].running === 0);
  });

  it('says when an upstream is paused, or its pool has no worker', async () => {
    const stateAfter = async (settings: object) => {
      await stack.admin.put(`${GATEWAY}/upstreams/orders`, settings);
      return (await stack.admin.get(`${GATEWAY}/overview`)).upstreams[0].state;
    };
    expect(await stateAfter({ paused: true })).toBe('paused');
    expect(await stateAfter({ paused: null, pool: 'nobody' })).toBe('no workers');
  });

  it('says where Jaeger is', async () => {
    expect(await stack.admin.get('/installation')).toMatchObject({ jaegerUrl: 'http://127.0.0.1:16686' });
  });
});

it('counts a process as a worker of every pool whose tools it has', async () => {
  const stack = await stackForTest({ mode: 'embedded', args: ['--demo'] });

  expect((await stack.admin.get(`${GATEWAY}/overview`)).pools).toMatchObject([
    { name: 'demo', workers: 1 },
    { name: 'http', workers: 1 },
  ]);
});
