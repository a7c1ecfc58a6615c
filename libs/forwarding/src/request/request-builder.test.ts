import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ExactNumber } from '#contract';
import type { HttpParameter, Json, ParameterStyle } from '#contract';
import { connect, startService, textOf, toolOf, TRACEPARENT } from '../testing/service.js';

const RUNS = { seed: 7, numRuns: 300 };
const LIST = ['a', 'b c'];
const OBJECT = { x: 1, y: 'z' };

function parameter(
  location: HttpParameter['in'],
  name: string,
  more: Partial<HttpParameter> = {},
): HttpParameter {
  const isForm = location === 'query' || location === 'cookie';
  return { in: location, name, argument: name, style: isForm ? 'form' : 'simple', explode: isForm, ...more };
}

describe('styles', () => {
  it.each<[HttpParameter['in'], ParameterStyle, boolean, Json, string]>([
    ['path', 'simple', false, LIST, '/t/a,b%20c'],
    ['path', 'simple', false, OBJECT, '/t/x,1,y,z'],
    ['path', 'simple', true, OBJECT, '/t/x=1,y=z'],
    ['path', 'simple', false, new ExactNumber('9223372036854775807'), '/t/9223372036854775807'],
    ['path', 'label', false, LIST, '/t/.a,b%20c'],
    ['path', 'label', true, LIST, '/t/.a.b%20c'],
    ['path', 'label', true, OBJECT, '/t/.x=1.y=z'],
    ['path', 'matrix', false, LIST, '/t/;p=a,b%20c'],
    ['path', 'matrix', true, LIST, '/t/;p=a;p=b%20c'],
    ['path', 'matrix', true, OBJECT, '/t/;x=1;y=z'],
    ['path', 'matrix', false, '', '/t/;p'],
    ['path', 'pipeDelimited', false, LIST, '/t/a%7Cb%20c'],
    ['query', 'form', true, LIST, '/t?p=a&p=b%20c'],
    ['query', 'form', false, ['a,b', 'c'], '/t?p=a%2Cb,c'],
    ['query', 'form', true, OBJECT, '/t?x=1&y=z'],
    ['query', 'form', false, OBJECT, '/t?p=x,1,y,z'],
    [
      'query',
      'form',
      true,
      { a: { b: 1 }, c: [1, 2], d: [{ e: 3 }], f: null },
      '/t?a.b=1&c=1&c=2&d%5B0%5D.e=3',
    ],
    ['query', 'form', true, '', '/t?p='],
    ['query', 'form', true, new ExactNumber('1.2345678901234567891E+21'), '/t?p=1234567890123456789100'],
    ['query', 'form', true, false, '/t?p=false'],
    ['query', 'form', true, null, '/t'],
    ['query', 'form', false, [], '/t'],
    ['query', 'spaceDelimited', false, [1, 2], '/t?p=1%202'],
    ['query', 'tabDelimited', false, [1, 2], '/t?p=1%092'],
    ['query', 'pipeDelimited', true, [1, 2], '/t?p=1&p=2'],
    ['query', 'deepObject', true, { a: { b: [1] } }, '/t?p%5Ba%5D%5Bb%5D%5B0%5D=1'],
    ['querystring', 'form', true, OBJECT, '/t?x=1&y=z'],
  ])('writes %s %s, explode %s, %j as %s', async (location, style, explode, value, url) => {
    const service = await startService();
    const path = location === 'path' ? '/t/{p}' : '/t';
    await toolOf(connect(service.url), { path, parameters: [parameter(location, 'p', { style, explode })] })({
      p: value,
    });
    expect(service.requests[0]?.url).toBe(url);
  });

  it.each<[string, HttpParameter, Json, string]>([
    ['/t', parameter('query', 'p', { mediaType: 'application/json' }), { a: 1 }, '/v1/t?p=%7B%22a%22%3A1%7D'],
    ['/t', parameter('query', 'p', { allowReserved: true }), 'a/b:c%20&d#+', '/v1/t?p=a/b:c%20%26d%23%2B'],
    ['/t/{p}', parameter('path', 'p', { allowReserved: true }), 'a:b/%2e', '/v1/t/a:b%2F%252e'],
    ['/报告/{p}.json/', parameter('path', 'p'), 'a', '/v1/%E6%8A%A5%E5%91%8A/a.json/'],
    ['/t?op=list#second', parameter('query', 'p'), 1, '/v1/t?op=list&p=1'],
    ['/t?p={p}', parameter('query', 'p'), [1, 2], '/v1/t?p=1&p=2'],
    ['/t?q={p}', parameter('query', 'p'), 'a', '/v1/t?q=a'],
    ['/t?q={p}&all', parameter('query', 'p'), null, '/v1/t?all'],
    ['/t?q={withheld}', parameter('query', 'p'), 1, '/v1/t?p=1'],
    ['/t?p=fixed', parameter('query', 'p'), 'other', '/v1/t?p=fixed'],
    ['/t?id={p}', parameter('path', 'p'), 'a&b', '/v1/t?id=a%26b'],
    ['/t', parameter('query', 'constructor'), 1, '/v1/t'],
  ])('fills %s under the base path', async (path, declared, value, url) => {
    const service = await startService();
    await toolOf(connect(`${service.url}/v1`), { path, parameters: [declared] })({ p: value });
    expect(service.requests[0]?.url).toBe(url);
  });
});

