import { describe, expect, it } from 'vitest';
import { argumentNames, onlyTool, openApi, posting, reference, swagger } from '../testing/documents.js';

const BYTES = { type: 'string', format: 'binary' };
const BOOK = { type: 'object', properties: { title: { type: 'string' } }, required: ['title'] };
const post = (operation: object) => openApi({ '/books': { post: operation } });
const swaggerPost = (parameters: object[], consumes?: string[]) =>
  swagger({ '/books': { post: { parameters, consumes } } });

describe('a body', () => {
  it.each([
    [{ type: 'array' }],
    [{ type: 'string' }],
    [{ type: 'object' }],
    [{ additionalProperties: { type: 'string' } }],
    [{ oneOf: [BOOK, { properties: { isbn: {} } }] }],
    [{ ...BOOK, anyOf: [{ properties: { isbn: {} } }, { properties: { issn: {} } }] }],
    [reference('Gone')],
  ])('%j is the one argument body', (schema) => {
    const tool = onlyTool(posting(schema));
    expect(argumentNames(tool)).toEqual(['body']);
    expect(tool.operation.body).toEqual({
      mediaType: 'application/json',
      encoding: 'json',
      required: true,
      argument: 'body',
    });
  });

  it('is spread when a choice only relates its own properties', () => {
    const schema = { properties: { a: {}, b: {} }, oneOf: [{ required: ['a'] }, { required: ['b'] }] };
    expect(argumentNames(onlyTool(posting(schema)))).toEqual(['a', 'b']);
  });

  it.each([
    [{}, false],
    [{ additionalProperties: true }, true],
    [{ additionalProperties: { type: 'string' } }, { type: 'string' }],
    [{ discriminator: { propertyName: 'title' } }, true],
  ])('with %j allows the further arguments %j', (keywords, allowed) => {
    expect(onlyTool(posting({ ...BOOK, ...keywords })).definition.inputSchema.additionalProperties).toEqual(
      allowed,
    );
  });

  it('names the values of a discriminator, which no branch lists', () => {
    const discriminator = { propertyName: 'title', mapping: { paper: '#/components/schemas/Book' } };
    const choice = { oneOf: [reference('Book'), reference('Film')], discriminator };
    const argumentsOf = (schema: object) =>
      onlyTool(posting(schema, { Book: BOOK, Film: { ...BOOK } })).definition.inputSchema.properties;
    expect(argumentsOf(choice).body?.description).toBe('"title" names the kind: paper, Film.');
    expect(argumentsOf({ ...BOOK, discriminator }).title?.description).toBe('"title" names the kind: paper.');
  });

  it('keeps its name when a parameter is called body', () => {
    const requestBody = { content: { 'text/plain': {} } };
    const tool = onlyTool(post({ requestBody, parameters: [{ name: 'body', in: 'query' }] }));
    expect(argumentNames(tool)).toEqual(['body_query', 'body']);
  });

  it('sends a respelled property under its own name', () => {
    const tool = onlyTool(posting({ properties: { '@type': {} } }));
    expect(tool.operation.body?.wireNames).toEqual({ type: '@type' });
  });

  it('demands nothing of a call that leaves an optional body out', () => {
    const { definition } = onlyTool(post({ requestBody: { content: { '*/*': { schema: BOOK } } } }));
    expect(definition.inputSchema.required).toBeUndefined();
    expect(definition.optionalBody).toEqual({ arguments: ['title'], required: ['title'] });
  });

  it.each([
    [
      ['application/xml', 'application/json-patch+json', 'application/json'],
      BOOK,
      'application/json',
      'json',
    ],
    [['application/vnd.api+json; v=2'], BOOK, 'application/vnd.api+json; v=2', 'json'],
    [['application/*+json'], BOOK, 'application/json', 'json'],
    [['*/*'], BOOK, 'application/json', 'json'],
    [['*/*'], BYTES, 'application/octet-stream', 'binary'],
    [['image/png'], {}, 'image/png', 'binary'],
    [['application/xml'], BOOK, 'application/xml', 'text'],
    [
      ['multipart/form-data', 'application/x-www-form-urlencoded'],
      BOOK,
      'application/x-www-form-urlencoded',
      'form',
    ],
    [['text/plain\r\nX-Other: 1'], BOOK, 'application/json', 'json'],
  ])('offered as %j is sent as one concrete type', (offered, schema, mediaType, encoding) => {
    const content = Object.fromEntries(offered.map((type) => [type, { schema }]));
    expect(onlyTool(post({ requestBody: { content } })).operation.body).toMatchObject({
      mediaType,
      encoding,
    });
  });

  it('writes an object in a form as JSON, unless a style is named', () => {
    const schema = { properties: { address: BOOK, meta: BOOK, note: {} } };
    const content = {
      'application/x-www-form-urlencoded': { schema, encoding: { meta: { style: 'deepObject' } } },
    };
    expect(onlyTool(post({ requestBody: { content } })).operation.body?.fields).toEqual({
      address: { mediaType: 'application/json' },
      meta: { style: 'deepObject', explode: true },
      note: { mediaType: 'text/plain' },
    });
  });

  it("gathers Swagger's form parameters, without a credential among them", () => {
    const parameters = [
      { name: 'tags', in: 'formData', type: 'array', required: true },
      { name: 'token', in: 'formData', type: 'string' },
    ];
    const tool = onlyTool(swaggerPost(parameters, ['application/json']), { credentialNames: ['token'] });
    expect(argumentNames(tool)).toEqual(['tags']);
    expect(tool.operation.body).toEqual({
      mediaType: 'application/x-www-form-urlencoded',
      encoding: 'form',
      required: true,
      fields: { tags: { style: 'form', explode: false } },
    });
  });
});

