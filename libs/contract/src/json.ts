import { isSafeNumber, LosslessNumber, stringify } from 'lossless-json';

export type Json = string | number | boolean | null | ExactNumber | Json[] | JsonObject;
export interface JsonObject {
  [name: string]: Json;
}

/** How deep a request's arrays and objects may nest. */
export const MAX_NESTING = 64;

/** Digits enough, or an exponent large enough, that a double may not hold the number. */
const LONG_NUMBER = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d\d)/;
/** The same places, with the number itself as JSON's grammar reads it. */
const EACH_LONG_NUMBER =
  /(?:^|[:,[])\s*(?=-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d\d))(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)/g;
/** Any number this large is a long one, so its multiples can stand in for those while a text is parsed. */
const STAND_IN = 1e100;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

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
  if (!LONG_NUMBER.test(text)) return JSON.parse(text) as Json;

  const { rewritten, numbers } = withStandIns(text);
  let value: Json;
  try {
    value = JSON.parse(rewritten) as Json;
  } catch {
    // The text itself fails too, with a message that quotes it rightly.
    return JSON.parse(text) as Json;
  }
  return numbers.length > 0 ? restoreNumbers(value, numbers) : value;
}

/** Replaces each long number outside the strings, so that the native parser can do the rest. */
function withStandIns(text: string): { rewritten: string; numbers: Json[] } {
  const numbers: Json[] = [];
  let rewritten = '';
  let copied = 0;
  let scanned = 0;
  let inString = false;
  for (const { 0: match, 1: digits = '', index } of text.matchAll(EACH_LONG_NUMBER)) {
    for (; scanned < index; scanned++) {
      const code = text.charCodeAt(scanned);
      if (code === QUOTE) inString = !inString;
      else if (code === BACKSLASH) scanned++;
    }
    if (inString) continue;
    const end = index + match.length;
    numbers.push(parseNumber(digits));
    // The space keeps what follows a malformed number from becoming part of the stand-in.
    rewritten += `${text.slice(copied, end - digits.length)}${numbers.length}e100 `;
    copied = end;
  }
  return { rewritten: rewritten + text.slice(copied), numbers };
}

function restoreNumbers(value: Json, numbers: Json[]): Json {
  const root: [Json] = [value];
  const containers: (Json[] | JsonObject)[] = [root];
  const restore = <Key extends string | number>(container: Record<Key, Json>, key: Key): void => {
    const member: Json = container[key];
    if (typeof member === 'object' && member !== null) containers.push(member as Json[] | JsonObject);
    else if (typeof member === 'number' && member >= STAND_IN)
      container[key] = numbers[Math.round(member / STAND_IN) - 1]!;
  };
  for (let container = containers.pop(); container; container = containers.pop()) {
    if (Array.isArray(container))
      for (let index = 0; index < container.length; index++) restore<number>(container, index);
    else for (const name in container) restore(container, name);
  }
  return root[0];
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
