import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringifyJson } from '#contract';
import { faultIn } from '../../../../test/harness/peers/model-wire.js';
import type { FunctionCall } from '../model/messages.js';
import { readCalls } from './requested-call.js';

const callOf = (name: string, args: string, id = 'c'): FunctionCall => ({
  id,
  type: 'function',
  function: { name, arguments: args },
});
const read = (name: string, args: string) => readCalls([callOf(name, args)], new Set())[0]!;

it('echoes whatever a model writes as a history that a provider accepts', () => {
  const written = fc.tuple(
    fc.oneof(fc.string({ unit: 'binary', maxLength: 80 }), fc.constant('invokeTool')),
    fc.oneof(fc.string(), fc.json()),
    fc.constantFrom('', 'a', 'b'),
  );
  fc.assert(
    fc.property(fc.array(written, { minLength: 1 }), (calls) => {
      const requested = readCalls(
        calls.map((call) => callOf(...call)),
        new Set(),
      );
      const results = requested.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: 'ok' }));
      expect(
        faultIn([{ role: 'assistant', tool_calls: requested.map(({ echo }) => echo) }, ...results]),
      ).toBeUndefined();
    }),
    { seed: 7, numRuns: 300 },
  );
});

it.each([
  ['ping', '', '{}'],
  ['ping', 'null', '{}'],
  ['invokeTool', '{"toolName":"ping"}', '{}'],
  ['invokeTool', '{"toolName":"ping","parameters":"{\\"id\\":9007199254740993}"}', '{"id":9007199254740993}'],
  ['invokeTool', '{"toolName":"ping","parameters":{},"_toolGroup":"desk"}', '{"_toolGroup":"desk"}'],
])('reads %s(%s)', (name, args, expected) => {
  const call = read(name, args);
  expect([call.name, stringifyJson(call.arguments), call.mistake]).toEqual(['ping', expected, undefined]);
});

it.each([
  ['ping', '{"a":', 'INVALID_ARGUMENTS'],
  ['ping', '{}{}', 'INVALID_ARGUMENTS'],
  ['ping', `${'{"a":'.repeat(60)}1${'}'.repeat(60)}`, 'INVALID_ARGUMENTS'],
  ['invokeTool', '{"toolName":"ping","id":1}', 'INVALID_ARGUMENTS'],
  ['invokeTool', '{"toolName":"ping","parameters":[]}', 'INVALID_ARGUMENTS'],
  ['invokeTool', '{"toolName":"invokeTool"}', 'INVALID_TOOL_NAME'],
  ['invokeTool', '{}', 'INVALID_TOOL_NAME'],
])('finds the mistake in case %#', (name, args, code) => {
  expect(read(name, args).mistake?.failure).toEqual({ code, ran: 'no' });
});

it('does not take a call that was cut off after its name for one without arguments', () => {
  const [whole, cut] = readCalls([callOf('list', ''), callOf('purge', '')], new Set(), true);

  expect(whole?.mistake).toBeUndefined();
  expect(cut?.mistake).toMatchObject({ failure: { ran: 'no' }, result: expect.stringContaining('cut off') });
});