describe('an upload', () => {
  const multipart = ['multipart/form-data'];
  it.each([
    ['a form file', swaggerPost([{ name: 'file', in: 'formData', type: 'file' }])],
    ['a file in the body', swaggerPost([{ name: 'file', in: 'body', schema: BYTES }], multipart)],
    [
      'a file in a JSON body',
      swaggerPost([{ name: 'file', in: 'body', schema: BYTES }], ['application/json']),
    ],
    [
      'a MultipartFile',
      swaggerPost([{ name: 'file', in: 'body', schema: { $ref: '#/definitions/MultipartFile' } }]),
    ],
    ['a file in the query', post({ parameters: [{ name: 'file', in: 'query', schema: BYTES }] })],
    ['a file labelled as JSON', posting({ properties: { file: BYTES } })],
    ['an unnamed part', posting(BYTES, {}, 'multipart/form-data')],
    [
      'a 3.1 part',
      posting({ properties: { file: { contentMediaType: 'image/png' } } }, {}, 'multipart/form-data'),
    ],
  ])('declared as %s is a multipart file', (_, document) => {
    const { definition, operation } = onlyTool(document);
    expect(operation.body).toMatchObject({ encoding: 'multipart', fields: { file: { file: true } } });
    expect(definition.inputSchema.properties.file).toMatchObject({ type: 'object', required: ['base64'] });
  });

  it('may be several files', () => {
    const tool = onlyTool(posting({ properties: { scans: { items: BYTES } } }, {}, 'multipart/form-data'));
    expect(tool.definition.inputSchema.properties.scans).toMatchObject({
      type: 'array',
      items: { required: ['base64'] },
    });
  });

  it('stays raw where the operation consumes bytes', () => {
    const tool = onlyTool(
      swaggerPost([{ name: 'data', in: 'body', schema: BYTES }], ['application/octet-stream']),
    );
    expect(tool.operation.body).toMatchObject({ encoding: 'binary', argument: 'body' });
  });

  it("is not seen in a JSON model's binary property", () => {
    const tool = onlyTool(posting(reference('Scan'), { Scan: { properties: { file: BYTES } } }));
    expect(tool.operation.body?.encoding).toBe('json');
  });
});
