import { isJsonObject, type Json, type JsonObject } from '#contract';
import { describeUnresolved, type ApiDocument } from '../document/api-document.js';
import { isTrue, listOf, objectOf, textsOf } from '../document/values.js';
import type { Sources } from './model.js';

/** Spring's upload types, which springfox refers to as if they were models, defined or not. */
const UPLOAD_MODEL = /(?:^|\/|name=')(?:MultipartFile|FilePart)(?:'\})?$/;
const BYTES = { type: 'string', format: 'binary' };

/** Every schema object that applies to one value, outermost first. */
export interface Parts {
  all: Set<JsonObject>;
  name?: string;
  nullable: boolean;
  isChoice: boolean;
}

/** Follows `$ref`, `allOf` and any choice with one real branch. No part is visited twice, so cycles end. */
export function collectParts(sources: Sources, document: ApiDocument): Parts {
  const parts: Parts = { all: new Set(), nullable: false, isChoice: false };
  const pending = sources.toReversed();
  for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
    document.spend(20);
    if (!isJsonObject(part) || parts.all.has(part)) continue;
    parts.all.add(part);
    parts.nullable ||= declaresNull(part);

    for (const member of listOf(part.allOf).toReversed()) pending.push(member);
    for (const choice of [part.oneOf, part.anyOf]) {
      if (!Array.isArray(choice)) continue;
      document.spend(choice.length * 5);
      const branches = branchesOf(choice);
      parts.nullable ||= branches.length < choice.length;
      parts.isChoice ||= choice.length > 0;
      if (branches.length === 1) pending.push(...branches);
    }
    if (typeof part.$ref === 'string') {
      const target = UPLOAD_MODEL.test(part.$ref) ? BYTES : document.lookUp(part.$ref);
      parts.name ??= part.$ref.slice(part.$ref.lastIndexOf('/') + 1);
      if (target === undefined)
        document.warn(`${describeUnresolved(part.$ref)} Any value is accepted there.`);
      else pending.push(target);
    }
  }
  return parts;
}

/** The choices that are still open. A subtype that inherits the list of its siblings has made that one. */
export function openChoices({ all }: Parts, document: ApiDocument): Json[][] {
  const isTaken = (branch: Json): boolean => {
    const target =
      isJsonObject(branch) && typeof branch.$ref === 'string' ? document.lookUp(branch.$ref) : branch;
    return isJsonObject(target) && all.has(target);
  };
  return [...all]
    .flatMap((part) => [branchesOf(listOf(part.oneOf)), branchesOf(listOf(part.anyOf))])
    .filter((branches) => branches.length > 1 && !branches.some(isTaken));
}

/** The properties that apply only under a condition, each with every way in which it is declared. */
export function conditionalProperties(parts: JsonObject[], document: ApiDocument): Map<string, Json[]> {
  const consequencesOf = (part: JsonObject): JsonObject[] =>
    [part.then, part.else, ...Object.values(objectOf(part.dependentSchemas))]
      .filter(isJsonObject)
      .flatMap((consequence) => [...collectParts([consequence], document).all]);

  const properties = new Map<string, Json[]>();
  const reached = new Set(parts.flatMap(consequencesOf));
  for (const part of reached) {
    for (const [name, property] of Object.entries(objectOf(part.properties))) {
      document.spend(20);
      // `false` forbids the property in that case.
      if (property === false) continue;
      const variants = properties.get(name) ?? [];
      variants.push(property);
      properties.set(name, variants);
    }
    for (const nested of consequencesOf(part)) reached.add(nested);
  }
  return properties;
}

export function branchesOf(choice: Json[]): Json[] {
  return choice.filter((branch) => !isJsonObject(branch) || !isOnlyNull(branch));
}

function isOnlyNull(schema: JsonObject): boolean {
  const listed = listOf(schema.enum);
  // In YAML an unquoted `null` is the value, not the name of the type.
  return (
    schema.type === 'null' ||
    schema.type === null ||
    schema.const === null ||
    (listed.length === 1 && listed[0] === null)
  );
}

function declaresNull(part: JsonObject): boolean {
  if (isTrue(part.nullable) || isTrue(part['x-nullable'])) return true;
  return (
    textsOf(part.type).includes('null') ||
    listOf(part.type).includes(null) ||
    listOf(part.enum).includes(null)
  );
}
