import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ExactNumber, parseJson, stringifyJson } from '#contract';
import type { InputSchema, Json, JsonObject, ToolDefinition } from '#contract';
import { ArgumentChecker } from './checker.js';

const LONG = { type: ['integer', 'string'], format: 'int64', pattern: '^-?[0-9]+$' };
const TEXT = { type: 'string' };

function checkerOf(
  properties: InputSchema['properties'],
  schema: object = {},
  rest: Partial<ToolDefinition> = {},
) {
  const inputSchema: InputSchema = { type: 'object', properties, ...schema };
  return new ArgumentChecker({ name: 'tool', description: 'A tool.', readOnly: true, inputSchema, ...rest });
}

/** The checked arguments as JSON, or the problem. */
function outcome(checker: ArgumentChecker, args: JsonObject | string): string {
  const checked = checker.check(
    typeof args === 'string' ? (parseJson(args) as JsonObject) : args,
    expect.getState().currentTestName,
  );
  return 'problem' in checked ? checked.problem : stringifyJson(checked.arguments);
}

describe('respelling', () => {
  const checker = checkerOf({ ids: {} }, { additionalProperties: true }, { aliases: { 'ids[]': 'ids' } });

  it('maps an alias, and otherwise returns its input', () => {
    const args = { ids: 1, constructor: 2 };
    expect(checker.respell(args)).toBe(args);
    expect(checker.respell({ 'ids[]': 1 })).toEqual({ ids: 1 });
  });

  it('never lets an alias through beside its listed name, which may be injected', () => {
    expect(outcome(checker, checker.respell({ ids: 1, 'ids[]': 2 }))).toMatch(/^"ids\[\]" is "ids"/);
  });
});

