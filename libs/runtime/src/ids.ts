import { randomFillSync } from 'node:crypto';

const entropy = Buffer.alloc(16_384);
let digits = '';
let used = 0;

/** Drawn in bulk, because each trip to the generator costs more than the rest of making an id. */
export function randomHex(length: number): string {
  if (used + length > digits.length) {
    digits = randomFillSync(entropy).toString('hex');
    used = 0;
  }
  return digits.slice(used, (used += length));
}

let lastTime = 0;
let lastPrefix = '';

/** A version 7 UUID: ids sort by time, so the audit's index grows only at its end. */
export function newCallId(now: number): string {
  if (now !== lastTime) {
    lastTime = now;
    lastPrefix = timePrefix(now);
  }
  return `${lastPrefix}-7${randomHex(3)}-8${randomHex(3)}-${randomHex(12)}`;
}

/** Sorts before every call id made at or after this time. */
export function firstCallIdAt(time: number): string {
  return `${timePrefix(time)}-0000-0000-000000000000`;
}

export function timeOfCallId(id: string): number {
  return Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
}

function timePrefix(time: number): string {
  const hex = Math.max(time, 0).toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}`;
}
