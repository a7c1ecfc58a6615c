import OpenAI, { type APIError } from 'openai';
import { isJsonObject } from '#contract';

/** The library's timer covers only the headers, so it is set beyond the one that `Model` keeps. */
const LIBRARY_TIMEOUT_MS = 3_600_000;

/** OpenAI's client for any compatible server. It retries nothing by itself. */
export class ModelClient extends OpenAI {
  constructor(baseURL: string, key: string | undefined) {
    // Every credential is given, or the library would send those of OPENAI_* variables to this server.
    super({
      baseURL,
      apiKey: key ?? 'none',
      adminAPIKey: null,
      organization: null,
      project: null,
      defaultHeaders: key ? {} : { authorization: null },
      maxRetries: 0,
      timeout: LIBRARY_TIMEOUT_MS,
      logLevel: 'off',
    });
  }

  /** The library keeps only a body's `error` member. Some servers send the error bare, or in an array. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    return super.makeStatusError(
      status,
      isJsonObject(first) && first.error ? first : { error: first },
      text,
      headers,
    );
  }
}
