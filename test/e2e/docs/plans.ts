import { expect } from 'vitest';
import {
  call,
  callMessage,
  createDatabase,
  createVhost,
  newTrace,
  postMcp,
  textOf,
  until,
} from '../../harness/index.js';
import type { Reader } from './reader.js';
import { ORDERS } from './surroundings.js';

/**
 * What an example needs and what it must give. One in `sh`, `http`, `ts` or `js` runs even without a plan, and must
 * succeed. One in any other language fails without a plan that has `run`.
 */
export interface Plan {
  /** Words that only this example on its page holds. */
  has: string;
  /** Why it cannot run. */
  notRun?: string;
  /** The test that takes it by the same words and runs it, since it needs more than a gateway. */
  testedIn?: string;
  before?(reader: Reader): unknown;
  /** Code to put above and below a script. */
  given?: string;
  followedBy?: string;
  /** `previous` is what the example before it printed. */
  run?(reader: Reader, code: string, previous: string): Promise<string | void>;
  prints?: RegExp;
  after?(reader: Reader, output: string): unknown;
}

/** On any page, these are not run. */
export const NOT_RUN: [RegExp, string][] = [
  [/^(docker|helm|kubectl) /m, 'it needs a container engine or a cluster'],
  [/─▶/, 'it is a drawing'],
];

const AUSTEN = /Pride and Prejudice/;
const LIST = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
const A17 = { orderId: 'A17' };

/** For JSON that is the body of a request. */
const sentTo = (request: string) => (reader: Reader, code: string) => reader.http(`${request}\n${code}`);
const toOrders = sentTo('PUT /upstreams/orders');

/** Text that a command must print, line for line, though with any spacing and other lines between. */
const printedBy = (commands: string) => async (reader: Reader, code: string) => {
  const linesOf = (text: string) => text.split('\n').map((line) => line.replace(/\s+/g, ' ').trim());
  expect(linesOf(await reader.shell(commands))).toEqual(
    expect.arrayContaining(linesOf(reader.localize(code))),
  );
};

/** JSON in which "…" stands for any text. */
const pattern = (code: string) =>
  JSON.parse(code, (_, value) => (value === '…' ? expect.any(String) : value));

const sends =
  (headers: object, caller?: object) =>
  async (reader: Reader): Promise<void> => {
    await reader.call('getOrder', A17, caller);
    expect(reader.around.orders.requests('GET /orders/A17').at(-1)?.headers).toMatchObject(headers);
  };

const keyIn = (output: string) => /tg_[\w-]+/.exec(output)![0];
const toolsOf = async (reader: Reader, key: string) =>
  (await reader.ask(key, LIST)).tools.map(({ name }: any) => name);
const textOfCall = async (reader: Reader, ...rest: Parameters<Reader['call']>) =>
  textOf((await reader.call(...rest)).result);

