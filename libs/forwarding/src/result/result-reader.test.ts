import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { bodyTextOf, type HttpOperation, type Outcome, type ResultRules } from '#contract';
import { checkResultRules } from '../index.js';
import { connect, reply, startService, textOf, toolOf, type Responder } from '../testing/service.js';
import { AddressMask } from './address.js';

const MIB = 2 ** 20;
const BYTES = Buffer.from([0, 1, 2, 255]);
const GBK = Buffer.from('babcd6dd', 'hex');

async function resultOf(
  respond: Responder,
  operation: Partial<HttpOperation> = {},
  rules: ResultRules & { readOnly?: boolean } = {},
): Promise<Outcome> {
  const service = await startService(respond);
  return toolOf(connect(service.url), operation, rules)();
}

function typed(contentType: string, body: string | Buffer, headers: Record<string, string> = {}): Responder {
  return reply(200, body, { 'content-type': contentType, ...headers });
}

describe('content', () => {
  it.each<[string, string | Buffer, string]>([
    ['application/json', '{"id":1874523690123456789,"sum":1.10}', '{"id":1874523690123456789,"sum":1.10}'],
    ['application/json', '\ufeff{}', '{}'],
    ['application/json', '["\\u67e5\\u8BE2 \\ud83d\\ude00"]', '["查询 😀"]'],
    ['application/json', '"\\\\u67e5 \\u0022 \\ud83d \\u202e"', '"\\\\u67e5 \\u0022 \\ud83d \\u202e"'],
    ['text/plain', '\\u67e5', '\\u67e5'],
    ['application/json', 'not json', 'not json'],
    ['text/plain; charset="GB2312"', GBK, '杭州'],
    ['text/plain; charset=nonsense', '杭州', '杭州'],
    ['text/plain', Buffer.from('\ufeff杭州', 'utf16le'), '杭州'],
    [
      'application/xml',
      Buffer.concat([Buffer.from('<?xml encoding="GBK"?>'), GBK]),
      '<?xml encoding="GBK"?>杭州',
    ],
    ['image/svg+xml', '<svg/>', '<svg/>'],
    ['', 'unlabelled', 'unlabelled'],
    ['image/png', '', 'The upstream answered HTTP 200 OK with no body.'],
  ])('reads %s as text', async (contentType, body, text) => {
    expect(await resultOf(typed(contentType, body))).toEqual({ content: [{ type: 'text', text }] });
  });

  it.each([
    ['image/png', 'image'],
    ['audio/mpeg', 'audio'],
  ])('passes %s on as %s', async (mimeType, type) => {
    expect((await resultOf(typed(mimeType, BYTES))).content).toEqual([{ type, mimeType, data: 'AAEC/w==' }]);
  });

  it.each([
    'filename=%E5%91%A8%E6%8A%A5.xls',
    `filename="a/${Buffer.from('周报.xls').toString('latin1')}"`,
    `filename="x.xls"; filename*=UTF-8''%E5%91%A8%E6%8A%A5.xls; ;"`,
  ])('passes a file on as a resource named by %s', async (parameters) => {
    const disposition = { 'content-disposition': `attachment;${parameters}` };
    const outcome = await resultOf(typed('application/vnd.ms-excel;charset=UTF-8', BYTES, disposition));
    expect(outcome.content[0]).toMatchObject({
      type: 'resource',
      resource: { mimeType: 'application/vnd.ms-excel', blob: 'AAEC/w==' },
    });
    expect(textOf(outcome)).toContain('周报.xls');
  });

  it('says what an empty response told', async () => {
    expect(textOf(await resultOf(reply(201, '', { location: '/things/7' })))).toContain(
      'location: /things/7',
    );
    const head = reply(200, '', { 'content-length': String(20 * MIB) });
    expect(textOf(await resultOf(head, { method: 'HEAD' }))).toContain(`content-length: ${20 * MIB}`);
  });

  it.each<[string, Buffer]>([
    ['gzip', gzipSync('plain')],
    ['br', brotliCompressSync('plain')],
    ['deflate', deflateSync('plain')],
    ['deflate', deflateRawSync('plain')],
    ['gzip, br', brotliCompressSync(gzipSync('plain'))],
    ['UTF-8', Buffer.from('plain')],
  ])('undoes the coding %s', async (coding, body) => {
    expect(textOf(await resultOf(reply(200, body, { 'content-encoding': coding })))).toBe('plain');
  });
});

