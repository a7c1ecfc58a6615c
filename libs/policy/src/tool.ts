import { hash } from 'node:crypto';
import {
  type Caller,
  DEFAULT_LONG_TIMEOUT_MS,
  DEFAULT_TIMEOUT_MS,
  type Expression,
  type Injected,
  type InputSchema,
  type JsonObject,
  stringifyJson,
  type ToolRecord,
  type UpstreamRecord,
} from '#contract';
import { ArgumentChecker } from './arguments/checker.js';
import { NotAnObject } from './injection/fill.js';
import { type InjectionScope, MissingContext } from './injection/injection.js';
import { Refusal } from './refusal.js';
import { rolloutPosition } from './rollout.js';
import { RuleError } from './rule-error.js';
import { type CompiledRules, compileToolRules } from './tool-rules.js';

/** In the description, because that is all that most clients show a model. */
const UNAVAILABLE_NOTE = '[Unavailable at the moment] ';

/** A tool as `tools/list` shows it. */
export interface ListedTool {
  name: string;
  title?: string;
  description: string;
  inputSchema: InputSchema;
  annotations: { readOnlyHint: boolean; destructiveHint?: boolean; idempotentHint?: boolean };
  _meta?: JsonObject;
}

/** What each condition came to for one caller, by its text. Many tools share one, so a list asks it once. */
export type Verdicts = Map<string, string | undefined>;

/** What a call is run with, once the rules have had their say. */
export interface PreparedCall {
  arguments: JsonObject;
  headers?: Record<string, string>;
  injected?: Injected;
  needsApproval: boolean;
}

/** A tool with its rules compiled. It is kept from one snapshot to the next while nothing about it changes. */
export class Tool {
  readonly name: string;
  readonly readOnly: boolean;
  readonly builtInGroup: string;
  readonly longRunning: boolean;
  readonly timeoutMs: number;
  private readonly checker: ArgumentChecker;
  private visibleChecker: ArgumentChecker | undefined;
  private compiled: CompiledRules | RuleError | undefined;
  private listed: ListedTool | undefined;
  private listingHash: string | undefined;

  constructor(
    readonly record: ToolRecord,
    readonly upstream: UpstreamRecord | undefined,
  ) {
    this.name = record.name;
    this.readOnly = record.rules.readOnly ?? record.definition.readOnly;
    this.builtInGroup = `${record.source}:${this.readOnly ? 'read' : 'write'}`;
    this.longRunning = record.rules.longRunning ?? record.definition.longRunning ?? false;
    this.timeoutMs =
      record.rules.timeoutMs ??
      record.definition.timeoutMs ??
      (this.longRunning ? DEFAULT_LONG_TIMEOUT_MS : (upstream?.settings.timeoutMs ?? DEFAULT_TIMEOUT_MS));
    this.checker = new ArgumentChecker(record.definition);
  }

  get listing(): ListedTool {
    const { definition, rules, unavailable } = this.record;
    return (this.listed ??= {
      name: this.name,
      title: definition.title,
      description:
        (unavailable ? UNAVAILABLE_NOTE : '') +
        this.rules.injection.withoutPathNames(rules.description ?? definition.description),
      inputSchema: this.rules.injection.visible.inputSchema,
      annotations: this.readOnly
        ? { readOnlyHint: true }
        : {
            readOnlyHint: false,
            destructiveHint: definition.readOnly ? undefined : definition.destructive,
            idempotentHint: definition.readOnly ? undefined : definition.idempotent,
          },
      _meta: unavailable ? { ...definition.meta, 'toolgate/unavailable': true } : definition.meta,
    });
  }

  /** Changes whenever the listing does. */
  get fingerprint(): string {
    return (this.listingHash ??= hash('sha256', stringifyJson(this.listing), 'base64url'));
  }

  /** False when no caller at all may use it. Only a tool that is offered has a `listing`. */
  get isOffered(): boolean {
    return this.record.rules.enabled !== false && !(this.compile() instanceof RuleError);
  }