export const PLANS: Record<string, Plan[]> = {
  'README.md': [
    { has: 'npm start', prints: /Toolgate is running/ },
    { has: 'curl', prints: AUSTEN },
    { has: 'import', prints: /Imported 4 tools as "orders"[^]*Bearer tg_/ },
    { has: 'npm test', notRun: 'it is what runs this test' },
  ],

  'docs/getting-started.md': [
    { has: 'npm pack', notRun: 'it installs for the whole machine; test/e2e/install does so under a prefix' },
    { has: 'toolgate start', prints: /Admin token[^]*Demo key/ },
    {
      has: 'toolgate import',
      after: async (reader, output) => expect(await toolsOf(reader, keyIn(output))).not.toContain('refund'),
    },
    { has: 'call getOrder', prints: /\/orders\/A17/, after: sends({ 'x-token': 'the-token-of-orders' }) },
    {
      has: 'keys create',
      after: async (reader, output) => expect(await toolsOf(reader, keyIn(output))).toContain('refund'),
    },
    { has: 'call refund', prints: /"amount":20[^]*refund +assistant +succeeded[^]*All is well/ },
  ],

  'docs/access.md': [
    { has: 'PUT /groups/support', prints: /"list\*"/ },
    {
      has: '"guard"',
      after: async (reader) => {
        const { result } = await reader.call(
          'refund',
          { ...A17, amount: 1 },
          { attributes: { level: 'plain' } },
        );
        expect(result.failure.code).toBe('TOOL_NOT_FOUND');
      },
    },
    {
      has: 'POST /keys',
      after: async (reader, output) =>
        expect(await toolsOf(reader, keyIn(output))).toEqual(
          expect.arrayContaining(['getOrder', 'listLoans']),
        ),
    },
    {
      has: '"inject"',
      after: async (reader) =>
        expect(
          await textOfCall(reader, 'listLoans', { userId: 'u1' }, { attributes: { userId: 'u9' } }),
        ).toContain('"userId":"u9"'),
    },
    {
      has: 'POST /explain',
      run: async (reader, code) => {
        await reader.http('PUT /groups/support { "tools": ["refund"] }');
        await reader.http('PATCH /tools/refund { "rolloutPercent": null }');
        const key = await reader.http(
          'POST /keys { "name": "desk", "groups": ["support"], "delegates": ["level"] }',
        );
        return reader.http(code.replace('…', JSON.parse(key).id));
      },
    },
    {
      has: '"allowed"',
      run: async (_, code, previous) => expect(JSON.parse(previous)).toMatchObject(pattern(code)),
    },
  ],

  'docs/admin-api.md': [
    {
      has: 'X-Reason',
      after: async ({ admin }) => expect((await admin.get('/changes')).items[0].reason).toBe('ticket 4711'),
    },
    {
      has: 'openapi-fetch',
      given: `const [baseUrl, token, gateway] = ['http://127.0.0.1:8778', process.env.TOOLGATE_ADMIN_TOKEN, 'default'];`,
      followedBy: 'console.log(data?.items.map(({ name }) => name));',
      prints: /getOrder/,
    },
  ],

  'docs/chat.md': [
    { has: 'npm start', prints: /Chat +http/ },
    {
      has: '"chatId"',
      before: ({ around }) =>
        around.model.script([call('queryOwnOrder', { orderId: 'A10086' })], 'It is late.'),
      prints: /It is late/,
      after: ({ around }) => expect(around.model.texts('tool').join()).toContain('Reading lamp'),
    },
  ],

  'docs/command-line.md': [
    { has: '--follow', prints: /Imported 4 tools[^]*\/orders\/A17[^]*Made the key[^]*STARTED/ },
    { has: '--dry-run', prints: /"limit":"5"[^]*GET http:\S+\/orders\/A17/ },
    { has: 'FINDING', run: printedBy('toolgate doctor') },
  ],

  'docs/configuration-as-code.md': [
    {
      has: 'toolgate export',
      before: (reader) =>
        reader.shell(
          'git init -q; git -c user.name=T -c user.email= commit -q --no-gpg-sign --allow-empty -m T',
        ),
      prints: /^Wrote toolgate.yaml.*\n(No changes.\n){2}$/,
    },
    {
      has: 'gateways:',
      run: (reader, code) => {
        Object.assign(reader.variables, {
          ORDERS_TOKEN: 'from-the-file',
          SUPPORT_BOT_KEY: `tg_${newTrace().traceId}`,
        });
        const { '/orders': _added, ...paths } = ORDERS.paths;
        reader.save('orders.json', JSON.stringify({ ...ORDERS, paths }));
        reader.save('toolgate.yaml', reader.localize(code));
        return reader
          .http('DELETE /upstreams/orders')
          .then(() => reader.shell('toolgate apply toolgate.yaml'));
      },
      after: async (reader) => {
        const result = await reader.ask(reader.variables.SUPPORT_BOT_KEY!, callMessage(1, 'findOrder', A17));
        expect(textOf(result)).toContain('/orders/A17');
        expect(reader.around.orders.requests().at(-1)!.headers.authorization).toBe('Bearer from-the-file');
      },
    },
    {
      has: '~ upstream',
      before: (reader) => reader.save('orders.json', JSON.stringify(ORDERS)),
      run: printedBy(`
        { sed s/5000/8000/ toolgate.yaml; echo '      - { name: night-batch, groups: ["orders:read"] }'; } > next.yaml
        toolgate apply next.yaml --dry-run`),
    },
    { has: 'Nothing was changed', run: printedBy('unset ORDERS_TOKEN; ! toolgate apply toolgate.yaml') },
  ],

  'docs/connecting.md': [
    {
      has: '"mcpServers"',
      run: async (reader, code) => {
        const printed = await reader.shell('toolgate keys create pasted --group orders:read');
        const configuration = JSON.parse(reader.localize(code).replace('<key>', keyIn(printed)));
        expect(JSON.parse(printed.slice(printed.indexOf('{')))).toEqual(configuration);
      },
    },
    { has: 'new Client', prints: AUSTEN },
    { has: 'curl', prints: AUSTEN },
  ],

  'docs/credentials.md': [
    {
      has: '"oauth2"',
      before: ({ around }) => around.orders.on('POST /oauth/token', { body: { access_token: 'granted' } }),
      run: toOrders,
      after: sends({ authorization: 'Bearer granted' }),
    },
    {
      has: '"login"',
      before: (reader) => {
        reader.around.orders.on('POST /auth/login', { body: { data: { accessToken: 'signed-in' } } });
        return toOrders(reader, '{ "oauth2": null }');
      },
      run: toOrders,
      after: sends({ authorization: 'Bearer signed-in' }),
    },
    {
      has: '"perCaller"',
      run: (reader, code) => toOrders(reader, code.replaceAll('…', 'secret')),
      after: sends(
        { 'x-app-key': 'secret', authorization: 'Bearer secret' },
        { attributes: { team: 'support' } },
      ),
    },
  ],

  'docs/deploying.md': [
    { has: 'done > .env', testedIn: 'test/e2e/deploy/compose.test.ts' },
    { has: 'caSecretName:', testedIn: 'test/e2e/deploy/chart.ts' },
    { has: 'upstream toolgate', testedIn: 'test/e2e/deploy/nginx.test.ts' },
  ],

  'docs/forwarding.md': [
    {
      has: '"successWhen"',
      before: ({ around }) =>
        around.orders.on('GET /orders', {
          body: { code: 0, data: { rows: [{ id: 1, title: 'Lamp', cost: 9 }] } },
        }),
      run: toOrders,
      after: async (reader) =>
        expect(await textOfCall(reader, 'listOrders')).toBe('[{"id":1,"title":"Lamp"}]'),
    },
  ],

  'docs/guarantees.md': [
    {
      has: '/settle',
      before: async (reader) => {
        reader.around.orders.on('POST /refunds', (_, response) => void response.destroy());
        reader.variables.CALL_ID = (await reader.call('refund', A17)).callId;
      },
      prints: /"ran":"no"/,
    },
  ],

  'docs/importing.md': [
    {
      has: 'Unknown argument',
      before: (reader) => {
        const lines = { type: 'array', items: { type: 'object', properties: { sku: { type: 'string' } } } };
        const properties = { olderThan: { type: 'string' }, lines, order: { enum: ['asc', 'desc'] } };
        const requestBody = { content: { 'application/json': { schema: { type: 'object', properties } } } };
        const tool = { method: 'POST', path: '/purge', description: 'Purges.', requestBody };
        return reader.admin.put('/gateways/default/upstreams/orders/tools/purge', tool);
      },
      run: printedBy(`
        ! toolgate call purge older_than=7d
        ! toolgate call purge 'lines:=[{ "sku": "a" }, { "sku": {} }]'
        ! toolgate call purge order=up`),
    },
    { has: '"asDeclared"', run: toOrders, prints: /"asDeclared":\["token"/ },
    { has: 'npm run corpus', notRun: 'it downloads and imports thousands of documents' },
  ],

  'docs/invoker.md': [
    {
      has: '"listing"',
      after: (reader) =>
        until('the short list', async () => (await toolsOf(reader, reader.variables.KEY!)).length === 3),
    },
  ],

  'docs/long-calls.md': [
    {
      has: '"approval"',
      after: async (reader) => {
        expect(await reader.call('refund', { ...A17, amount: 500 })).toMatchObject({ needsApproval: false });
        expect(await reader.call('refund', { ...A17, amount: 501 })).toMatchObject({ needsApproval: true });
      },
    },
    {
      has: 'call.awaiting_approval',
      run: async (reader, code) => {
        const event = JSON.parse(code);
        const { json, body, headers } = await until('the event', () =>
          reader.around.webhook.requests().find(({ json }) => json.type === event.type),
        );
        expect([json, json.data].map(Object.keys)).toEqual([event, event.data].map(Object.keys));
        Object.assign(reader.variables, { BODY: body.toString(), HEADERS: JSON.stringify(headers) });
      },
    },
    {
      has: 'standardwebhooks',
      given: 'const [rawBody, headers] = [process.env.BODY, JSON.parse(process.env.HEADERS)];',
      followedBy: 'console.log(event.data.tool);',
      prints: /refund/,
    },
  ],

  'docs/oauth.md': [
    {
      has: '"oauth"',
      after: async (reader) => {
        const claims = {
          aud: `${reader.urlOf('TOOLGATE_PORT')}/mcp`,
          sub: 'ann',
          scope: 'tools',
          roles: ['support'],
        };
        expect(await toolsOf(reader, await reader.around.provider.sign(claims))).toEqual([
          'refund',
          'getResult',
        ]);
      },
    },
  ],

  'docs/operating.md': [
    ...['pg_dump', 'pg_restore', 'tar --create', 'tar --extract'].map((has) => ({
      has,
      testedIn: 'test/e2e/deploy/data.test.ts',
    })),
    {
      has: 'move-to-postgres',
      run: async (reader, code) => {
        const [database, vhost] = await Promise.all([createDatabase(), createVhost()]);
        Object.assign(reader.variables, { NEW_DATABASE: database.url, NEW_BROKER: vhost.url });
        return reader.shell(`
          unset TOOLGATE_DATA_DIR TOOLGATE_ADMIN_TOKEN
          toolgate start; toolgate keys create kept --group '*'; kill $!; wait $!
          ${code.replace(/postgres:\/\/\S+/, '$NEW_DATABASE').replace(/amqp:\/\/\S+/, '$NEW_BROKER')}
          toolgate keys`);
      },
      prints: /Data +in PostgreSQL[^]*kept +active/,
    },
  ],

  'docs/tracing.md': [
    {
      has: 'OTEL_EXPORTER_OTLP_ENDPOINT',
      before: ({ variables }) => (variables.OTEL_BSP_SCHEDULE_DELAY = '50'),
      after: async (reader) => {
        const output = await reader.shell('toolgate import http://localhost:8080/v3/api-docs');
        await reader.ask(keyIn(output));
        const { spans } = reader.around.collector;
        const span = await until('a span', () => spans.find(({ name }) => name === 'tools/call getOrder'));
        reader.variables.TRACE_ID = span.traceId;
      },
    },
    {
      has: 'sum by',
      // Prometheus does not run here, so this checks the names alone.
      run: async (reader, code) => {
        await postMcp(
          reader.shared.mcpUrl(),
          callMessage(1, 'getOrder', A17),
          (await reader.shared.createKey()).headers,
        );
        const series = await (
          await fetch(`http://127.0.0.1:${reader.shared.env.TOOLGATE_METRICS_PORT}/metrics`)
        ).text();
        const labels = [...code.matchAll(/by \((\w+)\)|(\w+)!?="/g)].map(([, by, matched]) => by ?? matched);
        for (const metric of code.match(/toolgate_\w+/g)!)
          for (const label of labels)
            expect(series).toMatch(new RegExp(`^${metric}\\{[^}]*\\b${label}=`, 'm'));
      },
    },
    {
      has: '$TRACE_ID',
      before: ({ admin }) =>
        until('the row', async () => (await admin.get('/gateways/default/calls')).items[0]),
      prints: /"tool":"getOrder"/,
    },
  ],

  'docs/upstreams.md': [
    {
      has: 'documentUrl',
      run: (reader, code) => reader.shell(code.replace('…', 'secret')),
      prints: /"name":"getOrder"/,
      after: sends({ 'x-api-key': 'secret' }),
    },
    {
      has: '/stock/{sku}',
      run: sentTo('PUT /upstreams/orders/tools/getStock'),
      after: async (reader) =>
        expect(await textOfCall(reader, 'getStock', { sku: 'L1' })).toContain('/stock/L1'),
    },
  ],

  'docs/asking.md': [
    {
      has: 'cancelHold',
      after: async (reader) => {
        const source = `
          import { ToolTester } from 'toolgate/testing';
          import module from './example.js';
          const elicit = () => ({ action: 'accept', content: { sure: true } });
          const { text, logs } = await (await ToolTester.open(module)).call('cancelHold', {}, { elicit });
          console.log(text, logs.length);`;
        expect(await reader.script('use.js', source)).toBe('The hold is cancelled. 1\n');
      },
    },
  ],
  'docs/writing-tools.md': [
    {
      has: 'toolgate start',
      after: async (reader) =>
        expect(
          await textOfCall(
            reader,
            'queryOwnOrder',
            { orderId: 'A10086' },
            { attributes: { userId: 'alice' } },
          ),
        ).toContain('Reading lamp'),
    },
    {
      has: 'suggestNextBook',
      after: async (reader) => {
        const source = `
          import { ToolTester } from 'toolgate/testing';
          import module from './example.js';
          const tools = { findBooksByTitle: ({ title }) => [{ isbn: title.length }], recommendBooks: ({ isbn }) => isbn + 1 };
          console.log((await (await ToolTester.open(module)).call('suggestNextBook', { title: 'Emma' }, { tools })).text);`;
        expect(await reader.script('use.js', source)).toBe('5\n');
      },
    },
    {
      has: 'new ToolRegistry',
      given: "import { ToolTester } from 'toolgate/testing';",
      followedBy: `const tester = await ToolTester.open(registry);
        console.log(tester.list().length, await endOfDay(), tester.list().length);`,
      prints: /^1 undefined 0$/m,
    },
    { has: 'ToolTester', followedBy: 'console.log(value, failure);', prints: /Reading lamp.* undefined/ },
    {
      has: '--pool desk',
      before: ({ shared }) => shared.admin.put('/gateways/shop'),
      after: async ({ admin }) =>
        expect((await admin.get('/gateways/shop/tools')).items).toMatchObject([
          { name: 'queryOwnOrder', source: 'desk' },
        ]),
    },
  ],
};
