import {
  INVALID_PARAMS,
  McpServer,
  ProtocolError,
  type RequestId,
  type Server,
  type ServerExtension,
} from '@modelcontextprotocol/server';
import { isJsonObject, type Json, type JsonObject, SELECT_TOOLS } from '#contract';
import type { ClientWishes } from '../asking/client-wishes.js';
import type { CallMessage } from './direct-call.js';
import type { Exchange } from './exchange.js';
import { serverInfoOf } from './results.js';
import type { ToolCalls } from './tool-calls.js';
import { pageOfTools, selectTools } from './tool-list.js';

/**
 * The SDK's part in one exchange. Nothing outlives it, which is why any edge can serve any request.
 *
 * The SDK judges every message and answers all but the calls that it accepts. Those get a blank result that is
 * never sent, and then run as direct calls do, so that progress, cancellation and limits cannot differ by route.
 */
export class SdkReview {
  /** By request id. */
  readonly accepted = new Map<unknown, CallMessage>();

  constructor(
    private readonly exchange: Exchange,
    private readonly body: Json,
    private readonly calls: ToolCalls,
    private readonly wishes: ClientWishes,
  ) {}

  createServer({ stateless, extensions }: { stateless: boolean; extensions?: ServerExtension[] }): Server {
    const { access } = this.exchange;
    const { gateway } = access.snapshot;
    // Only the high-level server takes extensions. Its own tool handlers are left out.
    const { server } = new McpServer(serverInfoOf(gateway), {
      instructions: gateway.description,
      extensions,
    });
    server.registerCapabilities({ tools: { listChanged: true }, logging: {} });

    server.setRequestHandler('tools/list', ({ params }) => {
      const selection = params?._meta?.[SELECT_TOOLS];
      return selection === undefined ? pageOfTools(access, params?.cursor) : selectTools(access, selection);
    });
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
      const { id } = mcpReq;
      const state = mcpReq.requestState<string>();
      const responses = (mcpReq.inputResponses ?? {}) as JsonObject;
      const answers = Object.keys(responses).length + (mcpReq.droppedInputResponseKeys?.length ?? 0);
      const retry = stateless && (state !== undefined || answers > 0) ? { state, responses } : undefined;
      this.accepted.set(id, { id, name: params.name, ...this.asSent(id), stateless, retry });
      return { content: [] };
    });
    server.setRequestHandler('logging/setLevel', async ({ params }) => {
      await this.wishes.note(this.exchange, { logLevel: params.level });
      return {};
    });
    server.setNotificationHandler('notifications/cancelled', ({ params: { requestId } }) => {
      if (requestId !== undefined) this.calls.cancel(this.exchange, requestId);
    });
    return server;
  }

  /** The SDK's own copy lacks some names, such as `__proto__`, and takes a long number for an object. */
  private asSent(id: RequestId): Pick<CallMessage, 'arguments' | 'meta'> {
    const request = [this.body].flat().find((message) => isRequest(message) && message.id === id);
    const { arguments: args = {}, _meta: meta = {} } = (request as { params: JsonObject }).params;
    if (isJsonObject(args) && isJsonObject(meta)) return { arguments: args, meta };
    throw new ProtocolError(INVALID_PARAMS, 'arguments and _meta must be objects.');
  }
}

export function isRequest(message: Json): message is JsonObject {
  return isJsonObject(message) && message.method !== undefined && message.id !== undefined;
}
