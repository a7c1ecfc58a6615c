import { randomBytes } from 'node:crypto';
import { chownSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  freePort,
  type Postgres,
  type RabbitMq,
  runToolgate,
  sendHttp,
  startPostgres,
  startRabbitMq,
  textOf,
  until,
} from '../../harness/index.js';
import { AdminClient } from '../../harness/product/admin-client.js';
import { Stack } from '../../harness/product/stack.js';
import { writeTools } from '../coded/project.js';
import { openShop, orders, READ, WRITE } from '../faults/shop.js';
import { type Certificate, issueCertificate } from './certificates.js';
import { Release } from './chart.js';

let certificate: Certificate;
let postgres: Postgres;
let broker: RabbitMq;
let release: Release;
let secret: Record<string, string>;
const stack = new Stack();

/** From here on, the server refuses any connection in the clear. */
async function requireTls({ cert, key }: Certificate) {
  const [{ data_directory: folder }] = await postgres.query('show data_directory');
  const { uid, gid } = statSync(folder);
  for (const [name, source] of Object.entries({ 'server.crt': cert, 'server.key': key })) {
    writeFileSync(join(folder, name), readFileSync(source), { mode: 0o600 });
    chownSync(join(folder, name), uid, gid);
  }
  writeFileSync(join(folder, 'pg_hba.conf'), 'hostssl all all 127.0.0.1/32 trust\n');
  await postgres.query('alter system set ssl = on');
  await postgres.query('select pg_reload_conf()');
  await until('PostgreSQL to refuse', () => postgres.query('select 1').then(() => false, Boolean));
}

/** A pod's own environment, but for what a pod has to itself: its address, its ports and its mounts. */
async function environmentOf(component: string) {
  const rendered = release.environment(component, secret);
  expect(rendered.NODE_EXTRA_CA_CERTS).toBe('/etc/toolgate/ca/ca.crt');
  return {
    TOOLGATE_ADMIN_TOKEN: undefined,
    ...rendered,
    TOOLGATE_HOST: '127.0.0.1',
    TOOLGATE_WORKER_PORT: undefined,
    TOOLGATE_METRICS_PORT: String(await freePort()),
    NODE_EXTRA_CA_CERTS: certificate.ca,
  };
}

async function startPod(component: string, portVariable: string) {
  return stack.startRole(release.container(component).args, portVariable, await environmentOf(component));
}

/** The queues that KEDA's scaler would read for a pool, by its own request. */
async function queuesOf(pool: string): Promise<any[]> {
  const { queueName, pageSize } = release.get('ScaledObject', pool).spec.triggers[0].metadata;
  const query = `page=1&use_regex=true&pagination=false&name=${encodeURIComponent(queueName)}&page_size=${pageSize}`;
  const headers = { authorization: `Basic ${btoa('monitor:password')}` };
  return (await sendHttp(`${broker.managementUrl}/api/queues/%2F?${query}`, { method: 'GET', headers })).json
    .items;
}

async function addMonitor() {
  const headers = { authorization: `Basic ${btoa('guest:guest')}` };
  const put = (path: string, body: object) =>
    sendHttp(`${broker.managementUrl}/api${path}`, { method: 'PUT', headers, body });
  await until('the management API', () =>
    put('/users/monitor', { password: 'password', tags: 'monitoring' }),
  );
  await put('/permissions/%2F/monitor', { configure: '^$', write: '^$', read: '^$' });
}

