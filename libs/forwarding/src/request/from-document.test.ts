import { unescape } from 'node:querystring';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Json, JsonObject } from '#contract';
import type { ImportedTool } from '../../../openapi/src/index.js';
import { imported, onlyTool, openApi, reference, swagger } from '../../../openapi/src/testing/documents.js';
import { portabilityFault } from '../../../openapi/src/testing/portability.js';
import { ArgumentChecker } from '../../../policy/src/arguments/checker.js';
import { Grant } from '../credentials/grant.js';
import { Refusal } from '../refusal.js';
import { RequestBuilder } from './request-builder.js';

const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data';
const [TEXT, OBJECT] = [{ type: 'string' }, { type: 'object' }];
const BYTES = { type: 'string', format: 'binary' };
const FILE = { filename: 'a.txt', base64: 'aGk=' };

const getting = (path: string, parameters: object[] = []) => openApi({ [path]: { get: { parameters } } });
const posting = (version: string, mediaType: string, media: object, operation: object = {}) =>
  openApi(
    { '/t': { post: { requestBody: { content: { [mediaType]: media } }, ...operation } } },
    { openapi: version, components: { schemas: { Name: TEXT } } },
  );
const listOf = (items: object) => ({ type: 'array', items });
const fields = (properties: object, encoding: object = {}) => ({ schema: { properties }, encoding });

/** The request for a call, as the gateway checks and writes it, or why there is none. */
function written({ definition, operation }: ImportedTool, values: JsonObject): string {
  const checked = new ArgumentChecker(definition).check(values);
  if ('problem' in checked) return `refused: ${checked.problem}`;
  try {
    const input = { arguments: checked.arguments, traceparent: '' };
    const { method, path, headers, body } = new RequestBuilder('', operation).build(input, new Grant({}));
    const type = headers[headers.indexOf('content-type') + 1]?.replace(/; boundary.*/, '');
    const content = body
      ?.toString()
      .replace(/(\r\n)?--toolgate-.*\r\n(Content-Disposition: form-data; )?/g, '|');
    return [method, path, ...(body === undefined ? [] : [type, content])].join(' ');
  } catch (error) {
    if (error instanceof Refusal) return `refused: ${error.message}`;
    throw error;
  }
}

describe("Spring's wildcards", () => {
  it.each<[string, JsonObject, string]>([
    ['/files/**', { subpath: 'a b/c?.txt' }, 'GET /files/a%20b/c%3F.txt'],
    ['/files/**', { subpath: '/a/' }, 'GET /files/a/'],
    ['/files/**', {}, 'GET /files'],
    ['/files/**/meta', { subpath: 'a/b' }, 'GET /files/a/b/meta'],
    ['/files/{*rest}', { rest: 'a/b' }, 'GET /files/a/b'],
    ['/files/x{*rest}', { rest: 'a/b' }, 'GET /files/xa%2Fb'],
    ['/**', {}, 'GET /'],
    ['/a/*/b/*.do', { segment: 'x/y', segment2: 'z' }, 'GET /a/x%2Fy/b/z.do'],
    ['/a/{segment}/*', { segment: 'x', segment2: '*' }, 'GET /a/x/*'],
    ['/a/b*', {}, 'GET /a/b*'],
  ])('fill %s with %j', (path, values, request) => {
    expect(written(onlyTool(getting(path)), values)).toBe(request);
  });

  it.each(['..', 'a/../../admin', 'a/..;/b', 'a\\..\\b', 'a//b', '//host'])('refuse %s', (subpath) => {
    expect(written(onlyTool(getting('/files/**')), { subpath })).toMatch(/^refused: The argument "subpath"/);
  });

  it.each([
    [['/files/**', '/users'], true],
    [['/files/**', '/files/secret'], false],
    [['/files/**', '/{kind}/secret'], false],
    [['/files/{*rest}', '/files'], false],
    [['/**'], false],
    [['/{tenant}/**'], false],
  ])('among %j start as enabled: %s', (paths, enabled) => {
    const { tools } = imported(openApi(Object.fromEntries(paths.map((path) => [path, { get: {} }]))));
    expect(tools.map((tool) => tool.enabled)).toEqual([enabled, ...paths.slice(1).map(() => true)]);
  });

  it('reach across base paths too', () => {
    const paths = { '/v1/**': { get: { servers: [{ url: '/' }] } }, '/users': { get: {} } };
    const [tool] = imported(openApi(paths, { servers: [{ url: '/v1' }] })).tools;
    expect(tool?.notes).toEqual(['Its wildcard reaches GET /users too, so it is switched off.']);
  });
});

