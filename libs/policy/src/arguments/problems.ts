import type { ErrorObject } from 'ajv/dist/2020.js';
import { distance } from 'fastest-levenshtein';
import { isJsonObject, stringifyJson, type Json, type JsonObject, type ToolDefinition } from '#contract';
import { isLongInteger, typesOf } from '../schema.js';

const MAX_PROBLEMS = 8;
const MAX_PROBLEM_LENGTH = 1500;
const MAX_NAME_LENGTH = 80;
const MAX_LIST_LENGTH = 500;

const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  integer: 'an integer',
  number: 'a number',
  boolean: 'true or false',
  array: 'an array',
  object: 'an object',
};

export function joinProblems(problems: string[]): string {
  const distinct = [...new Set(problems)];
  const omitted = distinct.splice(MAX_PROBLEMS).length;
  return clip(distinct.join(' ') + (omitted ? ' There are more problems.' : ''), MAX_PROBLEM_LENGTH);
}

export function describeMissing(path: string): string {
  return `${quote(path)} is required.`;
}

export function describeUnknown(
  names: string[],
  args: JsonObject,
  { inputSchema, aliases = {} }: ToolDefinition,
): string[] {
  const listed = Object.keys(inputSchema.properties ?? {});
  const problems = names.slice(0, MAX_PROBLEMS / 2).map((name) => {
    if (Object.hasOwn(aliases, name))
      return `${quote(name)} is ${quote(aliases[name] ?? '')}. Give only the latter.`;
    return `Unknown argument ${quote(name)}.${suggest(name, listed, args)}`;
  });
  const others = names.slice(MAX_PROBLEMS / 2, MAX_LIST_LENGTH);
  if (others.length > 0) problems.push(`Also unknown: ${list(others)}.`);
  // The other names are not listed here: the injected ones among them are hidden from the model.
  return [
    ...problems,
    listed.length > 0 ? "Use only the arguments in the tool's schema." : 'The tool takes no arguments.',
  ];
}

export function describeErrors(errors: ErrorObject[]): string[] {
  const choice = errors.findLast(({ keyword }) => keyword === 'anyOf' || keyword === 'oneOf');
  const details = errors.filter(({ keyword }) => !['anyOf', 'oneOf', 'if'].includes(keyword)).slice(0, 100);
  if (!choice) return (details.length > 0 ? details : errors).map(describeError);

  const subject = subjectOf(choice.instancePath);
  if (choice.params.passingSchemas)
    return [`${subject} fits more than one of its forms, and must fit exactly one.`];
  // A branch of the wrong type says least about what the model meant.
  const isWrongType = (error: ErrorObject): boolean =>
    error.keyword === 'type' && error.instancePath === choice.instancePath;
  const telling = details.filter((error) => !isWrongType(error));
  if (telling.length === 0 && details.length > 0) {
    const types = new Set(details.map((error) => describeType(error.parentSchema as JsonObject)));
    return [`${subject} must be ${[...types].join(', or ')}.`];
  }
  const problems = [...new Set(telling.map(describeError))];
  return problems.length === 1
    ? problems
    : [`${subject} fits none of its forms. Correct one of these:`, ...problems];
}

function describeError(error: ErrorObject): string {
  const { keyword, instancePath } = error;
  const params = error.params as Record<string, string | undefined>;
  const schema = error.parentSchema as JsonObject;
  const subject = subjectOf(instancePath);
  const inside = (name = ''): string => [pathOf(instancePath), name].filter(Boolean).join('.');

  switch (keyword) {
    case 'required':
      return describeMissing(inside(params.missingProperty));
    case 'additionalProperties':
    case 'unevaluatedProperties': {
      const name = params.additionalProperty ?? params.unevaluatedProperty ?? '';
      const known = isJsonObject(schema.properties) ? Object.keys(schema.properties) : [];
      return `Unknown property ${quote(inside(name))}.${suggest(name, known, error.data as JsonObject)}`;
    }
    case 'type':
      return `${subject} must be ${describeType(schema)}.`;
    case 'pattern':
      if (isLongInteger(schema)) return `${subject} must be ${describeType(schema)}.`;
      return `${subject} must match the pattern ${clip(params.pattern ?? '', 200)}`;
    case 'enum':
      return `${subject} must be one of ${list(error.schema as Json[])}.`;
    case 'const':
      return `${subject} must be ${list([error.schema as Json])}.`;
    case 'uniqueItems':
      return `${subject} must not hold the same item twice.`;
    case 'multipleOf':
      return `${subject} must be a multiple of ${list([error.schema as Json])}.`;
    case 'false schema':
      return `${subject} must be left out.`;
    default:
      return `${subject} ${(error.message ?? 'is not valid').replace('NOT', 'not')}.`;
  }
}

function describeType(schema: JsonObject): string {
  if (Array.isArray(schema.enum)) return `one of ${list(schema.enum)}`;
  if (isLongInteger(schema)) return 'an integer, or its digits as a string';
  const types = typesOf(schema).filter((type) => typeof type === 'string');
  return types.map((type) => TYPE_NAMES[type] ?? type).join(' or ');
}

/** A name that is already given is no likely meaning, and may be an injected one that the model never saw. */
function suggest(name: string, known: string[], given: JsonObject): string {
  const fold = (text: string): string =>
    text
      .slice(0, MAX_NAME_LENGTH)
      .toLowerCase()
      .replace(/[_.\s-]/g, '');
  const wanted = fold(name);
  let nearest: string | undefined;
  let limit = Math.min(3, Math.floor((wanted.length + 2) / 3));
  for (const candidate of known.filter((listed) => !Object.hasOwn(given, listed))) {
    const edits = distance(wanted, fold(candidate));
    if (edits <= limit && edits < wanted.length) [nearest, limit] = [candidate, edits - 1];
  }
  return nearest === undefined ? '' : ` Did you mean ${quote(nearest)}?`;
}

function subjectOf(pointer: string): string {
  return pointer ? quote(pathOf(pointer)) : 'The arguments';
}

/** `/lines/0/sku` as `lines[0].sku`. */
function pathOf(pointer: string): string {
  const steps = pointer
    .split('/')
    .slice(1)
    .map((step, index) => {
      const name = step.replaceAll('~1', '/').replaceAll('~0', '~');
      if (index === 0) return name;
      return /^\d+$/.test(name) ? `[${name}]` : `.${name}`;
    });
  return steps.join('');
}

function list(values: Json[]): string {
  return clip(values.slice(0, MAX_LIST_LENGTH).map(stringifyJson).join(', '), MAX_LIST_LENGTH);
}

function quote(name: string): string {
  return JSON.stringify(clip(name, MAX_NAME_LENGTH * 2));
}

function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/\p{Cs}$/u, '')}…`;
}