describe('headers', () => {
  it('sends nothing but the declared parameters and the trace context', async () => {
    const service = await startService();
    const parameters = [
      parameter('header', 'X-Flags'),
      parameter('header', 'X-Name'),
      parameter('header', 'Host'),
      parameter('cookie', 'theme'),
      parameter('cookie', 'raw', { style: 'cookie' }),
    ];
    const tool = toolOf(connect(service.url), {
      parameters,
      produces: ['application/xml', 'application/hal+json'],
    });
    await tool(
      { 'X-Flags': [1, 2], 'X-Name': '张', Host: 'elsewhere', theme: 'a; b', raw: 'a%b' },
      { tracestate: 'k=v' },
    );

    expect(service.requests[0]?.rawHeaders).toContain('X-Flags');
    expect(service.requests[0]?.headers).toEqual({
      host: new URL(service.url).host,
      connection: 'keep-alive',
      accept: 'application/hal+json, */*;q=0.8',
      'user-agent': 'toolgate',
      'x-flags': '1,2',
      'x-name': Buffer.from('张').toString('latin1'),
      cookie: 'theme=a%3B%20b; raw=a%b',
      traceparent: TRACEPARENT,
      tracestate: 'k=v',
    });
  });

  it('lets injected headers win over arguments, and credentials over both', async () => {
    const service = await startService();
    const credentials = {
      secretHeaders: { 'x-KEY': 'real', Cookie: 'sid=real' },
      secretQuery: { key: 'real' },
    };
    const parameters = [
      ...['X-User', 'X-Key'].map((name) => parameter('header', name)),
      ...['sid', 'theme'].map((name) => parameter('cookie', name)),
      parameter('query', 'KEY'),
    ];
    const tool = toolOf(connect(service.url, credentials), { parameters });
    const values = { 'X-User': 'mine', 'X-Key': 'mine', sid: 'mine', theme: 'dark', KEY: 'mine' };
    await tool(values, { headers: { 'x-user': 'u7', 'X-KEY': 'injected' } });

    expect(service.requests[0]).toMatchObject({
      url: '/things?key=real',
      headers: { 'x-user': 'u7', 'x-key': 'real', cookie: 'theme=dark; sid=real' },
    });
  });

  it('refuses an injected value with a line break', async () => {
    const service = await startService();
    const outcome = await toolOf(connect(service.url))({}, { headers: { 'X-User': 'a\r\nb: c' } });
    expect(outcome.failure).toEqual({ code: 'MISSING_CONTEXT', ran: 'no' });
    expect(service.requests).toEqual([]);
  });
});

