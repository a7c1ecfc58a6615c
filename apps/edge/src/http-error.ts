import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';

/** For every refusal that the protocol has no code for. MCP wants such a code outside JSON-RPC's reserved range. */
export const SERVER_ERROR = -31_000;

/** A request that is turned away as a whole, before any message in it is acted on. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly code: number = SERVER_ERROR,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(message);
  }

  /** MCP, unlike plain JSON-RPC, leaves out an id that is not known. */
  send(response: ServerResponse): void {
    const body = JSON.stringify({ jsonrpc: '2.0', error: { code: this.code, message: this.message } });
    sendJson(response, this.status, body, this.headers);
  }
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: string,
  headers?: OutgoingHttpHeaders,
): void {
  response.writeHead(status, {
    'content-type': 'application/json',
    'content-length': Buffer.byteLength(body),
    ...headers,
  });
  // `end(body)` would write at once, in two pieces. This is one, and leaves with the rest of this tick's responses.
  response.write(body, () => response.end());
}
