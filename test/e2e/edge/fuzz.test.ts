/** For a longer run: `FUZZ_SEED=7 FUZZ_RUNS=20000 npx vitest run test/e2e/edge/fuzz.test.ts`. */
import { JSONRPCMessageSchema } from '@modelcontextprotocol/sdk/types.js';
import { createParser } from 'eventsource-parser';
import fc from 'fast-check';
import { request } from 'undici';
import { beforeAll, expect, it } from 'vitest';
import { stackForSuite, upstreamForSuite } from '../../harness/hooks.js';
import { type Key, openStream, ORDERS_API, postMcp, TRANSPORTS, until } from '../../harness/index.js';
import { type GarbledRequest, garbledRequests } from './garbled-requests.js';

const seed = Number(process.env.FUZZ_SEED ?? 2027);
const numRuns = Number(process.env.FUZZ_RUNS ?? 900);
const HANG_MS = 15_000;
const LAST = { jsonrpc: '2.0', id: 'the last', method: 'ping' };

const upstream = upstreamForSuite();
const stack = stackForSuite();
let key: Key;

beforeAll(async () => {
  await stack.importApi('orders', ORDERS_API, { baseUrl: upstream.url });
  key = await stack.createKey();
});

interface Reply {
  status: number;
  messages: any[];
  /** A stream that would have stayed open, and so owes no answer yet. */
  listening?: boolean;
}

/** The requests in a body, by a parser that is not the product's. */
function requestsIn({ body, method }: GarbledRequest): any[] {
  try {
    const messages = method === 'POST' ? [JSON.parse(new TextDecoder().decode(body))].flat() : [];
    return messages.filter((message) => message?.method !== undefined && message.id !== undefined);
  } catch {
    return [];
  }
}

function messagesIn(stream: string): any[] {
  const messages: unknown[] = [];
  createParser({
    onEvent: ({ event, data }) => event === 'endpoint' || messages.push(JSON.parse(data)),
  }).feed(stream);
  return messages;
}

async function send(address: URL, { method, suffix, headers, body }: GarbledRequest): Promise<Reply> {
  const response = await request(address.origin + address.pathname + suffix + address.search, {
    method,
    headers: { ...key.headers, ...headers },
    body: method === 'GET' ? undefined : body,
    signal: AbortSignal.timeout(HANG_MS),
  });
  const status = response.statusCode;
  if (response.headers['content-type'] !== 'text/event-stream') {
    const text = await response.body.text();
    return { status, messages: status === 202 && text === '' ? [] : [JSON.parse(text)].flat() };
  }

  let text = '';
  let listening = false;
  for await (const chunk of response.body.setEncoding('utf8')) {
    text += chunk;
    listening = text.endsWith('\n\n') && (method === 'GET' || text.includes('subscriptions/acknowledged'));
    if (listening) break;
  }
  return { status, listening, messages: messagesIn(text) };
}

async function sendOverSse(garbled: GarbledRequest): Promise<Reply> {
  const stream = await openStream(stack.mcpUrl({ sse: true }), { headers: key.headers });
  try {
    const endpoint = new URL(await stream.endpoint(), stack.mcpUrl());
    const { status, messages } = await send(endpoint, garbled);
    await postMcp(endpoint.href, LAST, key.headers);
    const owed = 1 + (status === 202 ? requestsIn(garbled).length : 0);
    await until('the answers', () => answersIn(messagesIn(stream.text)).length >= owed, {
      timeoutMs: HANG_MS,
    });
    return { status, messages: [...messages, ...messagesIn(stream.text).filter(({ id }) => id !== LAST.id)] };
  } finally {
    stream.close();
  }
}

const answersIn = (messages: any[]) => messages.filter(({ method }) => method === undefined);
const idsOf = (messages: any[]) => messages.map(({ id }) => JSON.stringify(id)).toSorted();

/** What the upstream may get for a request. */
function routeOf({ method, params }: any): string | undefined {
  if (method !== 'tools/call') return undefined;
  const name = params.name === 'invokeTool' ? params.arguments?.toolName : params.name;
  const { orderId } = (params.name === 'invokeTool' ? params.arguments?.parameters : params.arguments) ?? {};
  return [name, orderId].map((part) => (typeof part === 'string' ? part : JSON.stringify(part))).join(' ');
}

function routesTaken(): string[] {
  return upstream
    .requests()
    .map(({ method, path, body }) =>
      `${method} ${path}` === 'POST /refunds'
        ? `refund ${JSON.parse(String(body)).orderId}`
        : decodeURIComponent(`${method} ${path}`).replace('GET /orders/', 'getOrder '),
    );
}

it(
  'answers any garbled request in JSON-RPC, and runs only what it was asked to',
  { timeout: 0 },
  async () => {
    const seen = new Set<string>();

    const property = fc.asyncProperty(garbledRequests, async (garbled) => {
      upstream.reset();
      const { transport } = garbled;
      const reply = await (transport === 'sse'
        ? sendOverSse(garbled)
        : send(new URL(stack.mcpUrl()), garbled));
      const { status, messages, listening } = reply;
      const [requests, answers] = [requestsIn(garbled), answersIn(messages)];

      expect(status).toBeLessThan(500);
      for (const message of messages) {
        expect(JSONRPCMessageSchema.safeParse(message).success, JSON.stringify(message)).toBe(true);
        expect(message.error?.code, JSON.stringify(message)).not.toBeOneOf([-32_000, -32_603]);
      }
      if (status >= 400) {
        expect(answers).toMatchObject([{ error: {} }]);
        expect([undefined, ...idsOf(requests)]).toContain(idsOf(answers)[0]);
      } else expect(idsOf(answers)).toEqual(listening ? [] : idsOf(requests));

      const served = idsOf(answers.filter(({ result }) => result));
      const allowed = requests.filter(({ id }) => served.includes(JSON.stringify(id))).map(routeOf);
      for (const route of routesTaken()) {
        expect(allowed).toContain(route);
        allowed.splice(allowed.indexOf(route), 1);
        seen.add(`${transport} ran`);
      }
      if (status >= 400) seen.add(`${transport} refused`);
    });

    await fc.assert(property, { seed, numRuns, endOnFailure: true });

    expect(seen.size).toBe(2 * TRANSPORTS.length);
    expect(stack.processes.filter(({ alive }) => !alive)).toEqual([]);
    expect(stack.processes.flatMap(({ logs }) => logs).filter(({ level }) => level === 'error')).toEqual([]);
  },
);