describe('a document decides the request', () => {
  const html = { type: 'string', contentMediaType: 'text/html' };
  const json = { a: { contentType: 'application/json' } };
  const upload = (id: string) =>
    posting('3.0.1', 'application/json', fields({ avatar: BYTES, n: TEXT }), { operationId: id });
  const filePart = (type: string) =>
    `POST /t ${MULTIPART} |name="a"; filename="a.txt"\r\nContent-Type: ${type}\r\n\r\nhi|`;
  const search = fields({ ids: listOf(TEXT), near: OBJECT }, { ids: { explode: false } });

  it.each<[string, object, JsonObject, string | RegExp]>([
    [
      'a string of HTML in JSON',
      posting('3.1.0', 'application/json', fields({ a: html })),
      { a: '<p>' },
      'POST /t application/json {"a":"<p>"}',
    ],
    [
      'a string of HTML in a form',
      posting('3.1.0', FORM, fields({ a: html })),
      { a: 'x' },
      `POST /t ${FORM} a=x`,
    ],
    ["Java's upload under any name", upload('saveUsingPOST'), { avatar: FILE }, /name="avatar"; filename/],
    [
      'a binary string in other JSON',
      upload('save'),
      { avatar: 'x' },
      'POST /t application/json {"avatar":"x"}',
    ],
    [
      "springfox's unmarked body",
      posting('3.0.3', '*/*', fields({ a: TEXT }), { operationId: 'pageUsingPOST_1' }),
      {},
      'POST /t application/json {}',
    ],
    [
      'a part of no type',
      posting('3.1.0', MULTIPART, fields({ a: {} })),
      { a: FILE },
      filePart('application/octet-stream'),
    ],
    [
      'parts of no type',
      posting('3.1.0', MULTIPART, fields({ a: listOf({}) }, { a: { contentType: 'text/csv' } })),
      { a: [FILE] },
      filePart('text/csv'),
    ],
    [
      'a part in a range',
      posting('3.0.3', MULTIPART, fields({ a: {} }, { a: { contentType: 'image/*' } })),
      { a: { ...FILE, mediaType: 'image/gif' } },
      filePart('image/gif'),
    ],
    [
      'a part of no type in 3.0',
      posting('3.0.3', MULTIPART, fields({ a: {} })),
      { a: 'x' },
      `POST /t ${MULTIPART} |name="a"\r\n\r\nx|`,
    ],
    [
      'an XML part',
      posting('3.1.0', MULTIPART, fields({ a: listOf(OBJECT) }, { a: { contentType: 'application/xml' } })),
      { a: ['<a/>'] },
      `POST /t ${MULTIPART} |name="a"\r\nContent-Type: application/xml\r\n\r\n<a/>|`,
    ],
    [
      'XML fields',
      posting('3.1.0', FORM, fields({ a: listOf(OBJECT) }, { a: { contentType: 'text/xml' } })),
      { a: ['x', 'y'] },
      `POST /t ${FORM} a=x&a=y`,
    ],
    [
      'plain text fields',
      posting('3.0.3', FORM, fields({ a: listOf(TEXT) }, { a: { contentType: 'text/plain' } })),
      { a: ['x', 'y'] },
      `POST /t ${FORM} a=x&a=y`,
    ],
    [
      'a JSON array in a form',
      posting('3.0.3', FORM, fields({ a: listOf(OBJECT) }, json)),
      { a: [{}] },
      `POST /t ${FORM} a=%5B%7B%7D%5D`,
    ],
    [
      'JSON items in a form of 3.2',
      posting('3.2.0', FORM, fields({ a: listOf(OBJECT) }, json)),
      { a: [{}, {}] },
      `POST /t ${FORM} a=%7B%7D&a=%7B%7D`,
    ],
    [
      'JSON items as parts in 3.2',
      posting('3.2.0', MULTIPART, fields({ a: listOf(OBJECT) }, json)),
      { a: [{}] },
      /json\r\n\r\n\{\}\|$/,
    ],
    [
      "a Swagger form's charset",
      swagger({
        '/t': {
          post: { consumes: [`${FORM};charset=GBK`], parameters: [{ name: 'a', in: 'formData', ...TEXT }] },
        },
      }),
      { a: '杭' },
      `POST /t ${FORM};charset=GBK a=%BA%BC`,
    ],
    [
      'JSON lines',
      posting('3.2.0', 'application/jsonl', { itemSchema: OBJECT }),
      { body: [{ a: '\n' }, {}] },
      'POST /t application/jsonl {"a":"\\n"}\n{}\n',
    ],
    [
      'a JSON sequence',
      posting('3.1.0', 'application/geo+json-seq', { schema: listOf({}) }),
      { body: ['a'] },
      'POST /t application/geo+json-seq \x1e"a"\n',
    ],
    [
      'lines as one string',
      posting('3.0.3', 'application/x-ndjson', { schema: TEXT }),
      { body: '1\n' },
      'POST /t application/x-ndjson 1\n',
    ],
    [
      'a body in base64',
      posting('3.0.3', 'image/png', { schema: { ...TEXT, format: 'base64' } }),
      { body: 'aGk=' },
      'POST /t image/png aGk=',
    ],
    [
      'a body with an encoding, in a range',
      posting('3.1.0', 'image/*', { schema: { contentEncoding: 'base64url' } }),
      { body: 'aGk' },
      'POST /t application/octet-stream aGk',
    ],
    [
      'a body that is a byte array',
      posting('3.0.3', 'image/png', { schema: { ...TEXT, format: 'byte' } }),
      { body: FILE },
      'POST /t image/png hi',
    ],
    [
      'a query language',
      posting('3.0.3', 'application/sparql-query', { schema: TEXT }),
      { body: 'ASK' },
      'POST /t application/sparql-query ASK',
    ],
    [
      'a whole query with encodings',
      getting('/t', [{ name: 'q', in: 'querystring', content: { [FORM]: search } }]),
      { q: { ids: ['a', 'b'], near: { x: 1 } } },
      'GET /t?ids=a,b&near=%7B%22x%22%3A1%7D',
    ],
    [
      'a read-only property that a choice requires',
      posting(
        '3.0.3',
        '*/*',
        fields({
          a: {
            properties: { id: { readOnly: true } },
            oneOf: [{ required: ['id', 'x'] }, { required: ['id', 'y'] }],
          },
        }),
      ),
      { a: { x: 1 } },
      'POST /t application/json {"a":{"x":1}}',
    ],
    [
      "an operation's own base path",
      openApi({ '/t': { get: { servers: [{ url: '/v2' }] } } }, { servers: [{ url: '/v1' }] }),
      {},
      'GET /v2/t',
    ],
    ['a variable that names a pair', getting('/t?{a}=PUT'), { a: '_method' }, /^refused/],
    [
      'a method as it is spelled',
      openApi({ '/t': { additionalOperations: { Purge2: {} } } }),
      {},
      'Purge2 /t',
    ],
    [
      'a limit beside $ref in 3.0',
      posting('3.0.3', '*/*', fields({ a: { ...reference('Name'), maxLength: 1 } })),
      { a: 'xy' },
      'POST /t application/json {"a":"xy"}',
    ],
    [
      'a limit beside $ref in 3.1',
      posting('3.1.0', '*/*', fields({ a: { ...reference('Name'), maxLength: 1 } })),
      { a: 'xy' },
      /^refused/,
    ],
    [
      'a declared _method',
      posting('3.0.3', FORM, fields({ _method: TEXT })),
      { _method: 'PUT' },
      `POST /t ${FORM} _method=PUT`,
    ],
    [
      'an undeclared _method',
      posting('3.0.3', FORM, { schema: OBJECT }),
      { body: { _method: 'DELETE' } },
      /^refused/,
    ],
    [
      "PHP's spelling of it in a part",
      posting('3.0.3', MULTIPART, { schema: OBJECT }),
      { body: { '.method': 'DELETE' } },
      /^refused/,
    ],
  ])('for %s', (_, document, values, request) => {
    expect(written(onlyTool(document), values)).toEqual(
      typeof request === 'string' ? request : expect.stringMatching(request),
    );
  });
});

