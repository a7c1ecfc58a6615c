import {
  CLIENT_CAPABILITIES_META_KEY,
  MissingRequiredClientCapabilityError,
} from '@modelcontextprotocol/server';
import { TASKS_EXTENSION_ID } from '@modelcontextprotocol/server/ext/tasks';
import { isJsonObject, type Json, type JsonObject } from '#contract';
import type { RpcError } from './results.js';

export const TASKS = { extensions: { [TASKS_EXTENSION_ID]: {} } };

/** The error for a 2026-07-28 request whose `_meta` does not declare all that is required of its client. */
export function missingCapabilities(required: Json | undefined, meta: JsonObject): RpcError | undefined {
  const requiredCapabilities = undeclared(required, meta[CLIENT_CAPABILITIES_META_KEY]);
  if (!requiredCapabilities) return undefined;
  const { code, message } = new MissingRequiredClientCapabilityError({ requiredCapabilities });
  return { code, message, data: { requiredCapabilities } };
}

/** A capability is an object, and so is each of its features. Any other value is a setting, and is not compared. */
function undeclared(required: Json | undefined, declared: Json | undefined): JsonObject | undefined {
  if (!isJsonObject(required)) return undefined;
  if (!isJsonObject(declared)) return required;
  const missing = Object.entries(required).flatMap(([name, features]) => {
    const lacking = undeclared(features, declared[name]);
    return lacking ? [[name, lacking] as const] : [];
  });
  return missing.length > 0 ? Object.fromEntries(missing) : undefined;
}
