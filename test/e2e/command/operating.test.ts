import { afterAll, beforeAll, expect, it } from 'vitest';
import {
  Command,
  freePort,
  ORDERS_API,
  runToolgate,
  type Stack,
  startProxy,
  createDatabase,
  createVhost,
  startStack,
  startUpstream,
  until,
  type Upstream,
} from '../../harness/index.js';

let stack: Stack;
let upstream: Upstream;

beforeAll(async () => {
  [stack, upstream] = await Promise.all([startStack({ mode: 'embedded' }), startUpstream()]);
  await stack.importApi('orders', ORDERS_API, {
    baseUrl: upstream.url,
    secretHeaders: { 'X-Token': 's3cret-token' },
  });
  await stack.admin.patch('/gateways/default/tools/refund', {
    approval: true,
    description: '退款\n\u001b[2Jfake  row',
  });
  await stack.createKey({ name: '客服机器人', groups: ['orders:read'] });
  upstream.on('GET /orders/A17', {
    body: '{"id":9007199254740993}',
    headers: { 'content-type': 'application/json' },
  });
  upstream.on('GET /orders/loud', {
    body: '\u001b]0;title\u0007hello',
    headers: { 'content-type': 'text/plain' },
  });
  upstream.on('GET /orders/gone', { status: 404, body: { message: 'No such order' } });
  upstream.on('POST /refunds', { body: { refunded: true } });
});
afterAll(() => Promise.all([stack.stop(), upstream.close()]));

async function json(...args: string[]) {
  return JSON.parse((await stack.cli(...args, '--json')).output);
}

it('lists tools as text, and says which a key sees', async () => {
  const [list, seen, shown] = await Promise.all([
    stack.cli('tools'),
    json('tools', '--as', '客服机器人'),
    stack.cli('tools', 'show', 'getOrder'),
  ]);

  expect(list.output.split('\n')).toEqual([
    'NAME      KIND   SOURCE  OPERATION              DESCRIPTION',
    expect.stringMatching(/^getOrder  read   orders  GET \/orders\/\{orderId\}  Look up/),
    'refund    write  orders  POST /refunds          退款 \ufffd[2Jfake  row',
    '',
  ]);
  expect(seen).toMatchObject([
    { name: 'getOrder', allowed: true },
    { name: 'refund', allowed: false },
  ]);
  expect(shown.output).toMatch(/orderId +string +yes +An order number/);
});

it.concurrent.each<[string[], number, RegExp]>([
  [['getOrder', 'orderId=A17', '--as', '客服机器人'], 0, /^\{"id":9007199254740993\}\n$/],
  [['getOrder', '{"orderId":"loud"}'], 0, /^\ufffd\]0;title\ufffdhello\n$/],
  [['getOrder', 'orderId=dry', '--dry-run'], 0, /^GET http:.*\/orders\/dry\n(?![^]*s3cret)/],
  [['getOrder', 'orderId=gone'], 5, /No such order[^]*UPSTREAM_ERROR \(ran: yes\)/],
  [['refund', 'orderId=A17', '--as', '客服机器人'], 5, /TOOL_NOT_FOUND \(ran: no\)/],
  [['refund', 'limit=5'], 5, /limit=… sends text.* write limit:=…/],
  [['getOrder', 'orderId'], 1, /is not name=text/],
  [['getOrder', '--as', 'nobody'], 1, /No key has that name/],
])('answers "call %s" with the exit code %i', async (args, exitCode, answer) => {
  const { code, output } = await stack.cli('call', ...args);
  expect([code, output]).toEqual([exitCode, expect.stringMatching(answer)]);
});

it('finds a failed call, and shows why it failed', async () => {
  const [call] = await until('the audit row', async () => {
    const calls = await json('calls', '--status', 'failed', '--tool', 'getOrder');
    return calls.length > 0 && calls;
  });
  expect((await stack.cli('calls', 'show', call.id)).output).toMatch(
    /Failure +UPSTREAM_ERROR: HTTP 404[^]*upstream [\d.]+ ms/,
  );
});

