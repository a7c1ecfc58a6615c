import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type JsonObject, parseJson, stringifyJson } from '#contract';
import { Refusal } from '../refusal.js';
import { toolRecord } from '../testing/catalogs.js';
import { checkToolRules } from '../tool-rules.js';
import { Tool } from '../tool.js';

const ME = 'caller.attributes.userId';
const TEXT = { type: 'string' };
const object = (properties: object, more = {}) => ({ type: 'object', properties, ...more });
const parameter = (name: string, place: string, argument = name) => ({
  name,
  in: place,
  argument,
  style: 'form',
  explode: true,
});
const body = (encoding: string) => ({ mediaType: 'any', encoding, required: true, argument: 'body' });

function toolOf(inputSchema: any, rules: object, { shared = {}, operation = {}, definition = {} }: any = {}) {
  const record = toolRecord('tool', {
    rules,
    operation: { method: 'POST', path: '/', parameters: [], produces: [], ...operation },
  });
  Object.assign(record.definition, { inputSchema, ...definition });
  return new Tool(record, {
    id: 'shop',
    name: 'shop',
    revision: 1,
    settings: { baseUrl: '', pool: '', ...shared },
  });
}

/** The arguments that would be sent, or the failure's code and all that the model is told. */
function prepare(tool: Tool, args: any, attributes: JsonObject = { userId: 'u1' }): any {
  const caller = { id: 'key', groups: [], attributes };
  const result = tool.prepare(args, { caller, gateway: 'default', callId: 'call', traceId: 'trace' });
  return result instanceof Refusal ? `${result.outcome.failure?.code}: ${result.detail}` : result.arguments;
}

const shown = (tool: Tool) => JSON.stringify(tool.listing);