describe('checking', () => {
  it.each([
    [{ type: 'integer' }, '"9007199254740993"', '{"id":9007199254740993}'],
    [{ type: 'integer' }, '"5"', '"id" must be an integer.'],
    [{ type: 'string', format: 'int64' }, '9007199254740993', '{"id":"9007199254740993"}'],
    [{ type: 'string', format: 'int64' }, '7', '{"id":"7"}'],
    [{ type: 'string', format: 'int64' }, '7.5', '"id" must be a string.'],
  ])('gives %j the type that it declares for %s', (id, given, expected) => {
    expect(outcome(checkerOf({ id }), `{"id":${given}}`)).toBe(expected);
  });

  it('leaves out null only where it is optional and no value', () => {
    const properties = {
      a: TEXT,
      b: { type: ['string', 'null'] },
      c: { $ref: '#/$defs/Text' },
      d: {},
      e: TEXT,
    };
    const checker = checkerOf(properties, { required: ['e'], $defs: { Text: TEXT } });
    expect(outcome(checker, { a: null, b: null, c: null, d: null, e: '' })).toBe(
      '{"b":null,"d":null,"e":""}',
    );
    expect(outcome(checker, { e: null })).toBe('"e" must be a string.');
  });

  it('refuses unknown arguments unless they are allowed outright', () => {
    expect(outcome(checkerOf({ olderThan: TEXT }), { older_than: 'x' })).toMatch(
      /^Unknown argument "older_than". Did you mean "olderThan"\?/,
    );
    expect(outcome(checkerOf({}), '{"__proto__":1}')).toMatch(/^Unknown argument "__proto__"/);
    expect(outcome(checkerOf({}, { additionalProperties: TEXT }), { a: 'x' })).toBe('{"a":"x"}');
    expect(outcome(checkerOf({}, { additionalProperties: TEXT }), { a: 1 })).toBe('"a" must be a string.');
  });

  it('never suggests an argument that is already there, as an injected one is', () => {
    expect(outcome(checkerOf({ userId: TEXT }), { userId: 'u1', user_id: 'u2' })).not.toContain('userId');
  });

  it('demands the required part of an optional body once any of it is given', () => {
    const optionalBody = { arguments: ['title', 'year'], required: ['title'] };
    const checker = checkerOf({ title: TEXT, year: {}, page: {} }, {}, { optionalBody });
    expect(outcome(checker, { page: 1 })).toBe('{"page":1}');
    expect(outcome(checker, { year: 1 })).toBe('"title" is required.');
  });

  it.each<[JsonObject, Json]>([
    [{ type: 'string', format: 'date-time' }, 'yesterday'],
    [{ type: 'number', multipleOf: 0.01 }, 19.99],
    [{ properties: { constructor: TEXT } }, {}],
    [{ enum: [{ a: 1, b: 2 }] }, { b: 2, a: 1 }],
    [{ pattern: '^\\d\\-\\d$' }, '1-2'],
    [{ pattern: '^(?!\\.)\\p{L}+$' }, '书'],
  ])('lets %j accept %j', (value, given) => {
    expect(checkerOf({ value }).check({ value: given })).toEqual({ arguments: { value: given } });
  });

  it.each<[JsonObject, Json, string]>([
    [{ enum: ['asc', 'desc'] }, 'up', '"value" must be one of "asc", "desc".'],
    [{ items: { properties: { sku: TEXT } } }, [{}, { sku: 1 }], '"value[1].sku" must be a string.'],
    [{ required: ['sku'] }, {}, '"value.sku" is required.'],
    [
      { properties: { sku: {} }, additionalProperties: false },
      { skus: 1 },
      'Unknown property "value.skus". Did you mean "sku"?',
    ],
    [{ minimum: 1 }, 0, '"value" must be >= 1.'],
    [{ multipleOf: 0.01 }, 0.015, '"value" must be a multiple of 0.01.'],
    [{ uniqueItems: true }, [{ a: 1 }, { a: 1 }], '"value" must not hold the same item twice.'],
    [LONG, '12a', '"value" must be an integer, or its digits as a string.'],
    [{ anyOf: [TEXT, { type: 'array' }] }, 1, '"value" must be a string, or an array.'],
    [{ anyOf: [TEXT, { type: 'object', required: ['a'] }] }, {}, '"value.a" is required.'],
    [{ pattern: '^(?!\\.)a' }, '.a', '"value" must match the pattern ^(?!\\.)a'],
  ])('words how %j refuses %j', (value, given, problem) => {
    expect(outcome(checkerOf({ value }), { value: given })).toBe(problem);
  });

  it('names every missing argument at once', () => {
    expect(outcome(checkerOf({ a: {}, b: {} }, { required: ['a', 'b'] }), {})).toBe(
      '"a" is required. "b" is required.',
    );
  });

  it("reads a schema library's output", () => {
    const properties = { name: TEXT, child: { $ref: '#' } };
    const checker = checkerOf(properties, { $schema: 'http://json-schema.org/draft-07/schema#', id: 'Tree' });
    expect(outcome(checker, { child: { child: { name: 1 } } })).toBe('"child.child.name" must be a string.');
  });

  it('checks an object with thousands of properties', () => {
    const checker = checkerOf(Object.fromEntries(Array.from({ length: 4000 }, (_, n) => [`p${n}`, TEXT])));
    expect(outcome(checker, { p3999: 1 })).toBe('"p3999" must be a string.');
  }, 30_000);

  it.each<JsonObject>([
    { $ref: '#/$defs/Gone' },
    { type: 'text' },
    { pattern: '(' },
    { $ref: '#/properties/value' },
  ])('reports the faulty schema %j as a problem', (value) =>
    expect(outcome(checkerOf({ value }), { value: 'a' })).toMatch(/^The tool's/),
  );
});

describe('long numbers', () => {
  it('become numbers wherever a 64-bit integer is listed, and nowhere else', () => {
    const Node = {
      properties: { id: LONG, code: TEXT, next: { anyOf: [{ $ref: '#/$defs/Node' }, { type: 'null' }] } },
    };
    const properties = {
      node: { $ref: '#/$defs/Node' },
      ids: { items: LONG },
      map: { additionalProperties: LONG },
      either: { anyOf: [LONG, TEXT] },
    };
    const args = {
      node: { code: '1', next: { id: '9007199254740993' } },
      ids: ['-007', 8],
      map: { a: '1' },
      either: '01',
    };
    expect(outcome(checkerOf(properties, { $defs: { Node } }), args)).toBe(
      '{"node":{"code":"1","next":{"id":9007199254740993}},"ids":[-7,8],"map":{"a":1},"either":"01"}',
    );
  });

  it.each<[JsonObject, string, boolean]>([
    [{ type: 'number', minimum: 0 }, '12345678901234567.89', true],
    [{ type: 'integer', maximum: 100 }, '9007199254740993', false],
    [{ type: 'integer' }, '9007199254740993.5', false],
    [{ type: 'integer' }, '1.00000000000000000001', false],
    [{ maximum: 1 }, '0.99999999999999999999', true],
    [{ type: 'object' }, '9007199254740993', false],
    [{ uniqueItems: true }, '[1874523690123456789,1874523690123456790]', true],
    [{ uniqueItems: true }, '[1874523690123456789,1874523690123456789]', false],
    [{ multipleOf: 2 }, '9007199254740993', false],
  ])('validate as numbers: %j with %s', (value, digits, isValid) => {
    const args = `{"value":${digits}}`;
    expect(outcome(checkerOf({ value }), args) === args).toBe(isValid);
  });

  it('keep every digit', () => {
    const checker = checkerOf({ id: LONG });
    const property = fc.property(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 64n }), (id) => {
      expect(outcome(checker, { id: String(id) })).toBe(`{"id":${id}}`);
      expect(outcome(checker, `{"id":${id}}`)).toBe(`{"id":${id}}`);
    });
    fc.assert(property, { seed: 1 });
  });
});

