import {
  type Implementation,
  INVALID_PARAMS,
  type RequestId,
  SERVER_INFO_META_KEY,
} from '@modelcontextprotocol/server';
import {
  type Content,
  type GatewayRecord,
  type JsonObject,
  onlyTextOf,
  type Outcome,
  type Question,
  stringifyJson,
  succeed,
} from '#contract';
import type { CallResult } from '#dispatch';
import { SERVER_ERROR } from '../http-error.js';
import type { CallMessage } from './direct-call.js';
import { newTask } from './tasks.js';

const DEFAULT_VERSION = '1.0.0';

interface ToolResult {
  content: Content[];
  structuredContent: JsonObject | undefined;
  isError: true | undefined;
  _meta: Record<string, unknown> | undefined;
}

interface Frame {
  before: string;
  after: string;
}

const STATELESS_FRAMES = new WeakMap<GatewayRecord, Frame>();
const SESSION_FRAMES = new WeakMap<GatewayRecord, Frame>();

export interface RpcError {
  code: number;
  message: string;
  data?: JsonObject;
}

export interface InputRequired {
  inputRequests: Record<string, Question['request']>;
  requestState: string;
}

export interface RequestResult extends CallResult {
  /** Sent in place of the outcome, which is only that the call is pending. */
  inputRequired?: InputRequired;
}

export function serverInfoOf({
  id,
  name = id,
  version = DEFAULT_VERSION,
  description,
}: GatewayRecord): Implementation {
  return { name, version, description };
}

function toToolResult({ content, structuredContent, failure, meta }: Outcome): ToolResult {
  return {
    content,
    structuredContent,
    isError: failure && true,
    _meta: failure ? { ...meta, 'toolgate/failure': failure } : meta,
  };
}

function toRpcError(rejection: NonNullable<CallResult['rejection']>): RpcError {
  const { message } = rejection;
  return rejection.kind === 'rate limit'
    ? { code: SERVER_ERROR, message, data: { retryAfterSeconds: rejection.retryAfterSeconds } }
    : { code: INVALID_PARAMS, message };
}

export function errorText(id: RequestId, error: RpcError): string {
  return JSON.stringify({ jsonrpc: '2.0', id, error });
}

/** The response to a call as the SDK would write it, except that long numbers stay numbers. */
export function responseText(
  message: CallMessage,
  { outcome, rejection, inputRequired }: RequestResult,
  gateway: GatewayRecord,
): string {
  const { id } = message;
  if (rejection) return errorText(id, toRpcError(rejection));
  if (inputRequired) {
    const _meta = { [SERVER_INFO_META_KEY]: serverInfoOf(gateway) };
    return stringifyJson({
      jsonrpc: '2.0',
      id,
      result: { resultType: 'input_required', ...inputRequired, _meta },
    });
  }

  const text = onlyTextOf(outcome);
  const result =
    text === undefined ? resultJson(message, outcome, gateway) : textResultJson(message, text, gateway);
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${result}}`;
}

function resultJson(message: CallMessage, outcome: Outcome, gateway: GatewayRecord): string {
  const result = toToolResult(outcome);
  if (!message.stateless) return stringifyJson(result);

  const task = newTask(message, outcome);
  const _meta = { ...result._meta, [SERVER_INFO_META_KEY]: serverInfoOf(gateway) };
  return stringifyJson(
    task ? { resultType: 'task', ...task, _meta } : { ...result, resultType: 'complete', _meta },
  );
}

/** Most results differ only in their text, so what stands around it is written once for each gateway. */
function textResultJson(message: CallMessage, text: string, gateway: GatewayRecord): string {
  const known = message.stateless ? STATELESS_FRAMES : SESSION_FRAMES;
  let frame = known.get(gateway);
  if (!frame) {
    const json = resultJson(message, succeed(''), gateway);
    const at = json.indexOf('""');
    known.set(gateway, (frame = { before: json.slice(0, at), after: json.slice(at + 2) }));
  }
  return frame.before + JSON.stringify(text) + frame.after;
}
