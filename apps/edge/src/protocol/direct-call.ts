import type { IncomingHttpHeaders } from 'node:http';
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import { isJsonObject, type Json, type JsonObject } from '#contract';
import { STATELESS_VERSION } from './exchange.js';

const RESERVED_META = 'io.modelcontextprotocol/';
const MESSAGE_FIELDS = ['jsonrpc', 'id', 'method', 'params'];
const PARAMS_FIELDS = ['name', 'arguments', '_meta'];
const ENVELOPE_FIELDS = [PROTOCOL_VERSION_META_KEY, CLIENT_INFO_META_KEY, CLIENT_CAPABILITIES_META_KEY];

export interface CallMessage {
  id: RequestId;
  name: string;
  arguments: JsonObject;
  meta: JsonObject;
  /** Whether it is of the revision that has no sessions. */
  stateless: boolean;
  /** Set if it brings answers, or the state that came with their questions. */
  retry?: { state: string | undefined; responses: JsonObject };
}

/**
 * Recognises a well-formed `tools/call` as real clients send it, which can skip the SDK's handler at a tenth of
 * the cost. It never refuses: whatever it is not sure of goes to the SDK, which owns the protocol.
 */
export function recognizeCall(body: Json, headers: IncomingHttpHeaders): CallMessage | undefined {
  if (!isJsonObject(body) || body.method !== 'tools/call' || body.jsonrpc !== '2.0') return undefined;

  const { id, params } = body;
  if (!isId(id) || !isJsonObject(params) || !hasOnly(body, MESSAGE_FIELDS) || !hasOnly(params, PARAMS_FIELDS))
    return undefined;

  const { name, arguments: args = {}, _meta: meta = {} } = params;
  if (typeof name !== 'string' || !isJsonObject(args) || !isJsonObject(meta)) return undefined;
  if (meta.progressToken !== undefined && !isId(meta.progressToken)) return undefined;

  const version = headers['mcp-protocol-version'];
  const stateless = version === STATELESS_VERSION;
  for (const field in meta) {
    if (!(stateless && ENVELOPE_FIELDS.includes(field)) && field.startsWith(RESERVED_META)) return undefined;
  }
  const sound = stateless
    ? headers['mcp-method'] === 'tools/call' &&
      headers['mcp-name'] === name &&
      !name.startsWith('=?') &&
      isEnvelope(meta)
    : version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(String(version));
  return sound ? { id, name, arguments: args, meta, stateless } : undefined;
}

/** The tool that is meant, also by way of `invokeTool`. */
export function toolNameOf({ name, arguments: args }: CallMessage): string | undefined {
  if (name !== 'invokeTool') return name;
  return typeof args.toolName === 'string' ? args.toolName : undefined;
}

function isEnvelope(meta: JsonObject): boolean {
  const client = meta[CLIENT_INFO_META_KEY];
  const capabilities = meta[CLIENT_CAPABILITIES_META_KEY];
  return (
    meta[PROTOCOL_VERSION_META_KEY] === STATELESS_VERSION &&
    isJsonObject(client) &&
    typeof client.name === 'string' &&
    typeof client.version === 'string' &&
    isJsonObject(capabilities) &&
    isPlainClient(client) &&
    arePlainCapabilities(capabilities)
  );
}

function isPlainClient(client: JsonObject): boolean {
  for (const field in client) if (typeof client[field] !== 'string' || field === 'icons') return false;
  return true;
}

/** Each capability is a set of features, and each feature an object, but for the flag of `roots`. */
function arePlainCapabilities(capabilities: JsonObject): boolean {
  for (const name in capabilities) {
    const features = capabilities[name];
    if (!isJsonObject(features)) return false;
    for (const feature in features) {
      if (name === 'roots' ? typeof features[feature] !== 'boolean' : !isJsonObject(features[feature]))
        return false;
    }
  }
  return true;
}

function isId(value: Json | undefined): value is RequestId {
  return typeof value === 'string' || Number.isSafeInteger(value);
}

function hasOnly(object: JsonObject, fields: string[]): boolean {
  for (const field in object) if (!fields.includes(field)) return false;
  return true;
}
