/** What the specifications ask for and the conformance suite does not check. */
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  callMessage,
  type Key,
  postMcp,
  requestMcp,
  type Stack,
  startStack,
  textOf,
  until,
} from '../../harness/index.js';

const TASKS = { extensions: { 'io.modelcontextprotocol/tasks': {} } };

let stack: Stack;
let key: Key;

beforeAll(async () => {
  stack = await startStack({ workers: 0 });
  await stack.startWorker(['--pool', 'desk', '--tools', join(import.meta.dirname, 'protocol-tools.ts')]);
  key = await stack.createKey();
});
afterAll(() => stack?.stop());

function ask(method: string, params: any, capabilities: object, { headers } = key) {
  const _meta = { 'io.modelcontextprotocol/clientCapabilities': capabilities };
  const named = params.taskId && { 'mcp-name': params.taskId };
  return requestMcp(stack.mcpUrl(), method, { ...params, _meta }, { ...headers, ...named });
}

describe('a refusal', () => {
  it("has the request's id if that was read, and otherwise none", async () => {
    const ping = { jsonrpc: '2.0', id: 7, method: 'ping' };
    const error = (code: number) => ({ jsonrpc: '2.0', error: expect.objectContaining({ code }) });

    const replies = await Promise.all([
      postMcp(stack.mcpUrl(), ping),
      postMcp(stack.mcpUrl(), { ...ping, id: {} }, key.headers),
      postMcp(stack.mcpUrl(), ping, { ...key.headers, 'mcp-protocol-version': '1999-01-01' }),
      postMcp(`${stack.mcpUrl()}/more`, ping, { 'content-type': 'no type' }),
    ]);

    expect(replies.map(({ status, json }) => [status, json])).toEqual([
      [401, error(-31_000)],
      [400, error(-32_600)],
      [400, { ...error(-31_000), id: 7 }],
      [404, error(-31_000)],
    ]);
  });
});

it.each([
  [undefined, 'text'],
  ['2025-03-26', 'text'],
  ['2025-06-18', 'resource_link'],
])('gives a client of the revision %s a link as %s', async (revision, type) => {
  const headers = { ...key.headers, ...(revision && { 'mcp-protocol-version': revision }) };

  const { json, text } = await postMcp(stack.mcpUrl(), callMessage(1, 'cite'), headers);

  expect(json.result.content).toMatchObject([{ type }]);
  expect(text).toContain('https://example.com/a.pdf');
});

describe('a tool that requires capabilities', () => {
  const calls = [{ name: 'map' }, { name: 'invokeTool', arguments: { toolName: 'map', parameters: {} } }];

  it.each(calls)('names those that a call of $name lacks, and runs once it has all', async (call) => {
    const extensions = { 'com.example/maps': { version: 2 } };

    const refused = await ask('tools/call', call, { elicitation: { form: {} }, extensions });
    const served = await ask('tools/call', call, { elicitation: { url: {} }, extensions });

    expect([refused.status, refused.json.id, refused.json.error.code]).toEqual([400, 1, -32_021]);
    expect(refused.json.error.data).toEqual({ requiredCapabilities: { elicitation: { url: {} } } });
    expect(textOf(served.json.result)).toBe('Shown.');
  });

  it('does not show itself that way to a caller who may not see it', async () => {
    const { json } = await ask('tools/call', calls[0], {}, await stack.createKey({ groups: [] }));

    expect(json.error.code).toBe(-32_602);
  });
});

describe('a task', () => {
  async function finish(name: string) {
    const { taskId } = (await ask('tools/call', { name }, TASKS)).json.result;
    return until('the task to end', async () => {
      const reply = await ask('tasks/get', { taskId }, TASKS);
      return reply.json.result.status !== 'working' && reply;
    });
  }

  it('keeps a 64-bit number a number', async () => {
    expect((await finish('count')).text).toContain('"structuredContent":{"n":9223372036854775807}');
  });

  it('fails when its tool crashes, and says whether that ran but not why', async () => {
    const { json, text } = await finish('crash');

    expect(json.result).toMatchObject({
      status: 'failed',
      error: { code: -32_603, data: { 'toolgate/failure': { code: 'EXECUTION_ERROR', ran: 'maybe' } } },
    });
    expect(text).not.toContain('hunter2');
  });

  it('cannot be listened for without the extension', async () => {
    const { status, json } = await ask('subscriptions/listen', { notifications: { taskIds: ['a'] } }, {});

    expect([status, json]).toMatchObject([
      400,
      { id: 1, error: { code: -32_021, data: { requiredCapabilities: TASKS } } },
    ]);
  });
});
