import type { Type } from '@nestjs/common';
import { canonicalJson, type Json, type JsonObject, parseJson, stringifyJson } from '#contract';
import { fieldsOf } from '../http/input.pipe.js';
import type { FieldChange } from './report.dto.js';

/** The settings of one thing that are set. */
export type Fields = JsonObject;

export interface Reconciled {
  /** For the thing's own route: only what differs. */
  patch: Fields;
  /** Fields that are set, are left out, and stay. */
  unlisted: string[];
}

/** As JSON has it: a date is text, and nothing is undefined. */
export function asFields(value: object): Fields {
  return parseJson(stringifyJson(value)) as Fields;
}

/** What an entry gives of the fields of one route's body. */
export function partFor(body: Type<object>, entry: object): object {
  const fields = fieldsOf(body);
  return Object.fromEntries(Object.entries(entry).filter(([field]) => fields.includes(field)));
}

/** The order of an object's members does not count, and what is not set equals null. */
export function isSame(one: Json | undefined, other: Json | undefined): boolean {
  return canonicalJson(one ?? null) === canonicalJson(other ?? null);
}

/** A field that is left out stays, unless `prune` says otherwise. One that keeps something off stays even then. */
export function reconcile(
  current: Fields,
  wanted: Fields,
  { prune, defaults = {} }: { prune: boolean; defaults?: Fields },
): Reconciled {
  const changed = Object.entries(wanted).filter(
    ([field, value]) => !isSame(current[field] ?? defaults[field], value ?? defaults[field]),
  );
  const omitted = Object.keys(current).filter(
    (field) => !(field in wanted) && !keepsOff(field, current[field]),
  );
  const cleared = prune ? omitted.map((field): [string, Json] => [field, defaults[field] ?? null]) : [];
  return { patch: Object.fromEntries([...changed, ...cleared]), unlisted: prune ? [] : omitted };
}

export function changedFields(before: Fields, after: Fields): FieldChange[] {
  return Object.keys({ ...before, ...after })
    .filter((field) => !isSame(before[field], after[field]))
    .map((field) => ({ field, from: before[field], to: after[field] }));
}

function keepsOff(field: string, value: Json | undefined): boolean {
  switch (field) {
    case 'enabled':
      return value === false;
    case 'rolloutPercent':
      return value === 0;
    case 'paused':
      return value === true;
    case 'expiresAt':
      return typeof value === 'string' && Date.parse(value) <= Date.now();
    default:
      return false;
  }
}