  /** Why the tool's own rules keep it from this caller, if they do. */
  denial(caller: Caller, verdicts?: Verdicts): string | undefined {
    const { enabled, rolloutPercent, when } = this.record.rules;
    if (enabled === false) return 'The tool is switched off.';

    const compiled = this.compile();
    if (compiled instanceof RuleError) return `A rule of the tool cannot work. ${compiled.message}`;
    if (rolloutPercent !== undefined && rolloutPosition(this.record.id, caller) >= rolloutPercent) {
      return `The caller is outside the tool's rollout of ${rolloutPercent}%.`;
    }
    if (!compiled.when || when === undefined) return undefined;
    if (verdicts?.has(when)) return verdicts.get(when);
    const verdict = unmet('condition', compiled.when, { caller });
    verdicts?.set(when, verdict);
    return verdict;
  }

  /** Injects, validates and guards, for a caller who has no `denial`. Preparing the result again changes nothing. */
  prepare(sent: JsonObject, scope: InjectionScope): PreparedCall | Refusal {
    const { injection, guard, approval, lookalikes } = this.rules;
    let args = this.checker.respell(sent);
    let headers: Record<string, string> | undefined;
    let injected: Injected | undefined;
    try {
      if (!injection.isEmpty) {
        ({ filled: args, injected } = injection.fillArguments(args, scope));
        headers = injection.headers(scope);
      }
    } catch (error) {
      if (error instanceof NotAnObject) return invalidArguments(error.message);
      if (error instanceof MissingContext) return missingContext(error.message);
      throw error;
    }

    const checked = this.checker.check(args, scope.caller.id);
    if ('problem' in checked) return this.blame(args, checked.problem, scope.caller.id);
    const lookalike = lookalikes?.problem(checked.arguments);
    if (lookalike) return invalidArguments(lookalike);

    const denial = guard && unmet('guard', guard, { caller: scope.caller, args: checked.arguments });
    if (denial)
      return new Refusal('DENIED', 'A business rule does not allow this call with these arguments.', denial);
    const needsApproval =
      approval !== undefined && !isFalse(approval, { caller: scope.caller, args: checked.arguments });
    return { arguments: checked.arguments, headers, injected, needsApproval };
  }

  /** The model hears only of faults in its own part of the arguments. Any other lies in the context. */
  private blame(args: JsonObject, problem: string, callerId: string): Refusal {
    const { injection } = this.rules;
    if (injection.visible === this.record.definition) return invalidArguments(problem);

    this.visibleChecker ??= new ArgumentChecker(injection.visible);
    const own = this.visibleChecker.check(injection.withoutInjected(args), callerId);
    return 'problem' in own
      ? invalidArguments(own.problem)
      : missingContext('An injected value does not fit the schema.');
  }

  private get rules(): CompiledRules {
    const compiled = this.compile();
    if (compiled instanceof RuleError) throw compiled;
    return compiled;
  }

  private compile(): CompiledRules | RuleError {
    const { rules, definition, operation } = this.record;
    try {
      // A coded tool's author stands where an imported tool's upstream does.
      const shared = this.upstream?.settings ?? definition;
      return (this.compiled ??= compileToolRules(rules, definition, operation, shared));
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      return (this.compiled = error);
    }
  }
}

function invalidArguments(problem: string): Refusal {
  return new Refusal('INVALID_ARGUMENTS', problem, 'The arguments do not fit the schema.');
}

function missingContext(reason: string): Refusal {
  return new Refusal(
    'MISSING_CONTEXT',
    'The tool needs a fact about the caller that the gateway was not given.',
    reason,
  );
}

/** An expression that fails to evaluate denies, like one that is false. */
function unmet(rule: string, expression: Expression, variables: Record<string, unknown>): string | undefined {
  // A missing attribute is an everyday verdict, and most of its cost would be stack traces that nobody reads.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return expression(variables) === true ? undefined : `The tool's ${rule} is false.`;
  } catch (error) {
    return `The tool's ${rule} failed: ${error instanceof Error ? error.message : String(error)}.`;
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** A condition for approval that fails to evaluate is not false, so a person decides. */
function isFalse(expression: Expression, variables: Record<string, unknown>): boolean {
  try {
    return expression(variables) === false;
  } catch {
    return false;
  }
}
