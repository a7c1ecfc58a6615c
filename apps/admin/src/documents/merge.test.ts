import { expect, it } from 'vitest';
import { importDocument } from '#openapi';
import { routeOf } from '../tools/shape.js';
import { mergeApis } from './merge.js';

function group(basePath: string, ...paths: string[]) {
  const document = {
    swagger: '2.0',
    basePath,
    paths: Object.fromEntries(paths.map((path) => [path, { get: {} }])),
  };
  return importDocument(JSON.stringify(document), { baseUrl: 'http://service.test' });
}

it('takes an operation once from groups that overlap', () => {
  const { baseUrl, tools } = mergeApis([group('/shop', '/a', '/b'), group('/shop', '/b', '/c')]);
  expect(baseUrl).toBe('http://service.test/shop');
  expect(tools.map(routeOf)).toEqual(['GET /a', 'GET /b', 'GET /c']);
});

it('keeps groups with different base paths apart', () => {
  const { baseUrl, tools } = mergeApis([group('/users', '/list'), group('/', '/list')]);
  expect(baseUrl).toBe('http://service.test');
  expect(tools.map(routeOf)).toEqual(['GET /users/list', 'GET /list']);
});

it("keeps operations apart that differ only in their own servers' paths", () => {
  const service = (name: string) => {
    const paths = { '/status': { get: { servers: [{ url: `/ops/${name}` }] } } };
    const document = { openapi: '3.0.3', servers: [{ url: `/${name}` }], paths };
    return importDocument(JSON.stringify(document), { baseUrl: 'http://service.test' });
  };
  const { tools } = mergeApis([service('users'), service('orders')]);
  expect(tools.map(routeOf)).toEqual(['GET /ops/users/status', 'GET /ops/orders/status']);
  expect(tools.map(({ operation }) => operation.basePath)).toEqual([undefined, undefined]);
});

it("switches off a wildcard that reaches another group's operation, and says so once", () => {
  const { tools } = mergeApis([
    group('/shop', '/files/**', '/images/**', '/logs/**', '/logs/today'),
    group('/shop', '/files/payroll'),
  ]);
  const reasons = tools.map(({ notes }) => notes.filter((note) => note.includes('wildcard')));

  expect(tools.map(({ enabled }) => enabled)).toEqual([false, true, false, true, true]);
  expect(reasons.map(({ length }) => length)).toEqual([1, 0, 1, 0, 0]);
});
