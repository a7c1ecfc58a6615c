import { ToolTester } from 'toolgate/testing';
import { defineTool, ToolCallError, ToolError, ToolRegistry } from 'toolgate/tools';
import { describe, expect, expectTypeOf, it } from 'vitest';
import { z } from 'zod';

const tool = (run: (args: any, context: any) => unknown, more: object = {}) =>
  defineTool({ name: 'probe', description: 'A probe', run, ...more });
const taking = (properties: object) => ({ inputSchema: { type: 'object', properties } });
const mirrored = (name: unknown, type = 'string') => ({ type, 'x-mcp-header': name });
const callOnce = async (...parameters: Parameters<typeof tool>) =>
  (await ToolTester.open([tool(...parameters)])).call('probe');

describe('defineTool', () => {
  it('infers its arguments from a JSON Schema, and is held to it', async () => {
    const add = defineTool({
      name: 'add',
      description: 'Adds',
      inputSchema: {
        type: 'object',
        properties: { a: { type: 'number' }, b: { type: 'number' } },
        required: ['a'],
      },
      run({ a, b }) {
        expectTypeOf(a).toEqualTypeOf<number>();
        expectTypeOf(b).toEqualTypeOf<number | undefined>();
        return a + (b ?? 0);
      },
      resultConverter: (sum) => `The sum is ${sum.toFixed(1)}`,
    });
    const tester = await ToolTester.open([add]);
    expect((await tester.call('add', { a: 1, b: 2 })).text).toBe('The sum is 3.0');
    expect((await tester.call('add', { a: 'one' })).failure?.code).toBe('INVALID_ARGUMENTS');
  });

  it("lists a Standard Schema's input, and runs with its output", async () => {
    const inputSchema = z.object({
      word: z.string().refine((word) => word !== 'no', 'Not that word'),
      times: z.number().default(2),
    });
    const tester = await ToolTester.open([
      defineTool({
        name: 'repeat',
        description: 'Repeats',
        inputSchema,
        run: ({ word, times }) => word.repeat(times),
      }),
    ]);
    expect(tester.list()[0]?.inputSchema.required).toEqual(['word']);
    expect((await tester.call('repeat', { word: 'a' })).text).toBe('aa');
    const refused = await tester.call('repeat', { word: 'no' });
    expect(refused.failure).toEqual({ code: 'INVALID_ARGUMENTS', ran: 'no' });
    expect(refused.text).toContain('word: Not that word');
  });

  it.each([
    ['https://json-schema.org/draft/2020-12/schema', true],
    ['http://json-schema.org/draft-07/schema#', false],
  ])('lists the dialect %s only if calls are checked by it', async ($schema, listed) => {
    const { inputSchema } = taking({ a: { type: 'object', properties: { b: mirrored('B') } } });
    const tester = await ToolTester.open([tool(() => 1, { inputSchema: { $schema, ...inputSchema } })]);
    expect(tester.list()[0]?.inputSchema).toEqual(listed ? { $schema, ...inputSchema } : inputSchema);
  });

  it('lists a schema of true or false as an object that means the same', async () => {
    const tester = await ToolTester.open([tool(() => 1, taking({ any: true, none: false }))]);
    expect(tester.list()[0]?.inputSchema.properties).toEqual({ any: {}, none: { not: {} } });
    expect((await tester.call('probe', { any: [1] })).failure).toBeUndefined();
    expect((await tester.call('probe', { none: 1 })).failure?.code).toBe('INVALID_ARGUMENTS');
  });

  it.each([
    [{ name: 'two words' }, 'its name must be'],
    [{ name: 'getResult' }, 'built-in'],
    [{ description: ' ' }, 'needs a description'],
    [{ run: undefined }, 'needs a function'],
    [{ readOnly: 'false' }, 'readOnly must be'],
    [{ timeoutMs: 0 }, 'timeoutMs must be'],
    [{ metadata: { 'toolgate/unavailable': true } }, 'metadata must be'],
    [{ inputSchema: { type: 'string' } }, 'at its root'],
    [{ inputSchema: { type: 'object', properties: { a: { type: 'text' } } } }, 'not valid JSON Schema'],
    [
      { inputSchema: { type: 'object', properties: { a: { $ref: '#/$defs/gone' } } } },
      'not valid JSON Schema',
    ],
    [{ inputSchema: { '~standard': { vendor: 'old', validate() {} } } }, 'cannot describe itself'],
    [{ requiredCapabilities: { sampling: true } }, 'requiredCapabilities must be'],
    [taking({ a: mirrored('Two Words') }), 'at #/properties/a must be the name of a header'],
    [taking({ a: mirrored('A', 'number') }), 'a string, an integer or a boolean'],
    [taking({ a: mirrored('A'), b: mirrored('a') }), 'the same header'],
    [taking({ a: { type: 'array', items: mirrored('A') } }), '"properties" alone'],
    [{ inject: { ghost: 'caller.id' } }, 'no argument "ghost"'],
  ])('refuses %j', async (fault, message) => {
    await expect(ToolTester.open([tool(() => 1, fault)])).rejects.toThrow(message);
  });
});

