import { expect, it } from 'vitest';
import type { Json } from '#contract';
import { importOperation } from '#openapi';
import { type PreparedCall, Tool } from '#policy';
import { Secrets } from '../credentials/secrets.js';
import { AddressMask } from './address.js';
import { ResultReader } from './result-reader.js';

const TEXT = { type: 'string' };
const object = (properties: object) => ({ type: 'object', properties });
const { definition, operation } = importOperation({
  name: 'loans',
  method: 'GET',
  path: '/u{userId}/loans',
  description: 'List loans',
  parameters: [
    { name: 'userId', in: 'path', required: true, schema: TEXT },
    { name: 'user_id', in: 'query', schema: TEXT },
    { name: 'cursor', in: 'query', schema: TEXT },
    { name: 'paging', in: 'query', schema: object({ page: TEXT }) },
    { name: 'filter', in: 'query', style: 'deepObject', schema: object({ owner: TEXT, shelf: TEXT }) },
  ],
});

/** All that the model reads of a response to a call for which `me` was injected. */
function told(me: Json, status: number, headers: Record<string, string>): string {
  const rules = { inject: { userId: 'caller.attributes.me', 'filter.owner': 'caller.attributes.me' } };
  const tool = new Tool(
    { id: 't', revision: 1, name: 't', source: 's', definition, operation, rules },
    undefined,
  );
  const caller = { id: 'key', groups: [], attributes: { me } };
  const { injected } = tool.prepare({}, { caller, gateway: 'g', callId: 'c', traceId: 't' }) as PreparedCall;

  const reader = new ResultReader(
    operation,
    {},
    true,
    new AddressMask(new URL('http://api.test'), new Set()),
  );
  const { outcome } = reader.read({ status, headers, body: Buffer.of() }, new Secrets([], []), injected);
  return outcome.content.map((part: any) => part.text).join('\n');
}

it.each<[Json, string, string]>([
  [2, '/u2/loans?user_id=2&page=2', '/[injected]/loans?page=2'],
  [2, '/v2/users/2/loans?UserID=002&cursor=2', '/v2/users/[injected]/loans?cursor=2'],
  [2, '?filter%5Bowner%5D=2&filter%5Bshelf%5D=2', '?filter%5Bshelf%5D=2'],
  [20, '?filter=%7B%22owner%22:20%7D&q=a%20b&size=200', '?filter=[injected]&q=a%20b&size=200'],
  ['ann@a.example', '/Ann%40a.example.json?as=ann@a.example', '/[injected]?as=[injected]'],
  ['ann@a.example', '?back=%2F%3Fu%3Dann%2540a.example&page=3', '?back=[injected]&page=3'],
  ['张 三', '?by=%E5%BC%A0+%E4%B8%89&page=3', '?by=[injected]&page=3'],
  ['team/red', '/files/team/red/loans?page=3', '[injected]?page=3'],
  ['0123456789', '/shard0123456789x?page=3', '/[injected]?page=3'],
])('keeps the injected %j out of the next page %s', (me, link, shown) => {
  expect(told(me, 200, { link: `<${link}>; rel="next"` }).split('next page: ')[1]).toBe(shown);
});

it.each([201, 202, 302])('keeps it out of the Location of a %i', (status) => {
  expect(told('ann', status, { location: '/users/ann/jobs/7?userId=ann&page=1' })).toContain(
    ' /users/[injected]/jobs/7?page=1',
  );
});

it('keeps it out of the links in other headers, and leaves their counts', () => {
  const text = told(2, 200, {
    'x-total': '2',
    'x-next-page': 'http://api.test/loans?userId=2&page=2',
    'x-pagination': String.raw`{"pages":2,"next":"\/loans?userId=2\u0026page=2"}`,
  });
  expect(text.split('\n').slice(-3)).toEqual([
    'x-total: 2',
    'x-next-page: [upstream]/loans?page=2',
    String.raw`x-pagination: {"pages":2,"next":"\/loans?page=2"}`,
  ]);
});
