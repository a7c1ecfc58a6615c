import { afterAll, describe, expect, it } from 'vitest';
import {
  call,
  ChatClient,
  type Collector,
  newTrace,
  runToolgate,
  startCollector,
  startProxy,
  until,
} from '../../harness/index.js';
import { useChatStack } from './chat-stack.js';

const MODEL_KEY = 'sk-of-the-operator';

let collector: Collector;
const the = useChatStack(async () => {
  collector = await startCollector();
  const env = {
    ...collector.env,
    TOOLGATE_LLM_API_KEY: MODEL_KEY,
    TOOLGATE_LLM_OPTIONS: '{"temperature":0}',
    TOOLGATE_CHAT_MEMORY_TURNS: '3',
  };
  return { mode: 'distributed', env };
});
afterAll(() => collector.close());

const refund = [call('refund', { orderId: 'A1' })];
const rolesIn = async (chat: ChatClient) => (await chat.memory()).json.messages.map(({ role }: any) => role);

describe('a failing model server', () => {
  it('is asked again, and no tool is repeated', async () => {
    the.model.script({ status: 429 }, refund, { status: 503 }, '', 'Refunded.');

    expect((await the.chat.call('Refund A1')).json.content).toBe('Refunded.');
    expect(the.upstream.requests()).toHaveLength(1);
    expect(the.model.requests[0].temperature).toBe(0);
    expect(the.model.http.requests()[0]!.headers.authorization).toBe(`Bearer ${MODEL_KEY}`);
  });

  it('ends the turn after three attempts, and what ran is remembered', async () => {
    the.model.script(refund);
    the.model.otherwise = { status: 500 };
    const { status, json } = await the.chat.call('Refund A1');

    expect(status).toBe(502);
    expect(json).toMatchObject({
      code: 'MODEL_ERROR',
      message: expect.stringContaining('500'),
      toolCalls: [{ name: 'refund' }],
    });
    expect(the.model.requests).toHaveLength(4);
    expect(await rolesIn(the.chat)).toEqual(['user', 'assistant', 'tool', 'assistant']);
  });

  it("is not asked again after a 401, which is not passed off as the caller's", async () => {
    the.model.script({
      status: 401,
      body: { error: { message: `Wrong key ${MODEL_KEY}`, code: 'invalid_api_key' } },
    });
    const { json, text } = await the.chat.stream('Hello');

    expect(json).toMatchObject({
      type: 'error',
      status: 502,
      message: expect.stringContaining('invalid_api_key'),
    });
    expect(text + the.stack.output).not.toContain(MODEL_KEY);
    expect(the.model.requests).toHaveLength(1);
    expect(await rolesIn(the.chat)).toEqual([]);
  });

  it('has the text of a broken stream taken back, and its calls never run', async () => {
    the.model.script(
      { text: 'Half', calls: refund, breakOff: 'end' },
      { calls: refund, breakOff: 'reset' },
      'Whole',
    );
    const { messages } = await the.chat.stream('Hello');

    expect(messages.map(({ type, text }) => text ?? type)).toEqual([
      'start',
      'Half',
      'retry',
      'retry',
      'Whole',
      'done',
    ]);
    expect(the.upstream.requests()).toEqual([]);
  });
});

describe('closing the request', () => {
  it('cancels the model, whose text was shown as it came', async () => {
    the.model.script({ text: 'Hmm', breakOff: 'hang' });
    const response = await fetch(`${the.url}/api/chat/stream`, {
      method: 'POST',
      headers: { ...the.key.headers, 'content-type': 'application/json' },
      body: JSON.stringify({ chatId: 'closed', message: 'Hello' }),
    });
    let seen = '';
    for await (const bytes of response.body!)
      if ((seen += Buffer.from(bytes).toString()).includes('Hmm')) break;

    await until('the model request to be given up', () => the.model.http.requests()[0]!.aborted);
    expect(the.model.requests).toHaveLength(1);
  });

  it.each(['call', 'stream'] as const)('cancels the tool, by %s', async (route) => {
    const held = the.upstream.hold('GET /orders/{id}');
    const caller = new AbortController();
    the.model.script([call('getOrder', { orderId: 'A1' })]);
    const reply = the.chat[route]('Go', {}, { signal: caller.signal }).catch(() => 'closed');
    await held.received;
    caller.abort();

    await Promise.all([reply, held.aborted]);
    await until('the turn to be stored', async () => (await rolesIn(the.chat)).length === 4);
    expect(the.model.requests).toHaveLength(1);
  });
});

