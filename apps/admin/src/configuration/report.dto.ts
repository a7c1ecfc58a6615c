import { type Json, NAME } from '#contract';
import { DryRunQuery } from '../http/dry-run.dto.js';
import { Like, OneOf, Optional } from '../http/fields.js';
import type { ToolDiff } from '../tools/diff.js';
import type { Configuration } from './configuration.dto.js';

export class ExportQuery {
  @Optional()
  @Like(NAME, "a gateway's id")
  gateway?: string;
}

export class ApplyQuery extends DryRunQuery {
  /** In the gateways that the configuration names, removes what it leaves out. */
  @Optional()
  @OneOf('true', 'false')
  prune?: 'true' | 'false';

  /** Deletes the gateways that it does not name, except `default`. */
  @Optional()
  @OneOf('true', 'false')
  pruneGateways?: 'true' | 'false';
}

export class SecretPlace {
  /** The value there is a reference to the variable, in place of the secret. */
  path!: string[];
  variable!: string;
}

export class ExportReply {
  configuration!: Configuration;
  secrets!: SecretPlace[];
}

export class Subject {
  gateway!: string;
  kind!: 'gateway' | 'upstream' | 'tool' | 'group' | 'key';
  name!: string;
}

export class FieldChange {
  field!: string;
  /** Absent when it was not set. */
  from?: Json;
  /** Absent when it is cleared. */
  to?: Json;
}

export class PlannedChange extends Subject {
  action!: 'create' | 'update' | 'delete';
  fields!: FieldChange[];
  /** What it does to an upstream's tools. */
  tools?: ToolDiff;
}

export class Unlisted extends Subject {
  /** Absent when all of it is left out. */
  fields?: string[];
}

export class GeneratedKey {
  gateway!: string;
  id!: string;
  name!: string;
  /** No other reply has it. */
  key!: string;
}

export class ApplyReply {
  readonly changes: PlannedChange[] = [];
  /** What the configuration leaves out and was kept. Pruning would remove it. */
  readonly unlisted: Unlisted[] = [];
  readonly warnings: string[] = [];
  /** None in a dry run. */
  readonly keys: GeneratedKey[] = [];
}
