import { readFileSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { Agent as Dispatcher, fetch as undiciFetch } from 'undici';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import {
  connectAgent,
  freePort,
  type Key,
  ORDERS_API,
  scratchFolder,
  type Stack,
  startStack,
  startUpstream,
  textOf,
  type Transport,
  TRANSPORTS,
  until,
  type Upstream,
} from '../../harness/index.js';
import { IS_ROOT } from '../../harness/system/folders.js';
import { provide } from '../../harness/system/install.js';
import { accepts } from '../../harness/system/ports.js';
import { Program } from '../../harness/system/program.js';
import { READ, WRITE } from '../faults/shop.js';
import { type Certificate, issueCertificate } from './certificates.js';
import { example } from '../docs/pages.js';

const NGINX = {
  name: 'nginx',
  variable: 'TOOLGATE_TEST_NGINX',
  paths: ['sbin/nginx', 'bin/nginx'],
  systemPrefixes: () => ['/usr'],
  condaPackage: 'nginx',
  debianPackage: 'nginx',
};
const GET_ORDER = { name: 'getOrder', arguments: { orderId: 'A17' } };

let upstream: Upstream;
let stack: Stack;
let key: Key;
let nginx: Program;
let dispatcher: Dispatcher;
let origin: string;
let accessLog: string;

const fetch = (url: string | URL, init?: RequestInit) =>
  undiciFetch(url, { ...(init as object), dispatcher }) as unknown as Promise<Response>;

/** The manual's configuration, with only its addresses and files replaced. */
async function startNginx(port: number, { cert, key: privateKey }: Certificate): Promise<Program> {
  const folder = scratchFolder('nginx');
  accessLog = join(folder, 'access.log');
  const [first, second] = stack.edges.map(({ url }) => new URL(url).host);
  const site = example('docs/deploying.md', 'upstream toolgate')
    .replace('10.0.0.11:8777', first!)
    .replace('10.0.0.12:8777', second!)
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replace('/etc/nginx/toolgate.crt', cert)
    .replace('/etc/nginx/toolgate.key', privateKey)
    .replace('/var/log/nginx/toolgate.log', accessLog);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (use) => `${use}_temp_path ${use};`,
  );
  // Started by root, its workers would become a user who cannot write here.
  const user = IS_ROOT ? `user ${userInfo().username} root;` : '';
  writeFileSync(
    join(folder, 'nginx.conf'),
    `${user} daemon off; pid nginx.pid; events {} http { access_log off; ${temporary.join(' ')}\n${site}}`,
  );

  const { program } = await provide(NGINX);
  const started = new Program(program, ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr']);
  await started.waitFor('nginx', () => accepts(port));
  return started;
}

async function connect(transport: Transport) {
  const url = `${origin}/ai/${transport === 'sse' ? 'sse' : 'mcp'}`;
  const agent = await connectAgent(url, transport, { headers: key.headers, fetch });
  onTestFinished(() => agent.close());
  return agent;
}

/** The edge that each logged request ended at. */
function edgesLogged(): string[] {
  return readFileSync(accessLog, 'utf8').match(/(?<= POST .*)\S+$/gm) ?? [];
}

beforeAll(async () => {
  const [port, certificate] = [await freePort(), await issueCertificate()];
  origin = `https://127.0.0.1:${port}`;
  dispatcher = new Dispatcher({ connect: { ca: readFileSync(certificate.ca) } });
  upstream = await startUpstream();
  stack = await startStack({ edges: 2, env: { TOOLGATE_PUBLIC_URL: `${origin}/ai` } });
  await stack.importApi('orders', ORDERS_API, { baseUrl: upstream.url });
  key = await stack.createKey();
  nginx = await startNginx(port, certificate);
}, 600_000);
beforeEach(() => upstream.reset());
afterAll(() => Promise.all([nginx?.kill(), stack?.stop(), upstream?.close(), dispatcher?.destroy()]));

describe.each(TRANSPORTS)(
  '%s through nginx, under a prefix, with a request to each edge in turn',
  (transport) => {
    it('lists and calls on both edges', async () => {
      const agent = await connect(transport);
      const earlier = edgesLogged().length;

      expect(await agent.toolNames()).toEqual(['getOrder', 'refund', 'getResult']);
      for (const orderId of ['A1', 'A2', 'A3', 'A4'])
        expect(textOf(await agent.callTool({ name: 'refund', arguments: { orderId } }))).toContain(orderId);

      expect(upstream.requests(WRITE)).toHaveLength(4);
      expect(new Set(edgesLogged().slice(earlier)).size).toBe(2);
    });

    it('passes progress on before the result, from either edge', async () => {
      const agent = await connect(transport);

      for (const _edge of stack.edges) {
        const held = upstream.hold(READ);
        expect(textOf(await agent.callTool(GET_ORDER, { onprogress: () => held.release() }))).toContain(
          'A17',
        );
      }
    });

    it('cancels a call', async () => {
      const agent = await connect(transport);
      const held = upstream.hold(READ);
      const controller = new AbortController();
      void agent.callTool(GET_ORDER, { signal: controller.signal }).catch(() => {});
      const [, traceId] = String((await held.received).headers.traceparent).split('-');

      controller.abort();

      await held.aborted;
      const row = async () => (await stack.admin.get(`/gateways/default/calls?traceId=${traceId}`)).items[0];
      expect((await until('the audit row', row)).code).toBe('CANCELLED');
    });

    it('tells of a changed list', async () => {
      const agent = await connect(transport);
      const watch = await agent.watchTools();

      // A 2025 client opens its stream in the background, and does not say when.
      let round = 0;
      await until('the notification', async () => {
        if (watch.changes > 0) return true;
        await stack.admin.patch('/gateways/default/tools/refund', { description: `${transport} ${round++}` });
      });

      await stack.settle();
      expect((await agent.listTools())[1].description).toContain(transport);
    });
  },
);

describe("the manual's nginx configuration", () => {
  it('takes a body near the limit', async () => {
    const reason = 'x'.repeat(4 * 2 ** 20 - 2000);

    await (await connect('http-2026')).callTool({ name: 'refund', arguments: { orderId: 'A17', reason } });

    expect(upstream.requests(WRITE)[0]!.json.reason).toHaveLength(reason.length);
  });

  it('keeps a key in the query out of the access log', async () => {
    const agent = await connectAgent(`${origin}/ai/sse?api_key=${key.key}`, 'sse', { fetch });
    const streams = () => readFileSync(accessLog, 'utf8').split('GET /ai/sse').length;
    const earlier = streams();
    expect(textOf(await agent.callTool(GET_ORDER))).toContain('A17');
    await agent.close();

    await until('the line of the stream', () => streams() > earlier);
    expect(readFileSync(accessLog, 'utf8')).not.toContain(key.key);
  });

  it('serves the OAuth metadata at both of its addresses', async () => {
    await stack.admin.put('/gateways/default', { oauth: { issuer: upstream.url, groups: {} } });
    await stack.settle();

    for (const path of [
      '/ai/.well-known/oauth-protected-resource/mcp',
      '/.well-known/oauth-protected-resource/ai/mcp',
    ])
      expect(await (await fetch(origin + path)).json()).toMatchObject({ resource: `${origin}/ai/mcp` });
  });

  it('sends no write again when an edge is killed, and goes on with the session at the other', async () => {
    const agent = await connect('http-2025');
    const refund = (orderId: string) => agent.callTool({ name: 'refund', arguments: { orderId } });
    const held = upstream.hold(WRITE);
    const refunds = Promise.allSettled(['A1', 'A2', 'A3', 'A4'].map(refund));
    await until('the writes', () => upstream.requests(WRITE).length === 4);

    await stack.edges[0]!.kill();
    held.release();

    expect(new Set((await refunds).map(({ status }) => status))).toEqual(new Set(['fulfilled', 'rejected']));
    for (const orderId of ['A5', 'A6']) expect(textOf(await refund(orderId))).toContain(orderId);
    expect(upstream.requests(WRITE)).toHaveLength(6);
  });
});
