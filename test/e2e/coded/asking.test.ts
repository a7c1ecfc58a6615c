import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  type Collector,
  createDatabase,
  createVhost,
  failureOf,
  type Key,
  postMcp,
  requestMcp,
  type Stack,
  startCollector,
  startProxy,
  startStack,
  startUpstream,
  type TcpProxy,
  textOf,
  type Transport,
  TRANSPORTS,
  until,
  type Upstream,
} from '../../harness/index.js';
import { writeTools } from './project.js';

const CAN_ASK = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
const TASKS = { ...CAN_ASK, extensions: { 'io.modelcontextprotocol/tasks': {} } };
const accept = (word: unknown) => ({ action: 'accept', content: { word } });

const toolsAround = (url: string) => `(() => {
  const form = { message: 'private question', requestedSchema: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] } };
  const write = { asks: true, readOnly: false };
  const refund = async ({ id, options }, { elicit, log }) => {
    await fetch('${url}/reserve/' + id);
    const { content } = await elicit(form, { name: 'sure', ...options });
    log('info', 'private log');
    await fetch('${url}/pay/' + id);
    return content.word;
  };
  return [
    tool('refund', refund, write),
    tool('longRefund', refund, { ...write, longRunning: true }),
    tool('hastyRefund', refund, { ...write, timeoutMs: 3000 }),
    tool('survey', async (_, { elicit, sample, listRoots, progress }) => {
      const [said, roots] = await Promise.all([
        sample({ messages: [{ role: 'user', content: { type: 'text', text: 'Hi' } }], maxTokens: 5 }),
        listRoots(),
      ]);
      progress(1);
      const { action } = await elicit({ mode: 'url', message: 'Sign in', url: 'https://example.com/' });
      return [said.content.text, roots[0].uri, action].join(' ');
    }, { asks: true }),
    tool('archive', async (_, { elicit, detach, canAsk }) => {
      const { content } = await elicit(form);
      await detach();
      return content.word + ' ' + canAsk('elicitation.form');
    }, write),
    tool('relay', (args, { callTool }) => callTool('refund', args), { readOnly: false }),
    tool('chatty', (_, { log }) => { log('debug', 'small'); log('error', { big: true }); }),
  ];
})()`;

let upstream: Upstream;
let collector: Collector;
let stack: Stack;
let key: Key;
let tools: string;
let broker: TcpProxy;
let database: TcpProxy;

beforeAll(async () => {
  [upstream, collector] = await Promise.all([startUpstream(), startCollector()]);
  broker = await startProxy((await createVhost()).url);
  database = await startProxy((await createDatabase()).url);
  const env = {
    ...collector.env,
    AMQP_URL: broker.url,
    DATABASE_URL: database.url,
    TOOLGATE_LOG_LEVEL: 'debug',
  };
  stack = await startStack({ edges: 2, workers: 0, env });
  tools = writeTools(toolsAround(upstream.url));
  await stack.startWorker(['--tools', tools, '--concurrency', '1']);
  key = await stack.createKey();
});
afterAll(async () => {
  await stack?.stop();
  await Promise.all([upstream, collector, broker, database].map((part) => part?.close()));
});

const effectsOf = (id: string) =>
  ['reserve', 'pay'].map((step) => upstream.requests(`GET /${step}/${id}`).length);

/** No two requests in a row go to the same edge. */
function connect(transport: Transport, capabilities: object = CAN_ASK) {
  let requests = 0;
  return stack.connect(key, transport, {
    capabilities,
    fetch: (url, init) => {
      const { pathname, search } = new URL(url);
      return fetch(`${stack.edges[requests++ % 2]!.url}${pathname}${search}`, init);
    },
  });
}

async function send(
  method: string,
  params: any,
  { edge = 0, as = key, capabilities = CAN_ASK as object } = {},
) {
  const _meta = { ...params._meta, 'io.modelcontextprotocol/clientCapabilities': capabilities };
  const headers = { ...as.headers, ...(params.taskId && { 'mcp-name': params.taskId }) };
  const { json } = await requestMcp(stack.mcpUrl({ edge }), method, { ...params, _meta }, headers);
  return json.result ?? json.error;
}

/** Leaves a refund at its question, and gives the request that answers it. */
async function park(id: string, name = 'refund', options?: object) {
  const call = { name, arguments: { id, options } };
  const { requestState, inputRequests } = await send('tools/call', call);
  expect(Object.keys(inputRequests)).toEqual(['sure']);
  return (word: unknown) => ({ ...call, requestState, inputResponses: { sure: accept(word) } });
}