describe('whatever the document and the call', () => {
  const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 11), numRuns: Number(process.env.FUZZ_RUNS ?? 500) };
  const OWN_HEADERS = ['accept', 'user-agent', 'content-type', 'cookie', 'x-key'];
  const grant = new Grant({ secretQuery: { key: 'real' }, secretHeaders: { 'x-key': 'real' } });

  const words = (list: string) => fc.constantFrom(...list.split(' '));
  const joined = (piece: fc.Arbitrary<string>, maxLength: number, glue = '') =>
    fc.array(piece, { maxLength }).map((pieces) => pieces.join(glue));
  const text = joined(
    fc.oneof(
      words('a . .. / \\ ? # & = ; % %2e + * \r\n \ud800 好 key _method'),
      fc.string({ unit: 'binary', maxLength: 1 }),
    ),
    3,
  );
  const name = fc.oneof(
    { weight: 4, arbitrary: words('a b c') },
    words('key X-Key Host a/b a?b * body __proto__'),
    text,
  );
  const segment = fc.oneof(
    { weight: 6, arbitrary: words('t {a} {b} {*a} {a}.{b} .{a} %2e{a} {b:\\d+} * ** *.do') },
    name.map((inside) => `{${inside}}`),
    words('. .. %2e%2E ..; ..\\x %2F..'),
    text,
  );
  const template = fc
    .tuple(
      joined(segment, 3, '/'),
      fc.constantFrom('', '', '', '/', '?op=1', '?q={a}', '?key={b}', '?{a}={b}', '?{a}', '{?a}', '#x'),
    )
    .map(([segments, end]) => `/${segments}${end}`);
  const { schema } = fc.letrec<{ schema: object }>((tie) => ({
    schema: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom({}, TEXT, OBJECT, BYTES, reference('Self'), { contentMediaType: 'image/png' }),
      tie('schema').map(listOf),
      fc.record({ properties: fc.dictionary(name, tie('schema'), { maxKeys: 3 }) }),
      fc.dictionary(words('oneOf allOf'), fc.array(tie('schema'), { maxLength: 2 }), { maxKeys: 1 }),
    ),
  }));
  const mediaType = fc.oneof(
    fc.constantFrom(FORM, MULTIPART, `${FORM};charset=GBK`, 'text/plain;\r\na: b'),
    words('application/json application/jsonl application/xml text/plain image/* */*'),
  );
  const style = {
    style: words('simple label matrix form cookie pipeDelimited deepObject'),
    explode: fc.boolean(),
    allowReserved: fc.boolean(),
  };
  const encoding = fc.oneof(fc.record({ contentType: mediaType }), fc.record(style, { requiredKeys: [] }));
  const media = fc.record(
    { schema, itemSchema: schema, encoding: fc.dictionary(name, encoding, { maxKeys: 2 }) },
    { requiredKeys: [] },
  );
  const content = fc.dictionary(mediaType, media, { minKeys: 1, maxKeys: 1 });
  const parameter = fc.record(
    {
      name,
      in: words('path query query header cookie querystring formData body'),
      schema,
      content,
      ...style,
    },
    { requiredKeys: ['name', 'in'] },
  );
  const operation = fc.record(
    { parameters: fc.array(parameter, { maxLength: 4 }), requestBody: fc.record({ content }) },
    { requiredKeys: ['parameters'] },
  );
  const { value } = fc.letrec<{ value: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      text,
      fc.constantFrom<Json>('a', 'a/b', null, true, 1e-7, FILE),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.oneof(name, text), tie('value'), { maxKeys: 2 }),
    ),
  }));

  /** The paths that a template can stand for, in any escaping. */
  const routeOf = (path: string) => {
    const segments = path
      .replace(/[?#].*/s, '')
      .split('/')
      .slice(1);
    const patterns = segments.map((one) => {
      if (/^\{\*[^{}]+\}$/.test(one)) return '(/[^/]*)*';
      return /^[a-z]+$/.test(one) ? `/${one}` : '/[^/]*';
    });
    return new RegExp(`^/base${patterns.join('')}$`);
  };

  it('the request stays on its route, with its own headers and credentials', () => {
    let built = 0;
    const property = fc.property(
      words('2.0 3.0.3 3.1.0 3.2.0'),
      template,
      operation,
      fc.array(value, { minLength: 6, maxLength: 6 }),
      (version, path, post, values) => {
        const components = { schemas: { Self: { properties: { a: reference('Self') } } } };
        const document = openApi({ [path]: { post } }, { openapi: version, components });
        const [tool] = imported(document, { credentialNames: ['key', 'x-key'] }).tools;
        if (!tool) return;
        expect(portabilityFault(tool.definition)).toBeUndefined();

        // The schema is not applied, so that the builder meets more than a checked call could bring.
        const names = Object.keys(tool.definition.inputSchema.properties);
        const input = {
          arguments: Object.fromEntries(names.map((key, index) => [key, values[index % 6]!])),
          traceparent: '',
        };
        let request;
        try {
          request = new RequestBuilder('/base', tool.operation).build(input, grant);
        } catch (error) {
          expect(error).toMatchObject({ code: 'INVALID_ARGUMENTS' });
          return;
        }
        built++;

        expect(request.path).toMatch(/^[!"$-~]+$/);
        const [pathname = '', query] = request.path.split(/\?(.*)/);
        expect(pathname).toMatch(routeOf(tool.operation.path));
        const decoded = unescape(pathname).split(/[/\\]/);
        expect(decoded.map((one) => one.replace(/;.*/s, ''))).not.toContain('..');
        const sent = new URLSearchParams(`?${query}`);
        expect(sent.getAll('key').filter(Boolean)).toEqual(['real']);
        const declared = tool.operation.parameters.map((one) => one.name.toLowerCase());
        if (!declared.includes('_method') && !path.includes('_method'))
          expect(sent.get('_method') ?? '').toBe('');

        const headers = request.headers.filter((_, index) => index % 2 === 0).map((one) => one.toLowerCase());
        expect([...OWN_HEADERS, ...declared.filter((one) => one !== 'host')]).toEqual(
          expect.arrayContaining(headers),
        );
        expect(request.headers[headers.indexOf('x-key') * 2 + 1]).toBe('real');
        expect(request.headers.join('')).toMatch(/^[\t -~\x80-\xff]*$/);
      },
    );
    fc.assert(property, RUNS);
    expect(built).toBeGreaterThan(RUNS.numRuns / 10);
    if (process.env.FUZZ_RUNS) console.log(`${built} of ${RUNS.numRuns} calls became requests`);
  }, 600_000);
});

describe('what Swagger 2.0 and OpenAPI 3.0 and 3.1 say', () => {
  const propertiesOf = (document: object) => onlyTool(document).definition.inputSchema.properties;

  it.each([
    ['3.0.4', 'name="meta"\r\nContent-Type: application/json\r\n\r\n{"a":1}'],
    ['3.1.2', 'name="a"\r\n\r\n1'],
  ])('takes the style of a multipart field only since 3.1: %s', (version, part) => {
    const media = fields({ meta: OBJECT }, { meta: { contentType: 'application/json', explode: true } });
    expect(written(onlyTool(posting(version, MULTIPART, media)), { meta: { a: 1 } })).toContain(`|${part}|`);
  });

  it.each<[object, Json, string]>([
    [{ oneOf: [{ properties: { a: TEXT } }, { properties: { b: TEXT } }] }, { a: 'x' }, 'p={"a":"x"}'],
    [{ anyOf: [TEXT, OBJECT] }, { a: 'x' }, 'p={"a":"x"}'],
    [{}, { a: 'x' }, 'p={"a":"x"}'],
    [{}, [1, 2], 'p=1&p=2'],
    [{ type: ['string', 'object'] }, 'x', 'p=x'],
  ])('writes the form field %j with %j under its name', (p, value, content) => {
    const tool = onlyTool(posting('3.1.0', FORM, fields({ p })));
    expect(unescape(written(tool, { p: value }))).toBe(`POST /t ${FORM} ${content}`);
  });

  it('does not percent-encode a cookie whose content is plain text', () => {
    const tool = onlyTool(
      getting('/t', [{ name: 'c', in: 'cookie', content: { 'text/plain': { schema: TEXT } } }]),
    );
    const input = { arguments: { c: 'a+/b==' }, traceparent: '' };

    expect(new RequestBuilder('', tool.operation).build(input, new Grant({})).headers).toContain('c=a+/b==');
    expect(written(tool, { c: 'a; admin=1' })).toMatch(/^refused/);
  });

  it('offers the properties that only a condition declares', () => {
    const schema = JSON.parse(`{
      "properties": { "kind": { "type": "string" } },
      "allOf": [{
        "if": { "required": ["kind"] },
        "then": { "properties": { "card": { "type": "string" }, "iban": false } },
        "else": { "if": {}, "then": { "properties": { "iban": { "type": "string" } } } }
      }],
      "dependentSchemas": { "card": { "properties": { "cvc": { "type": "integer" } } } },
      "unevaluatedProperties": false
    }`);
    const tool = onlyTool(posting('3.1.0', 'application/json', { schema }));

    expect(tool.definition.inputSchema.properties).toEqual({
      kind: TEXT,
      card: TEXT,
      iban: TEXT,
      cvc: { type: 'integer' },
    });
    expect(written(tool, { card: '4', cvc: 1 })).toBe('POST /t application/json {"card":"4","cvc":1}');
  });

  it.each([
    ['3.0.4', /^POST/],
    ['3.1.2', /^refused/],
  ])('is closed by additionalProperties beside a reference only since 3.1: %s', (openapi, result) => {
    const media = fields({ p: { ...reference('Open'), additionalProperties: false } });
    const document = {
      ...posting(openapi, 'application/json', media),
      components: { schemas: { Open: OBJECT } },
    };
    expect(written(onlyTool(document), { p: { a: 1 } })).toMatch(result);
  });

  it('says how a string is encoded, and shows the first of the examples of a parameter', () => {
    const parameters = [
      { name: 'icon', in: 'query', schema: { ...TEXT, contentEncoding: 'base64url' } },
      { name: 'since', in: 'query', schema: { ...TEXT, example: 'any' }, examples: { a: { value: '7d' } } },
    ];
    expect(propertiesOf(getting('/t', parameters))).toMatchObject({
      icon: { description: 'Encoded as base64url.' },
      since: { description: '(example: 7d)' },
    });
  });

  it('names the schemas that extend one with a discriminator', () => {
    const family = (to: (name: string) => object, discriminator: unknown, dog: object = {}) => ({
      Pet: { properties: { kind: TEXT }, discriminator },
      Dog: { allOf: [to('Pet')], ...dog },
      Cat: { allOf: [to('Pet')] },
      Lion: { allOf: [to('Cat')] },
    });
    const definition = (name: string) => ({ $ref: `#/definitions/${name}` });
    const older = swagger(
      { '/t': { post: { parameters: [{ name: 'pet', in: 'body', schema: definition('Pet') }] } } },
      { definitions: family(definition, 'kind', { 'x-discriminator-value': 'dog' }) },
    );
    const newer = {
      ...posting('3.0.4', 'application/json', { schema: reference('Pet') }),
      components: { schemas: family(reference, { propertyName: 'kind', mapping: { dog: 'Dog' } }) },
    };

    for (const document of [older, newer])
      expect(propertiesOf(document).kind).toEqual({
        ...TEXT,
        description: '"kind" names the kind: dog, Cat, Lion.',
      });
  });
});
