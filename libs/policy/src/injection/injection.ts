import {
  type Caller,
  ExactNumber,
  type Expression,
  HTTP_TOKEN,
  type HttpOperation,
  type Injected,
  type InjectionRules,
  type Json,
  type JsonObject,
  parseNumber,
  stringifyJson,
  type ToolDefinition,
} from '#contract';
import { compileRule, RuleError } from '../rule-error.js';
import { fill } from './fill.js';
import { compileFillers } from './fillers.js';
import { type Place, Places } from './places.js';
import { spellingOf } from './spelling.js';
import { visibleSchema } from './visible-schema.js';

const VARIABLES = ['caller', 'gateway', 'callId', 'traceId'];
const FRAMING_HEADERS =
  /^(host|connection|content-(length|type)|transfer-encoding|upgrade|expect|keep-alive|te)$/i;
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;

/** What an injected value may be made from. */
export type InjectionScope = { caller: Caller; gateway: string; callId: string; traceId: string };

/** Thrown when the context lacks a value. It names the rule and never the data. */
export class MissingContext extends Error {}

interface Rule {
  name: string;
  expression: Expression;
}

export function checkInjection(rules: InjectionRules): void {
  compileAll('inject', rules.inject);
  for (const { name } of compileAll('injectHeaders', rules.injectHeaders)) {
    if (!HTTP_TOKEN.test(name) || FRAMING_HEADERS.test(name)) {
      throw new RuleError(`injectHeaders: "${name}" is not a header that can be set.`);
    }
  }
}

/** Fills a tool's implicit parameters. The model neither sees them nor has a way to set them. */
export class Injection {
  /** The tool without its injected arguments. */
  readonly visible: ToolDefinition;
  private readonly argumentRules: (Rule & { places: Place[] })[];
  private readonly headerRules: Rule[];
  private readonly hiddenInPath: string[];
  private fillers: Injected['fillerOf'] | undefined;

  /** An upstream's rule applies where a tool has the argument. A tool's own must find it, and comes last. */
  constructor(
    definition: ToolDefinition,
    private readonly operation: HttpOperation | undefined,
    shared: InjectionRules,
    own: InjectionRules,
  ) {
    const finder = new Places(definition, operation);
    const argumentRules = compileAll('inject', overriding(shared.inject, own.inject, spellingOf)).map(
      (rule) => {
        const isOwn = Object.hasOwn(own.inject ?? {}, rule.name);
        const places = finder.ofArgument(rule.name, isOwn);
        if (isOwn && places.every(({ kind }) => kind === 'watched')) {
          const known = Object.keys(definition.inputSchema.properties).join(', ') || 'none';
          throw new RuleError(
            `inject: the tool has no argument "${rule.name}". Its arguments are: ${known}.`,
          );
        }
        return { ...rule, places };
      },
    );
    this.headerRules = compileAll(
      'injectHeaders',
      overriding(shared.injectHeaders, own.injectHeaders, (name) => name.toLowerCase()),
    );
    this.argumentRules = [
      ...argumentRules,
      ...this.headerRules.map((rule) => ({ ...rule, places: finder.ofHeader(rule.name) })),
    ];

    const hidden = this.argumentRules
      .flatMap(({ places }) => places.filter(({ kind }) => kind !== 'watched'))
      .map(({ steps }) => steps.map(({ name = '' }) => name));
    this.visible = hidden.length > 0 ? without(definition, hidden) : definition;
    this.hiddenInPath = (operation?.parameters ?? [])
      .filter(
        ({ in: location, argument }) =>
          location === 'path' && hidden.some((path) => path.join() === argument),
      )
      .map(({ name }) => name);
  }

  get isEmpty(): boolean {
    return this.argumentRules.length + this.headerRules.length === 0;
  }

  /** A description may quote the route, where an injected parameter would look like one to supply. */
  withoutPathNames(description: string): string {
    return this.hiddenInPath.reduce((text, name) => text.replaceAll(`{${name}}`, '…'), description);
  }

  /** Throws `MissingContext` or `NotAnObject`. */
  fillArguments(args: JsonObject, scope: InjectionScope): { filled: JsonObject; injected: Injected } {
    let filled = args;
    const values: Json[] = [];
    for (const rule of this.argumentRules) {
      let value: Json | undefined;
      for (const place of rule.places) {
        const types = place.steps.at(-1)?.types ?? [];
        filled = fill(filled, place, () => adapt((value ??= valueOf(rule, scope)), types));
      }
      if (value !== undefined) values.push(value);
    }
    return { filled, injected: { values, fillerOf: this.fillerOf } };
  }

  private readonly fillerOf: Injected['fillerOf'] = (name) =>
    (this.fillers ??= compileFillers(this.visible.inputSchema, this.operation, this.argumentRules))(name);

  /** The model's own part of the arguments, which `visible` describes. */
  withoutInjected(args: JsonObject): JsonObject {
    return this.argumentRules
      .flatMap(({ places }) => places.filter(({ kind }) => kind !== 'watched'))
      .reduce((rest, place) => fill(rest, place, () => undefined), args);
  }

  headers(scope: InjectionScope): Record<string, string> | undefined {
    if (this.headerRules.length === 0) return undefined;
    const entries = this.headerRules.map((rule) => {
      const value = valueOf(rule, scope);
      return [rule.name, typeof value === 'string' ? value : stringifyJson(value)] as const;
    });
    return Object.fromEntries(entries);
  }
}

function without(definition: ToolDefinition, paths: string[][]): ToolDefinition {
  const inputSchema = visibleSchema(definition.inputSchema, paths);
  const isListed = (name: string): boolean => Object.hasOwn(inputSchema.properties, name);
  const aliases = Object.fromEntries(
    Object.entries(definition.aliases ?? {}).filter(([, name]) => isListed(name)),
  );

  // A body that holds an injected value is always sent, so what it requires is no longer optional.
  const { optionalBody } = definition;
  if (!optionalBody || !paths.some(([name = '']) => optionalBody.arguments.includes(name))) {
    return { ...definition, inputSchema, aliases };
  }
  const required = [...new Set([...(inputSchema.required ?? []), ...optionalBody.required.filter(isListed)])];
  return { ...definition, inputSchema: { ...inputSchema, required }, aliases, optionalBody: undefined };
}

function valueOf({ name, expression }: Rule, scope: InjectionScope): Json {
  let value: Json;
  try {
    value = expression(scope);
  } catch (error) {
    throw new MissingContext(`${name}: ${error instanceof Error ? error.message : String(error)}`);
  }
  if (value === null || value === '') throw new MissingContext(`${name}: the value is empty`);
  return value;
}

/** An id is the same id whether the context holds it as a number or as text. */
function adapt(value: Json, types: Json[]): Json {
  const numeric = types.includes('integer') || types.includes('number');
  if (numeric === types.includes('string')) return value;
  if (numeric) return typeof value === 'string' && NUMBER.test(value) ? parseNumber(value) : value;
  return typeof value === 'number' || value instanceof ExactNumber ? String(value) : value;
}

function compileAll(field: string, sources: Record<string, string> = {}): Rule[] {
  return Object.entries(sources).map(([name, source]) => ({
    name,
    expression: compileRule(`${field}.${name}`, source, VARIABLES),
  }));
}

function overriding(
  shared: Record<string, string> = {},
  own: Record<string, string> = {},
  identity: (name: string) => string,
): Record<string, string> {
  const overridden = new Set(Object.keys(own).map(identity));
  return {
    ...Object.fromEntries(Object.entries(shared).filter(([name]) => !overridden.has(identity(name)))),
    ...own,
  };
}
