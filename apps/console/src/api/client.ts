import createClient from 'openapi-fetch';
import type { paths, Schemas } from '#admin-api';
import { parseJson, stringifyJson } from '#contract/json';
import { currentToken } from './token.js';

export class ApiError extends Error {
  constructor(
    message: string,
    /** Absent when nothing answered. */
    readonly status?: number,
  ) {
    super(message);
  }
}

/** The browser's own parser would round a 64-bit number. */
class ExactResponse extends Response {
  override async json(): Promise<unknown> {
    return parseJson(await this.text());
  }
}

/** Every refusal is thrown as an `ApiError`. */
export const api = createClient<paths>({
  baseUrl: new URL('.', location.href).href,
  bodySerializer: stringifyJson,
});

api.use({
  onRequest({ request, params }) {
    // The browser has taken it for a step in the path, which now names something else.
    const dots = Object.values(params.path ?? {}).find((name) => name === '.' || name === '..');
    if (dots) throw new ApiError(`"${dots}" cannot be a name.`, 400);
    if (!request.headers.has('authorization'))
      request.headers.set('authorization', `Bearer ${currentToken()}`);
  },
  async onResponse({ response }) {
    const { ok, status, headers } = response;
    const isJson = headers.get('content-type')?.includes('json');
    if (!ok) {
      const refusal = isJson ? ((await response.json()) as Schemas['ErrorReply']) : undefined;
      throw new ApiError(refusal?.message ?? `The admin API answered HTTP ${status}.`, status);
    }
    if (headers.get('content-type')?.includes('html')) {
      throw new ApiError(
        'A web page answered in place of the admin API. If a proxy wants you to sign in again, reload.',
        status,
      );
    }
    if (!isJson) return response;
    // The client calls `json` only on a response of known length.
    const body = await response.blob();
    return new ExactResponse(body, { status, headers: { 'content-length': String(body.size) } });
  },
  onError({ request }) {
    if (request.signal.aborted) return undefined;
    return new ApiError('The admin API does not answer. Check that Toolgate is running and reachable.');
  },
});

export async function replyOf<Reply>(request: Promise<{ data?: Reply }>): Promise<Reply> {
  return (await request).data as Reply;
}