describe('limits', () => {
  it('takes a response of exactly 16 MiB', async () => {
    expect(textOf(await resultOf(reply(200, Buffer.alloc(16 * MIB, 'a')))).length).toBe(16 * MIB);
  });

  it.each<[string, Responder]>([
    ['announced', (response) => response.writeHead(200, { 'content-length': 17 * MIB }).flushHeaders()],
    ['never ended', (response) => response.write(Buffer.alloc(17 * MIB))],
    ['compressed', reply(200, gzipSync(Buffer.alloc(17 * MIB)), { 'content-encoding': 'gzip' })],
  ])('refuses more when it is %s', async (_, respond) => {
    const outcome = await resultOf(respond);
    expect(outcome.failure).toEqual({ code: 'UPSTREAM_ERROR', ran: 'yes' });
    expect(textOf(outcome)).toContain('16 MiB');
  });

  it('reports a body that does not decompress', async () => {
    expect(textOf(await resultOf(reply(200, 'plain', { 'content-encoding': 'gzip' })))).toContain(
      'could not be decompressed',
    );
  });

  it('cuts a long error', async () => {
    expect(textOf(await resultOf(reply(500, 'a'.repeat(MIB)))).length).toBeLessThan(17_000);
  });
});

describe('judging', () => {
  it.each<[number, string, string | undefined]>([
    [409, '{"msg":"out of stock"}', 'yes'],
    [503, '', 'maybe'],
    [200, '{"code":500,"msg":"boom","data":null}', 'maybe'],
    [200, '{"code":"404","message":"no such order"}', 'yes'],
    [200, '{"success":false,"errorMsg":"no","code":10001}', 'yes'],
    [200, '{ "success": false }', 'yes'],
    [200, '{"code":200,"msg":"ok","data":{"code":500,"success":false}}', undefined],
    [200, '{"code":4001,"msg":"ok"}', undefined],
    [200, '{"code":404,"name":"a room"}', undefined],
    [200, '{"id":7,"success":false,"message":"a job that failed"}', undefined],
    [200, '[{"code":500,"msg":"a log line"}]', undefined],
  ])('a write answered %i %s has ran: %s', async (status, body, ran) => {
    const outcome = await resultOf(reply(status, body), { method: 'POST' }, { readOnly: false });
    expect(outcome.failure).toEqual(ran && { code: 'UPSTREAM_ERROR', ran });
    expect(textOf(outcome)).toContain(body);
    if (ran) expect(textOf(outcome)).toContain(`HTTP ${status}`);
  });

  it.each<[string[], string, string, boolean]>([
    [['application/json'], 'text/html', '<p>Sign in</p>', true],
    [['application/json'], 'application/json', '<!DOCTYPE html><html>', true],
    [['application/json'], 'text/html', '{"mislabelled":true}', false],
    [['application/json', 'text/html'], 'text/html', '<html>', false],
    [['*/*'], 'text/html', '<html>', false],
    [['*/*'], 'text/html', '<html><input type=password>', true],
    [['text/html'], 'text/html', '<html><input type=password>', false],
  ])('where %j is declared, %s %s fails: %s', async (produces, contentType, body, fails) => {
    expect((await resultOf(typed(contentType, body), { produces })).failure !== undefined).toBe(fails);
  });
});

describe('rules', () => {
  it.each<[string, Responder, boolean]>([
    ['body.code == 0', reply(200, '{"code":0}'), true],
    ['body.code == 0', reply(200, '{"code":7}'), false],
    ['body.code == 0', reply(502, '<html>'), false],
    ['status in [200, 404]', reply(404), true],
    ['status == 200', reply(200, '{"code":500,"msg":"fine"}'), true],
    ['headers["x-result"] == "ok"', reply(200, '', { 'X-Result': 'ok' }), true],
  ])('successWhen %s replaces the default reading', async (successWhen, respond, succeeds) => {
    expect((await resultOf(respond, {}, { successWhen })).failure === undefined).toBe(succeeds);
  });

  it("trims with the tool's rule before the upstream's", async () => {
    const service = await startService(
      reply(200, '{"data":[{"id":9007199254740993,"pay":1}]}', { 'set-cookie': 'a=b' }),
    );
    const upstream = connect(service.url, undefined, { trim: 'body.data.map(row, row.id)' });
    expect(textOf(await toolOf(upstream)())).toBe('[9007199254740993]');
    expect(textOf(await toolOf(upstream, {}, { trim: '"set-cookie" in headers' })())).toBe('false');
    expect(textOf(await toolOf(upstream, {}, { trim: '""' })())).toBe('""');
  });

  it('withholds the body when the trim fails', async () => {
    const outcome = await resultOf(reply(200, '{"salary":123}'), {}, { trim: 'body.data' });
    expect(outcome.failure).toEqual({ code: 'EXECUTION_ERROR', ran: 'yes' });
    expect(textOf(outcome)).not.toContain('123');
  });

  it('refuses rules that could never work', () => {
    expect(() => checkResultRules({ successWhen: '"yes"' })).toThrow(/^successWhen: .*true or false/);
    expect(() => checkResultRules({ trim: 'data.rows' })).toThrow(/^trim: .*Unknown variable/);
  });
});