describe('memory', () => {
  it('keeps a window of whole turns, encrypted', async () => {
    for (const number of [1, 2, 3, 4, 5]) {
      the.model.script([call('getOrder', { orderId: `A${number}` })]);
      await the.chat.call(`Question ${number}`);
    }

    expect(the.model.texts('user')).toEqual(['Question 2', 'Question 3', 'Question 4', 'Question 5']);
    expect(
      await the.stack.query("select from chat_turns where encode(sealed, 'escape') like '%Question%'"),
    ).toEqual([]);
  });

  it('belongs to one owner, through a rotation of the key, until it is deleted', async () => {
    const { id, headers } = await the.stack.createKey({ delegates: ['userId'] });
    const as = (userId: string, key = headers) =>
      new ChatClient(the.url, { ...key, 'x-tool-context': JSON.stringify({ userId }) }, 'shared');
    await as('ann').call('A secret');

    for (const other of [as('bob'), as('ann', the.key.headers)]) {
      expect(await rolesIn(other)).toEqual([]);
      await other.memory('DELETE');
    }
    const { key } = await the.stack.admin.post(`/gateways/default/keys/${id}/rotate`, { overlapSeconds: 0 });
    await the.stack.settle();
    const ann = as('ann', { authorization: `Bearer ${key}` });

    expect((await as('ann').memory()).status).toBe(401);
    expect((await ann.memory()).json.messages).toEqual([
      { role: 'user', content: 'A secret' },
      { role: 'assistant', content: 'Done.' },
    ]);
    await ann.memory('DELETE');
    expect(await rolesIn(ann)).toEqual([]);
  });

  it('keeps two messages at once apart', async () => {
    const held = the.upstream.hold('POST /refunds');
    the.model.script(refund, [call('getOrder', { orderId: 'A2' })]);
    const slow = the.chat.call('Slow');
    await held.received;
    await the.chat.call('Quick');
    held.release();
    await slow;
    await the.chat.call('Both?');

    expect(the.model.texts('user')).toEqual(['Quick', 'Slow', 'Both?']);
    expect(the.model.texts('tool')).toHaveLength(2);
  });
});

describe('a chat', () => {
  it('goes on after two turns at once whose calls had the same id', async () => {
    const numbered = (name: string) => [{ ...call(name, { orderId: 'A1' }), id: 'call_0' }];
    const held = the.upstream.hold('POST /refunds');
    the.model.script(numbered('refund'), numbered('getOrder'), 'Quick.', 'Slow.', numbered('getOrder'));
    const slow = the.chat.call('Slow');
    await held.received;
    await the.chat.call('Quick');
    held.release();
    await slow;

    expect((await the.chat.call('Again')).json.content).toBe('Done.');
    expect(the.model.texts('tool')).toHaveLength(3);
    expect(the.model.requests.at(-1).messages.at(-1).tool_call_id).toBe('call_0');
  });

  it('goes on when its memory has outgrown the model', async () => {
    for (const question of ['One', 'Two', 'Three']) await the.chat.call(question);
    const tooLong = { status: 400, body: { error: { message: 'Over the maximum context length' } } };
    the.model.otherwise = ({ messages }) => (messages.length > 4 ? tooLong : 'Fits.');

    expect((await the.chat.call('Four')).json.content).toBe('Fits.');
    expect(the.model.texts('user')).toEqual(['Three', 'Four']);

    the.model.otherwise = tooLong;
    expect(await the.chat.call('Five')).toMatchObject({ status: 502, json: { code: 'CONTEXT_TOO_LONG' } });
    expect(the.model.texts('user')).toEqual(['Five']);
  });
});

