import { describe, expect, it } from 'vitest';
import { parseJson, stringifyJson, type JsonObject } from '#contract';
import { ArgumentChecker } from '../../../policy/src/arguments/checker.js';
import { argumentNames, imported, onlyTool, openApi, posting, reference } from '../testing/documents.js';
import { SCHEMA_BUDGET } from './outline.js';

const LONG = { type: ['integer', 'string'], format: 'int64', pattern: '^-?[0-9]+$' };

const holding = (value: unknown, schemas?: object) => posting({ properties: { value } }, schemas);
const listed = (value: unknown, schemas?: object) =>
  onlyTool(holding(value, schemas)).definition.inputSchema.properties.value;
const accepts = (document: object | string, args: JsonObject) =>
  'arguments' in new ArgumentChecker(onlyTool(document).definition).check(args);

describe('a schema', () => {
  it.each([
    [
      { type: 'string', nullable: true, enum: ['a'] },
      { type: ['string', 'null'], enum: ['a', null] },
    ],
    [{ type: ['string', null] }, { type: ['string', 'null'] }],
    [{ type: 'string', 'x-nullable': true }, { type: ['string', 'null'] }],
    [{ anyOf: [{ type: 'string' }, { type: 'null' }] }, { type: ['string', 'null'] }],
    [
      { type: 'number', minimum: 0, exclusiveMinimum: true },
      { type: 'number', exclusiveMinimum: 0 },
    ],
    [
      { type: 'number', maximum: '9', exclusiveMaximum: false },
      { type: 'number', maximum: 9 },
    ],
    [
      { type: 'integer', enum: ['1', '2'], default: '2' },
      { type: 'integer', enum: [1, 2], default: 2 },
    ],
    [
      { type: 'array', enum: ['a'], maxItems: 2147483647 },
      { type: 'array', items: {} },
    ],
    [{ type: 'Long', minimum: -(2 ** 63), maximum: 2 ** 63 }, LONG],
    [
      { type: 'string', format: 'int64' },
      { type: 'string', format: 'int64' },
    ],
    [{ type: 'ref', minLength: -1, enum: [], xml: {}, 'x-a': 1, not: {} }, {}],
    [{ const: 'a', title: 'A' }, { enum: ['a'] }],
    [
      { type: 'string', description: '<p>A <b>day</b></p>', example: '1/2' },
      { type: 'string', description: 'A day (example: 1/2)' },
    ],
    [
      {
        allOf: [
          { type: 'number', minimum: 1 },
          { type: 'integer', minimum: 3 },
        ],
      },
      { type: 'integer', minimum: 3 },
    ],
  ])('%j is listed as %j', (written, expected) => expect(listed(written)).toEqual(expected));

  it('takes the description beside a reference over the one behind it', () => {
    const schemas = { Code: { type: 'string', description: 'Any code' } };
    expect(listed({ ...reference('Code'), description: 'The shelf' }, schemas)?.description).toBe(
      'The shelf',
    );
  });

  it.each(['Result«List«用户»»', 'a/b', '100%', 'Map[string,int]'])('resolves the name %s', (name) => {
    for (const spelling of [name, encodeURIComponent(name)]) {
      expect(listed(reference(spelling), { [name]: { type: 'boolean' } })).toEqual({ type: 'boolean' });
    }
  });

  it.each([
    ['#/components/schemas/Gone', /leads nowhere/],
    ['#/components/schemas/constructor', /leads nowhere/],
    ['http://127.0.0.1:9/book.json', /never fetched/],
  ])('accepts anything at %s, and says so', ($ref, warning) => {
    expect(listed({ $ref })).toEqual({});
    expect(imported(holding({ $ref })).warnings).toEqual([expect.stringMatching(warning)]);
  });

  it('keeps recursion finite, and checks it at every level', () => {
    const Menu = { properties: { label: { type: 'string' }, children: { items: reference('菜单') } } };
    const document = posting(reference('菜单'), { 菜单: Menu });
    expect(accepts(document, { children: [{ children: [{ children: [{ label: 'a' }] }] }] })).toBe(true);
    expect(accepts(document, { children: [{ children: [{ children: [{ label: 1 }] }] }] })).toBe(false);
  });

  it('reads subtypes that inherit the list of themselves', () => {
    const subtype = (name: string) => ({ allOf: [reference('Pet'), { required: [name] }] });
    const Pet = { type: 'object', oneOf: [reference('Cat'), reference('Dog')] };
    const document = holding(reference('Pet'), { Pet, Cat: subtype('lives'), Dog: subtype('tricks') });
    expect(accepts(document, { value: { lives: 9 } })).toBe(true);
    expect(accepts(document, { value: { lives: 9, tricks: 1 } })).toBe(true);
    expect(accepts(document, { value: {} })).toBe(false);
  });

  it('survives references that only lead to each other', () => {
    const choice = (other: string) => ({ anyOf: [reference(other), { type: 'string' }] });
    expect(accepts(holding(reference('A'), { A: reference('B'), B: reference('A') }), { value: 1 })).toBe(
      true,
    );
    expect(accepts(holding(reference('A'), { A: choice('B'), B: choice('A') }), { value: 'a' })).toBe(true);
  });

  it('merges closed members of allOf into one closed object', () => {
    const member = (name: string) => ({ properties: { [name]: {} }, additionalProperties: false });
    const document = holding({ allOf: [member('a'), member('b')] });
    expect(accepts(document, { value: { a: 1, b: 2 } })).toBe(true);
    expect(accepts(document, { value: { c: 3 } })).toBe(false);
  });

  it('neither offers nor demands a nested read-only property', () => {
    const book = { properties: { id: reference('Id'), title: {} }, required: ['id', 'title'] };
    const schema = listed(book, { Id: { type: 'string', readOnly: true } });
    expect(schema).toEqual({ type: 'object', properties: { title: {} }, required: ['title'] });
  });

  it.each(['', '# YAML\n'])('keeps every digit of a listed 64-bit value %j', (prefix) => {
    const document =
      prefix + stringifyJson(holding(parseJson('{"type":"integer","enum":[7,9007199254740993]}')));
    const tool = onlyTool(document);
    expect(structuredClone(tool).definition.inputSchema.properties.value?.enum).toEqual([
      7,
      '9007199254740993',
    ]);
    expect(
      ['7', '9007199254740993', '9007199254740992'].map((value) => accepts(document, { value })),
    ).toEqual([true, true, false]);
  });

  it('admits the value just past a rounded exclusive bound', () => {
    const document = holding({ type: 'integer', format: 'int64', exclusiveMinimum: 2 ** 53 });
    expect(accepts(document, { value: '9007199254740993' })).toBe(true);
    expect(accepts(document, { value: '5' })).toBe(false);
  });
});

