import { type JsonObject, type Outcome, UUID } from '#contract';
import type { RequestPreview } from '#forwarding';
import { AnyObject, Like, Optional } from '../http/fields.js';

export class TrialBody {
  @Optional()
  @AnyObject()
  arguments?: JsonObject;

  /** The key to call as. Without one, the operator calls, and holds the group `*`. */
  @Optional()
  @Like(UUID, "a key's id")
  keyId?: string;

  /** Added to the caller's. With a key, only those that it delegates. */
  @Optional()
  @AnyObject()
  attributes?: JsonObject;
}

export class TrialReply {
  /** Null in a dry run, which leaves no record. */
  callId!: string | null;
  /** Null for a tool that makes no HTTP request, and for a call that is refused before one is built. */
  request!: RequestPreview | null;
  /** What an agent would be answered. In a dry run there is one only if the call would be refused. */
  result!: Outcome | null;
  /** Why the call is refused, which an agent is not told. */
  reason!: string | null;
  needsApproval!: boolean;
}
