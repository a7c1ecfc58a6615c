import { describe, expect, it } from 'vitest';
import { argumentNames, imported, onlyTool, openApi, swagger } from '../testing/documents.js';

const query = (name: string, rest: object = {}) => ({
  name,
  in: 'query',
  schema: { type: 'string' },
  ...rest,
});
const getting = (parameters: object[], path = '/books', rest?: object) =>
  openApi({ [path]: { get: { parameters } } }, rest);

describe('parameters', () => {
  it("replace the path item's own, and are told apart by location", () => {
    const item = {
      parameters: [query('zone', { in: 'path' }), query('view')],
      get: { parameters: [query('zone'), query('view', { required: true })] },
    };
    const tool = onlyTool(openApi({ '/{zone}': item }));
    expect(argumentNames(tool)).toEqual(['zone_path', 'view', 'zone_query']);
    expect(tool.definition.inputSchema.required).toEqual(['zone_path', 'view']);
  });

  it('get legal names that never displace another, and keep the original as an alias', () => {
    const names = ['$filter', 'filter', 'rows[0].name', 'day<', 'day>', '姓名', '年龄', '__proto__'];
    const tool = onlyTool(getting(names.map((name) => query(name))));
    expect(argumentNames(tool)).toEqual([
      expect.stringMatching(/^filter_\w{6}$/),
      'filter',
      'rows_0.name',
      'day_lt',
      'day_gt',
      expect.stringMatching(/^argument_\w{6}$/),
      expect.stringMatching(/^argument_\w{6}$/),
      'proto__',
    ]);
    expect(tool.operation.parameters.map(({ name }) => name)).toEqual(names);
    expect(tool.definition.aliases).toMatchObject({ 'rows[0].name': 'rows_0.name' });
  });

  it.each([
    [undefined, 'query', 'form', false],
    ['multi', 'query', 'form', true],
    ['ssv', 'query', 'spaceDelimited', false],
    ['tsv', 'query', 'tabDelimited', false],
    ['pipes', 'header', 'pipeDelimited', false],
    ['multi', 'header', 'simple', false],
  ])('read the collection format %s in the %s', (collectionFormat, location, style, explode) => {
    const parameter = {
      name: 'ids',
      in: location,
      type: 'array',
      items: { type: 'integer' },
      collectionFormat,
    };
    const tool = onlyTool(swagger({ '/books': { get: { parameters: [parameter] } } }));
    expect(tool.operation.parameters).toEqual([
      { name: 'ids', in: location, argument: 'ids', style, explode },
    ]);
  });

  it('may be written in a media type, and never take null as a value', () => {
    const content = { 'application/json': { schema: { type: 'object', nullable: true } } };
    const tool = onlyTool(getting([{ name: 'where', in: 'query', content }]));
    expect(tool.operation.parameters[0]?.mediaType).toBe('application/json');
    expect(tool.definition.inputSchema.properties.where).toEqual({ type: 'object' });
  });

  it('are never a credential, in any letter case, nor a header of the transport', () => {
    const headers = [
      'x-api-KEY',
      'authorization',
      'X-Tenant',
      'Host',
      'Content-Length',
      'Proxy-Connection',
      'two words',
      'X-Note',
    ];
    const parameters = [
      ...headers.map((name) => query(name, { in: 'header', required: true })),
      query('TOKEN'),
      query('token', { in: 'path' }),
      query('filter', { schema: { properties: { Token: {}, year: {} } } }),
    ];
    const components = { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Api-Key' } } };
    const tool = onlyTool(getting(parameters, '/{token}', { components }), {
      credentialNames: ['x-tenant', 'Token'],
    });
    expect(argumentNames(tool)).toEqual(['X-Note', 'token', 'filter']);
    expect(tool.definition.inputSchema.properties.filter?.properties).toEqual({ year: {} });
    expect(tool.notes.filter((note) => note.includes('is a credential'))).toHaveLength(5);
  });

  it.each([
    ['/books/{id:\\d{1,9}}', '/books/{id}', ['id', 'page']],
    ['/files/{*rest}', '/files/{*rest}', ['rest', 'page']],
    ['/books{?page}', '/books', ['page']],
    ['books', '/books', ['page']],
    ['/rest?page={page}&key={key}', '/rest?page={page}', ['page']],
    ['/#Action={name}', '/#Action={name}', ['page']],
  ])('follow the template %s', (written, path, names) => {
    const tool = onlyTool(getting([query('page')], written), { credentialNames: ['key'] });
    expect([tool.operation.path, argumentNames(tool)]).toEqual([path, names]);
  });

  it('are left out with a warning when they have no place', () => {
    const { tools, warnings } = imported(
      getting([query('id', { in: 'path' }), query('a', { in: 'modelAttribute' }), {}]),
    );
    expect(tools.map(argumentNames)).toEqual([[]]);
    expect(warnings).toHaveLength(3);
  });
});