describe('an injected argument', () => {
  it.each(['#/$defs/100%', '#/$defs/Order/properties/party'])('is hidden behind the reference %s', ($ref) => {
    const party = object({ id: TEXT, name: TEXT });
    const schema = object({ buyer: { $ref } }, { $defs: { '100%': party, Order: object({ party }) } });

    const { inputSchema } = toolOf(schema, {}, { shared: { inject: { 'buyer.id': ME } } }).listing;

    expect(inputSchema).toEqual(object({ buyer: object({ name: TEXT }) }));
  });

  it('is filled in objects, in arrays and through references, and hidden only there', () => {
    const $defs = { Party: object({ id: TEXT, name: TEXT }, { required: ['id'] }) };
    const party = { $ref: '#/$defs/Party' };
    const schema = object({ buyer: party, seller: party, lines: { type: 'array', items: party } }, { $defs });
    const tool = toolOf(schema, { inject: { 'buyer.id': ME, 'lines.id': ME } });

    expect(prepare(tool, { seller: { id: 's' }, lines: [{ id: 'x' }, { name: 'n' }] })).toEqual({
      buyer: { id: 'u1' },
      seller: { id: 's' },
      lines: [{ id: 'u1' }, { id: 'u1', name: 'n' }],
    });
    expect(prepare(tool, { buyer: null })).toEqual({ buyer: { id: 'u1' } });
    const visible = object({ name: TEXT }, { required: [] });
    expect(tool.listing.inputSchema).toEqual(
      object({ buyer: visible, seller: party, lines: { type: 'array', items: visible } }, { $defs }),
    );
  });

  it('is hidden from samples, and leaves the siblings of a reference as they are', () => {
    const $defs = { Base: object({ userId: TEXT, kept: TEXT }, { examples: [{ userId: 'u7', kept: 'k' }] }) };
    const filter = { $ref: '#/$defs/Base', properties: { own: TEXT }, default: { userId: 'u7' } };
    const listing = shown(toolOf(object({ filter }, { $defs }), { inject: { 'filter.userId': ME } }));
    expect(listing).not.toMatch(/userId|u7/);
    expect(listing).toMatch(/"kept":\{.*"own":\{/);
  });

  it('fills every parameter of that name, whatever its argument is called', () => {
    const parameters = [
      parameter('user_id', 'path', 'user_id_path'),
      parameter('user_id', 'query', 'user_id_query'),
    ];
    const tool = toolOf(
      object({ user_id_path: TEXT, user_id_query: TEXT }),
      { inject: { userId: ME } },
      { operation: { parameters } },
    );
    expect(prepare(tool, { user_id_query: 'u2' })).toEqual({ user_id_path: 'u1', user_id_query: 'u1' });
  });

  it('takes the place of a header parameter when it is a header', () => {
    const operation = { parameters: [parameter('X-User-Id', 'header')] };
    const schema = object({ 'X-User-Id': TEXT }, { required: ['X-User-Id'] });
    const tool = toolOf(schema, { injectHeaders: { 'x-user-id': ME } }, { operation });
    expect(shown(tool)).not.toContain('X-User-Id');
    expect(prepare(tool, {})).toEqual({ 'X-User-Id': 'u1' });
  });

  it('makes its way into a free-form body, or a tool that takes any argument', () => {
    const free = toolOf(
      object({ body: {} }),
      { inject: { 'body.customer.id': ME } },
      { operation: { body: body('json') } },
    );
    expect(prepare(free, { body: { customer: { id: 'u2' }, 'customer[id]': 'u2' } })).toEqual({
      body: { customer: { id: 'u1' } },
    });
    expect(
      prepare(toolOf(object({}, { additionalProperties: true }), { inject: { userId: ME } }), {}),
    ).toEqual({ userId: 'u1' });
  });

  it("is overwritten in a free-form body under an upstream's rule, and otherwise not added", () => {
    const shared = { inject: { userId: ME, 'customer.id': ME } };
    const tool = toolOf(object({ body: {} }), {}, { shared, operation: { body: body('form') } });
    expect(prepare(tool, { body: { note: 'n' } }, {})).toEqual({ body: { note: 'n' } });
    expect(
      prepare(tool, { body: { user_id: 'u2', customer: { ID: 'u2' }, spread: { userId: 'u2' } } }),
    ).toEqual({
      body: { user_id: 'u1', customer: { ID: 'u1' }, spread: { userId: 'u1' } },
    });
  });

  it('cannot be dodged by giving its parent another form, or none', () => {
    const customer = { anyOf: [TEXT, { type: 'array', items: TEXT }, object({ id: TEXT })] };
    const tool = toolOf(object({ customer, body: {} }), { inject: { 'customer.id': ME, 'body.id': ME } });
    expect(prepare(tool, { customer: 'u2' })).toBe('INVALID_ARGUMENTS: "customer" must be an object.');
    expect(prepare(tool, { body: [] })).toBe('INVALID_ARGUMENTS: "body" must be an object.');
    expect(prepare(tool, {})).toEqual({ customer: { id: 'u1' }, body: { id: 'u1' } });
  });

  it('makes the rest of an optional body required, since that body is always sent', () => {
    const optionalBody = { arguments: ['userId', 'text'], required: ['userId', 'text'] };
    const tool = toolOf(
      object({ userId: TEXT, text: TEXT }),
      { inject: { userId: ME } },
      { definition: { optionalBody } },
    );
    expect(tool.listing.inputSchema.required).toEqual(['text']);
    expect(prepare(tool, {})).toBe('INVALID_ARGUMENTS: "text" is required.');
  });

  it('takes the type of its schema, and keeps every digit', () => {
    const tool = toolOf(object({ number: { type: 'integer' }, text: TEXT }), {
      inject: { number: ME, text: ME },
    });
    for (const userId of ['9007199254740993', parseJson('9007199254740993')]) {
      expect(stringifyJson(prepare(tool, {}, { userId }))).toBe(
        '{"number":9007199254740993,"text":"9007199254740993"}',
      );
    }
  });

  it.each([{}, { userId: null }, { userId: '' }, { userId: 'not a number' }])(
    'fails with MISSING_CONTEXT for %j, naming neither the argument nor the value',
    (attributes) => {
      const tool = toolOf(object({ userId: { type: 'integer' } }), { inject: { userId: ME } });
      expect(prepare(tool, { userId: 7 }, attributes as JsonObject)).toBe(
        'MISSING_CONTEXT: The tool needs a fact about the caller that the gateway was not given.',
      );
    },
  );

  it('is never named in a complaint about other arguments', () => {
    const tool = toolOf(
      object({ userId: TEXT, page: { type: 'integer' } }),
      { inject: { userId: ME } },
      { shared: { inject: { tenantId: ME } } },
    );
    for (const args of [{ userI: 1 }, { page: 'x' }, { tenant_id: 1 }]) {
      expect(prepare(tool, args)).toMatch(/^INVALID_ARGUMENTS(?!.*(userId|tenantId|u1))/);
    }
  });

  it('is refused when saved if the tool has no such argument', () => {
    const { definition } = toolRecord('tool');
    expect(() => checkToolRules({ inject: { userId: ME } }, definition)).toThrow('has no argument "userId"');
    expect(() => checkToolRules({ injectHeaders: { Host: ME } }, definition)).toThrow(
      'not a header that can be set',
    );
  });

  it('cannot be overridden, under any spelling or shape', () => {
    const spelling = fc.constantFrom(
      'userId',
      'USERID',
      'user_id',
      'User-Id',
      'user.id',
      'user[id]',
      'userId[]',
      ' userId',
      'uſerId',
      'userId\0x',
    );
    const forged = fc.constantFrom<unknown>('forged', ['forged'], { id: 'forged' });
    const innocent = fc.dictionary(
      fc.constantFrom('note', '__proto__', 'constructor'),
      fc.constantFrom<unknown>(1, 'text', null, {}),
    );
    const members = fc
      .tuple(fc.dictionary(spelling, forged), innocent)
      .map(([one, other]) => ({ ...one, ...other }));
    const container = fc.oneof(members, fc.array(members, { maxLength: 3 }), fc.constant(null));
    const open = (properties: object) => object(properties, { additionalProperties: true });
    const tool = fc
      .record({
        top: fc.constantFrom({}, { userId: TEXT }, { user_id: TEXT, UserID: TEXT }),
        inner: fc.constantFrom({}, open({ userId: TEXT }), { type: 'array', items: open({ USER_ID: TEXT }) }),
        encoding: fc.constantFrom('json', 'form'),
        own: fc.boolean(),
      })
      .map(({ top, inner, encoding, own }) => {
        const rules = { inject: { userId: ME } };
        const operation = { parameters: [parameter('filter', 'query')], body: body(encoding) };
        return toolOf(open({ ...top, filter: inner, body: inner }), own ? rules : {}, {
          shared: own ? {} : rules,
          operation,
        });
      });

    let prepared = 0;
    const property = fc.property(tool, members, container, container, (subject, top, filter, sent) => {
      const args = JSON.parse(JSON.stringify({ ...top, filter, body: sent }));
      const before = JSON.stringify(args);
      const result = prepare(subject, args);
      expect(JSON.stringify(result)).not.toContain('forged');
      expect(shown(subject)).not.toMatch(/user_?id/i);
      expect(JSON.stringify(args)).toBe(before);
      if (typeof result === 'string') return;
      prepared++;
      expect(JSON.stringify(prepare(subject, result))).toBe(JSON.stringify(result));
    });
    fc.assert(property, { seed: 4, numRuns: 500 });
    expect(prepared).toBeGreaterThan(200);
  });
});

describe('a guard', () => {
  const schema = object({ refund: object({ amount: { type: 'number' } }), userId: TEXT });
  const guard = 'args.refund.amount <= caller.attributes.ceiling && args.userId == "u1"';
  const tool = toolOf(schema, { guard, inject: { userId: ME } });
  const attributes = { userId: 'u1', ceiling: 100 };

  it('sees the injected arguments, and denies when it is false or fails, without quoting itself', () => {
    expect(prepare(tool, { refund: { amount: 100 } }, attributes)).toEqual({
      refund: { amount: 100 },
      userId: 'u1',
    });
    const denied = 'DENIED: A business rule does not allow this call with these arguments.';
    expect(prepare(tool, { refund: { amount: 100.5 } }, attributes)).toBe(denied);
    expect(prepare(tool, {}, attributes)).toBe(denied);
    expect(prepare(tool, { refund: { amount: 1 } })).toBe(denied);
  });

  it('cannot be passed with a second spelling of the argument that it reads', () => {
    expect(prepare(tool, { refund: { amount: 1, Amount: 9000 } }, attributes)).toMatch(
      /^INVALID_ARGUMENTS: Write "amount"/,
    );
  });
});
