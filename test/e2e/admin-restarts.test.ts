import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { stackForTest } from '../harness/hooks.js';
import {
  Command,
  createDatabase,
  freePort,
  ORDERS_API,
  requestMcp,
  scratchFolder,
  sendHttp,
  type Stack,
  startProxy,
  startUpstream,
  until,
} from '../harness/index.js';

const G = '/gateways/default';

async function namesIn(stack: Stack, path: string): Promise<string[]> {
  return (await stack.admin.get(G + path)).items.map(({ name }: any) => name);
}

it('survives a kill during its very first start, and another after an acknowledged change', async () => {
  const env = { TOOLGATE_DATA_DIR: join(scratchFolder('crash'), 'data') };
  const ports = { TOOLGATE_PORT: String(await freePort()), TOOLGATE_ADMIN_PORT: String(await freePort()) };
  const first = new Command(['start'], { ...env, ...ports });
  onTestFinished(async () => {
    await first.kill();
  });
  await until('half a database', () => existsSync(join(env.TOOLGATE_DATA_DIR, 'postgres.new', 'base')));
  await first.kill();

  const stack = await stackForTest({ mode: 'embedded', env });
  await stack.admin.post(`${G}/keys`, { name: 'acknowledged', groups: [] });
  await stack.replaceEdge('SIGKILL');
  expect(await namesIn(stack, '/keys')).toEqual(['acknowledged']);
});

it("gives the demo's names up to an import, and leaves nothing of it after a crash", async () => {
  const stack = await stackForTest({ mode: 'embedded', args: ['--demo'] });
  const demoKey = await until('the demo key', () => /tg_[\w-]{43}/.exec(stack.output)?.[0]);
  const demoRequest = () =>
    requestMcp(stack.mcpUrl(), 'tools/list', {}, { authorization: `Bearer ${demoKey}` });
  const [name] = await namesIn(stack, '/tools');

  const document = JSON.stringify(ORDERS_API).replace('getOrder', name!);
  const { tools } = await stack.importApi('orders', document, { baseUrl: stack.admin.url });
  expect(tools.map((tool: any) => tool.name)).toEqual([name, 'refund']);
  const offered = (await demoRequest()).json.result.tools.map((tool: any) => tool.name);
  expect(offered).toContain(`demo_${name}`);
  expect(offered).not.toContain(name);
  expect((await stack.admin.request('PUT', `${G}/upstreams/demo`, {})).status).toBe(409);

  stack.edges[0]!.args.pop();
  await stack.replaceEdge('SIGKILL');
  expect([await namesIn(stack, '/upstreams'), await namesIn(stack, '/keys')]).toEqual([['orders'], []]);
  expect((await demoRequest()).status).toBe(401);
});

it("adds the demo beside a user's upstream of the same name, and removes it on a clean stop", async () => {
  const stack = await stackForTest({ mode: 'distributed', edges: 0, workers: 0 });
  await stack.importApi('demo', ORDERS_API, { baseUrl: stack.admin.url });

  const env = { TOOLGATE_ADMIN_PORT: String(await freePort()) };
  const demo = await stack.startRole(['start', '--demo'], 'TOOLGATE_PORT', env);
  expect(await namesIn(stack, '/upstreams')).toEqual(['demo', 'demo-2']);
  await demo.stop('SIGTERM');
  expect([await namesIn(stack, '/tools'), await namesIn(stack, '/keys')]).toEqual([
    ['getOrder', 'refund'],
    [],
  ]);
});

it('rotates the encryption key, and calls still carry their credentials', async () => {
  const [stack, upstream] = await Promise.all([stackForTest({ mode: 'embedded' }), startUpstream()]);
  onTestFinished(() => upstream.close());
  await stack.importApi('orders', ORDERS_API, {
    baseUrl: upstream.url,
    secretHeaders: { 'X-Key': 'sesame' },
  });
  const { env } = stack.edges[0]!;

  env.TOOLGATE_OTHER_SECRET_KEYS = env.TOOLGATE_SECRET_KEY;
  env.TOOLGATE_SECRET_KEY = randomBytes(32).toString('hex');
  await stack.replaceEdge();
  expect((await stack.admin.post('/encryption/rotate')).credentials).toEqual({ resealed: 1, unreadable: 0 });
  env.TOOLGATE_OTHER_SECRET_KEYS = undefined;
  await stack.replaceEdge();

  const agent = await stack.connect(await stack.createKey());
  await agent.callTool({ name: 'getOrder', arguments: { orderId: 'A17' } });
  expect(upstream.requests()).toMatchObject([{ headers: { 'x-key': 'sesame' } }]);
});

it('answers 503 and is not ready while the database is away, then recovers', async () => {
  const proxy = await startProxy((await createDatabase()).url);
  onTestFinished(() => proxy.close());
  const stack = await stackForTest({ edges: 0, workers: 0, env: { DATABASE_URL: proxy.url } });
  const readiness = async () => (await sendHttp(`${stack.admin.url}/readyz`)).status;

  proxy.cut();
  await until('the admin to notice', async () => (await readiness()) === 503);
  for (const [method, path] of [
    ['PUT', '/gateways/a'],
    ['GET', '/changes'],
  ] as const) {
    expect(await stack.admin.request(method, path)).toMatchObject({
      status: 503,
      json: { message: expect.stringContaining('The database is unavailable') },
    });
  }

  proxy.restore();
  await until('the admin to recover', async () => (await readiness()) === 200);
  expect(await stack.admin.put('/gateways/a')).toMatchObject({ id: 'a' });
});
