import { setMaxListeners } from 'node:events';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  callMessage,
  type Collector,
  failureOf,
  freePort,
  type Key,
  postMcp,
  requestMcp,
  sendHttp,
  type Stack,
  startCollector,
  startStack,
  textOf,
  type Transport,
  until,
} from '../../harness/index.js';
import { writeTools } from './project.js';

const CAN_ASK = { elicitation: {} };
const YES = { action: 'accept', content: {} };
const TOOLS = `['refund', 'counted', 'switched', 'heavy'].map((name) =>
  tool(name, async (_, { elicit }) => {
    await elicit({ message: 'Sure?', requestedSchema: { type: 'object', properties: {} } }, { ran: 'no' });
    return 'paid';
  }, { asks: true, readOnly: false }))`;

let collector: Collector;
let stack: Stack;
let tools: string;
let metricsPort: string;

beforeAll(async () => {
  collector = await startCollector();
  stack = await startStack({ edges: 0, workers: 0, env: collector.env });
  tools = writeTools(TOOLS);
  metricsPort = String(await freePort());
  await Promise.all([
    stack.startEdge({ TOOLGATE_METRICS_PORT: metricsPort }),
    stack.startWorker(['--tools', tools]),
  ]);
});
afterAll(async () => {
  await stack?.stop();
  await collector?.close();
});

function send(key: Key, params: object, on = stack) {
  const _meta = { 'io.modelcontextprotocol/clientCapabilities': CAN_ASK };
  return requestMcp(on.mcpUrl(), 'tools/call', { ...params, _meta }, key.headers);
}

/** Leaves a call at its question, and gives the request that answers it. */
async function park(key: Key, name = 'refund', on = stack) {
  const { requestState } = (await send(key, { name }, on)).json.result;
  return { name, requestState, inputResponses: { question1: YES } };
}

/** Resolves once the question has come, which is never answered. */
async function leaveOpen(key: Key, transport: Transport, on = stack, edge = 0) {
  const agent = await on.connect(key, transport, { capabilities: CAN_ASK, edge });
  const asked = new Promise((resolve) => agent.answer('elicitation/create', () => new Promise(resolve)));
  const reply = agent.callTool({ name: 'refund' });
  await asked;
  return { reply };
}

describe('a call that waits for an answer', () => {
  it('does not go on once its tool is switched off', async () => {
    const key = await stack.createKey();
    const retry = await park(key, 'switched');

    await stack.admin.patch('/gateways/default/tools/switched', { enabled: false });
    await stack.settle();

    expect(failureOf((await send(key, retry)).json.result)).toEqual({ code: 'DENIED', ran: 'no' });
  });

  it('ends when its key is revoked', async () => {
    const key = await stack.createKey();
    const { reply } = await leaveOpen(key, 'http-2025');

    await stack.admin.delete(`/gateways/default/keys/${key.id}`);

    expect(failureOf(await reply)).toEqual({ code: 'DENIED', ran: 'no' });
  });
});

it.each(['http-2025', 'http-2026'] as const)(
  'counts and traces how a call on %s ended',
  async (transport) => {
    const failures = async () => {
      const { text } = await sendHttp(`http://127.0.0.1:${metricsPort}/metrics`);
      return Number(/_count\{.*tool="counted",outcome="EXECUTION_ERROR".*\} (\d+)/.exec(text)?.[1] ?? 0);
    };
    const failedSpans = () =>
      collector.spans.filter(
        ({ name, attributes }) => name === 'tools/call counted' && attributes['toolgate.failure.code'],
      );
    const before = await failures();
    const agent = await stack.connect(await stack.createKey(), transport, { capabilities: CAN_ASK });
    agent.answer('elicitation/create', () => ({ action: 'accept', content: { long: 'a'.repeat(2 ** 20) } }));

    await agent.callTool({ name: 'counted' });

    expect(await failures()).toBe(before + 1);
    await until('the span', () => failedSpans().length === before + 1);
  },
);

it("bounds a limited key's retries, answers and log levels, which count as no calls", async () => {
  const key = await stack.createKey({ rateLimit: { calls: 1, perSeconds: 3600 } });
  const retry = await park(key);
  expect(textOf((await send(key, retry)).json.result)).toBe('paid');
  const post = (message: object) =>
    postMcp(stack.mcpUrl(), { jsonrpc: '2.0', ...message }, { ...key.headers, 'mcp-session-id': 'mine' });

  for (const request of [
    () => send(key, retry),
    () => post({ id: crypto.randomUUID(), result: YES }),
    () => post({ id: 1, method: 'logging/setLevel', params: { level: 'info' } }),
  ]) {
    await until('a refusal', async () => {
      const replies = await Promise.all(Array.from({ length: 60 }, request));
      return replies.some(({ json }) => json?.error?.code === -31_000);
    });
  }
});

it('answers the oldest request as pending when those of one caller hold too much', async () => {
  const key = await stack.createKey();
  const headers = { ...key.headers, 'mcp-session-id': 'mine+elicitation.form', 'idempotency-key': 'k' };
  const message = JSON.stringify(callMessage(1, 'heavy', {}, { padding: 'a'.repeat(2 ** 22 - 200) }));
  const leaving = new AbortController();
  setMaxListeners(0, leaving.signal);
  onTestFinished(() => leaving.abort());

  // Each stream begins with the question. Sent all at once, they could exceed what may wait for the database.
  const streams = [];
  const types = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const request = {
    method: 'POST',
    headers: { ...headers, ...types },
    body: message,
    signal: leaving.signal,
  };
  while (streams.length < 33) streams.push(await fetch(stack.mcpUrl(), request));
  const json = JSON.parse((await streams[0]!.text()).split('data: ').at(-1)!);

  expect(json.result._meta).toHaveProperty('toolgate/pending');
});

describe('a process that is told to stop', () => {
  it('takes answers for a while, and then ends the questions that are left', async () => {
    const key = await stack.createKey();
    const worker = stack.workers[0]!;
    const [answered, left] = [await park(key), await park(key)];
    const stops = [worker.stop()];
    await worker.waitFor('its stop', () => worker.output.includes('Stopping'));
    expect(textOf((await send(key, answered)).json.result)).toBe('paid');
    // The next call waits on a worker that stays, so only its edge can end it.
    const [edge] = await Promise.all([stack.startEdge(), stack.startWorker(['--tools', tools])]);
    const { reply } = await leaveOpen(key, 'sse', stack, 1);
    stops.push(edge.stop());

    expect((await Promise.all(stops)).map(({ code }) => code)).toEqual([0, 0]);
    for (const result of [await reply, (await send(key, left)).json.result]) {
      expect(failureOf(result)).toEqual({ code: 'EXECUTION_ERROR', ran: 'no' });
      expect(textOf(result)).toContain('is stopping');
    }
  });

  it('ends them in an embedded install, where no answer can come any more', async () => {
    const embedded = await startStack({ mode: 'embedded', args: ['--tools', tools] });
    onTestFinished(() => embedded.stop());
    const key = await embedded.createKey();
    const retry = await park(key, 'refund', embedded);
    const { reply } = await leaveOpen(key, 'http-2025', embedded);

    await embedded.replaceEdge('SIGINT');

    for (const result of [await reply, (await send(key, retry, embedded)).json.result])
      expect(failureOf(result)).toEqual({ code: 'EXECUTION_ERROR', ran: 'no' });
  });
});
