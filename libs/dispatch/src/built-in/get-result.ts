import { LRUCache } from 'lru-cache';
import { fail, isCallId, type JsonObject, type Outcome, pend, type ToolDefinition } from '#contract';
import type { Payloads } from '#store';
import type { CallRequest } from '../call-request.js';
import type { ReadCache } from '../repeats/read-cache.js';
import type { StoredCalls } from '../stored/stored-calls.js';
import type { BuiltInTool } from './built-in-tool.js';

export const NOT_FOUND = fail('RESULT_NOT_FOUND', 'You have no stored result with this callId.');
/** A model reads the answer as news of the earlier call, so it must not hear that nothing was started. */
export const CANNOT_TELL = fail(
  'OUTCOME_UNKNOWN',
  'The record of calls cannot be reached, so there is no news of that call. Ask again in a moment.',
);
const CONTINUATION_BYTE = 0b1000_0000;

interface Overflow {
  bytes: Buffer;
  pageBytes: number;
}

export const GET_RESULT: ToolDefinition = {
  name: 'getResult',
  description:
    'Read the stored result of an earlier call, one page at a time. Use it when a result says that it is a preview, or that the call is pending.',
  inputSchema: {
    type: 'object',
    properties: {
      callId: { type: 'string', description: 'The callId that the earlier result gave.' },
      cursor: {
        type: 'string',
        description: 'The cursor that the previous page gave. Leave it out for the first page.',
      },
    },
    required: ['callId'],
  },
  readOnly: true,
};

export class GetResult implements BuiltInTool {
  readonly definition = GET_RESULT;
  /** Without it, every page would fetch and decrypt the whole text again. */
  private readonly recent = new LRUCache<string, Overflow>({
    maxSize: 64 * 2 ** 20,
    sizeCalculation: ({ bytes }) => bytes.length,
    ttl: 60_000,
    ttlAutopurge: true,
  });

  constructor(
    private readonly payloads: Payloads,
    private readonly storedCalls: StoredCalls,
    private readonly cache: ReadCache,
  ) {}

  run(args: JsonObject, request: CallRequest): Promise<Outcome> {
    return this.read(args, request).catch(() => CANNOT_TELL);
  }

  private async read(args: JsonObject, { context: { owner }, snapshot }: CallRequest): Promise<Outcome> {
    const { callId, cursor } = args as { callId: string; cursor?: string };
    let overflow = this.recent.get(`${owner} ${callId}`);
    if (!overflow) {
      if (!isCallId(callId)) return NOT_FOUND;
      const payload = await this.payloads.get(callId, owner);
      if (!payload || 'call' in payload) {
        const state = await this.storedCalls.stateOf(snapshot.gateway.id, callId, owner);
        if (!state) return NOT_FOUND;
        return state.outcome ?? pend(callId, state.status === 'awaiting');
      }
      this.cache.forget(owner);
      if (!payload.overflow) return payload.outcome;
      overflow = { bytes: Buffer.from(payload.overflow.text), pageBytes: payload.overflow.pageBytes };
      this.recent.set(`${owner} ${callId}`, overflow);
    }
    return pageOf(overflow, callId, cursor || '0');
  }
}

/** The cursor is an offset in bytes. The pages' first texts, joined, are the whole result. */
function pageOf({ bytes, pageBytes }: Overflow, callId: string, cursor: string): Outcome {
  const start = /^\d+$/.test(cursor) ? Number(cursor) : Infinity;
  const insideCharacter = (offset: number): boolean =>
    ((bytes[offset] ?? 0) & 0b1100_0000) === CONTINUATION_BYTE;
  if (start >= bytes.length || insideCharacter(start)) {
    return fail('INVALID_ARGUMENTS', 'cursor: it is not one that a page of this result gave.');
  }

  let end = Math.min(start + Math.max(pageBytes, 4), bytes.length);
  while (insideCharacter(end)) end--;
  const nextCursor = end < bytes.length ? String(end) : null;
  const onward = nextCursor
    ? `For the next page, call getResult with ${JSON.stringify({ callId, cursor: nextCursor })}.`
    : 'This is the last page.';
  return {
    content: [
      { type: 'text', text: bytes.toString('utf8', start, end) },
      { type: 'text', text: `Bytes ${start + 1} to ${end} of ${bytes.length}. ${onward}` },
    ],
    meta: { 'toolgate/page': { callId, totalBytes: bytes.length, nextCursor } },
  };
}
