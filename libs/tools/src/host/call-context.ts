import {
  bodyTextOf,
  type Caller,
  type EarlierCall,
  isJsonObject,
  type JsonObject,
  type Outcome,
  parseJson,
  type Progress,
} from '#contract';
import type { ToolContext, ToolReply } from '../author/context.js';
import { ToolCallError } from '../author/tool-error.js';
import { nativeNumbers, writeJson } from './numbers.js';

/** What a call is surrounded by, in a worker or in a test. */
export interface CallEnvironment {
  caller: Caller;
  gateway: string;
  callId: string;
  traceId: string;
  traceparent: string;
  earlierCalls?: EarlierCall[] | undefined;
  /** Its signal is read only when the tool asks for it. */
  cancellation: { readonly signal: AbortSignal };
  onProgress: (progress: Progress) => void;
  call: (name: string, args: JsonObject) => Promise<Outcome>;
}

/** The caller is copied, since the original decides other calls. */
export function createContext(environment: CallEnvironment): ToolContext {
  const { caller, gateway, callId, traceId, traceparent, cancellation, onProgress, call } = environment;
  const { id, groups, attributes } = caller;
  let reached = -Infinity;

  const context: ToolContext = {
    caller: deepFreeze({ id, groups: [...groups], attributes: nativeNumbers(attributes) as JsonObject }),
    gateway,
    callId,
    traceId,
    traceparent,
    earlierCalls: deepFreeze(nativeNumbers(environment.earlierCalls ?? []) as EarlierCall[]),
    get signal() {
      return cancellation.signal;
    },
    progress: (first, total, message) => {
      const report = checkedProgress(typeof first === 'object' ? first : { progress: first, total, message });
      // MCP demands that progress rises.
      if (!report || report.progress <= reached) return;
      reached = report.progress;
      onProgress(report);
    },
    callTool: async <Value>(name: string, args: object = {}) => {
      if (typeof name !== 'string') throw new TypeError("callTool needs a tool's name.");
      const outcome = await call(name, asArguments(args));
      const reply = replyOf<Value>(outcome);
      if (outcome.failure) throw new ToolCallError(name, outcome.failure, reply.text);
      return reply;
    },
  };
  return Object.freeze(context);
}

/** As they would arrive from an agent. */
export function asArguments(args: object): JsonObject {
  const sent = parseJson(writeJson(args));
  if (!isJsonObject(sent)) throw new TypeError("A tool's arguments must be an object.");
  return sent;
}

export function replyOf<Value>(outcome: Outcome): ToolReply<Value> {
  const { content, structuredContent } = outcome;
  const text = bodyTextOf(outcome);
  return {
    value: readValue(text) as Value,
    text,
    content,
    structuredContent: structuredContent && (nativeNumbers(structuredContent) as JsonObject),
  };
}

function readValue(text: string): unknown {
  try {
    return nativeNumbers(parseJson(text));
  } catch {
    return text;
  }
}

/** A faulty report is no reason to fail the work that it speaks of. */
function checkedProgress(report: Progress | null): Progress | undefined {
  if (!report || !Number.isFinite(report.progress)) return undefined;
  const { progress, total, message } = report;
  return {
    progress,
    ...(Number.isFinite(total) && { total }),
    ...(typeof message === 'string' && { message }),
  };
}

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}
