import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import {
  ORDERS_API,
  sendHttp,
  type Stack,
  startStack,
  startUpstream,
  until,
  type Upstream,
} from '../harness/index.js';
import { openConsole, signIn, startBrowser } from '../harness/peers/browser.js';
import { call, type ModelServer, startModel } from '../harness/peers/model-server.js';
import { freePort } from '../harness/system/ports.js';

const GATEWAY = '/gateways/default';
const JAEGER = 'http://127.0.0.1:16686';
const MARKUP = '<img src=x onerror=alert(1)><b id=injected>bold</b>';
/** An import drops tags, but decodes these. */
const ESCAPED_MARKUP = MARKUP.replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const LONG_ID = '9007199254740993';

const PARCEL = {
  operationId: 'getParcel',
  summary: `Track a parcel ${ESCAPED_MARKUP}`,
  parameters: [
    {
      name: 'id',
      in: 'path',
      required: true,
      description: ESCAPED_MARKUP,
      schema: { type: 'integer', format: 'int64' },
    },
  ],
  responses: { 200: { description: 'Done' } },
};
const DOCUMENT = { ...ORDERS_API, paths: { ...ORDERS_API.paths, '/parcels/{id}': { get: PARCEL } } };

let stack: Stack;
let upstream: Upstream;
let model: ModelServer;
let browser: Browser;
let page: Page;
let problems: string[];
let secret: string;

