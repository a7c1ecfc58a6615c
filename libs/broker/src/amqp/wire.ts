import {
  type CallerContext,
  ENVELOPE_FORMAT,
  isJsonObject,
  type Json,
  type JsonObject,
  onlyTextOf,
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

/** A result that is a text and nothing else follows the message's JSON, to be neither escaped nor parsed. */
export interface EncodedNotice {
  json: string;
  text: string;
}

const contextTexts = new WeakMap<CallerContext, string>();

export function encodeCall(call: ToolCall): EncodedCall {
  let context = contextTexts.get(call.context);
  if (!context) contextTexts.set(call.context, (context = encodeItem(call.context)));
  return { call, row: encodeItem(toCallRow(call)), context };
}

export function encodeNotice(notice: Notice): EncodedNotice {
  if (notice.type !== 'reply') return { json: encodeItem(notice), text: '' };
  const { id, reply } = notice;
  const text = reply.outcome && onlyTextOf(reply.outcome);
  // UTF-8 cannot hold half of a surrogate pair, and JSON can.
  if (!text?.isWellFormed()) return { json: encodeItem(toReplyRow(id, reply)), text: '' };
  return { json: encodeItem(toReplyRow(id, reply, Buffer.byteLength(text))), text };
}

/** A caller's context stands once in a message, and `callers` gives its place for each call. */
export function callMessage(calls: readonly EncodedCall[]): Buffer {
  const contexts: string[] = [];
  const callers = calls.map(({ context }) => {
    const place = contexts.indexOf(context);
    return place < 0 ? contexts.push(context) - 1 : place;
  });
  return Buffer.from(message({ contexts, callers, calls: calls.map(({ row }) => row) }));
}

/** One line of JSON, and then the texts. */
export function noticeMessage(notices: readonly EncodedNotice[]): Buffer {
  const line = message({ notices: notices.map(({ json }) => json) });
  return Buffer.from(`${line}\n${notices.map(({ text }) => text).join('')}`);
}

export function decodeCalls(content: Buffer): ToolCall[] {
  const lists = parseMessage(content.toString());
  const contexts = itemsOf(lists.contexts) as unknown as CallerContext[];
  const callers = itemsOf(lists.callers) as number[];
  return itemsOf(lists.calls).map((row, place) => {
    const call = Array.isArray(row) && fromCallRow(row as CallRow, contexts[callers[place]!]!);
    if (!call || !isCall(call)) throw new Error(INCOMPLETE);
    return call;
  });
}

export function decodeNotices(content: Buffer): Notice[] {
  let read = 0;
  const nextText = (bytes: number): string => {
    if (read + bytes > content.length) throw new Error(INCOMPLETE);
    return content.toString('utf8', read, (read += bytes));
  };
  return itemsOf(parseMessage(nextText(content.indexOf('\n') + 1)).notices).map((item) => {
    if (Array.isArray(item)) return fromReplyRow(item as ReplyRow, nextText);
    if (!isJsonObject(item) || typeof item.type !== 'string') throw new Error(INCOMPLETE);
    return item as Notice;
  });
}

/** An item with long numbers travels as a string of its JSON, so that it alone needs the slow, exact parser. */
function encodeItem(item: object): string {
  return stringifyPlain(item) ?? JSON.stringify(stringifyJson(item));
}

/** A message is a format number and named lists, whose items are already JSON. */
function message(lists: Record<string, readonly (string | number)[]>): string {
  const members = Object.entries(lists).map(([name, items]) => `"${name}":[${items.join()}]`);
  return `{"format":${ENVELOPE_FORMAT},${members.join()}}`;
}

function parseMessage(json: string): JsonObject {
  const lists = parseQuietly(JSON.parse, json);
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
