import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringifyJson, succeed, withHeadersNote } from '#contract';
import { replyOf } from './call-context.js';
import { outcomeOf } from './result.js';

const text = (value: string) => [{ type: 'text', text: value }];

it.each([
  ['hello', { content: text('hello') }],
  [undefined, { content: text('Done.') }],
  ['', { content: text('""') }],
  [
    { at: new Date(0) },
    {
      content: text('{"at":"1970-01-01T00:00:00.000Z"}'),
      structuredContent: { at: '1970-01-01T00:00:00.000Z' },
    },
  ],
  [new Set([1]), { content: text('[1]'), structuredContent: { result: [1] } }],
  [new Map([['a', 1]]), { content: text('{"a":1}'), structuredContent: { a: 1 } }],
  [null, { content: text('null'), structuredContent: { result: null } }],
])('converts %o', (value, outcome) => expect(outcomeOf(value)).toEqual(outcome));

it("passes an MCP result on, without the gateway's own keys", () => {
  const content = [
    { type: 'image', data: 'AAAA', mimeType: 'image/png' },
    { type: 'resource', resource: { uri: 'test://a', text: 'a' } },
  ];
  expect(outcomeOf({ content, isError: true, _meta: { mine: 1, 'toolgate/pending': {} } })).toEqual({
    content,
    failure: { code: 'EXECUTION_ERROR', ran: 'yes' },
    meta: { mine: 1 },
  });
});

it('passes content on that is returned bare, alone or in an array', () => {
  const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' };
  const link = { type: 'resource_link', uri: 'test://a', name: 'a', size: 1, annotations: { priority: 1 } };
  expect(outcomeOf(image)).toEqual({ content: [image] });
  expect(outcomeOf([...text('a'), link])).toEqual({ content: [...text('a'), link] });
  expect(outcomeOf([image, 1]).structuredContent).toEqual({ result: [image, 1] });
  expect(outcomeOf([]).structuredContent).toEqual({ result: [] });
});

it.each([
  { type: 'text', text: 'a', id: 1 },
  { content: text('a'), totalPages: 1 },
  { content: [{ type: 'text' }] },
  { content: [] },
  { content: 'a' },
])('takes %j for data', (data) => expect(outcomeOf(data).structuredContent).toEqual(data));

it('gives any JSON back to a calling tool as it was returned', () => {
  const returnsIntact = fc.property(fc.jsonValue(), (value) => {
    const back = replyOf(outcomeOf([value])).value;
    expect(JSON.stringify(back, (_, member) => (typeof member === 'bigint' ? Number(member) : member))).toBe(
      JSON.stringify([value]),
    );
  });
  fc.assert(returnsIntact, { seed: 5, numRuns: 500 });
});

it('never rounds a long integer', () => {
  const outcome = outcomeOf({ id: 9007199254740993n });
  expect(stringifyJson(outcome.structuredContent)).toBe('{"id":9007199254740993}');
  expect(replyOf(outcome).value).toEqual({ id: 9007199254740993n });
});

it("gives a calling tool an upstream's page without the note on its headers", () => {
  const outcome = withHeadersNote(succeed('[{"id":1}]'), 'x-total-count: 120');
  expect(replyOf(outcome)).toMatchObject({
    value: [{ id: 1 }],
    text: '[{"id":1}]',
    content: outcome.content,
  });
});

it("takes no text of a tool's own for that note", () => {
  const { content, meta } = withHeadersNote(succeed('one'), "The response's headers add: two");
  expect(replyOf(outcomeOf({ content, _meta: meta })).text).toBe("one\nThe response's headers add: two");
});
