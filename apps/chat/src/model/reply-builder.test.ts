import fc from 'fast-check';
import { expect, it } from 'vitest';
import { chunksOf, completionOf, DIALECTS } from '../../../../test/harness/peers/model-wire.js';
import { ReplyBuilder } from './reply-builder.js';

const SEEDED = { seed: 7, numRuns: 300 };
const text = fc.string({ unit: 'grapheme', maxLength: 20 });
const replies = fc.record({
  text,
  reasoning: text,
  calls: fc
    .array(fc.record({ name: fc.stringMatching(/^\w{1,8}$/), arguments: text }), {
      minLength: 1,
      maxLength: 4,
    })
    .map((calls) => calls.map((call, index) => ({ id: `call_${index}`, ...call }))),
});

function build(chunks: unknown[]) {
  const builder = new ReplyBuilder();
  const shown = chunks.map((chunk) => builder.add(chunk)).join('');
  return { shown, message: builder.message, usage: builder.usage, finishReason: builder.finishReason };
}

it('reads the same reply from a stream, however it is cut, as from a completion', () => {
  fc.assert(
    fc.property(
      replies,
      fc.constantFrom(...DIALECTS),
      fc.integer({ min: 1, max: 9 }),
      (reply, dialect, size) => {
        const streamed = build(chunksOf(reply, dialect, {}, { size }));
        expect(streamed).toEqual(build([completionOf(reply, dialect, {})]));
        expect(streamed.shown).toBe(reply.text);
        expect(streamed.message.tool_calls!.map(({ id, function: called }) => ({ id, ...called }))).toEqual(
          reply.calls,
        );
      },
    ),
    SEEDED,
  );
});

it('keeps interleaved calls apart, and a name that is sent again single', () => {
  const fragment = (index: number, name: string, args: string) => ({
    choices: [{ delta: { tool_calls: [{ index, function: { name, arguments: args } }] } }],
  });
  const { message } = build([
    fragment(0, 'a', '{'),
    fragment(1, 'b', '['),
    fragment(0, 'a', '}'),
    fragment(1, '', ']'),
  ]);

  expect(message.tool_calls!.map((call) => call.function)).toEqual([
    { name: 'a', arguments: '{}' },
    { name: 'b', arguments: '[]' },
  ]);
});

it('tells whole calls apart that have neither an id nor an index', () => {
  const chunk = (name: string, args: string) => ({
    choices: [{ delta: { tool_calls: [{ function: { name, arguments: args } }] } }],
  });
  const { message } = build([chunk('a', '{"n":'), chunk('a', '{}}'), chunk('a', '{}'), chunk('b', '')]);

  expect(message.tool_calls!.map((call) => call.function)).toEqual([
    { name: 'a', arguments: '{"n":{}}' },
    { name: 'a', arguments: '{}' },
    { name: 'b', arguments: '' },
  ]);
});

it('reads the first choice alone, and the text among typed pieces', () => {
  const pieces = [
    { type: 'thinking', thinking: [{ type: 'text', text: 'Hmm' }] },
    { type: 'text', text: 'Yes' },
  ];
  const reply = build([
    { choices: [{ index: 1, delta: { content: 'No' }, finish_reason: 'length' }] },
    { choices: [{ index: 0, delta: { content: pieces }, finish_reason: 'stop' }] },
  ]);

  expect(reply).toMatchObject({ shown: 'Yes', finishReason: 'stop' });
});

it('keeps signed reasoning, and takes arguments that come as an object', () => {
  const call = { id: 'c', function: { name: 'a', arguments: { n: 1 } }, extra_content: { signature: 's' } };
  const { message } = build([
    { choices: [{ message: { reasoning_details: [{ data: 'd' }], tool_calls: [call] } }] },
  ]);

  expect(message).toMatchObject({
    reasoning_details: [{ data: 'd' }],
    tool_calls: [{ function: { arguments: '{"n":1}' }, extra_content: { signature: 's' } }],
  });
});

it('makes text of whatever stands in the fields', () => {
  const junk = fc.jsonValue({ maxDepth: 2 });
  const part = fc.record({
    content: junk,
    reasoning: junk,
    tool_calls: fc.array(fc.oneof(junk, fc.record({ id: junk, function: junk }))),
  });
  fc.assert(
    fc.property(
      fc.array(fc.oneof(junk, fc.record({ usage: junk, choices: fc.tuple(fc.record({ delta: part })) }))),
      (chunks) => {
        const { content, tool_calls: calls = [] } = build(chunks).message;
        for (const value of [
          content,
          ...calls.flatMap(({ id, function: called }) => [id, called.name, called.arguments]),
        ])
          expect(value).toBeTypeOf('string');
      },
    ),
    SEEDED,
  );
});
