import {
  bodyTextOf,
  type Caller,
  type EarlierCall,
  isJsonObject,
  type JsonObject,
  type LogMessage,
  type Outcome,
  parseJson,
  type Progress,
} from '#contract';
import type { ToolContext, ToolReply } from '../author/context.js';
import { ToolCallError } from '../author/tool-error.js';
import { Asker, type Respondent } from './asker.js';
import { clientLog } from './client-log.js';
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
  control: { readonly signal: AbortSignal; report(report: { log: LogMessage }): void };
  /** Absent where there is nobody to ask. */
  respondent: Respondent | undefined;
  onProgress: (progress: Progress) => void;
  call: (name: string, args: JsonObject) => Promise<Outcome>;
}

export function createContext(environment: CallEnvironment): ToolContext {
  return Object.freeze(new CallContext(environment));
}

/** All of it is own properties, so that a copy is whole. What is costly is made only when a tool uses it. */
class CallContext implements ToolContext {
  static readonly #SIGNAL = {
    enumerable: true,
    get(this: CallContext): AbortSignal {
      return this.#environment.control.signal;
    },
  };

  readonly caller: ToolContext['caller'];
  readonly gateway: string;
  readonly callId: string;
  readonly traceId: string;
  readonly traceparent: string;
  readonly earlierCalls: readonly EarlierCall[];
  declare readonly signal: AbortSignal;
  readonly #environment: CallEnvironment;
  #reached = -Infinity;
  #log: ToolContext['log'] | undefined;
  #knownAsker: Asker | undefined;

  /** The caller is copied, since the original decides other calls. */
  constructor(environment: CallEnvironment) {
    const { id, groups, attributes } = environment.caller;
    this.#environment = environment;
    this.caller = deepFreeze({
      id,
      groups: [...groups],
      attributes: nativeNumbers(attributes) as JsonObject,
    });
    this.gateway = environment.gateway;
    this.callId = environment.callId;
    this.traceId = environment.traceId;
    this.traceparent = environment.traceparent;
    this.earlierCalls = deepFreeze(nativeNumbers(environment.earlierCalls ?? []) as EarlierCall[]);
    Object.defineProperty(this, 'signal', CallContext.#SIGNAL);
  }

  readonly progress: ToolContext['progress'] = (first, total, message) => {
    const report = checkedProgress(typeof first === 'object' ? first : { progress: first, total, message });
    // MCP demands that progress rises.
    if (!report || report.progress <= this.#reached) return;
    this.#reached = report.progress;
    this.#environment.onProgress(report);
  };

  readonly callTool = async <Value>(name: string, args: object = {}): Promise<ToolReply<Value>> => {
    if (typeof name !== 'string') throw new TypeError("callTool needs a tool's name.");
    const outcome = await this.#environment.call(name, asArguments(args));
    const reply = replyOf<Value>(outcome);
    if (outcome.failure) throw new ToolCallError(name, outcome.failure, reply.text);
    return reply;
  };

  readonly log: ToolContext['log'] = (level, data) =>
    (this.#log ??= clientLog((log) => this.#environment.control.report({ log })))(level, data);

  readonly canAsk: ToolContext['canAsk'] = (ability) => this.#asker.can(ability);
  readonly elicit: ToolContext['elicit'] = (form, options) => this.#asker.ask('elicitation', form, options);
  readonly sample: ToolContext['sample'] = (request, options) =>
    this.#asker.ask('sampling', request, options);
  readonly listRoots: ToolContext['listRoots'] = (options) => this.#asker.ask('roots', {}, options);
  readonly detach: ToolContext['detach'] = () => this.#asker.detach();

  get #asker(): Asker {
    return (this.#knownAsker ??= new Asker(this.#environment.respondent));
  }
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
