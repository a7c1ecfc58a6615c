import { describe, expect, it } from 'vitest';
import { type JsonObject, stringifyJson } from '#contract';
import { ArgumentChecker } from '../../policy/src/arguments/checker.js';
import {
  argumentNames,
  imported,
  onlyTool,
  openApi,
  posting,
  reference,
  swagger,
} from './testing/documents.js';

const BYTES = { type: 'string', format: 'binary' };
const LONG = { type: 'integer', format: 'int64' };

const taking = (parameters: object[], rest: object = {}) =>
  swagger({ '/upload': { post: { consumes: ['application/json'], parameters } } }, rest);

function checked(document: object, args: JsonObject): string {
  const result = new ArgumentChecker(onlyTool(document).definition).check(args);
  return 'problem' in result ? result.problem : stringifyJson(result.arguments);
}

describe("Java's generators", () => {
  it('describe a Map<String, Object>, which takes any value', () => {
    const map = posting({ type: 'object', additionalProperties: { type: 'object' } });
    expect(checked(map, { body: { a: 1, b: 'x' } })).toBe('{"body":{"a":1,"b":"x"}}');
  });

  it('describe an Object field, which takes any value in their documents alone', () => {
    const document = posting({ properties: { value: { type: 'object' } } });
    const servers = [{ url: '/', description: 'Generated server url' }];
    expect(checked({ ...document, servers }, { value: 'x' })).toBe('{"value":"x"}');
    expect(checked(document, { value: 'x' })).toBe('"value" must be an object.');
  });

  it('describe a map of query parameters as items', () => {
    const document = taking([
      { name: 'all', in: 'query', items: { type: 'object', additionalProperties: { type: 'string' } } },
    ]);
    expect(checked(document, { all: { a: 'b' } })).toBe('{"all":{"a":"b"}}');
    expect(onlyTool(document).operation.parameters).toMatchObject([{ style: 'form', explode: true }]);
  });

  it.each([
    'MultipartFile',
    "Error-ModelName{namespace='org.springframework.web.multipart', name='MultipartFile'}",
  ])('refer to an undefined %s, which is a file where other undefined models are not', (name) => {
    const body = (model: string) => ({
      post: { parameters: [{ name: 'file', in: 'body', schema: { $ref: `#/definitions/${model}` } }] },
    });
    for (const models of [
      [name, 'Gone'],
      ['Gone', name],
    ]) {
      const { tools } = imported(swagger({ '/a': body(models[0]!), '/b': body(models[1]!) }));
      expect(tools.map(({ operation }) => operation.body?.encoding)).toEqual(
        models.map((model) => (model === name ? 'multipart' : 'json')),
      );
    }
  });

  it('list a file under JSON too, which gives way', () => {
    const content = { 'application/json': { schema: BYTES }, 'image/*': { schema: BYTES } };
    const { operation } = onlyTool(openApi({ '/a': { put: { requestBody: { content } } } }));
    expect(operation.body).toMatchObject({ mediaType: 'image/*', encoding: 'binary' });
  });

  it('tell handlers on one path apart by their parameters', () => {
    const { tools } = imported(
      swagger({ '/a{?id}': { get: {} }, '/a{?name}': { get: {} }, '/b{?id}': { get: {} } }),
    );
    expect(tools.map(({ operation }) => operation.path)).toEqual(['/a#/a{?id}', '/a#/a{?name}', '/b']);
  });

  it('repeat the context path, which is warned of', () => {
    const document = swagger({ '/shop/a': { get: {} }, '/shop/b': { get: {} } }, { basePath: '/shop' });
    expect(imported(document).warnings).toEqual([expect.stringContaining('calls go to /shop/shop/')]);
  });

  it('serve the document as base64', () => {
    const bytes = Buffer.from(JSON.stringify(openApi({ '/书': { get: {} } })));
    expect(onlyTool(`"${bytes.toString('base64')}"`).operation.path).toBe('/书');
  });

  it.each([
    [{ $ref: '#/definitions/Result«User»' }, ['application/json']],
    [{ type: 'array', items: { type: 'string' } }, ['application/json']],
    [{ $ref: '#/definitions/ModelAndView' }, []],
    [{ type: 'string' }, []],
    [undefined, []],
  ])('produce */*, which for %j means %j', (schema, produces) => {
    const old = swagger({ '/a': { get: { produces: ['*/*'], responses: { 200: { schema } } } } });
    const recent = openApi({ '/a': { get: { responses: { 200: { content: { '*/*': { schema } } } } } } });
    expect([old, recent].map((document) => onlyTool(document).operation.produces)).toEqual([
      produces,
      produces,
    ]);
  });

  it('link entities deeper than a schema lists, and their ids still become numbers', () => {
    const schemas = Object.fromEntries(
      Array.from({ length: 16 }, (_, n) => [
        `M${n}`,
        {
          properties: {
            id: LONG,
            code: { type: 'string' },
            next: { type: 'array', items: reference(`M${(n + 1) % 16}`) },
          },
        },
      ]),
    );
    const nested = (id: string) => `${'{"next":['.repeat(14)}{"id":${id},"code":"007"}${']}'.repeat(14)}`;
    const args = JSON.parse(nested('"9007199254740993"'));
    expect(checked(posting(reference('M0'), schemas), args)).toBe(nested('9007199254740993'));
  });
});

describe('asDeclared', () => {
  const securityDefinitions = { key: { type: 'apiKey', in: 'header', name: 'Token' } };
  const reset = taking([{ name: 'token', in: 'query', type: 'string' }], { securityDefinitions });

  it.each([
    [[], []],
    [['GET /upload token'], []],
    [['POST /upload token'], ['token']],
    [['TOKEN'], ['token']],
  ])('%j offers %j of what looks like a credential', (asDeclared, offered) => {
    expect(argumentNames(onlyTool(reset, { asDeclared }))).toEqual(offered);
  });

  it('offers a form field that a configured credential would withhold', () => {
    const form = posting({ properties: { key: {}, note: {} } }, {}, 'application/x-www-form-urlencoded');
    expect(argumentNames(onlyTool(form, { credentialNames: ['KEY'] }))).toEqual(['note']);
    expect(argumentNames(onlyTool(form, { credentialNames: ['KEY'], asDeclared: ['key'] }))).toEqual([
      'key',
      'note',
    ]);
  });

  it.each([
    ['in the body', taking([{ name: 'file', in: 'body', schema: BYTES }]), 'binary'],
    ['in the query', taking([{ name: 'file', in: 'query', type: 'file' }]), undefined],
    ['in JSON', posting({ properties: { file: BYTES } }), 'json'],
  ])('leaves a file %s, given the entry that its note names', (_, document, encoding) => {
    const safe = onlyTool(document);
    const [, entry = ''] = /add "(.*)" to/.exec(safe.notes.join()) ?? [];
    const literal = onlyTool(document, { asDeclared: [entry] });
    expect(safe.operation.body?.encoding).toBe('multipart');
    expect([literal.operation.body?.encoding, literal.notes]).toEqual([encoding, []]);
  });
});
