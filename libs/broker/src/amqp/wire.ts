import {
  type CallerContext,
  ENVELOPE_FORMAT,
  isJsonObject,
  type Json,
  type JsonObject,
  parseJson,
  stringifyJson,
  stringifyPlain,
  type ToolCall,
} from '#contract';
import type { Notice } from '../notices.js';
import {
  type CallRow,
  fromCallRow,
  fromReplyRow,
  isCall,
  type ReplyRow,
  toCallRow,
  toReplyRow,
} from './rows.js';

/** Under RabbitMQ 4's limit of 16 MiB. A larger message would close the channel for every call on it. */
export const MAX_MESSAGE_BYTES = 15 * 2 ** 20;

const NOT_JSON = 'The message is not JSON.';
const INCOMPLETE = 'The message lacks a field.';

/** A call as it stood when it was sent, in JSON. */
export interface EncodedCall {
  call: ToolCall;
  row: string;
  context: string;
}

const contextTexts = new WeakMap<CallerContext, string>();

export function encodeCall(call: ToolCall): EncodedCall {
  let context = contextTexts.get(call.context);
  if (!context) contextTexts.set(call.context, (context = encodeItem(call.context)));
  return { call, row: encodeItem(toCallRow(call)), context };
}

export function encodeNotice(notice: Notice): string {
  return encodeItem(notice.type === 'reply' ? toReplyRow(notice.id, notice.reply) : notice);
}

/** A caller's context stands once in a message, and `callers` gives its place for each call. */
export function callMessage(calls: readonly EncodedCall[]): Buffer {
  const contexts: string[] = [];
  const callers = calls.map(({ context }) => {
    const place = contexts.indexOf(context);
    return place < 0 ? contexts.push(context) - 1 : place;
  });
  return message({ contexts, callers, calls: calls.map(({ row }) => row) });
}

export function noticeMessage(notices: readonly string[]): Buffer {
  return message({ notices });
}

export function decodeCalls(content: Buffer): ToolCall[] {
  const lists = parseMessage(content);
  const contexts = itemsOf(lists.contexts) as unknown as CallerContext[];
  const callers = itemsOf(lists.callers) as number[];
  return itemsOf(lists.calls).map((row, place) => {
    const call = Array.isArray(row) && fromCallRow(row as CallRow, contexts[callers[place]!]!);
    if (!call || !isCall(call)) throw new Error(INCOMPLETE);
    return call;
  });
}

export function decodeNotices(content: Buffer): Notice[] {
  return itemsOf(parseMessage(content).notices).map((item) => {
    if (Array.isArray(item)) return fromReplyRow(item as ReplyRow);
    if (!isJsonObject(item) || typeof item.type !== 'string') throw new Error(INCOMPLETE);
    return item as Notice;
  });
}

/** An item with long numbers travels as a string of its JSON, so that it alone needs the slow, exact parser. */
function encodeItem(item: object): string {
  return stringifyPlain(item) ?? JSON.stringify(stringifyJson(item));
}

/** A message is a format number and named lists, whose items are already JSON. */
function message(lists: Record<string, readonly (string | number)[]>): Buffer {
  const members = Object.entries(lists).map(([name, items]) => `"${name}":[${items.join()}]`);
  return Buffer.from(`{"format":${ENVELOPE_FORMAT},${members.join()}}`);
}

function parseMessage(content: Buffer): JsonObject {
  const lists = parseQuietly(JSON.parse, content.toString());
  if (isJsonObject(lists) && lists.format === ENVELOPE_FORMAT) return lists;
  throw new Error(`The message is not in envelope format ${ENVELOPE_FORMAT}.`);
}

function itemsOf(list: Json | undefined): Json[] {
  if (!Array.isArray(list)) throw new Error(INCOMPLETE);
  return list.map((item) => (typeof item === 'string' ? parseQuietly(parseJson, item) : item));
}

/** The parser's own message quotes the text, which may hold arguments. */
function parseQuietly(parse: (text: string) => Json, text: string): Json {
  try {
    return parse(text);
  } catch {
    throw new Error(NOT_JSON);
  }
}
