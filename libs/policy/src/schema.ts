// Reading a tool's JSON Schema. `root` is the whole of it, into which references point.
import { unescape } from 'node:querystring';
import { isJsonObject, type Json, type JsonObject } from '#contract';

export const COMBINATORS = ['allOf', 'anyOf', 'oneOf'];
/** Keywords whose schemas may apply to the same value as their parent. */
export const BRANCHES = [...COMBINATORS, 'then', 'else'];
export const BRANCHES_AND_ITEMS = [...BRANCHES, 'items', 'prefixItems'];

export function typesOf({ type }: JsonObject): Json[] {
  if (type === undefined) return [];
  return Array.isArray(type) ? type : [type];
}

export function propertiesOf({ properties }: JsonObject): JsonObject {
  return isJsonObject(properties) ? properties : {};
}

export function hasLongFormat({ format }: JsonObject): boolean {
  return format === 'int64' || format === 'uint64';
}

export function isLongInteger(schema: JsonObject): boolean {
  return hasLongFormat(schema) && typesOf(schema).includes('integer');
}

/** The given schemas, and all that they lead to through references and `keywords`. */
export function reach(
  schemas: readonly (Json | undefined)[],
  root: JsonObject,
  keywords: readonly string[],
): JsonObject[] {
  const found = new Set(schemas.filter(isJsonObject));
  for (const schema of found) {
    const nested = [targetOf(schema, root), ...keywords.flatMap((keyword) => schema[keyword])];
    for (const member of nested) if (isJsonObject(member)) found.add(member);
  }
  return [...found];
}

export function allowsNull(
  schema: Json | undefined,
  root: JsonObject,
  within: readonly Json[] = [],
): boolean {
  if (!isJsonObject(schema)) return schema !== false;
  if (within.includes(schema)) return false;
  const allows = (member: Json | undefined): boolean => allowsNull(member, root, [...within, schema]);
  const { type, nullable, enum: listed, const: only, allOf, anyOf, oneOf } = schema;

  if (type !== undefined && !typesOf(schema).includes('null') && nullable !== true) return false;
  if ((Array.isArray(listed) && !listed.includes(null)) || (only !== undefined && only !== null))
    return false;
  if (Array.isArray(allOf) && !allOf.every(allows)) return false;
  if ([anyOf, oneOf].some((branches) => Array.isArray(branches) && !branches.some(allows))) return false;
  return allows(targetOf(schema, root));
}

export function targetOf({ $ref }: JsonObject, root: JsonObject): Json | undefined {
  if (typeof $ref !== 'string' || !/^#(\/|$)/.test($ref)) return undefined;
  let target: Json | undefined = root;
  for (const key of $ref.split('/').slice(1).map(keyOfSegment)) {
    if (Array.isArray(target)) target = target[Number(key)];
    else target = isJsonObject(target) ? target[key] : undefined;
  }
  return target;
}

/** One segment of a reference. `decodeURIComponent` would throw at a stray `%`, and so fail a whole gateway's list. */
export function keyOfSegment(segment: string): string {
  return unescape(segment).replaceAll('~1', '/').replaceAll('~0', '~');
}
