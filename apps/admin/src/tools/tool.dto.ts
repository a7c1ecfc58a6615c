import {
  type HttpOperation,
  type InputSchema,
  isJsonObject,
  type JsonObject,
  NAME,
  type ToolRules,
} from '#contract';
import type { HandWrittenTool } from '#store';
import {
  AnyObject,
  Clearable,
  Expression,
  Flag,
  isText,
  Like,
  MAX_EXPRESSION_LENGTH,
  Must,
  Optional,
  Text,
  WholeNumber,
} from '../http/fields.js';
import { PageQuery } from '../http/paging.js';
import { ToolRoute } from './diff.js';
import { explainHold, isEnabled } from './holds.js';
import { SharedRulesBody } from './rules.dto.js';
import type { ToolDraft } from './shape.js';

export class ToolRulesBody extends SharedRulesBody {
  @Clearable()
  @Flag()
  enabled?: boolean | null;

  @Clearable()
  @Text(20_000)
  description?: string | null;

  @Clearable()
  @Flag()
  readOnly?: boolean | null;

  @Clearable()
  @Expression()
  when?: string | null;

  @Clearable()
  @Must('be a number from 0 to 100', (value) => typeof value === 'number' && value >= 0 && value <= 100)
  rolloutPercent?: number | null;

  @Clearable()
  @Expression()
  guard?: string | null;

  @Clearable()
  @Must(
    'be true, false or a CEL condition',
    (value) => typeof value === 'boolean' || isText(value, MAX_EXPRESSION_LENGTH),
  )
  approval?: boolean | string | null;

  @Clearable()
  @WholeNumber(1, 30 * 86_400)
  approvalSeconds?: number | null;

  @Clearable()
  @Flag()
  longRunning?: boolean | null;

  @Clearable()
  @WholeNumber(1, 3600)
  cacheSeconds?: number | null;
}

export class ToolPatch extends ToolRulesBody {
  @Optional()
  @Text(64)
  name?: string;
}

export class HandWrittenBody implements HandWrittenTool {
  @Like(/^[a-z]{1,20}$/i, 'an HTTP method')
  method!: string;

  @Like(/^\/.{0,2000}$/, 'a path that starts with "/", such as /orders/{id}')
  path!: string;

  @Text(20_000)
  description!: string;

  @Optional()
  @Must(
    'be a list of OpenAPI parameter objects',
    (value) => Array.isArray(value) && value.every(isJsonObject),
  )
  parameters?: JsonObject[];

  @Optional()
  @AnyObject()
  requestBody?: JsonObject;
}

export class ToolQuery extends PageQuery {
  @Optional()
  @Like(NAME, "an upstream's name")
  source?: string;

  @Optional()
  @Text(64, 0)
  search?: string;
}

/** A line of an import's report. */
export class ReportedTool extends ToolRoute {
  readonly enabled: boolean;
  readonly readOnly: boolean;
  /** Why an import has switched it off. */
  readonly holds: string[];
  /** Each safe reading that was applied. */
  readonly notes: string[];

  constructor(tool: ToolDraft) {
    super(tool);
    this.enabled = isEnabled(tool);
    this.readOnly = tool.rules.readOnly ?? tool.definition.readOnly;
    this.holds = tool.holds.map(explainHold);
    this.notes = [...tool.notes];
    if (this.name !== tool.definition.name) {
      this.notes.push(`Its definition calls it "${tool.definition.name}".`);
    }
  }
}

export class ListedTool extends ReportedTool {
  readonly id: string;
  readonly source: string;
  readonly description: string;
  readonly rules: ToolRules;
  /** For a coded tool: whether a living worker has it. */
  readonly available?: boolean;

  constructor(tool: ToolDraft) {
    super(tool);
    this.id = tool.id;
    this.source = tool.source;
    this.description = tool.rules.description ?? tool.definition.description;
    this.rules = tool.rules;
    this.available = tool.operation ? undefined : Boolean(tool.servedVersion);
  }
}

export class ToolReply extends ListedTool {
  /** With the injected arguments, which agents do not see. */
  readonly inputSchema: InputSchema;
  readonly operation: HttpOperation | null;
  readonly handWritten: HandWrittenTool | null;

  constructor(tool: ToolDraft) {
    super(tool);
    this.inputSchema = tool.definition.inputSchema;
    this.operation = tool.operation;
    this.handWritten = tool.handWritten;
  }
}
