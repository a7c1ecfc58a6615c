import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import {
  callMessage,
  freePort,
  ORDERS_API,
  postMcp,
  runToolgate,
  scratchFolder,
  type Stack,
  startStack,
  startUpstream,
  until,
  type Upstream,
} from '../../harness/index.js';
import { outsideEnvironment } from '../../harness/system/environment.js';
import { PROJECT_ROOT } from '../../harness/system/folders.js';
import { execute } from '../../harness/system/program.js';

const folder = scratchFolder('import');
let upstream: Upstream;
let stack: Stack;

beforeAll(async () => {
  [upstream, stack] = await Promise.all([startUpstream(), startStack()]);
});
afterAll(() => Promise.all([stack?.stop(), upstream?.close()]));

function save(name: string, content: string | Buffer): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function documentWith(summary: string, method = 'get'): string {
  const paths = { '/books': { [method]: { operationId: 'books', summary, responses: {} } } };
  return JSON.stringify({ ...ORDERS_API, servers: [{ url: upstream.url }], paths });
}

it('imports a file with its secret headers, and makes a read-only key the first time only', async () => {
  const path = save('Orders v2.json', JSON.stringify(ORDERS_API));
  const args = ['import', '-H', 'X-Till: a:b', '-H', 'X-Shop: 7', path, '--base-url', upstream.url];

  const { output } = await stack.cli(...args);

  expect(output).toMatch(/getOrder +read +GET \/orders\/\{orderId}\nrefund +write +POST \/refunds/);
  expect(output).toContain('Imported 2 tools as "Orders-v2"');
  const headers = { authorization: /Bearer [^"]+/.exec(output)![0] };
  const call = (name: string) => postMcp(stack.mcpUrl(), callMessage(1, name, { orderId: 'A17' }), headers);
  await until('the key to work', async () => (await call('getOrder')).status === 200);
  expect(upstream.requests()[0]!.headers).toMatchObject({ 'x-till': 'a:b', 'x-shop': '7' });
  expect((await call('refund')).json.error.code).toBe(-32_602);

  expect((await stack.cli(...args)).output).toMatch(
    /^Calls go to .*\nThey carry the given X-Till and X-Shop\.\n.*\(no change\)\.\n$/,
  );
  expect((await stack.admin.get('/gateways/default/keys')).items).toHaveLength(1);
});

it('lists only what a second import changes, and says that the service gets no credentials', async () => {
  await stack.admin.put('/gateways/again');
  const run = (document: string) =>
    stack.cli('import', save('again.json', document), '--gateway', 'again', '--base-url', upstream.url);
  await run(JSON.stringify(ORDERS_API));

  const { output } = await run(JSON.stringify(ORDERS_API).replace('"reason"', '"cause"'));

  expect(output).toMatch(/^refund +write +POST \/refunds\n(  .*\n)*  argument added: cause\n/);
  expect(output).not.toContain('getOrder');
  expect(output).toContain('no credentials. If the service needs some, import it again with -H');
});

it('changes nothing in a dry run, whatever DATABASE_URL the shell holds', async () => {
  const { TOOLGATE_ADMIN_TOKEN } = stack.env;
  const env = { TOOLGATE_ADMIN_TOKEN, TOOLGATE_URL: stack.admin.url, DATABASE_URL: 'mysql://localhost/shop' };

  const { output } = await runToolgate(['import', save('dry.json', documentWith('Books')), '--dry-run'], env);

  expect(output).toContain('Would import 1 tool as "dry"');
  expect((await stack.admin.request('GET', '/gateways/default/upstreams/dry')).status).toBe(404);
});

it('does not replace one service by another whose file has the same name, unless it is named', async () => {
  await stack.admin.put('/gateways/twins');
  const orders = JSON.stringify({ ...ORDERS_API, servers: [{ url: upstream.url }] });
  const run = (document: string, ...options: string[]) =>
    stack.cli('import', save('swagger.json', document), '--gateway', 'twins', ...options);
  expect((await run(orders)).output).toContain(`Calls go to ${upstream.url}\n`);

  expect(await run(documentWith('Books'))).toMatchObject({
    code: 1,
    output: expect.stringContaining('would lose 2 tools'),
  });
  expect(await stack.admin.get('/gateways/twins/upstreams/swagger')).toMatchObject({ toolCount: 2 });

  expect((await run(documentWith('Books'), '--name', 'swagger')).output).toMatch(/^refund +removed$/m);
});

it('makes no key that could call nothing', async () => {
  const { output } = await stack.cli('import', save('writes.json', documentWith('Add', 'post')));

  expect(output).toContain('A key needs the group "writes:write"');
});

it.each([
  ['utf-16', () => Buffer.from(`\ufeff${documentWith('Bücher')}`, 'utf16le'), []],
  ['latin', () => Buffer.from(documentWith('Bücher'), 'latin1'), ['--encoding', 'windows-1252']],
])('reads a file in %s', async (gateway, bytes, options) => {
  await stack.admin.put(`/gateways/${gateway}`);

  const { output } = await stack.cli(
    'import',
    save('books.json', bytes()),
    '--json',
    '--gateway',
    gateway,
    ...options,
  );

  expect(JSON.parse(output).tools).toMatchObject([{ name: 'books' }]);
  expect(JSON.stringify(await stack.admin.get(`/gateways/${gateway}/tools/books`))).toContain('Bücher');
});

it.concurrent.each([
  ['import - --name piped', 'utf16le', /Imported 1 tool as "piped"/],
  ['import -', 'latin1', /standard input is not utf-8 text/],
  ['apply -', 'latin1', /standard input is not utf-8 text/],
  ['call books -', 'latin1', /standard input is not utf-8 text/],
] as const)('reads the input of "%s" in %s as it would a file', async (args, encoding, answer) => {
  const input = Buffer.from(`${encoding === 'utf16le' ? '\ufeff' : ''}${documentWith('Bücher')}`, encoding);
  const env = outsideEnvironment({ ...stack.env, TOOLGATE_URL: stack.admin.url });
  const command = [join(PROJECT_ROOT, 'dist/apps/cli/src/main.js'), ...args.split(' ')];

  const running = execute(process.execPath, command, { env });
  running.child.stdin!.end(input);

  const { stdout, stderr } = await running.catch((failure) => failure);
  expect(stdout + stderr).toMatch(answer);
});

it.concurrent.each<[string, () => string[], RegExp]>([
  ['a missing file', () => [join(folder, 'absent.json')], /Cannot read .*absent\.json/],
  ['another encoding', () => [save('gbk.json', Buffer.from([0xca, 0xe9]))], /not utf-8 text.*--encoding/],
  ['an unknown encoding', () => [save('a.json', '{}'), '--encoding', 'morse'], /morse is not a known/],
  ['a file that is no API', () => [save('b.json', '{"name":"shop"}')], /OpenAPI/],
  ['a header with no name', () => [save('c.json', '{}'), '-H', 'secret'], /--header takes/],
  [
    'an unknown gateway',
    () => [save('d.json', documentWith('Books')), '--gateway', 'absent'],
    /gateway "absent"/,
  ],
])('names the cause for %s', async (_what, args, cause) => {
  const { code, output } = await stack.cli('import', ...args());

  expect([code, output]).toEqual([1, expect.stringMatching(cause)]);
  expect(output).toMatch(/^toolgate: .*\n$/);
});

it.concurrent.each<[string, () => Promise<object> | object, RegExp, number]>([
  ['no token', () => ({ TOOLGATE_ADMIN_TOKEN: undefined }), /no admin token/, 4],
  ['a wrong token', () => ({ TOOLGATE_ADMIN_TOKEN: 'a-token-that-is-wrong' }), /token is wrong/, 4],
  [
    'no server',
    async () => ({ TOOLGATE_URL: `http://127.0.0.1:${await freePort()}` }),
    /Cannot reach.*ECONNREFUSED/,
    3,
  ],
  ['the MCP port', () => ({ TOOLGATE_URL: stack.edges[0]!.url }), /not as the admin API/, 3],
])('says what is wrong with %s', async (what, settings, cause, exitCode) => {
  const env = { ...stack.env, TOOLGATE_URL: stack.admin.url, ...(await settings()) };

  const { code, output } = await runToolgate(['import', save(what, '{}')], env);

  expect([code, output]).toEqual([exitCode, expect.stringMatching(cause)]);
});
