import {
  isJsonObject,
  type Json,
  type JsonObject,
  MAX_NESTING,
  nestsDeeperThan,
  parseJson,
  TOOL_NAME,
} from '#contract';
import { randomHex } from '#runtime';
import { failedResult, type ToolResult } from '../edge/tool-result.js';
import type { FunctionCall } from '../model/messages.js';
import { shorten } from '../shorten.js';

/** The request to the edge puts a few levels of its own around the arguments. */
const MAX_DEPTH = MAX_NESTING - 8;

/** A call as the model meant it. One through `invokeTool` has the real tool's name and arguments. */
export interface RequestedCall {
  id: string;
  name: string;
  arguments: JsonObject;
  /** Set if it cannot be run as written. */
  mistake?: ToolResult;
  /** The call as it goes back to the model server, which refuses a history with a bad name, id or JSON in it. */
  echo: FunctionCall;
}

/**
 * `usedIds` are those of the turn so far, and gain the new ones. In a reply that was `cutShort`, a last call with no
 * arguments may only have been stopped before them.
 */
export function readCalls(calls: FunctionCall[], usedIds: Set<string>, cutShort = false): RequestedCall[] {
  return calls.map((call) => {
    const id = call.id && !usedIds.has(call.id) ? call.id : `call_${randomHex(24)}`;
    usedIds.add(id);

    const { name, arguments: text } = call.function;
    const isLast = cutShort && call === calls.at(-1);
    const args = isLast && text.trim() === '' ? undefined : readObject(text);
    const echoed = {
      name: TOOL_NAME.test(name) ? name : name.replace(/[^\w-]/g, '_').slice(0, 64) || '_',
      arguments: args && text.trimStart().startsWith('{') ? text : '{}',
    };
    const requested = { id, name, arguments: args ?? {}, echo: { ...call, id, function: echoed } };
    if (args) return name === 'invokeTool' ? unwrap(requested) : requested;

    const detail = isLast
      ? 'Your reply was cut off before the arguments ended. Make fewer or shorter calls.'
      : `The arguments must be one valid JSON object, but were: ${shorten(text, 500)}`;
    return { ...requested, mistake: failedResult('INVALID_ARGUMENTS', detail) };
  });
}

function unwrap(call: RequestedCall): RequestedCall {
  const { toolName, parameters = null, _toolGroup, ...strays } = call.arguments;
  if (typeof toolName !== 'string' || toolName.trim() === '' || toolName === call.name)
    return {
      ...call,
      mistake: failedResult('INVALID_TOOL_NAME', 'invokeTool was not told which tool to call.'),
    };

  // Models often write the inner object as a string of JSON.
  const args = typeof parameters === 'string' ? readObject(parameters) : asObject(parameters);
  if (!args || Object.keys(strays).length > 0) {
    const detail = `All arguments of ${shorten(toolName, 64)} must be in parameters, as one JSON object.`;
    return { ...call, name: toolName, arguments: {}, mistake: failedResult('INVALID_ARGUMENTS', detail) };
  }
  return { ...call, name: toolName, arguments: _toolGroup == null ? args : { ...args, _toolGroup } };
}

/** For a tool without parameters, models send nothing, `null` or `{}`. */
function readObject(text: string): JsonObject | undefined {
  try {
    return text.trim() === '' ? {} : asObject(parseJson(text));
  } catch {
    return undefined;
  }
}

function asObject(value: Json): JsonObject | undefined {
  if (value === null) return {};
  return isJsonObject(value) && !nestsDeeperThan(value, MAX_DEPTH) ? value : undefined;
}
