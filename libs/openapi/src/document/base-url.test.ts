import { describe, expect, it } from 'vitest';
import { importDocument, type ImportOptions } from '../index.js';
import { openApi, swagger } from '../testing/documents.js';

const read = (document: object, options?: ImportOptions) => importDocument(JSON.stringify(document), options);
const served = (url: string, variables?: object) => openApi({}, { servers: [{ url, variables }] });
const documentUrl = 'http://docs.test:8080/shop/v3/api-docs?group=all';

describe('the base URL', () => {
  it.each<[object, ImportOptions, string]>([
    [served('https://api.test/v1/'), {}, 'https://api.test/v1'],
    [served('api.test/v1'), {}, 'https://api.test/v1'],
    [served('//localhost:8080'), {}, 'http://localhost:8080'],
    [
      served('https://{zone}.api.test/{v}', { zone: { default: 'eu' }, v: { default: 2 } }),
      {},
      'https://eu.api.test/2',
    ],
    [served('https://api.test/v1'), { baseUrl: 'http://inside:81/' }, 'http://inside:81/v1'],
    [served('https://api.test/v1'), { baseUrl: 'http://inside:81/v2/' }, 'http://inside:81/v2'],
    [served('https://{tenant}.api.test/v1'), { baseUrl: 'http://inside' }, 'http://inside/v1'],
    [served('{endpoint}/v1'), { baseUrl: 'http://inside' }, 'http://inside/v1'],
    [served('/v1'), { documentUrl }, 'http://docs.test:8080/v1'],
    [served('..'), { documentUrl }, 'http://docs.test:8080/shop'],
    [served('http://localhost:1/shop'), { documentUrl }, 'http://docs.test:8080/shop'],
    [openApi({}), { documentUrl }, 'http://docs.test:8080'],
    [
      swagger({}, { host: 'api.test', basePath: 'v1/', schemes: ['http', 'https'] }),
      {},
      'https://api.test/v1',
    ],
    [swagger({}, { host: 'localhost:8080', basePath: '/' }), {}, 'http://localhost:8080'],
    [swagger({}, { basePath: '/legacy' }), { baseUrl: 'http://inside' }, 'http://inside/legacy'],
  ])('of %j with %j is %s', (document, options, expected) => {
    expect(read(document, options).baseUrl).toBe(expected);
  });

  it.each([
    openApi({}),
    served('/v1'),
    served('https://{tenant}.api.test'),
    served('ftp://api.test'),
    swagger({}),
  ])('is asked for by %j', (document) =>
    expect(() => read(document)).toThrow(/no usable host. Give a baseUrl/),
  );

  it('refuses a base path with an unfilled variable, and a baseUrl that holds a secret', () => {
    expect(() => read(served('https://api.test/{stage}'))).toThrow(/"\/\{stage\}" has a variable/);
    expect(() => read(openApi({}), { baseUrl: 'http://user:secret@inside' })).toThrow(/credentials/);
  });

  it.each([
    ['https://api.test/v2', {}, '/v2', true],
    ['https://uploads.test/v2', { baseUrl: 'http://inside' }, '/v2', true],
    ['https://api.test/v2', { baseUrl: 'http://inside/shop' }, undefined, true],
    ['https://api.test/v1/{stage}', {}, undefined, false],
  ])("reads an operation's own server %s, given %j", (url, addresses, basePath, enabled) => {
    const paths = { '/books': { get: { servers: [{ url }] } } };
    const [tool] = read(openApi(paths, { servers: [{ url: 'https://api.test/v1' }] }), addresses).tools;
    expect([tool?.operation.basePath, tool?.enabled]).toEqual([basePath, enabled]);
  });

  it('follows an operation below the base path, and switches off one on another host', () => {
    const paths = {
      '/books': { get: { servers: [{ url: 'https://api.test/v1/beta' }] } },
      '/covers': { servers: [{ url: 'https://uploads.test/v1' }], post: {} },
    };
    const { tools } = read(openApi(paths, { servers: [{ url: 'https://api.test/v1' }] }));
    expect(tools.map(({ operation, enabled }) => [operation.path, enabled])).toEqual([
      ['/beta/books', true],
      ['/covers', false],
    ]);
  });
});