describe("the upstream's address", () => {
  it('is not in a redirect, which is not followed', async () => {
    const service = await startService();
    service.respond = reply(302, `<a href="${service.url}/next">`, {
      location: `${service.url}/next?back=${encodeURIComponent(service.url)}`,
    });
    const text = textOf(await toolOf(connect(service.url))());
    expect(text).toContain('HTTP 302 Found. It redirects to /next?back=[upstream],');
    expect(text).not.toMatch(new RegExp(`127|${new URL(service.url).port}`));
    expect(service.requests).toHaveLength(1);
  });

  it.each([
    ['http://api.corp:8080', 'at http:\\/\\/API.corp:8080\\/x', 'at [upstream]\\/x'],
    [
      'http://api.corp',
      'Server at api.corp Port 80, or 10.0.0.7, not 10.0.0.71',
      'Server at [upstream], or [upstream], not 10.0.0.71',
    ],
    [
      'http://orders:8080',
      'no orders at orders:8080 or http://orders/x',
      'no orders at [upstream] or [upstream]/x',
    ],
    ['http://[fd00::7]:81', 'at http://[fd00::7]:81/x', 'at [upstream]/x'],
  ])('%s is hidden in %s', (base, text, hidden) => {
    expect(new AddressMask(new URL(base), new Set(['10.0.0.7'])).hide(text)).toBe(hidden);
  });

  it('is not given away under another name', () => {
    const mask = new AddressMask(new URL('http://api.corp'), new Set());
    expect(mask.describeLocation('//node-3.corp/login?ticket=1')).toBe('/login on another host');
  });
});

describe('what only the headers say', () => {
  it.each<[number, Record<string, string | string[]>, string]>([
    [200, { 'x-total-count': '120' }, 'x-total-count: 120'],
    [206, { 'content-range': 'items 0-0/2' }, 'content-range: items 0-0/2'],
    [
      200,
      { link: '<http://api.test/t?page=1>; rel="prev", <http://api.test/t?ids=1,2&page=3>; rel="next"' },
      'next page: /t?ids=1,2&page=3',
    ],
    [200, { link: ['<?page=2>; title=a; rel=next', '<?page=9>; rel=last'] }, 'next page: ?page=2'],
    [202, { location: '/jobs/7' }, 'location: /jobs/7'],
  ])('follows the body of a %i with %j', async (status, headers, line) => {
    const outcome = await resultOf(reply(status, '[1]', headers));
    expect(bodyTextOf(outcome)).toBe('[1]');
    expect(outcome.content).toEqual([
      { type: 'text', text: '[1]' },
      { type: 'text', text: `The response's headers add:\n${line}` },
    ]);
  });

  it('is left out on the last page, and after a trim', async () => {
    const last = reply(200, '[]', { link: '<?page=1>; rel="prev"; title="next"' });
    expect(textOf(await resultOf(last))).toBe('[]');
    expect(textOf(await resultOf(reply(200, '[]', { 'x-total': '9' }), {}, { trim: 'body' }))).toBe('[]');
  });

  it.each(['k3y-of-the-service', 's3cret', '1234567890123'])('hides the key %s in a link', async (key) => {
    const service = await startService((response, request) =>
      reply(200, '[]', { link: `<${request.url}&page=2>; rel="next"` })(response, request),
    );
    const tool = toolOf(connect(service.url, { secretQuery: { key } }));
    expect(textOf(await tool())).toContain('next page: /things?key=[redacted]&page=2');
  });

  it('makes a 304 a success only where the operation can ask for one', async () => {
    const condition = {
      name: 'If-None-Match',
      argument: 'tag',
      in: 'header',
      style: 'simple',
      explode: false,
    } as const;
    expect(await resultOf(reply(304), { parameters: [condition] })).toEqual({
      content: [{ type: 'text', text: 'The upstream answered HTTP 304 Not Modified with no body.' }],
    });
    expect((await resultOf(reply(304))).failure?.code).toBe('UPSTREAM_ERROR');
  });
});
