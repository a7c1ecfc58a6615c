import { isJsonObject, type Json, type JsonObject, type ToolDefinition } from '#contract';
import { allowsNull } from '../schema.js';
import { approximate, TooDeepError } from './exact-numbers.js';
import { longIntegerReader } from './long-integer-reader.js';
import { describeErrors, describeMissing, describeUnknown, joinProblems } from './problems.js';
import { TooSlowError } from './time-limit.js';
import { compileValidator, type Validator } from './validator.js';

export type CheckedArguments = { arguments: JsonObject } | { problem: string };

interface Compiled {
  validate: Validator;
  longIntegerReaders: ((value: Json) => Json)[];
  /** Each listed argument, and whether null stands for leaving it out. */
  omitsNull: Map<string, boolean>;
  /** Whether an argument that is not listed may be given. */
  isOpen: boolean;
}

/** Checks the arguments of one tool. Its schema is compiled at the first call, and dies with the checker. */
export class ArgumentChecker {
  private readonly aliases: Map<string, string> | undefined;
  private compiled: Compiled | { problem: string } | undefined;

  constructor(private readonly definition: ToolDefinition) {
    this.aliases = definition.aliases && new Map(Object.entries(definition.aliases));
  }

  /** An alias that is given beside its listed name is left for `check` to refuse. */
  respell(args: JsonObject): JsonObject {
    const { aliases } = this;
    if (!aliases || !Object.keys(args).some((name) => aliases.has(name))) return args;
    const entries = Object.entries(args).map(([name, value]): [string, Json] => {
      const listed = aliases.get(name);
      return [listed === undefined || Object.hasOwn(args, listed) ? name : listed, value];
    });
    return Object.fromEntries(entries);
  }

  /**
   * Never changes `args`, and never puts a value in a problem, since some values are injected. Slow checks are
   * charged to the caller, so that one caller cannot keep the process busy with them.
   */
  check(args: JsonObject, callerId = ''): CheckedArguments {
    const compiled = (this.compiled ??= compile(this.definition));
    if ('problem' in compiled) return compiled;
    try {
      return this.checkWith(compiled, args, callerId);
    } catch (error) {
      if (error instanceof TooDeepError || error instanceof TooSlowError) return { problem: error.message };
      if (error instanceof RangeError) return { problem: "The tool's schema refers to itself without end." };
      throw error;
    }
  }

  private checkWith(compiled: Compiled, args: JsonObject, callerId: string): CheckedArguments {
    let given = args;
    let unknown: string[] | undefined;
    for (const name in args) {
      const omitsNull = compiled.omitsNull.get(name);
      if (omitsNull === undefined) {
        if (!compiled.isOpen || this.aliases?.has(name)) (unknown ??= []).push(name);
      } else if (omitsNull && args[name] === null) {
        if (given === args) given = { ...args };
        delete given[name];
      }
    }
    if (unknown) {
      return {
        problem: joinProblems([...describeUnknown(unknown, args, this.definition), ...this.missing(given)]),
      };
    }

    for (const read of compiled.longIntegerReaders) given = read(given) as JsonObject;
    const errors = compiled.validate(approximate(given), callerId);
    if (!errors && !this.definition.optionalBody) return { arguments: given };
    const problems = [...this.missing(given), ...describeErrors(errors ?? [])];
    return problems.length > 0 ? { problem: joinProblems(problems) } : { arguments: given };
  }

  /** Validation stops at its first error, but a model should hear of every missing argument at once. */
  private missing(args: JsonObject): string[] {
    const { inputSchema, optionalBody } = this.definition;
    const isGiven = (name: string): boolean => Object.hasOwn(args, name);
    const forBody = optionalBody?.arguments.some(isGiven) ? optionalBody.required : [];
    return [...(inputSchema.required ?? []), ...forBody]
      .filter((name) => !isGiven(name))
      .map(describeMissing);
  }
}

function compile({ inputSchema, longIntegers = {} }: ToolDefinition): Compiled | { problem: string } {
  try {
    const root = { ...inputSchema } as JsonObject;
    const required = new Set(inputSchema.required);
    const omitsNull = new Map([...required].map((name) => [name, false]));
    for (const [name, schema] of Object.entries(inputSchema.properties ?? {})) {
      omitsNull.set(name, !required.has(name) && !allowsNull(schema, root));
    }
    const isOpen = Boolean(inputSchema.additionalProperties) || isJsonObject(root.patternProperties);
    const longIntegerReaders = [root, longIntegers].flatMap((schema) => longIntegerReader(schema) ?? []);
    return { validate: compileValidator(root), longIntegerReaders, omitsNull, isOpen };
  } catch (error) {
    const reason = error instanceof Error ? error.message.slice(0, 200) : 'unknown';
    return { problem: `The tool's own schema is faulty (${reason}), so no arguments can be accepted.` };
  }
}
