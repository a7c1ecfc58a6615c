import { MAX_DOCUMENT_BYTES, NAME, NAME_RULE, type UpstreamSettings } from '#contract';
import type { SkippedOperation } from '#openapi';
import type { Draft, StoredUpstream, StoredVersion } from '#store';
import {
  Clearable,
  Flag,
  HttpUrl,
  Like,
  ListLike,
  Must,
  Optional,
  Text,
  TextMap,
  WholeNumber,
} from '../http/fields.js';
import { Nested } from '../http/input.pipe.js';
import type { ToolDiff } from '../tools/diff.js';
import { SharedRulesBody } from '../tools/rules.dto.js';
import type { ReportedTool } from '../tools/tool.dto.js';
import { BasicBody, LoginBody, OAuth2Body, PerCallerBody } from './credentials.dto.js';

export class UpstreamBody extends SharedRulesBody {
  @Optional()
  @Must(
    'be the text of a document, of at most 64 MiB',
    (value) => typeof value === 'string' && Buffer.byteLength(value) <= MAX_DOCUMENT_BYTES,
  )
  document?: string;

  @Optional()
  @HttpUrl()
  documentUrl?: string;

  @Clearable()
  @HttpUrl()
  baseUrl?: string | null;

  @Clearable()
  @Like(NAME, NAME_RULE)
  pool?: string | null;

  @Clearable()
  @WholeNumber(1, 1_000_000)
  maxConcurrency?: number | null;

  @Clearable()
  @WholeNumber(1, 1_000_000)
  maxWaiting?: number | null;

  @Clearable()
  @Flag()
  paused?: boolean | null;

  @Clearable()
  @Flag()
  auditPayloads?: boolean | null;

  @Clearable()
  @ListLike(/^\P{Cc}{1,5000}$/u, 'parameters, such as "token" or "POST /upload file"')
  asDeclared?: string[] | null;

  @Clearable()
  @TextMap()
  secretHeaders?: Record<string, string> | null;

  @Clearable()
  @TextMap()
  secretQuery?: Record<string, string> | null;

  @Clearable()
  @Nested(BasicBody)
  basic?: BasicBody | null;

  @Clearable()
  @Nested(OAuth2Body)
  oauth2?: OAuth2Body | null;

  @Clearable()
  @Nested(LoginBody)
  login?: LoginBody | null;

  @Clearable()
  @Text(1_000_000)
  ca?: string | null;

  @Clearable()
  @Nested(PerCallerBody)
  perCaller?: PerCallerBody | null;
}

export class RollbackBody {
  /** By default, the one that the serving version replaced. */
  @Optional()
  @WholeNumber(1, 2 ** 31 - 1)
  version?: number;
}

export class UpstreamReply {
  readonly name: string;
  readonly settings: UpstreamSettings;
  /** The kinds that are set, such as `secretHeaders`. Their content is never shown. */
  readonly credentials: string[];
  readonly version: number | null;
  readonly demo: boolean;

  constructor(
    upstream: Draft<StoredUpstream>,
    credentials: string[],
    readonly toolCount: number,
  ) {
    this.name = upstream.name;
    this.settings = upstream.settings;
    this.credentials = credentials;
    this.version = upstream.version;
    this.demo = upstream.demo;
  }
}

export class ImportReply {
  upstream!: UpstreamReply;
  tools!: ReportedTool[];
  skipped!: SkippedOperation[];
  warnings!: string[];
  diff!: ToolDiff;
}

export class VersionReply {
  readonly version: number;
  readonly importedAt: Date;
  readonly title?: string;
  readonly documentUrl?: string;
  readonly toolCount: number;
  readonly skipped: SkippedOperation[];
  readonly warnings: string[];

  constructor(
    { number, importedAt, report }: StoredVersion,
    readonly serving: boolean,
  ) {
    this.version = number;
    this.importedAt = importedAt;
    this.title = report.title;
    this.documentUrl = report.documentUrl;
    this.toolCount = report.toolCount;
    this.skipped = report.skipped;
    this.warnings = report.warnings;
  }
}
