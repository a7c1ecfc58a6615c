import { Ajv2020 } from 'ajv/dist/2020.js';
import {
  ARGUMENT_NAME,
  ASKS,
  BUILT_IN_TOOLS,
  DEFAULT_ASKING_MS,
  type InputSchema,
  isJsonObject,
  type Json,
  type JsonObject,
  RETURN_DIRECT,
  TOOL_NAME,
  type ToolDefinition,
} from '#contract';
import type { ToolOptions } from '../author/options.js';
import { mirrorProblem } from './mirrored-headers.js';

export const MAX_TIMEOUT_MS = 24 * 60 * 60 * 1000;
const DIALECT = 'https://json-schema.org/draft/2020-12/schema';
const ROUTING_ARGUMENTS = ['_toolGroup', '_toolName'];

/** A tool that cannot work as it is written. The message is for its author. */
export class DefinitionError extends Error {}

/** Makes whatever goes wrong in reading a tool name the place where it is written. */
export function reading<Result>(origin: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new DefinitionError(`${origin}: ${error instanceof Error ? error.message : String(error)}`);
  }
}

/** The one definition that both ways of writing a tool lead to. It is plain JSON, as the catalog will hold it. */
export function definitionOf(name: string, options: ToolOptions, schema: object): ToolDefinition {
  checkOptions(name, options);
  const { title, description, readOnly = false, destructive, idempotent, timeoutMs, inject = {} } = options;
  const meta = {
    ...options.metadata,
    ...(options.asks && { [ASKS]: true }),
    ...(options.returnDirect && { [RETURN_DIRECT]: true }),
    ...(options.requiredCapabilities && { 'toolgate/requiredCapabilities': options.requiredCapabilities }),
  };
  return asJson({
    name,
    title,
    description,
    inputSchema: checkedSchema(asJson(schema)),
    readOnly,
    destructive,
    idempotent,
    longRunning: options.longRunning,
    timeoutMs: timeoutMs ?? (options.asks && !options.longRunning ? DEFAULT_ASKING_MS : undefined),
    inject: Object.keys(inject).length > 0 ? inject : undefined,
    meta: Object.keys(meta).length > 0 ? (meta as JsonObject) : undefined,
  });
}

function checkOptions(name: string, options: ToolOptions): void {
  const { description, timeoutMs = 1, metadata = {}, requiredCapabilities = {}, resultConverter } = options;
  if (typeof name !== 'string' || !TOOL_NAME.test(name)) {
    throw new DefinitionError('its name must be 1 to 64 letters, digits, "_" and "-".');
  }
  if (BUILT_IN_TOOLS.includes(name)) throw new DefinitionError(`"${name}" is the name of a built-in tool.`);
  if (typeof description !== 'string' || description.trim() === '') {
    throw new DefinitionError('it needs a description, by which a model chooses it.');
  }
  for (const flag of [
    'readOnly',
    'destructive',
    'idempotent',
    'longRunning',
    'asks',
    'returnDirect',
  ] as const) {
    if (typeof (options[flag] ?? false) !== 'boolean')
      throw new DefinitionError(`${flag} must be true or false.`);
  }
  if (typeof (options.title ?? '') !== 'string') throw new DefinitionError('title must be a string.');
  if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs > MAX_TIMEOUT_MS) {
    throw new DefinitionError(`timeoutMs must be a whole number from 1 to ${MAX_TIMEOUT_MS}.`);
  }
  if (!isJsonObject(metadata) || Object.keys(metadata).some((key) => key.startsWith('toolgate/'))) {
    throw new DefinitionError('metadata must be an object, with no key that starts with "toolgate/".');
  }
  if (!isJsonObject(requiredCapabilities) || !Object.values(requiredCapabilities).every(isJsonObject)) {
    throw new DefinitionError(
      'requiredCapabilities must be an object of objects, as a client declares them.',
    );
  }
  if (resultConverter !== undefined && typeof resultConverter !== 'function') {
    throw new DefinitionError('resultConverter must be a function.');
  }
}

function checkedSchema(schema: unknown): InputSchema {
  if (!isJsonObject(schema) || schema.type !== 'object') {
    throw new DefinitionError('its input schema must have "type": "object" at its root.');
  }
  // The gateway reads every schema as 2020-12, so its listing may name no other draft.
  const { $schema: draft, ...keywords } = schema;
  try {
    new Ajv2020({ strict: false, validateFormats: false, unicodeRegExp: false, logger: false }).compile(
      keywords,
    );
  } catch (error) {
    throw new DefinitionError(
      `its input schema is not valid JSON Schema 2020-12: ${(error as Error).message}`,
    );
  }

  const problem = mirrorProblem(schema);
  if (problem) throw new DefinitionError(problem);

  const properties = Object.fromEntries(
    Object.entries((schema.properties ?? {}) as JsonObject).map(([name, property]) => [
      name,
      spelledOut(property),
    ]),
  );
  for (const name of Object.keys(properties)) {
    if (ROUTING_ARGUMENTS.includes(name))
      throw new DefinitionError(`the argument "${name}" is the gateway's own.`);
    if (!ARGUMENT_NAME.test(name)) {
      throw new DefinitionError(`the argument "${name}" must be 1 to 64 letters, digits, "_", "." and "-".`);
    }
  }
  return { ...(draft === DIALECT ? schema : keywords), type: 'object', properties };
}

/** A client from before 2026-07-28 refuses the whole list of tools if one argument's schema is `true` or `false`. */
function spelledOut(schema: Json): JsonObject {
  if (isJsonObject(schema)) return schema;
  return schema ? {} : { not: {} };
}

function asJson<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value)) as Value;
}
