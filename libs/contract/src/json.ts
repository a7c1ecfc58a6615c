import { isSafeNumber, LosslessNumber, parse, stringify } from 'lossless-json';

export type Json = string | number | boolean | null | ExactNumber | Json[] | JsonObject;
export interface JsonObject {
  [name: string]: Json;
}

/** How deep a request's arrays and objects may nest. */
export const MAX_NESTING = 64;

/** Digits enough, or an exponent large enough, that a double may not hold the number. */
const LONG_NUMBER = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d\d)/;

let exactNumbersWritten = 0;

/** A number that a double would round, such as a 64-bit id. `String(number)` gives its digits. */
export class ExactNumber extends LosslessNumber {
  /** `JSON.stringify` cannot write bare digits, so it keeps them as a string. */
  toJSON(): string {
    exactNumbersWritten++;
    return this.value;
  }
}

export function parseNumber(digits: string): number | ExactNumber {
  return isSafeNumber(digits) ? Number(digits) : new ExactNumber(digits);
}

/** `JSON.parse`, except that no number is rounded. */
export function parseJson(text: string): Json {
  const value: unknown = LONG_NUMBER.test(text)
    ? parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue })
    : JSON.parse(text);
  return value as Json;
}

/** `JSON.stringify`, except that an `ExactNumber` is written as a number. */
export function stringifyJson(value: unknown): string {
  return stringifyPlain(value) ?? stringify(value)!;
}

/** `JSON.stringify`, or nothing if the value holds an `ExactNumber`. */
export function stringifyPlain(value: unknown): string | undefined {
  const before = exactNumbersWritten;
  const text = JSON.stringify(value);
  return exactNumbersWritten === before ? text : undefined;
}

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber)
  );
}

/** Whether arrays and objects nest more than `levels` deep. It looks no deeper than that. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null || value instanceof ExactNumber) return false;
  if (levels === 0) return true;
  if (Array.isArray(value)) return value.some((member) => nestsDeeperThan(member, levels - 1));
  for (const name in value) if (nestsDeeperThan((value as JsonObject)[name], levels - 1)) return true;
  return false;
}

/** The same text for equal values, whatever the order of their members. */
export function canonicalJson(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join()}]`;
  if (!isJsonObject(value)) return stringifyJson(value);
  const members = Object.keys(value)
    .sort()
    .map((name) => `${JSON.stringify(name)}:${canonicalJson(value[name]!)}`);
  return `{${members.join()}}`;
}
