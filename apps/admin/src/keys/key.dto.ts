import { type JsonObject, type RateLimit, UUID } from '#contract';
import type { Draft, StoredKey } from '#store';
import type { McpUrls } from '../gateways/gateway.dto.js';
import { GroupNames } from '../groups/group.dto.js';
import { AnyObject, Clearable, Like, ListLike, Optional, Text, Time, WholeNumber } from '../http/fields.js';
import { Nested } from '../http/input.pipe.js';
import { PageQuery } from '../http/paging.js';

const DAY_SECONDS = 86_400;

export class RateLimitBody implements RateLimit {
  @WholeNumber(1, 1_000_000_000)
  calls!: number;

  @WholeNumber(1, 31 * DAY_SECONDS)
  perSeconds!: number;
}

class KeyTerms {
  @Optional()
  @AnyObject()
  attributes?: JsonObject;

  @Optional()
  @ListLike(/^[^\0]{1,128}$/, 'attribute names')
  delegates?: string[];

  @Clearable()
  @Time()
  expiresAt?: string | null;

  @Clearable()
  @Nested(RateLimitBody)
  rateLimit?: RateLimitBody | null;
}

export class NewKeyBody extends KeyTerms {
  @Text(200)
  name!: string;

  @GroupNames()
  groups!: string[];
}

export class KeyPatch extends KeyTerms {
  @Optional()
  @Text(200)
  name?: string;

  @Optional()
  @GroupNames()
  groups?: string[];
}

export class RotationBody {
  /** How long the former secret goes on working. */
  @Optional()
  @WholeNumber(0, 90 * DAY_SECONDS)
  overlapSeconds?: number;
}

export class KeyQuery extends PageQuery {
  @Optional()
  @Like(UUID, 'the nextCursor of a page')
  declare cursor?: string;
}

export class KeyReply {
  readonly id: string;
  readonly name: string;
  readonly status: 'active' | 'expired' | 'revoked';
  readonly groups: string[];
  readonly attributes: JsonObject;
  readonly delegates: string[];
  readonly rateLimit: RateLimit | null;
  readonly createdAt: Date;
  readonly expiresAt: Date | null;
  readonly revokedAt: Date | null;
  readonly lastUsedAt: Date | null;
  /** Until when the secret from before the last rotation works. */
  readonly previousExpiresAt: Date | null;

  constructor(key: Draft<StoredKey>) {
    const expired = key.expiresAt !== null && key.expiresAt.getTime() <= Date.now();
    this.id = key.id;
    this.name = key.name;
    this.status = key.revokedAt ? 'revoked' : expired ? 'expired' : 'active';
    this.groups = key.groups;
    this.attributes = key.attributes;
    this.delegates = key.delegates;
    this.rateLimit = key.rateLimit;
    this.createdAt = key.createdAt;
    this.expiresAt = key.expiresAt;
    this.revokedAt = key.revokedAt;
    this.lastUsedAt = key.lastUsedAt;
    this.previousExpiresAt = key.previousExpiresAt;
  }
}

export class SavedKeyReply extends KeyReply {
  constructor(
    stored: Draft<StoredKey>,
    readonly warnings: string[],
  ) {
    super(stored);
  }
}

/** The only reply that holds the secret. */
export class IssuedKeyReply extends SavedKeyReply {
  constructor(
    stored: Draft<StoredKey>,
    warnings: string[],
    readonly key: string,
    readonly urls: McpUrls,
  ) {
    super(stored, warnings);
  }
}