describe('a failure', () => {
  it('reaches the model if it is a ToolError, of any copy of the package', async () => {
    const foreign = Object.assign(new Error('Out of stock.'), {
      [Symbol.for('toolgate.error')]: true,
      ran: 'yes',
    });
    for (const error of [new ToolError('Out of stock.'), foreign]) {
      const result = await callOnce(() => Promise.reject(error));
      expect(result).toMatchObject({
        text: 'Out of stock.',
        failure: { code: 'EXECUTION_ERROR', ran: 'yes' },
        fault: undefined,
      });
    }
  });

  it.each([new Error('password=hunter2'), 'password=hunter2', null])(
    'is masked if it is %o',
    async (thrown) => {
      const { text, failure, fault } = await callOnce(() => Promise.reject(thrown));
      expect(text).not.toContain('hunter2');
      expect(failure).toEqual({ code: 'EXECUTION_ERROR', ran: 'maybe' });
      expect(fault).toBe(thrown);
    },
  );

  it('says that the tool ran if only its result cannot be sent', async () => {
    const circular: any = {};
    circular.self = circular;
    expect((await callOnce(() => circular)).failure).toEqual({ code: 'EXECUTION_ERROR', ran: 'yes' });
  });
});

describe('the context', () => {
  it("is frozen all the way down, and is not the gateway's own object", async () => {
    const attributes = { address: { city: 'Oslo' } };
    const tester = await ToolTester.open([
      tool((_, context) =>
        [context, context.caller, context.caller.groups, context.caller.attributes.address].map(
          Object.isFrozen,
        ),
      ),
    ]);
    expect((await tester.call('probe', {}, { caller: { attributes } })).value).toEqual([
      true,
      true,
      true,
      true,
    ]);
    expect(Object.isFrozen(attributes.address)).toBe(false);
  });

  it('reports only progress that rises', async () => {
    const { progress } = await callOnce((_, { progress }) => {
      progress(1, 3, 'one');
      progress(1);
      progress(NaN);
      progress({ progress: 2 });
    });
    expect(progress).toEqual([{ progress: 1, total: 3, message: 'one' }, { progress: 2 }]);
  });

  it('bounds the depth of calls, and keeps a read from writing', async () => {
    let calls = 0;
    const { text } = await callOnce((_, { callTool }) => (calls++, callTool('probe')));
    expect(calls).toBe(6);
    expect(text).toContain('5 levels deep');

    const tester = await ToolTester.open([
      tool(() => 'written', { name: 'write' }),
      tool((_, { callTool }) => callTool('write').catch((error: ToolCallError) => error.failure), {
        readOnly: true,
      }),
    ]);
    expect((await tester.call('probe')).value).toEqual({ code: 'DENIED', ran: 'no' });
  });
});

it('registers and withdraws tools at run time, and undoes a registration that fails', async () => {
  const registry = new ToolRegistry();
  const tester = await ToolTester.open(registry);

  await registry.register(tool(() => 'here'));
  await expect(registry.register(tool(() => 'twin'))).rejects.toThrow('is taken');
  await expect(
    registry.register(tool(() => 1, { name: 'other', inject: { a: 'caller.id' } })),
  ).rejects.toThrow('inject');
  expect(tester.list().map(({ name }) => name)).toEqual(['probe']);

  await registry.withdraw('probe');
  expect((await tester.call('probe')).failure?.code).toBe('TOOL_NOT_FOUND');
});
