import { randomHex } from './ids.js';

const TRACEPARENT = /^(?:00-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2})$/;
const LATER_VERSION = /^(?!00|ff)[\da-f]{2}(-.{52})(?:-.*)?$/;
const TRACESTATE = /^[\t -~]+$/;
/** The least that the specification asks to be carried, and the size of the entries that it drops first. */
const MAX_STATE_LENGTH = 512;
const LARGE_ENTRY_LENGTH = 128;
const MAX_ENTRIES = 32;
/** What 32 entries of the largest legal size take. */
const MAX_READ_LENGTH = 17_000;

/** W3C trace context, in the form in which it travels. */
export interface TraceContext {
  traceparent: string;
  tracestate?: string;
}

/** A malformed context is ignored, as the specification asks, and the call starts its own trace. */
export function readTraceContext(traceparent: unknown, tracestate: unknown): TraceContext | undefined {
  if (typeof traceparent !== 'string') return undefined;
  const known = traceparent.replace(LATER_VERSION, '00$1');
  if (!TRACEPARENT.test(known)) return undefined;
  const isReadable = typeof tracestate === 'string' && tracestate.length <= MAX_READ_LENGTH;
  const state = isReadable && TRACESTATE.test(tracestate) && truncated(tracestate);
  return state ? { traceparent: known, tracestate: state } : { traceparent: known };
}

/** Whole entries go: first the large ones, then those at the end. */
function truncated(tracestate: string): string {
  if (tracestate.length <= MAX_STATE_LENGTH) return tracestate;
  const entries = tracestate.split(',', MAX_ENTRIES).map((entry) => entry.trim());
  while (entries.join().length > MAX_STATE_LENGTH) {
    const large = entries.findLastIndex((entry) => entry.length > LARGE_ENTRY_LENGTH);
    entries.splice(large === -1 ? entries.length - 1 : large, 1);
  }
  return entries.join();
}

export function traceIdOf({ traceparent }: TraceContext): string {
  return traceparent.slice(3, 35);
}

export function newTraceContext(): TraceContext {
  return { traceparent: `00-${randomHex(32)}-${randomHex(16)}-01` };
}
