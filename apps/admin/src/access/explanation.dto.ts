import { type Caller, type JsonObject, UUID } from '#contract';
import { GroupNames } from '../groups/group.dto.js';
import { AnyObject, Like, Optional, Text } from '../http/fields.js';

/** The caller is a key, the claims of a token, or groups with attributes: exactly one of the three. */
export class ExplanationBody {
  @Optional()
  @Like(UUID, "a key's id")
  keyId?: string;

  /** What the key's holder sends as `X-Tool-Context`. */
  @Optional()
  @AnyObject()
  delegated?: JsonObject;

  /** Taken as those of a genuine token. */
  @Optional()
  @AnyObject()
  claims?: JsonObject;

  @Optional()
  @GroupNames()
  groups?: string[];

  @Optional()
  @AnyObject()
  attributes?: JsonObject;

  @Optional()
  @Text(200)
  toolGroup?: string;

  /** Every tool when it is left out. */
  @Optional()
  @Text(200)
  tool?: string;

  /** With them, the answer is about one call and not only about the tool. */
  @Optional()
  @AnyObject()
  arguments?: JsonObject;
}

export class ToolExplanation {
  name!: string;
  allowed!: boolean;
  reason!: string;
  /** Those of the caller's groups that include the tool. */
  groups!: string[];
  /** Present when arguments were given and the caller may use the tool. */
  call?: { allowed: boolean; reason: string; code?: string; needsApproval?: boolean };
}

export class ExplanationReply {
  /** Null when the request itself would be turned away, for the `reason` that every tool then gives. */
  caller!: Caller | null;
  tools!: ToolExplanation[];
}