describe('a densely connected document', () => {
  const count = 200;
  const model = (index: number) => {
    const links = Array.from({ length: 20 }, (_, n) => [
      `link${n}`,
      reference(`M${(index * 7 + n + 1) % count}`),
    ]);
    return {
      properties: { name: { type: 'string', description: 'word '.repeat(50) }, ...Object.fromEntries(links) },
    };
  };
  const schemas = Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`M${index}`, model(index)]),
  );
  const document = posting(reference('M0'), schemas);

  it('gives a bounded schema that lists every argument', () => {
    const tool = onlyTool(document);
    expect(JSON.stringify(tool.definition.inputSchema).length).toBeLessThan(SCHEMA_BUDGET * 1.5);
    expect(argumentNames(tool)).toHaveLength(21);
    expect(tool.notes).toEqual([expect.stringMatching(/too large to list whole/)]);
  });

  it('accepts values deeper than it lists, and still checks the shallow ones', () => {
    expect(accepts(document, { link19: { link19: { link19: { link19: { name: 'a' } } } } })).toBe(true);
    expect(accepts(document, { link0: { name: 1 } })).toBe(false);
  });

  it('gives smaller schemas, not a refusal, to thousands of operations', () => {
    const post = { requestBody: { content: { 'application/json': { schema: reference('M0') } } } };
    const paths = Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`/${n}`, { post }]));
    const { tools } = imported(openApi(paths, { components: { schemas } }));
    expect(tools).toHaveLength(5000);
    expect(JSON.stringify(tools[0]?.definition.inputSchema).length).toBeLessThan(SCHEMA_BUDGET / 2);
  });

  it('is refused when its references multiply it beyond reason', () => {
    const properties = Object.fromEntries(
      Array.from({ length: 2000 }, (_, n) => [`${'p'.repeat(60)}${n}`, {}]),
    );
    const post = { requestBody: { content: { 'application/json': { schema: reference('Wide') } } } };
    const paths = Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`/${n}`, { post }]));
    expect(() => imported(openApi(paths, { components: { schemas: { Wide: { properties } } } }))).toThrow(
      /expand too far/,
    );
  }, 30_000);
});