describe.each(TRANSPORTS)('a client on %s, whose requests go to two edges in turn', (transport) => {
  it('answers a write, also by way of invokeTool, and each step of that runs once', async () => {
    const agent = await connect(transport);
    agent.answer('elicitation/create', () => accept('private answer'));

    const parameters = { id: transport };
    const result = await agent.callTool({
      name: 'invokeTool',
      arguments: { toolName: 'refund', parameters },
    });

    expect(textOf(result)).toBe('private answer');
    expect(effectsOf(transport)).toEqual([1, 1]);
  });

  it('is asked for a sample, its roots and a visit, and hears of progress between them', async () => {
    const agent = await connect(transport);
    const content = { type: 'text', text: 'Hello' };
    agent.answer('sampling/createMessage', () => ({ role: 'assistant', model: 'm', content }));
    agent.answer('roots/list', () => ({ roots: [{ uri: 'file:///work' }] }));
    agent.answer('elicitation/create', ({ url }) => ({ action: url ? 'accept' : 'cancel' }));
    const heard: unknown[] = [];

    const result = await agent.callTool({ name: 'survey' }, { onprogress: (report) => heard.push(report) });

    expect(textOf(result)).toBe('Hello file:///work accept');
    expect(heard).toContainEqual({ progress: 1 });
  });

  it('hears at once that it lacks the capability', async () => {
    const agent = await connect(transport, { sampling: {} });

    const result = await agent.callTool({ name: 'refund', arguments: { id: 'unable' } });

    expect(failureOf(result)).toEqual({ code: 'EXECUTION_ERROR', ran: 'yes' });
    expect(textOf(result)).toContain('"elicitation.form"');
  });

  it('gets log messages only from the level that it has asked for', async () => {
    const agent = await connect(transport);
    const logs = agent.watchLogs();
    await agent.callTool({ name: 'chatty' });

    const stateless = transport === 'http-2026';
    if (!stateless) await agent.client.setLoggingLevel('info');
    await agent.callTool({
      name: 'chatty',
      _meta: stateless ? { 'io.modelcontextprotocol/logLevel': 'info' } : {},
    });

    await until('the log message', () => logs.length > 0);
    expect(logs).toEqual([{ level: 'error', data: { big: true } }]);
  });

  it('is told that the call is pending once its tool detaches', async () => {
    const agent = await connect(transport);
    agent.answer('elicitation/create', () => accept('all'));

    const pending = (await agent.callTool({ name: 'archive' }))._meta['toolgate/pending'];

    const result = await until('the end', async () => {
      const news = await agent.callTool({ name: 'getResult', arguments: pending });
      return !news._meta?.['toolgate/pending'] && news;
    });
    expect(textOf(result)).toBe('all false');
  });
});

describe('a retry', () => {
  it('gives the first answer, and the one result, however often and wherever it is made', async () => {
    const retry = await park('replayed');

    const results = await Promise.all(
      [0, 1, 0, 1].map((edge, turn) => send('tools/call', retry(`answer ${turn}`), { edge })),
    );
    results.push(await send('tools/call', retry('late'), { edge: 1 }));

    expect([...new Set(results.map(textOf))]).toEqual([expect.stringMatching(/^answer \d$/)]);
    expect(effectsOf('replayed')).toEqual([1, 1]);
  });

  it("is refused with another owner's state, other arguments or no state, and the question stays open", async () => {
    const retry = await park('guarded');

    const refusals = [
      await send('tools/call', retry('theirs'), { as: await stack.createKey() }),
      await send('tools/call', { ...retry('other'), arguments: { id: 'other' } }),
      await send('tools/call', { ...retry('stateless'), requestState: undefined }),
    ];

    expect(refusals.map(({ code }) => code)).toEqual([-32_602, -32_602, -32_602]);
    expect(textOf(await send('tools/call', retry('mine')))).toBe('mine');
    expect(effectsOf('guarded')).toEqual([1, 1]);
  });

  it.each([
    ['does not fit', 7, /does not fit.*word/],
    ['is too large', 'a'.repeat(2 ** 20), /over the limit of 1 MiB/],
  ])('whose answer %s fails the question', async (_how, word, message) => {
    const retry = await park('misfit');

    expect(textOf(await send('tools/call', retry(word)))).toMatch(message);
    expect(effectsOf('misfit')[1]).toBe(0);
  });

  it('need not come before the tool serves another call in its only slot', async () => {
    const [first, second] = [await park('first'), await park('second')];

    expect(textOf(await send('tools/call', second('b')))).toBe('b');
    expect(textOf(await send('tools/call', first('a')))).toBe('a');
  });
});

it('shows a repeat with the same idempotency key the question of the first call', async () => {
  const call = { name: 'refund', arguments: { id: 'keyed' }, _meta: { 'toolgate/idempotencyKey': 'k' } };
  await send('tools/call', call);

  const { requestState } = await send('tools/call', call, { edge: 1 });
  const result = await send('tools/call', {
    ...call,
    requestState,
    inputResponses: { sure: accept('once') },
  });

  expect([textOf(result), effectsOf('keyed')]).toEqual(['once', [1, 1]]);
});