describe('awkward input', () => {
  it('cannot make a pattern backtrack without end', () => {
    const value = `${'a'.repeat(200)}!`;
    expect(outcome(checkerOf({ value: { pattern: '^(a+)+$' } }), { value })).toMatch(
      /must match the pattern/,
    );
    expect(outcome(checkerOf({ value: { pattern: '^(?=a)(a+)+$' } }), { value })).toMatch(/took too long/);
  });

  it('cannot make a recursive choice branch without end', () => {
    const branch = { type: 'array', items: { $ref: '#/properties/value' } };
    const args = `{"value":${'['.repeat(60)}1${']'.repeat(60)}}`;
    expect(outcome(checkerOf({ value: { anyOf: [branch, { ...branch }] } }), args)).toMatch(/took too long/);
  });

  it('is watched at a small depth where a recursive choice is wide', () => {
    const anyOf = Array.from({ length: 40 }, () => ({
      type: 'array',
      items: { $ref: '#/properties/value' },
    }));
    const checked = checkerOf({ value: { anyOf } }).check({ value: [[[[[1]]]]] }, 'wide');
    expect(checked).toEqual({ problem: expect.stringMatching(/took too long/) });
  });

  it('is no longer checked slowly for a caller who keeps that up, and still is for others', () => {
    const checker = checkerOf({ value: { pattern: '^(?=a)(a+)+$' } });
    const isBarred = () =>
      JSON.stringify(checker.check({ value: `${'a'.repeat(200)}!` }, 'greedy')).includes('Wait');
    expect(Array.from({ length: 100 }).findIndex(isBarred)).toBeGreaterThan(0);
    expect(checker.check({ value: 'aa' }, 'other')).toEqual({ arguments: { value: 'aa' } });
  }, 30_000);

  it('is refused when it nests absurdly', () => {
    expect(outcome(checkerOf({ value: {} }), `{"value":${'['.repeat(5000)}${']'.repeat(5000)}}`)).toMatch(
      /nest/,
    );
  });

  it('is never changed or echoed, and gives a bounded problem or a result that checks alike', () => {
    const checker = checkerOf({
      a: { items: LONG, uniqueItems: true },
      b: { enum: ['x', 1] },
      c: {
        anyOf: [
          { type: 'string', pattern: '^x' },
          { type: 'object', additionalProperties: LONG },
        ],
      },
    });
    const frozen = <Value>(value: Value) => Object.freeze(value) as Json;
    const keys = fc.oneof(
      { arbitrary: fc.constantFrom('a', 'b', 'c'), weight: 9 },
      { arbitrary: fc.constant('k'.repeat(3000)), weight: 1 },
    );
    const { json } = fc.letrec<{ json: Json }>((tie) => ({
      json: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom<Json>(null, 1, 'x', '12', 'secret', new ExactNumber('9007199254740993')),
        fc.array(tie('json'), { maxLength: 3 }).map(frozen),
        fc.dictionary(keys, tie('json'), { maxKeys: 2 }).map(frozen),
      ),
    }));
    const property = fc.property(fc.dictionary(keys, json, { maxKeys: 3 }), (args) => {
      const checked = checker.check(Object.freeze(args));
      if ('arguments' in checked) {
        expect(checker.check(checked.arguments)).toEqual(checked);
        return;
      }
      expect(checked.problem).not.toMatch(/secret|9007199254740/);
      expect(checked.problem.length).toBeLessThanOrEqual(1500);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});