it('follows a call from its approval by a named approver to its end', async () => {
  const env = { ...stack.env, TOOLGATE_URL: stack.admin.url };
  const follower = new Command(['calls', '--follow', '--tool', 'refund'], env);
  const { token } = await json('tokens', 'create', 'grace', '--role', 'approver');
  const asGrace = (...args: string[]) => runToolgate(args, { ...env, TOOLGATE_ADMIN_TOKEN: token });

  const asked = await stack.cli('call', 'refund', 'orderId=A17');
  const [, id = ''] = /approvals approve (\S+)/.exec(asked.output) ?? [];
  expect(asked.code).toBe(6);
  await until('the waiting call', () => new RegExp(`${id}.*awaiting`).test(follower.output));
  expect((await asGrace('approvals')).output).toMatch(new RegExp(`${id}[^]*"orderId": "A17"`));

  expect(await asGrace('approvals', 'approve', id)).toMatchObject({ code: 0 });

  await until('its end', () => new RegExp(`${id}.*succeeded`).test(follower.output));
  await follower.stop();
  expect(await stack.admin.get(`/gateways/default/calls/${id}`)).toMatchObject({ decidedBy: 'grace' });
  expect(await asGrace('tools', 'disable', 'refund')).toMatchObject({ code: 4 });
});

it('makes, rotates and revokes a key by its name', async () => {
  const terms = [
    '--group',
    'orders:read',
    '--attribute',
    'tier:=2',
    '--rate-limit',
    '5/10s',
    '--expires',
    '1d',
  ];
  const made = await json('keys', 'create', 'batch', ...terms);
  expect(made).toMatchObject({
    attributes: { tier: 2 },
    rateLimit: { calls: 5, perSeconds: 10 },
    expiresAt: expect.any(String),
  });

  expect((await stack.cli('keys', 'rotate', 'batch', '--overlap', '0')).output).toMatch(
    /no longer works[^]*Bearer tg_/,
  );
  expect(await json('keys', 'revoke', 'batch')).toMatchObject({ id: made.id, status: 'revoked' });
  expect((await stack.cli('keys')).output).toMatch(/^客服机器人 {2}active .*\nbatch {7}revoked /m);
});

it('lists a write whose outcome is unknown, until it is settled', async () => {
  await stack.admin.patch('/gateways/default/tools/refund', { approval: null });
  await stack.settle();
  upstream.on('POST /refunds', (_request, response) => void response.destroy());
  expect((await stack.cli('call', 'refund', 'orderId=A18')).output).toContain('(ran: maybe)');
  const [{ id }] = await json('approvals');

  const settled = await json('approvals', 'settle', id, '--ran', 'no', '--note', 'Not in the books.');

  expect(settled).toMatchObject({
    status: 'failed',
    ran: 'no',
    decidedBy: 'admin',
    note: 'Not in the books.',
  });
  expect(await json('approvals')).toEqual([]);
});

it('lists and revokes a token by its name, and takes no span without a unit', async () => {
  const create = ['tokens', 'create', 'ada', '--role', 'viewer', '--expires'];
  expect(await stack.cli(...create, '90')).toMatchObject({ code: 1, output: expect.stringContaining('90d') });
  const { token } = await json(...create, '90d');
  expect((await stack.cli('tokens')).output).toMatch(/^ada +viewer +active /m);

  expect(await json('tokens', 'revoke', 'ada')).toMatchObject({ status: 'revoked' });

  const env = { ...stack.env, TOOLGATE_URL: stack.admin.url, TOOLGATE_ADMIN_TOKEN: token };
  expect(await runToolgate(['tools'], env)).toMatchObject({
    code: 4,
    output: expect.stringContaining('revoked'),
  });
});

it('says how to fix a missing edge and worker, an upstream that is down, and a lost broker and database', async () => {
  const [database, vhost] = await Promise.all([createDatabase(), createVhost()]);
  const [postgres, broker] = await Promise.all([startProxy(database.url), startProxy(vhost.url)]);
  const ailing = await startStack({
    edges: 0,
    workers: 0,
    env: {
      DATABASE_URL: postgres.url,
      AMQP_URL: broker.url,
      TOOLGATE_EDGE_URL: `http://127.0.0.1:${await freePort()}`,
    },
  });
  try {
    await ailing.importApi('orders', ORDERS_API, { baseUrl: `http://127.0.0.1:${await freePort()}` });
    const { code, output } = await ailing.cli('doctor');
    expect(code).toBe(5);
    expect(output).toMatch(
      /ok +database[^]*ok +broker[^]*fix +workers http +Run "toolgate worker[^]*fix +edge +Run "toolgate edge[^]*ECONNREFUSED[^]*Start the service/,
    );

    postgres.cut();
    broker.cut();
    await until('both losses', async () =>
      /Start PostgreSQL[^]*Start RabbitMQ/.test((await ailing.cli('doctor')).output),
    );
  } finally {
    await ailing.stop();
    await Promise.all([postgres.close(), broker.close(), database.drop(), vhost.drop()]);
  }
  expect(await ailing.cli('doctor')).toMatchObject({
    code: 3,
    output: expect.stringContaining('toolgate start'),
  });
});