it("takes a task's answer from its owner alone", async () => {
  const options = { capabilities: TASKS, edge: 1 };
  const other = await stack.createKey();
  const call = { name: 'longRefund', arguments: { id: 'task' } };
  const { taskId } = await send('tools/call', call, { capabilities: TASKS });
  const reach = (status: string) =>
    until(status, async () => {
      const task = await send('tasks/get', { taskId }, options);
      return task.status === status && task;
    });
  const [id] = Object.keys((await reach('input_required')).inputRequests);
  const update = (word: string) => ({ taskId, inputResponses: { [id!]: accept(word) } });

  await postMcp(stack.mcpUrl(), { jsonrpc: '2.0', id, result: accept('theirs') }, other.headers);
  expect((await send('tasks/update', update('theirs'), { ...options, as: other })).code).toBe(-32_602);
  await send('tasks/update', update('mine'), options);

  expect(textOf((await reach('completed')).result)).toBe('mine');
});

describe('a question that nobody answers', () => {
  async function leaveUnanswered(name: string, args: object) {
    const agent = await connect('http-2025');
    const asked = new Promise<AbortSignal>((resolve) =>
      agent.answer('elicitation/create', (_params, signal) => new Promise(() => resolve(signal))),
    );
    const cancellation = new AbortController();
    const reply = agent.callTool({ name, arguments: { ...args } }, { signal: cancellation.signal });
    return { reply, cancellation, question: await asked };
  }

  it.each([
    ['its own time', 'refund', { timeoutMs: 1000, ran: 'no' }, 'no'],
    ["the call's time", 'hastyRefund', undefined, 'yes'],
  ])('is withdrawn when %s is up', async (_time, name, options, ran) => {
    const { reply, question } = await leaveUnanswered(name, { id: 'late', options });

    expect(failureOf(await reply)).toEqual({ code: 'TIMEOUT', ran });
    expect(question.aborted).toBe(true);
  });

  it('ends with its call when that is cancelled', async () => {
    const { reply, cancellation } = await leaveUnanswered('refund', { id: 'cancelled' });

    cancellation.abort();

    await expect(reply).rejects.toThrow();
    const rows = () => stack.query("SELECT status, ran FROM calls WHERE code = 'CANCELLED'");
    await until('the row to end', async () => (await rows()).length > 0);
    expect([await rows(), effectsOf('cancelled')]).toEqual([[{ status: 'failed', ran: 'yes' }], [1, 0]]);
  });
});

it('fails a question at once in a nested call, a trial, and a long call without tasks', async () => {
  const args = { arguments: { id: 'alone' } };
  const nested = await send('tools/call', { name: 'relay', ...args });
  const trial = await stack.admin.post('/gateways/default/tools/refund/try', args);
  const pending = (await send('tools/call', { name: 'longRefund', ...args }))._meta['toolgate/pending'];
  const long = await until('the end', async () => {
    const news = await send('tools/call', { name: 'getResult', arguments: pending });
    return news.isError && news;
  });

  expect(textOf(nested)).toContain('nobody to ask');
  expect(textOf(trial.result)).toContain('nobody to ask');
  expect(textOf(long)).toContain('does not offer');
});

it('repeats no write whose worker is killed at its question, and asks again for a read', async () => {
  const retry = await park('orphan');
  const { requestState } = await send('tools/call', { name: 'survey' });

  await stack.replaceWorker('SIGKILL');

  expect(failureOf(await send('tools/call', retry('yes')))).toEqual({
    code: 'OUTCOME_UNKNOWN',
    ran: 'maybe',
  });
  expect(effectsOf('orphan')).toEqual([1, 0]);
  const again = await send('tools/call', { name: 'survey', requestState });
  expect(Object.keys(again.inputRequests)).toEqual(['question1', 'question2']);
});

it('has kept questions, answers and log text out of rows, spans and logs', async () => {
  await park('open');
  const rows = [
    await stack.query('SELECT * FROM calls'),
    await stack.query("SELECT encode(sealed, 'escape') FROM call_questions"),
  ];

  expect(rows.map(({ length }) => length > 0)).toEqual([true, true]);
  expect(collector.spans.length).toBeGreaterThan(0);
  expect(JSON.stringify([rows, collector.spans]) + stack.output).not.toMatch(/private (question|answer|log)/);
});

it('takes an answer while the broker is away, and one that was refused while the database was', async () => {
  const retry = await park('no-broker');
  await park('no-database');
  const [{ id }] = await stack.query('SELECT id FROM call_questions ORDER BY call_id DESC LIMIT 1');
  const respond = () => postMcp(stack.mcpUrl(), { jsonrpc: '2.0', id, result: accept('again') }, key.headers);

  broker.cut();
  expect(textOf(await send('tools/call', retry('still'), { edge: 1 }))).toBe('still');

  database.cut();
  expect((await respond()).status).toBe(503);
  database.restore();
  await until('the answer to be taken', async () => (await respond()).status === 202);
  await until('the payment', () => effectsOf('no-database')[1] === 1);
  broker.restore();
});

it('asks in an embedded install too', async () => {
  const embedded = await startStack({ mode: 'embedded', args: ['--tools', tools] });
  try {
    const agent = await embedded.connect(await embedded.createKey(), 'sse', { capabilities: CAN_ASK });
    agent.answer('elicitation/create', () => accept('here'));

    expect(textOf(await agent.callTool({ name: 'refund', arguments: { id: 'embedded' } }))).toBe('here');
  } finally {
    await embedded.stop();
  }
});
