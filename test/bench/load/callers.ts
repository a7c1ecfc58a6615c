import { StringDecoder } from 'node:string_decoder';
import type { Transport } from '../../harness/peers/agent.js';
import {
  CLIENT_INFO,
  PROTOCOL_2025,
  STATELESS_META,
  statelessHeaders,
} from '../../harness/peers/raw-http.js';
import { Connection, requestHead, type Response } from './connection.js';

export interface Endpoint {
  url: string;
  sseUrl?: string;
  headers?: Record<string, string>;
}

/** One agent, which calls one tool over and over. Arguments are JSON text, and the reply is its message. */
export interface Caller {
  call(id: number, args: string, idempotencyKey?: string): Promise<any>;
  close(): void;
}

const POST_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
const INITIALIZED = '{"jsonrpc":"2.0","method":"notifications/initialized"}';
const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 0,
  method: 'initialize',
  params: { protocolVersion: PROTOCOL_2025, capabilities: {}, clientInfo: CLIENT_INFO },
});

export function openCaller(endpoint: Endpoint, transport: Transport, tool: string): Promise<Caller> {
  if (transport === 'sse') return openSseCaller(endpoint, tool);
  return openHttpCaller(endpoint, tool, transport === 'http-2026');
}

async function openHttpCaller(endpoint: Endpoint, tool: string, stateless: boolean): Promise<Caller> {
  const url = new URL(endpoint.url);
  const connection = new Connection(url);
  const common = { ...POST_HEADERS, ...endpoint.headers };
  const protocol = stateless
    ? statelessHeaders('tools/call', tool)
    : await initialize(connection, url, common);
  const head = requestHead('POST', url, { ...common, ...protocol });
  const headWith = (key: string) =>
    requestHead('POST', url, { ...common, ...protocol, 'idempotency-key': key });
  const meta = stateless ? `,"_meta":${JSON.stringify(STATELESS_META)}` : '';

  return {
    call: (id, args, key) =>
      connection.send(key ? headWith(key) : head, toolCall(id, tool, args + meta)).then(messageIn),
    close: () => connection.close(),
  };
}

/** Opens a session, and returns the headers that later requests need. */
async function initialize(connection: Connection, url: URL, headers: Record<string, string>) {
  const response = await connection.send(requestHead('POST', url, headers), INITIALIZE);
  const sessionId = /^mcp-session-id: *(\S+)/im.exec(response.head)?.[1];
  const session = {
    'mcp-protocol-version': messageIn(response).result.protocolVersion,
    ...(sessionId && { 'mcp-session-id': sessionId }),
  };
  accepted(await connection.send(requestHead('POST', url, { ...headers, ...session }), INITIALIZED));
  return session;
}

async function openSseCaller({ sseUrl = '', headers }: Endpoint, tool: string): Promise<Caller> {
  const streamUrl = new URL(sseUrl);
  const events = new EventStream(streamUrl, { ...headers });
  const postUrl = new URL(await events.next(), streamUrl);
  const connection = new Connection(postUrl);
  const head = requestHead('POST', postUrl, { ...POST_HEADERS, ...headers });

  async function request(body: string): Promise<any> {
    const [data] = await Promise.all([events.next(), connection.send(head, body).then(accepted)]);
    return JSON.parse(data);
  }

  await request(INITIALIZE);
  accepted(await connection.send(head, INITIALIZED));
  return {
    call: (id, args) => request(toolCall(id, tool, args)),
    close() {
      events.connection.close();
      connection.close();
    },
  };
}

/** The data of each event, for a reader that always asks before the event arrives. */
class EventStream {
  readonly connection: Connection;
  private readonly decoder = new StringDecoder();
  private unfinishedLine = '';
  private waiting: { resolve(data: string): void; reject(error: unknown): void } | undefined;

  constructor(url: URL, headers: Record<string, string>) {
    this.connection = new Connection(url, (bytes) => this.read(bytes));
    this.connection.send(requestHead('GET', url, { accept: 'text/event-stream', ...headers })).then(
      ({ status }) => this.waiting?.reject(new Error(`The event stream ended, with status ${status}`)),
      (error) => this.waiting?.reject(error),
    );
  }

  next(): Promise<string> {
    return new Promise((resolve, reject) => (this.waiting = { resolve, reject }));
  }

  private read(bytes: Buffer): void {
    const lines = (this.unfinishedLine + this.decoder.write(bytes)).split('\n');
    this.unfinishedLine = lines.pop() ?? '';
    for (const line of lines) if (line.startsWith('data:')) this.waiting?.resolve(line.slice(5).trim());
  }
}

function toolCall(id: number, tool: string, args: string): string {
  return `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${tool}","arguments":${args}}}`;
}

function accepted(response: Response): Response {
  if (response.status < 300) return response;
  throw new Error(`The server answered ${response.status}: ${response.body.slice(0, 300)}`);
}

function messageIn(response: Response): any {
  const { body } = accepted(response);
  return JSON.parse(body.startsWith('{') ? body : body.slice(body.lastIndexOf('\ndata:') + '\ndata:'.length));
}