const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
const follow = (name: string | RegExp) => page.getByRole('link', { name, exact: true }).first().click();
const see = (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor();
const block = (name: string) => page.getByRole('group', { name, exact: true }).innerText();
const row = (text: string) => page.getByRole('row').filter({ hasText: text });

async function choose(field: string, option: string) {
  await page.getByRole('combobox', { name: field }).click();
  await page.getByRole('option', { name: option, exact: true }).click();
}

async function openTool(name: string) {
  await page.getByRole('navigation').getByRole('link', { name: 'Tools' }).click();
  await follow(name);
  await page.getByRole('heading', { name }).waitFor();
}

beforeAll(async () => {
  [upstream, model, browser] = await Promise.all([startUpstream(), startModel(), startBrowser()]);
  const env = { ...model.env, TOOLGATE_CHAT_PORT: String(await freePort()), TOOLGATE_JAEGER_URL: JAEGER };
  stack = await startStack({ mode: 'embedded', env });
  upstream.on('GET /openapi.json', () => ({ body: DOCUMENT }));
  upstream.on('GET /parcels/{id}', () => ({
    headers: { 'content-type': 'application/json' },
    body: `{"id":${LONG_ID},"note":"${MARKUP}"}`,
  }));
  ({ page, problems } = await openConsole(browser, { url: stack.admin.url }));
}, 600_000);

afterEach(async () => {
  expect(problems.splice(0)).toEqual([]);
  expect(await page.locator('#injected').count()).toBe(0);
});

afterAll(() => Promise.all([browser.close(), stack.stop(), upstream.close(), model.close()]));

// One operator's first day: each test goes on from where the last one ended.
describe('the console', { timeout: 180_000 }, () => {
  it('asks for the admin token first', async () => {
    await page.getByLabel('Admin token').fill('not-the-token');
    await press('Sign in');
    await see('The admin token is wrong.');
    expect(problems.splice(0)).toEqual([expect.stringContaining('401')]);

    await signIn(page, stack.admin.token);
    await see('This gateway has no tools yet');
  });

  it('previews an import, saves it, and offers a read-only key', async () => {
    await follow('Import an API');
    await page.getByLabel('Document URL').fill(`${upstream.url}/openapi.json`);
    await page.getByLabel('Name').fill('orders');
    await page.getByLabel('Credentials').selectOption('Secret headers');
    await page.getByRole('combobox', { name: 'Header name' }).fill('X-Token');
    await page.getByLabel('Header value').fill('the-upstream-secret');
    await press('Preview');
    expect(await row('refund').innerText()).toContain('POST /refunds');
    expect((await stack.admin.get(`${GATEWAY}/upstreams`)).items).toEqual([]);

    await press('Import 3 tools');
    await press('Create a read-only key');
    secret = await block('Key');
    await page.getByRole('tab', { name: 'Cursor' }).click();
    const { url, headers } = JSON.parse(await block('Cursor configuration')).mcpServers.toolgate;

    expect(url).toBe(stack.mcpUrl());
    const agent = await stack.connect({ id: '', key: secret, gateway: 'default', headers });
    const tools = await agent.listTools();
    expect(tools.map(({ name }) => name)).toEqual(['getOrder', 'getParcel', 'getResult']);
  });

  it('says why a tool is hidden from a key', async () => {
    await follow('See its tools');
    await see(`Track a parcel ${MARKUP}`);
    await choose('View as', 'orders reader');
    await see('The key sees 2.');
    expect(await row('refund').innerText()).toMatch(/Hidden\s+None of the caller's groups/);
  });

  it('tries a tool as that key, with a 64-bit number whole and the secret masked', async () => {
    await follow('getParcel');
    await page.getByRole('textbox', { name: 'id' }).fill(LONG_ID);
    await see(`GET ${upstream.url}/parcels/${LONG_ID}`);
    expect(upstream.requests('GET /parcels/{id}')).toEqual([]);
    await press('Send');

    expect(await block('Result text')).toBe(`{\n  "id": ${LONG_ID},\n  "note": "${MARKUP}"\n}`);
    expect(await block('HTTP request')).toMatch(/x-token: REDACTED/i);
    expect(upstream.requests('GET /parcels/{id}')).toMatchObject([
      { path: `/parcels/${LONG_ID}`, headers: { 'x-token': 'the-upstream-secret' } },
    ]);
  });

  it("holds a new key's write until it is approved, then shows its waterfall", async () => {
    await openTool('refund');
    await page.getByRole('tab', { name: 'Rules' }).click();
    await page.getByText('Every call').click();
    await press('Save');
    await see('Saved refund.');

    await follow('Keys');
    await press('New key');
    await page.getByRole('textbox', { name: 'Name', exact: true }).fill('refunder');
    await choose('Groups', 'orders:write');
    await page.getByRole('textbox', { name: 'Name', exact: true }).press('Enter');
    const key = await block('Key');
    await press('Done');
    const agent = await stack.connect({ id: '', key, gateway: 'default', headers: { 'x-api-key': key } });
    await agent.callTool({ name: 'refund', arguments: { orderId: 'A17', reason: MARKUP } });

    await follow(/^Inbox/);
    expect(await block('Arguments')).toContain(MARKUP);
    expect(upstream.requests('POST /refunds')).toEqual([]);
    await page.getByLabel('Note').fill('Checked the photo');
    await press('Approve');
    await see('Nothing needs you');

    await follow('Calls');
    await choose('Caller', 'refunder');
    await row('refund').filter({ hasText: 'Succeeded' }).getByRole('link').click();
    await see('Checked the photo');
    const stages = await page.getByRole('list', { name: 'Waterfall' }).getByRole('listitem').allInnerTexts();
    expect(stages).toEqual(
      ['Edge', 'Queue', 'Worker', 'Upstream'].map((stage) =>
        expect.stringMatching(`^${stage}\\s+[\\d.]+ m?s$`),
      ),
    );
    const [{ traceId }] = (await stack.admin.get(`${GATEWAY}/calls?tool=refund`)).items;
    expect(await page.getByRole('link', { name: 'Jaeger' }).getAttribute('href')).toBe(
      `${JAEGER}/trace/${traceId}`,
    );
    expect(upstream.requests('POST /refunds')).toHaveLength(1);
    await page.keyboard.press('Escape');
  });

  it('lets an operator settle a write whose answer was lost', async () => {
    await stack.admin.patch(`${GATEWAY}/tools/refund`, { approval: null });
    upstream.on('POST /refunds', (_request, response) => void response.destroy());
    const { callId } = await stack.admin.post(`${GATEWAY}/tools/refund/try`, {
      arguments: { orderId: 'A18' },
    });

    await follow(/^Inbox/);
    await press('It took effect');
    await see('Nothing needs you');
    expect(await stack.admin.get(`${GATEWAY}/calls/${callId}`)).toMatchObject({
      status: 'succeeded',
      decidedBy: 'admin',
    });
  });

  it('plots the calls, and shows the pool and the upstream', async () => {
    await follow('Overview');
    await page.getByRole('region', { name: 'Latency' }).locator('svg').first().waitFor();
    expect(await page.getByRole('table', { name: 'Pools' }).innerText()).toMatch(/http\s+1\s+0\s+0/);
    await row('orders').filter({ hasText: 'Degraded' }).waitFor();
  });

  it('shows what an uploaded document would remove, and rolls it back', async () => {
    await follow('orders');
    await follow('Re-import');
    await page.getByText('Upload', { exact: true }).click();
    const buffer = Buffer.from(`\ufeff${JSON.stringify(ORDERS_API)}`, 'utf16le');
    await page
      .locator('input[type=file]')
      .setInputFiles({ name: 'orders.json', mimeType: 'application/json', buffer });
    await press('Preview');
    expect(await row('getParcel').innerText()).toContain('Removed');
    await press('Import 2 tools');
    await see('as version 2');

    await follow('Upstreams');
    await follow('orders');
    await press('Roll back…');
    expect(await row('getParcel').innerText()).toContain('Added');
    await press('Roll back');
    await see('Version 1 is serving.');
    expect(await stack.admin.get(`${GATEWAY}/tools/getParcel`)).toMatchObject({ enabled: true });
  });

  it('finds a tool and switches it off by keyboard', async () => {
    await follow('Tools');
    await row('refund').waitFor();
    await page.keyboard.press('/');
    await page.keyboard.type('track parcel');
    await see('1 of 3 tools');
    await page.getByRole('switch', { name: 'getParcel' }).press('Space');
    await until(
      'the tool to be off',
      async () => !(await stack.admin.get(`${GATEWAY}/tools/getParcel`)).enabled,
    );
  });

  it('builds nested arguments from a form, without the injected ones', async () => {
    const line = { type: 'object', properties: { sku: { type: 'string' }, count: { type: 'integer' } } };
    const properties = {
      userId: { type: 'string' },
      speed: { type: 'string', enum: ['slow', 'fast'] },
      lines: { type: 'array', items: line },
      extras: { type: 'object' },
    };
    await stack.admin.put(`${GATEWAY}/upstreams/orders/tools/order`, {
      method: 'POST',
      path: '/orders',
      description: 'Place an order',
      requestBody: { content: { 'application/json': { schema: { type: 'object', properties } } } },
    });
    await page.goto(`${stack.admin.url}/#/default/tools/order?tab=rules`);
    await page.getByRole('textbox', { name: 'Name', exact: true }).fill('placeOrder');
    await press('Add argument');
    await page.getByRole('combobox', { name: 'Argument name' }).fill('userId');
    await page.getByLabel('Argument value').fill('caller.attributes.userId');
    await press('Save');
    await page.getByRole('heading', { name: 'placeOrder' }).waitFor();

    await page.getByRole('tab', { name: 'Try' }).click();
    await choose('speed', 'fast');
    for (const sku of ['dropped', 'kept']) {
      await press('Add to lines');
      await page.getByRole('textbox', { name: 'sku' }).last().fill(sku);
    }
    await press('Remove lines 1');
    await page.getByRole('textbox', { name: 'count' }).fill('2');
    await page.getByRole('textbox', { name: 'extras' }).fill(`{ "ref": ${LONG_ID} }`);
    await page.getByLabel('Caller attributes').fill('{ "userId": "u7" }');
    expect(await page.getByRole('textbox', { name: 'userId' }).count()).toBe(0);
    await press('Send');
    await see('Open the call');

    const [sent] = upstream.requests('POST /orders');
    expect(sent!.json).toMatchObject({ userId: 'u7', speed: 'fast', lines: [{ sku: 'kept', count: 2 }] });
    expect(sent!.body.toString()).toContain(`"ref":${LONG_ID}`);
  });

  it('makes a group, gives it to a key, and rotates and revokes that', async () => {
    const { id, key } = await stack.createKey({ name: 'courier', groups: [] });
    const act = async (action: string) => {
      await press('Actions for courier');
      await page.getByRole('menuitem', { name: action }).click();
    };
    await follow('Groups');
    await press('New group');
    await page.getByRole('textbox', { name: 'Name' }).fill('lookups');
    await page.getByRole('combobox', { name: 'Tools' }).pressSequentially('get*,');
    await page.getByRole('textbox', { name: 'Name' }).press('Enter');
    await row('get*').waitFor();

    await follow('Keys');
    await act('Edit');
    await choose('Groups', 'lookups');
    await page.getByRole('textbox', { name: 'Name', exact: true }).press('Enter');
    await row('lookups').waitFor();
    await act('Rotate');
    await press('Rotate');
    expect(await block('Key')).not.toBe(key);
    await press('Done');
    await act('Revoke');
    await press('Revoke');
    await see('Revoked courier.');
    expect(await stack.admin.get(`${GATEWAY}/keys/${id}`)).toMatchObject({
      status: 'revoked',
      groups: ['lookups'],
    });
  });

  it('asks before unsaved rules are lost, and sends none that name an argument twice', async () => {
    await page.goto(`${stack.admin.url}/#/default/tools/getOrder?tab=rules`);
    const names = page.getByRole('combobox', { name: 'Argument name' });
    for (const value of ['caller.id', 'callId']) {
      await press('Add argument');
      await names.last().fill('orderId');
      await page.getByLabel('Argument value').last().fill(value);
    }
    await press('Save');
    expect(await names.last().evaluate((input: any) => input.validationMessage)).toContain('given twice');

    await follow('Keys');
    await press('Cancel');
    await see('1 unsaved change');
    await follow('Keys');
    await press('Leave');
    await page.getByRole('table', { name: 'Keys' }).waitFor();
    expect((await stack.admin.get(`${GATEWAY}/tools/getOrder`)).rules).toEqual({});
  });

  it('says what is wrong with a name or an id', async () => {
    await press('New gateway');
    for (const [id, message] of [
      ['..', '".." cannot be a name.'],
      ['default ', 'A gateway already has the id "default".'],
    ] as const) {
      await page.getByRole('textbox', { name: 'Id' }).fill(id);
      await press('Create');
      await see(message);
    }
    await press('Cancel');

    await follow('Calls');
    await page.getByRole('searchbox', { name: 'Paste a call or trace id' }).fill('0af7651916cd');
    await see('This is not a whole call or trace id');
  });

  it('shows the changes that belong to no gateway', async () => {
    await stack.admin.post('/tokens', { name: 'on-call', role: 'approver' });
    await follow('Audit');
    await page.getByRole('tab', { name: 'All gateways' }).click();
    expect(await row('token.create').innerText()).toContain('on-call');
  });

  it.each([
    ['Keys', 'New key', `${GATEWAY}/keys`],
    ['Admin tokens', 'New token', '/tokens'],
  ])('adds nothing to %s that has expired already', async (link, button, path) => {
    await follow(link);
    await press(button);
    await page.getByRole('textbox', { name: 'Name', exact: true }).fill('stale');
    const expiry = page.getByRole('dialog').getByLabel('Expires');
    await expiry.fill('2001-02-03T04:05');
    await press('Create');

    // A browser that holds a form back puts the focus on the field at fault.
    const isAtFault = (input: any) => input.validity.rangeUnderflow && input.matches(':focus');
    expect(await expiry.evaluate(isAtFault)).toBe(true);
    await press('Cancel');
    expect((await stack.admin.get(path)).items.map(({ name }: any) => name)).not.toContain('stale');
  });

  it("keeps a key's name and actions in a narrow window, and the closed menu out of the keyboard's way", async () => {
    await follow('Keys');
    await page.setViewportSize({ width: 390, height: 780 });
    await page.getByRole('navigation').waitFor({ state: 'hidden' });
    const { x, width } = (await page.getByRole('button', { name: 'Actions for refunder' }).boundingBox())!;
    expect(x + width).toBeLessThan(390);
    const name = page.getByTitle('orders reader');
    expect(await name.evaluate((text: any) => text.scrollWidth - text.clientWidth)).toBe(0);

    await press('Menu');
    await follow('Tools');
    await page.setViewportSize({ width: 1440, height: 900 });
  });

  it("chats with a key's tools", async () => {
    model.script([call('getOrder', { orderId: 'A17' })], `It has shipped. ${MARKUP}`);
    await follow('Chat');
    await page.getByLabel('A key that you hold').fill(secret);
    await press('Start the chat');
    await page.getByLabel('Message').fill('Where is A17?');
    await page.keyboard.press('Enter');

    await see(`It has shipped. ${MARKUP}`);
    expect(await page.getByRole('log').innerText()).toMatch(/getOrder\s+Succeeded/);
    expect(model.offered()).not.toContain('refund');
  });

  it('offers a viewer nothing to change, and signs them out once their token is revoked', async () => {
    const { id, token } = await stack.admin.post('/tokens', { name: 'onlooker', role: 'viewer' });
    await press('Sign out');
    await page.goto(`${stack.admin.url}/#/default/overview`);
    await signIn(page, token);
    for (const name of ['Groups', 'Audit', 'Keys']) {
      await follow(name);
      await page.getByRole('table', { name: name === 'Audit' ? 'Changes' : name }).waitFor();
      expect(await page.getByRole('button', { name: /^New/ }).count()).toBe(0);
    }
    await follow('Tools');
    await choose('View as', 'refunder');
    await see('The key sees 2.');
    expect(await page.getByRole('switch', { name: 'refund' }).isDisabled()).toBe(true);
    expect(problems).toEqual([]);

    await stack.admin.delete(`/tokens/${id}`);
    await see('Sign in to Toolgate');
    // This also ends the requests that were still under way.
    await page.reload();
    await see('Sign in to Toolgate');
    expect(problems.splice(0).filter((problem) => !problem.includes('401'))).toEqual([]);
  });
});

describe("the console's routes", () => {
  it('serve the page under a policy that admits only its own files', async () => {
    const { headers } = await sendHttp(stack.admin.url);
    expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(headers['content-security-policy']).not.toContain('unsafe');
    expect((await sendHttp(`${stack.admin.url}/assets/..%2Findex.html`)).status).toBe(404);
  });

  it('do not take a wrong gateway key for a wrong admin token', async () => {
    const body = { key: 'no-such-key', chatId: 'one', message: 'Hello' };
    expect((await stack.admin.request('POST', `${GATEWAY}/chat`, body)).status).toBe(400);
  });

  it('stop the model when the operator leaves a chat', async () => {
    const held = model.hold();
    const leaving = new AbortController();
    await fetch(`${stack.admin.url}/api${GATEWAY}/chat`, {
      method: 'POST',
      headers: { authorization: `Bearer ${stack.admin.token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ key: secret, chatId: 'two', message: 'Hello' }),
      signal: leaving.signal,
    });
    await held.received;
    leaving.abort();
    expect((await held.aborted).aborted).toBe(true);
  });
});