describe('another instance', () => {
  const startChat = (env: Record<string, string>) =>
    the.stack.startRole(['chat'], 'TOOLGATE_CHAT_PORT', {
      TOOLGATE_EDGE_URL: the.stack.edges[0]!.url,
      ...env,
    });

  it("limits a key's messages, whichever users it acts for, and no other key's", async () => {
    const role = await startChat({ TOOLGATE_CHAT_MESSAGES_PER_MINUTE: '2' });
    const { headers } = await the.stack.createKey({ delegates: ['userId'] });
    const replies = await Promise.all(
      ['ann', 'bob', 'cy'].map((userId) =>
        new ChatClient(role.url, { ...headers, 'x-tool-context': JSON.stringify({ userId }) }).call('Hello'),
      ),
    );
    const refused = replies.filter(({ status }) => status !== 200);

    expect(refused).toMatchObject([{ status: 429, json: { code: 'RATE_LIMITED' } }]);
    expect(the.model.requests).toHaveLength(2);
    expect((await new ChatClient(role.url, the.key.headers).call('Hello')).status).toBe(200);
    await role.stop('SIGTERM');
  });

  it('ends a turn without its database, starts none, and recovers', async () => {
    const proxy = await startProxy(the.stack.env.DATABASE_URL!);
    const role = await startChat({ DATABASE_URL: proxy.url });
    const chat = new ChatClient(role.url, the.key.headers);
    await chat.call('Before');
    const held = the.model.hold();
    const reply = chat.call('During');
    await held.received;
    proxy.cut();
    held.release();

    expect((await reply).json).toMatchObject({ content: 'Done.', remembered: false });
    expect(await chat.call('Away')).toMatchObject({ status: 503, json: { code: 'UNAVAILABLE' } });
    expect((await chat.memory('DELETE')).status).toBe(503);

    proxy.restore();
    await until('the database to be back', async () => (await chat.call('After')).status === 200);
    expect(the.model.texts('user')).toEqual(['Before', 'After']);
    await role.stop('SIGTERM');
    await proxy.close();
  });
});

it('puts the request, the model and the tool in one trace, without their contents', async () => {
  const { traceId, traceparent, spanId } = newTrace();
  the.model.script([call('getOrder', { orderId: 'A4242' })]);
  const { json } = await the.chat.call('Where is A4242?', {}, { headers: { traceparent } });
  const spans = await collector.trace(traceId, 8);
  const named = (name: string) => spans.filter((span) => span.name === name);
  const [[root], [tool]] = [named('invoke_agent toolgate'), named('execute_tool getOrder')];

  expect(json.traceId).toBe(traceId);
  expect(root).toMatchObject({ service: 'toolgate-chat', kind: 'internal', parentSpanId: spanId });
  expect(root!.attributes).toMatchObject({ 'gen_ai.conversation.id': expect.any(String) });
  expect(tool!.attributes).toMatchObject({ 'mcp.method.name': 'tools/call' });
  const attributes = {
    'gen_ai.conversation.id': root!.attributes['gen_ai.conversation.id'],
    'gen_ai.response.id': expect.stringMatching(/^chatcmpl-/),
    'gen_ai.usage.input_tokens': 11,
    'gen_ai.usage.output_tokens': 7,
  };
  expect(named('chat scripted')).toMatchObject(Array(2).fill({ parentSpanId: root!.spanId, attributes }));
  expect(named('tools/call getOrder')).toMatchObject([
    { service: 'toolgate-edge', parentSpanId: tool!.spanId },
  ]);
  expect(JSON.stringify(spans.filter(({ service }) => service === 'toolgate-chat'))).not.toContain('A4242');
});

describe('the process', () => {
  it('names the setting that it lacks', async () => {
    const { output } = await runToolgate(['chat'], { ...the.stack.env, TOOLGATE_LLM_MODEL: undefined });
    expect(output).toContain('TOOLGATE_LLM_MODEL');
  });

  it('says that a write may have run when the edge dies under it', async () => {
    const held = the.upstream.hold('POST /refunds');
    the.model.script(refund);
    const reply = the.chat.call('Refund A1');
    await held.received;
    const edge = the.stack.edges[0]!;
    await edge.stop('SIGKILL');

    expect((await reply).json.toolCalls[0].failure).toEqual({ code: 'OUTCOME_UNKNOWN', ran: 'maybe' });
    expect(await the.chat.call('Hello?')).toMatchObject({ status: 502, json: { code: 'EDGE_ERROR' } });
    held.release();
    await the.stack.replace(edge);
    expect(the.upstream.requests()).toHaveLength(1);
  });

  it('finishes a turn before it stops', async () => {
    const role = the.stack.processes.find(({ args }) => args[0] === 'chat')!;
    const held = the.model.hold();
    the.model.script(refund, 'Refunded.');
    const reply = the.chat.call('Refund A1');
    await held.received;
    const stopped = role.stop('SIGTERM');
    await until('the signal to arrive', () => role.output.includes('Stopping'));
    held.release();

    const { json } = await reply;
    expect(json.content).toBe('Refunded.');
    expect(json).not.toHaveProperty('remembered');
    await stopped;
  });
});
