import { ToolTester } from 'toolgate/testing';
import { type DefinedTool, defineTool } from 'toolgate/tools';
import { expect, it } from 'vitest';

const FORM = {
  message: 'Where to?',
  requestedSchema: {
    type: 'object',
    properties: { to: { type: 'string', format: 'email' } },
    required: ['to'],
  },
} as any;
const elicit = () => ({ action: 'accept', content: { to: 'a@example.com', admin: true } });

async function call(run: DefinedTool['run'], client = {}, asks = true) {
  const tester = await ToolTester.open([defineTool({ name: 'ask', description: 'Asks', asks, run })]);
  return tester.call('ask', {}, client);
}

it('gives a tool only the fields that it asked for', async () => {
  const { value } = await call((_, context) => context.elicit(FORM), { elicit });

  expect(value).toEqual({ action: 'accept', content: { to: 'a@example.com' } });
});

it('keeps all of the context in a copy of it', async () => {
  const { value } = await call((_, { ...copy }) => Object.keys(copy));

  const functions = ['progress', 'callTool', 'log', 'canAsk', 'elicit', 'sample', 'listRoots', 'detach'];
  expect(value).toEqual(
    expect.arrayContaining(['caller', 'gateway', 'callId', 'traceId', 'signal', ...functions]),
  );
});

it.each([
  ['a wrong format', { elicit: () => ({ action: 'accept', content: { to: 'a' } }) }, /does not fit.*email/],
  ['an acceptance without content', { elicit: () => ({ action: 'accept' }) }, /does not fit.*'to'/],
  ['an unknown action', { elicit: () => ({ action: 'maybe' }) }, /does not fit: action/],
  ['an error', { elicit: () => Promise.reject(new Error('No.')) }, /refused: No\./],
  ['a client that cannot', { roots: [] }, /"elicitation.form"/],
])('tells the model of %s', async (_what, client, message) => {
  const { text, failure } = await call((_, context) => context.elicit(FORM, { ran: 'no' }), client);

  expect(text).toMatch(message);
  expect(failure).toEqual({ code: 'EXECUTION_ERROR', ran: 'no' });
});

it('lets no tool ask that has not said so', async () => {
  expect((await call((_, context) => context.elicit(FORM), { elicit }, false)).text).toContain('"asks"');
});

it("takes a form that MCP does not allow for the tool's own fault", async () => {
  const nested = { ...FORM, requestedSchema: { type: 'object', properties: { to: { type: 'object' } } } };

  const { fault } = await call((_, context) => context.elicit(nested), { elicit });

  expect(String(fault)).toContain('requestedSchema.properties.to');
});

it('bounds the size and the number of questions', async () => {
  const client = { elicit, roots: [] };
  let answered = 0;

  const large = await call((_, context) => context.elicit({ ...FORM, message: 'a'.repeat(2 ** 20) }), client);
  const wide = await call(
    (_, { listRoots }) => Promise.all(Array.from({ length: 17 }, () => listRoots())),
    client,
  );
  await call(async (_, { listRoots }) => {
    for (; ; answered++) await listRoots();
  }, client);

  expect(large.text).toContain('over the limit of 1 MiB');
  expect(wide.text).toContain('16 at a time');
  expect(answered).toBe(100);
});

it('bounds the log, says so once, and fails no call over a message', async () => {
  const { logs, failure } = await call((_, { log }) => {
    log('info', undefined);
    for (let line = 0; line < 2000; line++) log('debug', line);
  });

  expect([logs.length, logs[1], logs.at(-1)?.level]).toEqual([1001, { level: 'debug', data: 0 }, 'warning']);
  expect(failure).toBeUndefined();
});
