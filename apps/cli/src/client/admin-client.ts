import createClient, { type Client } from 'openapi-fetch';
import type { paths, Schemas } from '#admin-api';
import { isJsonObject, type Json, parseJson, stringifyJson } from '#contract';
import { messageOf, readAdminAccess } from '#runtime/client';
import { CommandError, EXIT } from './command-error.js';

export type AdminClient = Client<paths>;

export interface Page<Item> {
  items: Item[];
  nextCursor?: string;
}

const EXIT_BY_STATUS: Record<number, number> = {
  401: EXIT.forbidden,
  403: EXIT.forbidden,
  502: EXIT.unavailable,
  503: EXIT.unavailable,
  504: EXIT.unavailable,
};

export class Refusal extends CommandError {
  readonly problems: Schemas['Problem'][];

  constructor(status: number, { message, problems = [] }: Schemas['ErrorReply']) {
    super(message, EXIT_BY_STATUS[status]);
    this.problems = problems;
  }
}

/** Beside a local `toolgate start` it needs no configuration: the token is in the data folder. Any refusal is thrown. */
export function connect({ reason }: { reason?: string } = {}): AdminClient {
  const { url, token, dataDirectory } = readAdminAccess(process.env);
  if (!token) {
    throw new CommandError(
      `There is no admin token in ${dataDirectory}. Run this where "toolgate start" runs, or set TOOLGATE_ADMIN_TOKEN.`,
      EXIT.forbidden,
    );
  }
  return createClient<paths>({
    baseUrl: url,
    headers: { authorization: headerValue(`Bearer ${token}`), 'x-reason': reason && headerValue(reason) },
    bodySerializer: stringifyJson,
    fetch: (request) => send(url, request),
  });
}

export async function dataOf<Data>(reply: Promise<{ data?: Data }>): Promise<Data> {
  return (await reply).data as Data;
}

/** A switch in a query. */
export function flag(isSet: boolean | undefined): 'true' | undefined {
  return isSet ? 'true' : undefined;
}

export async function allPages<Item>(
  read: (page: { cursor?: string; limit: number }) => Promise<{ data?: Page<Item> }>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await dataOf(read({ cursor, limit: 1000 }));
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor);
  return items;
}

/** A header holds bytes, and no line break. */
function headerValue(text: string): string {
  return Buffer.from(text.replace(/\p{Cc}+/gu, ' ')).toString('latin1');
}

async function send(url: string, request: Request): Promise<Response> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(request);
    text = await response.text();
  } catch (error) {
    const cause = messageOf(error instanceof Error ? (error.cause ?? error) : error);
    throw new CommandError(
      `Cannot reach the admin API at ${url} (TOOLGATE_URL): ${cause}. Is Toolgate running?`,
      EXIT.unavailable,
    );
  }

  const { ok, status } = response;
  if (status === 204) return response;
  const body = parseOrNull(text);
  if (!isJsonObject(body) || (!ok && typeof body.message !== 'string')) {
    throw new CommandError(`${url} answered ${status}, and not as the admin API does.`, EXIT.unavailable);
  }
  if (!ok) throw new Refusal(status, body as Schemas['ErrorReply']);

  // The client takes a body of known length from `json()`, where the built-in parser would round a 64-bit id.
  const headers = { 'content-length': String(Buffer.byteLength(text)) };
  return Object.assign(new Response(null, { status, headers }), { json: () => Promise.resolve(body) });
}

function parseOrNull(text: string): Json {
  try {
    return parseJson(text);
  } catch {
    return null;
  }
}
