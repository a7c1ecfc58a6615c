import type { FuncKeywordDefinition } from 'ajv/dist/2020.js';
import { ExactNumber, isJsonObject, type Json, type JsonObject } from '#contract';
import { isLongInteger } from '../schema.js';
import { originalOf } from './exact-numbers.js';

interface Place {
  parentData?: JsonObject | Json[];
  parentDataProperty: string | number;
}

/** Ajv's own versions of these compare doubles, which refuses 0.07 as a price and equates distinct ids. */
export const EXACT_KEYWORDS: (FuncKeywordDefinition & { keyword: string })[] = [
  { keyword: 'enum', schemaType: 'array', errors: false, compile: isListed },
  { keyword: 'const', errors: false, compile: (only: Json, schema: JsonObject) => isListed([only], schema) },
  { keyword: 'uniqueItems', type: 'array', schemaType: 'boolean', errors: false, compile: isUnique },
  { keyword: 'multipleOf', type: 'number', schemaType: 'number', errors: false, compile: isMultiple },
];

function isListed(listed: Json[], schema: JsonObject): (value: Json, place?: Place) => boolean {
  // A schema lists a 64-bit integer as its digits, and the argument is a number by now.
  const asNumbers = isLongInteger(schema) ? listed.filter((member) => typeof member === 'string') : [];
  const scalars = new Set(listed);
  const written = new Set([...listed.map(canonical), ...asNumbers]);
  return (value, place) => {
    if (typeof value === 'string') return scalars.has(value);
    return written.has(canonical(exactValue(value, place)));
  };
}

function isUnique(isDemanded: boolean): (items: Json[]) => boolean {
  return (items) => !isDemanded || new Set(originalOf(items).map(canonical)).size === items.length;
}

function isMultiple(step: number): (value: number, place?: Place) => boolean {
  return (value, place) => {
    const exact = exactValue(value, place);
    if (Number.isInteger(step)) {
      const isLong = exact instanceof ExactNumber && /^-?\d{1,100}$/.test(exact.value);
      return isLong && step !== 0 ? BigInt(exact.value) % BigInt(step) === 0n : value % step === 0;
    }
    const quotient = value / step;
    return Math.abs(quotient - Math.round(quotient)) <= Math.abs(quotient) * 4 * Number.EPSILON;
  };
}

function exactValue(value: Json, place: Place | undefined): Json {
  if (!place?.parentData) return value;
  const parent = originalOf(place.parentData);
  return parent === place.parentData ? value : (Reflect.get(parent, place.parentDataProperty) as Json);
}

/** Equal JSON values, and only those, are written alike. */
function canonical(value: Json): string {
  if (value instanceof ExactNumber) return value.value;
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(
    ([name, member]) => `${JSON.stringify(name)}:${canonical(member)}`,
  );
  return `{${members.sort().join()}}`;
}
