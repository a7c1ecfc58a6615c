import type { Attributes } from '@opentelemetry/api';
import type {
  AskedClient,
  CallerContext,
  Cancellation,
  Json,
  JsonObject,
  Outcome,
  Progress,
  RateLimit,
  ToolCall,
} from '#contract';
import type { Snapshot } from '#policy';
import type { TraceContext } from '#runtime';

/** A call as it arrives from an authenticated caller, by whichever way. */
export interface CallRequest {
  snapshot: Snapshot;
  context: CallerContext;
  rateLimit?: RateLimit | undefined;
  name: string;
  arguments: JsonObject;
  /** The call of the tool that makes this one, if a tool does. */
  parent?: ToolCall;
  cancellation: Cancellation;
  /** From `newCallId`, for a sender inside the gateway that must know the id beforehand. */
  callId?: string;
  /** As the caller sent it, and not yet checked. */
  idempotencyKey?: unknown;
  /** Likewise. */
  earlierCalls?: Json | undefined;
  trace?: TraceContext | undefined;
  /** The reading of `performance.now()` at its arrival. */
  receivedAt: number;
  /** Roughly what it holds in memory. */
  bytes: number;
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Given only for a tool that asks. The call is then stored. */
  client?: AskedClient;
  /** Follows such a call from its pending result on, so that what is traced and counted is what the client hears. */
  attend?: (outcome: Outcome) => Promise<Outcome>;
  /** What the span should say of the way by which it came. Asked only if spans are exported. */
  describe?: () => Attributes;
}

export interface CallResult {
  outcome: Outcome;
  /** Set when the request itself is at fault, which a transport reports in its own way instead of as a result. */
  rejection?:
    | { kind: 'unknown tool' | 'invalid retry'; message: string }
    | { kind: 'rate limit'; message: string; retryAfterSeconds: number };
}
