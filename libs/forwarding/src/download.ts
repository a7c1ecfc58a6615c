import type { Session } from './credentials/session.js';
import { Grant } from './credentials/grant.js';
import { HeaderList } from './request/headers.js';
import { USER_AGENT } from './request/request-builder.js';
import { decodeResponse } from './result/rules.js';
import type { Connections } from './transport/connections.js';
import { headerOf } from './transport/exchange.js';

const TIMEOUT_MS = 60_000;

export interface Download {
  status: number;
  location?: string;
  text: string;
}

/** Fetches a document for an operator. Credentials go only to the upstream's own origin. */
export async function download(
  address: string,
  limitBytes: number,
  connections: Connections,
  session: Session,
): Promise<Download> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new Error('The address must be an http or https URL.');
  if (url.origin !== connections.origin) return get(url, limitBytes, connections, new Grant({}));

  const grant = await session.current();
  const first = await get(url, limitBytes, connections, grant);
  if (first.status !== 401 || !session.refused(grant)) return first;
  return get(url, limitBytes, connections, await session.current());
}

async function get(url: URL, limitBytes: number, connections: Connections, grant: Grant): Promise<Download> {
  const headers = new HeaderList();
  headers.set('accept', 'application/json, application/yaml;q=0.9, */*;q=0.8');
  headers.set('accept-encoding', 'gzip, br');
  headers.set('user-agent', USER_AGENT);
  for (const [name, value] of grant.headers) headers.set(name, value);

  // A redirect may repeat the query key, which would then be sent twice.
  const given = url.search
    .slice(1)
    .split('&')
    .filter((pair) => !grant.fillsQuery(pair.replace(/=.*/s, '')));
  const query = [...given, grant.query].filter(Boolean).join('&');
  const request = {
    method: 'GET',
    path: query ? `${url.pathname}?${query}` : url.pathname,
    headers: headers.flat,
  };
  const ending = await connections.sendAside(url.origin, request, {
    bytes: limitBytes,
    timeoutMs: TIMEOUT_MS,
  });
  if (ending.problem)
    throw new Error(`Could not fetch ${url.origin}${url.pathname}: ${ending.problem.description}.`);

  const text = decodeResponse(ending);
  const location = headerOf(ending.headers, 'location');
  return {
    status: ending.status,
    location: location && grant.secrets.redactResult(location),
    // A document may show the credential as an example, which would end up in a tool's description.
    text: ending.status < 300 ? grant.secrets.redactResult(text) : grant.secrets.redactError(text),
  };
}
