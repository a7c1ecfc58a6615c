import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as Client2025 } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport as Transport2025 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
  LoggingMessageNotificationSchema,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { CLIENT_INFO, PROTOCOL_2026 } from './raw-http.js';

export const TRANSPORTS = ['sse', 'http-2025', 'http-2026'] as const;
export type Transport = (typeof TRANSPORTS)[number];

const QUESTIONS = {
  'elicitation/create': ElicitRequestSchema,
  'sampling/createMessage': CreateMessageRequestSchema,
  'roots/list': ListRootsRequestSchema,
};

export interface AgentOptions {
  headers?: Record<string, string>;
  /** Stands in for `fetch`, for example to send requests to another edge. */
  fetch?: (url: string | URL, init?: RequestInit) => Promise<Response>;
  capabilities?: object;
}

export interface ToolCall {
  name: string;
  arguments?: Record<string, unknown>;
  _meta?: Record<string, unknown>;
}

export interface CallOptions {
  signal?: AbortSignal;
  timeout?: number;
  onprogress?: (progress: { progress: number; total?: number; message?: string }) => void;
}

/** An official MCP client, behind the same few methods for all three transports. */
export class Agent {
  constructor(readonly client: Client | Client2025) {}

  callTool(call: ToolCall, options?: CallOptions): Promise<any> {
    const { client } = this;
    return client instanceof Client
      ? client.callTool(call, options)
      : client.callTool(call, undefined, options);
  }

  /** Every page, and never from the client's cache. */
  async listTools(): Promise<any[]> {
    const { client } = this;
    if (client instanceof Client) return (await client.listTools(undefined, { cacheMode: 'bypass' })).tools;

    const tools = [];
    let cursor: string | undefined;
    do {
      const page = await client.listTools({ cursor });
      tools.push(...page.tools);
      cursor = page.nextCursor;
    } while (cursor);
    return tools;
  }

  async toolNames(): Promise<string[]> {
    return (await this.listTools()).map((tool) => tool.name);
  }

  /** Subscribes to changes of the tool list, and counts them. */
  async watchTools(): Promise<{ changes: number }> {
    const { client } = this;
    const watch = { changes: 0 };
    const count = () => {
      watch.changes += 1;
    };
    if (client instanceof Client) {
      client.setNotificationHandler('notifications/tools/list_changed', count);
      await client.listen({ toolsListChanged: true });
    } else {
      client.setNotificationHandler(ToolListChangedNotificationSchema, count);
    }
    return watch;
  }

  /** The agent must have declared the capability. The signal is aborted if the question is withdrawn. */
  answer(method: keyof typeof QUESTIONS, reply: (params: any, signal: AbortSignal) => any): void {
    const { client } = this;
    if (client instanceof Client) {
      client.setRequestHandler(method, ({ params }, { mcpReq }) => reply(params, mcpReq.signal));
    } else client.setRequestHandler(QUESTIONS[method], ({ params }, { signal }) => reply(params, signal));
  }

  /** Collects the log messages that arrive from now on. */
  watchLogs(): unknown[] {
    const { client } = this;
    const logs: unknown[] = [];
    const collect = ({ params }: { params: unknown }) => void logs.push(params);
    if (client instanceof Client) client.setNotificationHandler('notifications/message', collect);
    else client.setNotificationHandler(LoggingMessageNotificationSchema, collect);
    return logs;
  }

  close(): Promise<void> {
    return this.client.close();
  }
}

export async function connectAgent(
  url: string,
  transport: Transport,
  { headers, fetch, capabilities }: AgentOptions = {},
) {
  const options = { requestInit: { headers }, fetch };
  if (transport === 'http-2026') {
    const client = new Client(CLIENT_INFO, {
      capabilities,
      versionNegotiation: { mode: { pin: PROTOCOL_2026 } },
    });
    await client.connect(new StreamableHTTPClientTransport(new URL(url), options));
    return new Agent(client);
  }

  const client = new Client2025(CLIENT_INFO, { capabilities });
  const ClientTransport = transport === 'sse' ? SSEClientTransport : Transport2025;
  await client.connect(new ClientTransport(new URL(url), options));
  return new Agent(client);
}

export function textOf(result: any): string {
  return result.content.flatMap((part: any) => (part.type === 'text' ? [part.text] : [])).join('\n');
}

/** `{ code, ran }` of a failed call, and `undefined` for one that succeeded. */
export function failureOf(result: any): any {
  return result._meta?.['toolgate/failure'];
}