beforeAll(async () => {
  certificate = await issueCertificate();
  const tlsPort = await freePort();
  const settings = [
    `listeners.ssl.default = 127.0.0.1:${tlsPort}`,
    `ssl_options.cacertfile = ${certificate.ca}`,
    `ssl_options.certfile = ${certificate.cert}`,
    `ssl_options.keyfile = ${certificate.key}`,
  ];
  const tools = writeTools("[tool('visit', async ({ url }) => (await fetch(url)).text())]");
  [postgres, broker, release] = await Promise.all([
    startPostgres(),
    startRabbitMq({ management: true, settings }),
    Release.render({ pools: { desk: { tools } } }),
  ]);
  await Promise.all([requireTls(certificate), addMonitor()]);

  secret = {
    DATABASE_URL: postgres.url,
    AMQP_URL: `amqps://guest:guest@127.0.0.1:${tlsPort}`,
    TOOLGATE_SECRET_KEY: randomBytes(32).toString('hex'),
    TOOLGATE_ADMIN_TOKEN: randomBytes(32).toString('hex'),
    password: 'of the desk',
  };
  const [admin] = await Promise.all([
    startPod('admin', 'TOOLGATE_ADMIN_PORT'),
    startPod('edge', 'TOOLGATE_PORT'),
    startPod('worker-http', 'TOOLGATE_WORKER_PORT'),
    startPod('worker-desk', 'TOOLGATE_WORKER_PORT'),
  ]);
  stack.admin = new AdminClient(admin.url, secret.TOOLGATE_ADMIN_TOKEN!);
}, 600_000);
afterAll(() => Promise.all([stack.stop(), postgres?.kill(), broker?.kill()]));

describe("the chart's pods, with both services behind a private authority", () => {
  it('serve reads, writes and coded tools over TLS and quorum queues', async () => {
    const shop = await openShop(stack);
    const agent = await stack.connect(await stack.createKey());

    expect(textOf(await shop.read('A17'))).toContain('/orders/A17');
    expect(textOf(await shop.refund('A17'))).toContain('/refunds');
    expect(
      textOf(await agent.callTool({ name: 'visit', arguments: { url: `${shop.upstream.url}/visited` } })),
    ).toContain('/visited');

    expect(await queuesOf('worker-http')).toMatchObject([{ name: shop.queue, type: 'quorum' }]);
    const coded = { name: expect.stringContaining('/desk/visit/'), type: 'quorum' };
    expect(await queuesOf('worker-desk')).toMatchObject([coded, coded]);
    expect(await queuesOf('worker-finance')).toEqual([]);
  });

  it('show the autoscaler each coded call that runs or waits', async () => {
    const { upstream } = await openShop(stack);
    const agent = await stack.connect(await stack.createKey());
    const held = upstream.hold(READ);

    const visit = (order: string) =>
      agent.callTool({ name: 'visit', arguments: { url: `${upstream.url}/orders/${order}` } });
    const visits = Promise.all(orders(20).map(visit));

    const isBusy = ({ messages, messages_unacknowledged: running }: any) => messages === 20 && running === 16;
    await until('16 calls to run and 4 to wait', async () => (await queuesOf('worker-desk')).some(isBusy));
    held.release();
    expect((await visits).filter(({ isError }) => isError)).toEqual([]);
  });

  it('connect again when the broker drops them, and finish a write when told to stop', async () => {
    const shop = await openShop(stack);
    await broker.control('close_all_connections', 'Maintenance');
    const held = shop.upstream.hold(WRITE);
    const refund = shop.refund('A17');
    await held.received;

    const exits = stack.processes.map((pod) => pod.stop());
    for (const pod of stack.processes) await until('the drain', () => pod.output.includes('Stopping'));
    held.release();

    expect(textOf(await refund)).toContain('/refunds');
    expect(stack.output).toContain('Reconnected to RabbitMQ');
    expect((await Promise.all(exits)).map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  });

  it('refuse a certificate from another authority or for another name', async () => {
    const byName = (url = '') => url.replace('127.0.0.1', 'localhost');
    const stranger = { NODE_EXTRA_CA_CERTS: (await issueCertificate()).ca };
    const trustedDatabase = `${secret.DATABASE_URL}?sslmode=verify-full&sslrootcert=${certificate.ca}`;
    const cases = [
      [stranger, /\(DATABASE_URL\): .*certificate/],
      [{ ...stranger, DATABASE_URL: trustedDatabase }, /\(AMQP_URL\): .*certificate/],
      [{ DATABASE_URL: byName(secret.DATABASE_URL) }, /\(DATABASE_URL\): Hostname\/IP does not match/],
      [{ AMQP_URL: byName(secret.AMQP_URL) }, /\(AMQP_URL\): Hostname\/IP does not match/],
    ] as const;

    for (const [changes, message] of cases) {
      const { code, output } = await runToolgate(['worker'], {
        ...(await environmentOf('worker-http')),
        ...changes,
      });
      expect([code, output]).toEqual([1, expect.stringMatching(message)]);
    }
  });
});
