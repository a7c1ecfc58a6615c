import { afterAll, afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { newTraceContext, Runtime, Settings } from '#runtime';
import { newTrace, startCollector } from '../../../../test/harness/peers/collector.js';
import { startModel } from '../../../../test/harness/peers/model-server.js';
import { Model, type ModelRequest } from './model.js';

const server = await startModel();
beforeEach(() => server.reset());
afterEach(() => vi.unstubAllEnvs());
afterAll(() => server.close());

async function complete(env: Record<string, string> = {}, request: Partial<ModelRequest> = {}) {
  const settings = Settings.read({ ...server.env, TOOLGATE_LOG_LEVEL: 'silent', ...env });
  const model = await Model.open(new Runtime(settings, 'test'));
  return model.complete({
    messages: [{ role: 'user', content: 'Hello' }],
    tools: [],
    stream: false,
    signal: new AbortController().signal,
    trace: newTraceContext(),
    chatId: 'chat',
    onText: () => {},
    onRetry: () => {},
    ...request,
  });
}

it('gives up on a server that falls silent, before or within its reply', async () => {
  server.script(() => new Promise(() => {}));
  server.otherwise = { text: 'Hmm', breakOff: 'hang' };

  await expect(complete({ TOOLGATE_LLM_TIMEOUT_SECONDS: '1' }, { stream: true })).rejects.toMatchObject({
    status: 504,
    message: 'The model server was silent for 1 s, after 3 attempts.',
  });
});

it.each([
  ['blank text', ' \n'],
  ['reasoning alone', { reasoning: 'Hmm' }],
  ['no choices', { status: 200, body: { choices: [] } }],
  ['an error under a 200', { status: 200, body: { error: { code: 502, message: 'Down' } } }],
  ['half of an answer', { text: 'The total is', finishReason: 'insufficient_system_resource' }],
  ['a lock that timed out', { status: 409 }],
  ['a web page', { status: 200, headers: { 'content-type': 'text/html' }, body: '<p>' }],
  ['broken JSON', { status: 200, headers: { 'content-type': 'application/json' }, body: '{' }],
])('asks again after %s', async (_, step) => {
  server.script(step, 'Hello');
  expect((await complete()).message.content).toBe('Hello');
});

it.each([
  [
    { status: 429, headers: { 'retry-after': '60' } },
    { status: 503, headers: { 'retry-after': '60' } },
  ],
  [{ status: 429, headers: { 'retry-after-ms': '20500' } }, { headers: { 'retry-after': '21' } }],
  [{ status: 429, body: { error: { code: 'insufficient_quota' } } }, { code: 'MODEL_ERROR' }],
  [{ status: 500, headers: { 'x-should-retry': 'false' } }, { status: 502 }],
  [{ status: 200, body: { error: { code: 402 } } }, { message: 'The model server answered 402.' }],
  [{ reasoning: 'Hmm', finishReason: 'length' }, { message: expect.stringContaining('limit of tokens') }],
  [{ status: 400 }, { status: 502 }],
  [{ finishReason: 'content_filter' }, { message: expect.stringContaining('filter') }],
  ['x'.repeat(2 ** 20 + 1), { message: expect.stringContaining('too long') }],
])('does not ask again when that cannot help (case %#)', async (step, error) => {
  server.script(step);
  await expect(complete()).rejects.toMatchObject(error);
  expect(server.requests).toHaveLength(1);
});

it.each([
  [400, { error: { code: 'context_length_exceeded' } }],
  [400, { object: 'error', message: "This model's maximum context length is 4096 tokens." }],
  [
    400,
    [{ error: { message: 'The input token count (9) exceeds the maximum number of tokens allowed (8).' } }],
  ],
  [400, { error: "This model's maximum prompt length is 8 but the request contains 9 tokens." }],
  [400, { error: { message: 'Please reduce the length of the messages or completion.' } }],
  [500, { error: { message: 'the request exceeds the available context size' } }],
  [200, 'data: {"error":{"code":400,"message":"prompt is too long"}}\n\n'],
])('knows a full context by a %i with %j', async (status, body) => {
  server.script({ status, body });
  await expect(complete({}, { stream: true })).rejects.toMatchObject({ code: 'CONTEXT_TOO_LONG' });
});

it('passes the trace state on, and asks for no usage where the options say so', async () => {
  const trace = { ...newTraceContext(), tracestate: 'shop=7' };
  await complete({ TOOLGATE_LLM_OPTIONS: '{"stream_options":null}' }, { stream: true, trace });

  expect(server.http.requests()[0]!.headers).toMatchObject(trace);
  expect(server.requests[0]).not.toHaveProperty('stream_options');
});

it("gives a span the request's options, except those at their defaults", async () => {
  const collector = await startCollector();
  onTestFinished(() => collector.close());
  for (const [name, value] of Object.entries(collector.env)) vi.stubEnv(name, value);
  const attributesFor = async (options: object, stream: boolean) => {
    const { traceId, traceparent } = newTrace();
    await complete({ TOOLGATE_LLM_OPTIONS: JSON.stringify(options) }, { stream, trace: { traceparent } });
    const [span] = await collector.trace(traceId, 1);
    const isOfRequest = ([name]: [string, unknown]) => /^gen_ai\.(request|output)\./.test(name);
    return Object.fromEntries(Object.entries(span!.attributes).filter(isOfRequest));
  };

  expect(await attributesFor({ n: 1 }, false)).toEqual({ 'gen_ai.request.model': 'scripted' });
  expect(await attributesFor({ seed: 7, n: 2, response_format: { type: 'json_object' } }, true)).toEqual({
    'gen_ai.request.model': 'scripted',
    'gen_ai.request.stream': true,
    'gen_ai.request.seed': 7,
    'gen_ai.request.choice.count': 2,
    'gen_ai.output.type': 'json',
  });
});

it('stops waiting to ask again when the caller goes', async () => {
  const caller = new AbortController();
  server.script({ status: 429, headers: { 'retry-after': '10' } });

  await expect(complete({}, { signal: caller.signal, onRetry: () => caller.abort() })).rejects.toThrow(
    'aborted',
  );
  expect(server.requests).toHaveLength(1);
});

it('streams for a model that must, and leaves out the options that need tools', async () => {
  await complete({
    TOOLGATE_LLM_OPTIONS: '{"stream":true,"enable_thinking":true,"parallel_tool_calls":true}',
  });

  expect(server.requests[0]).toMatchObject({ stream: true, enable_thinking: true });
  expect(server.requests[0]).not.toHaveProperty('parallel_tool_calls');
});

it('sends no half of a surrogate pair, whoever wrote it', async () => {
  const half = '😀'.slice(0, 1);
  const called = { id: 'c', type: 'function', function: { name: 'read', arguments: '{}' } } as const;
  await complete(
    {},
    {
      messages: [
        { role: 'user', content: half },
        { role: 'assistant', content: half, tool_calls: [called] },
        { role: 'tool', tool_call_id: 'c', content: `😀${half}` },
      ],
    },
  );

  expect(server.requests[0].messages.map(({ content }: any) => content)).toEqual([
    '\ufffd',
    '\ufffd',
    '😀\ufffd',
  ]);
});

it('sends no credential that was meant for OpenAI', async () => {
  for (const name of ['OPENAI_API_KEY', 'OPENAI_ADMIN_KEY', 'OPENAI_ORG_ID']) vi.stubEnv(name, 'private');
  await complete();

  expect(JSON.stringify(server.http.requests()[0]!.headers)).not.toContain('private');
});