describe('an argument stays in its place', () => {
  it.each<[HttpParameter, Json]>([
    ...['', '.', '..', '../admin', 'a\\..\\b', '..;x', null, []].map((value): [HttpParameter, Json] => [
      parameter('path', 'p'),
      value,
    ]),
    [parameter('path', 'p', { style: 'label' }), '.'],
    [parameter('header', 'p'), 'a\nb'],
    [parameter('cookie', 'p', { style: 'cookie' }), 'a; admin=1'],
    [parameter('query', 'p'), { UserId: 'other' }],
    [parameter('query', 'p'), { 'userId[]': 'other' }],
    [parameter('query', 'p'), { api_key: 'mine' }],
    [parameter('query', 'p'), { _method: 'DELETE' }],
  ])('refuses %j with %j', async (declared, value) => {
    const service = await startService();
    const path = declared.in === 'path' ? '/t/{p}/notes' : '/t';
    const upstream = connect(service.url, { secretQuery: { api_key: 'real' } });
    const outcome = await toolOf(upstream, { path, parameters: [declared, parameter('query', 'userId')] })({
      p: value,
      userId: 'u7',
    });

    expect(outcome.failure).toEqual({ code: 'INVALID_ARGUMENTS', ran: 'no' });
    expect(textOf(outcome)).toContain('"p"');
    expect(service.requests).toEqual([]);
  });

  const awkward = fc.constantFrom(
    '.',
    '..',
    '/',
    '\\',
    '?',
    '#',
    '&',
    '=',
    ';',
    '%',
    '%2e',
    '+',
    ' ',
    '\r\n',
    '@',
    '\ud800',
  );
  const text = fc
    .array(fc.oneof(awkward, fc.string({ unit: 'binary', maxLength: 2 })), { maxLength: 5 })
    .map((pieces) => pieces.join(''));

  it('whatever its value and style', async () => {
    const service = await startService();
    const upstream = connect(service.url);
    const value = fc.oneof(text, fc.array(text, { maxLength: 3 }), fc.dictionary(text, text, { maxKeys: 2 }));
    const declared = fc.record({
      location: fc.constantFrom('path', 'query', 'header', 'cookie'),
      style: fc.constantFrom('simple', 'label', 'matrix', 'form', 'cookie', 'pipeDelimited', 'deepObject'),
      explode: fc.boolean(),
      allowReserved: fc.boolean(),
    });

    const property = fc.asyncProperty(declared, value, async ({ location, ...how }, p) => {
      service.requests = [];
      const path = location === 'path' ? '/a/{p}/z' : '/a/p/z';
      const outcome = await toolOf(upstream, { path, parameters: [parameter(location, 'p', how)] })({ p });
      const [request] = service.requests;
      if (!request) {
        expect(outcome.failure).toEqual({ code: 'INVALID_ARGUMENTS', ran: 'no' });
        return;
      }

      const url = new URL(request.url, service.url);
      expect(url.href).toMatch(
        new RegExp(`^${service.url}/a/[^/?#]+/z${location === 'query' ? '(\\?[^#]*)?' : ''}$`),
      );
      const own = location === 'header' ? 'p' : location;
      expect(Object.keys(request.headers).filter((name) => name !== own)).toEqual([
        'host',
        'connection',
        'accept',
        'user-agent',
        'traceparent',
      ]);
    });
    await fc.assert(property, RUNS);
  });

  it('and decodes back to what was given', async () => {
    const service = await startService();
    const parameters = [parameter('path', 'p'), parameter('query', 'q'), parameter('cookie', 'c')];
    const body = {
      mediaType: 'application/x-www-form-urlencoded',
      encoding: 'form',
      required: true,
    } as const;
    const tool = toolOf(connect(service.url), { method: 'POST', path: '/t/{p}', parameters, body });

    const sendable = text.filter((value) => !/\p{Surrogate}|\./u.test(value) && value !== '');
    const property = fc.asyncProperty(sendable, async (value) => {
      await tool({ p: value, q: [value, value], c: value, f: value });
      const request = service.requests.pop();
      const url = new URL(request?.url ?? '', service.url);
      expect(decodeURIComponent(url.pathname)).toBe(`/t/${value}`);
      expect(url.searchParams.getAll('q')).toEqual([value, value]);
      expect(decodeURIComponent(request?.headers.cookie ?? '')).toBe(`c=${value}`);
      expect([...new URLSearchParams(request?.body.toString())]).toEqual([['f', value]]);
    });
    await fc.assert(property, RUNS);
  });
});
