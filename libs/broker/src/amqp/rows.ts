import {
  type CallerContext,
  isJsonObject,
  type JsonObject,
  type Outcome,
  type Reply,
  succeed,
  type ToolCall,
} from '#contract';
import type { Notice } from '../notices.js';

/** An address is a routing key, of at most 255 bytes. Replying to a longer one would fail the whole link. */
const MAX_ADDRESS_LENGTH = 80;

/** JSON writes what is absent from a list as null. */
type Optional<Value> = Value | null | undefined;

/**
 * A call as it travels, without its caller's context. Field names would double what each process spends on JSON.
 * A new field goes at the end, where an earlier release ignores it. Times count from `startedAt`.
 */
export type CallRow = [
  id: string,
  gateway: string,
  revision: number,
  tool: string,
  toolId: string,
  toolRevision: number,
  args: JsonObject,
  write: boolean,
  traceparent: string,
  startedAt: number,
  deadline: number,
  sentAt: number,
  edgeMicros: number,
  replyTo: string,
  copies: number,
  tracestate: Optional<string>,
  progress: Optional<boolean>,
  depth: Optional<number>,
  stored: Optional<ToolCall['stored']>,
  earlierCalls: Optional<ToolCall['earlierCalls']>,
];

/** The one notice that every call has. A number stands for an outcome that is a text of that many bytes. */
export type ReplyRow = [
  id: string,
  outcome: Optional<Outcome | number>,
  status: Optional<number>,
  ledger: Optional<Reply['ledger']>,
  reason: Optional<string>,
  timing: Optional<[queue: number, worker: number, upstream: number]>,
];

/** Every field is named, so that the compiler asks for a place for a new one. */
type Whole<Value> = { [Field in keyof Required<Value>]: Value[Field] };

export function toCallRow(call: ToolCall): CallRow {
  return [
    call.id,
    call.gateway,
    call.revision,
    call.tool,
    call.toolId,
    call.toolRevision,
    call.arguments,
    call.write,
    call.traceparent,
    call.startedAt,
    call.deadline - call.startedAt,
    call.sentAt - call.startedAt,
    call.edgeMicros,
    call.replyTo,
    call.copies,
    call.tracestate,
    call.progress,
    call.depth,
    call.stored,
    call.earlierCalls,
  ];
}

export function fromCallRow(row: CallRow, context: CallerContext): Whole<ToolCall> {
  return {
    id: row[0],
    gateway: row[1],
    revision: row[2],
    tool: row[3],
    toolId: row[4],
    toolRevision: row[5],
    arguments: row[6],
    write: row[7],
    traceparent: row[8],
    startedAt: row[9],
    deadline: row[9] + row[10],
    sentAt: row[9] + row[11],
    edgeMicros: row[12],
    replyTo: row[13],
    copies: row[14],
    tracestate: row[15] ?? undefined,
    progress: row[16] ?? undefined,
    depth: row[17] ?? undefined,
    stored: row[18] ?? undefined,
    earlierCalls: row[19] ?? undefined,
    context,
  };
}

/** Whether a worker can at least answer it. */
export function isCall(call: ToolCall): boolean {
  return (
    typeof call.id === 'string' &&
    typeof call.gateway === 'string' &&
    typeof call.tool === 'string' &&
    typeof call.replyTo === 'string' &&
    call.replyTo.length <= MAX_ADDRESS_LENGTH &&
    typeof call.traceparent === 'string' &&
    typeof call.revision === 'number' &&
    Number.isFinite(call.deadline) &&
    Number.isFinite(call.sentAt) &&
    typeof call.write === 'boolean' &&
    isJsonObject(call.arguments) &&
    isJsonObject(call.context) &&
    isJsonObject(call.context.caller)
  );
}

export function toReplyRow(
  id: string,
  { outcome, status, ledger, reason, timing }: Reply,
  textBytes?: number,
): ReplyRow {
  return [
    id,
    textBytes ?? outcome,
    status,
    ledger,
    reason,
    timing && [timing.queue, timing.worker, timing.upstream],
  ];
}

export function fromReplyRow(
  [id, outcome, status, ledger, reason, timing]: ReplyRow,
  nextText: (bytes: number) => string,
): Notice {
  const reply: Whole<Reply> = {
    outcome: typeof outcome === 'number' ? succeed(nextText(outcome)) : (outcome ?? undefined),
    status: status ?? undefined,
    ledger: ledger ?? undefined,
    reason: reason ?? undefined,
    timing: timing ? { queue: timing[0], worker: timing[1], upstream: timing[2] } : undefined,
  };
  return { type: 'reply', id, reply };
}
