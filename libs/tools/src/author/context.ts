import type { Ability, Content, EarlierCall, JsonObject, LogLevel, Progress } from '#contract';
import type {
  AskOptions,
  Elicitation,
  Elicited,
  FormContent,
  Root,
  Sampled,
  SamplingRequest,
} from './asking.js';

export const CONTEXT_TYPE = Symbol.for('toolgate.context');

/** Who is calling, as the gateway established it. No argument can change it. */
export interface ToolCaller<Attributes extends object = JsonObject> {
  readonly id: string;
  readonly groups: readonly string[];
  readonly attributes: Readonly<Attributes>;
}

/** The result of a call that one tool made to another. */
export interface ToolReply<Value = unknown> {
  /** The text read as JSON, or the text itself if it is not JSON. */
  value: Value;
  text: string;
  content: Content[];
  structuredContent: JsonObject | undefined;
}

/**
 * The second parameter of every tool. Each call has its own, frozen, and its functions need no `this`.
 * It is a class only so that a decorated method can name it in an ordinary import.
 */
export abstract class ToolContext<Attributes extends object = JsonObject> {
  static readonly [CONTEXT_TYPE] = true;

  abstract readonly caller: ToolCaller<Attributes>;
  abstract readonly gateway: string;
  abstract readonly callId: string;
  abstract readonly traceId: string;
  /** The W3C header that makes a request of the tool's own a part of the call's trace. */
  abstract readonly traceparent: string;
  /** The calls made so far for the same message of a user, oldest first. It is the client's word, and unverified. */
  abstract readonly earlierCalls: readonly EarlierCall[];
  /** Aborted when the call is cancelled or its time is up. */
  abstract readonly signal: AbortSignal;

  /** Tells a caller who listens how far the work has come. */
  abstract readonly progress: (progress: number | Progress, total?: number, message?: string) => void;

  /** Calls another tool as the same caller, and throws a `ToolCallError` if that fails. */
  abstract readonly callTool: <Value = unknown>(name: string, args?: object) => Promise<ToolReply<Value>>;

  /** Sends a message to a client that has asked for this level. It never reaches the gateway's own log. */
  abstract readonly log: (level: LogLevel, data: unknown) => void;

  /** Whether a question of this kind can be put to the client. Only a tool with the option `asks` can ask. */
  abstract readonly canAsk: (ability: Ability) => boolean;

  /** Asks the user. Like the next two, it throws a `QuestionError` if no usable answer comes. */
  abstract readonly elicit: <Content = FormContent>(
    request: Elicitation,
    options?: AskOptions,
  ) => Promise<Elicited<Content>>;

  /** Asks the client's model. */
  abstract readonly sample: <Request extends SamplingRequest>(
    request: Request,
    options?: AskOptions,
  ) => Promise<Sampled<Request>>;

  abstract readonly listRoots: (options?: AskOptions) => Promise<Root[]>;

  /** For a tool that asks first and then works long: the client is told that the call is pending, and stops waiting. */
  abstract readonly detach: () => Promise<void>;
}
