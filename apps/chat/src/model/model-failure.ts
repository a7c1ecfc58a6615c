import { APIConnectionError, APIError } from 'openai';
import { ChatError, type ChatErrorCode } from '../chat-error.js';

const MAX_ATTEMPTS = 3;
const FIRST_PAUSE_MS = 250;
/** A user is waiting, so a server that asks for longer is reported as busy at once. */
const LONGEST_PAUSE_MS = 10_000;
/** Few servers have a code for it, and each has its own words. */
const TOO_LONG = [
  /context[ _](length|size|window)/i,
  /(input|prompt) (length|is too long|token count)/i,
  /reduce the length of the messages/i,
  /exceeded model token limit/i,
];
/** The others from 400 to 499 would come again. OpenAI's 409 is a lock that timed out. */
const PASSING_STATUSES = [408, 409, 429];

interface Traits {
  code?: ChatErrorCode;
  /** Set when the same request would fail the same way. */
  final?: boolean;
  retryAfterMs?: number;
}

/** One request to the model that gave no usable reply. Its message completes "The model server …". */
export class ModelFailure extends Error {
  constructor(
    /** For spans and metrics: a status or a word. */
    readonly type: string,
    message: string,
    private readonly traits: Traits = {},
  ) {
    super(message);
  }

  static from(error: unknown): ModelFailure {
    if (error instanceof ModelFailure) return error;
    if (!(error instanceof APIError) || error instanceof APIConnectionError)
      return new ModelFailure('connection', 'could not be reached, or broke off its reply');

    const { headers, code, message, status: sentStatus } = error as APIError;
    // An error after the headers of a 200 may have the status that it stands for as its code.
    const status = sentStatus ?? (/^[45]\d\d$/.test(String(code)) ? Number(code) : undefined);
    if (status === 413 || (status !== 429 && TOO_LONG.some((words) => words.test(`${code} ${message}`)))) {
      const traits = { code: 'CONTEXT_TOO_LONG', final: true } as const;
      return new ModelFailure('context_length', 'found the conversation too long for the model', traits);
    }

    const reason = typeof code === 'string' && /^[a-z_.]{1,48}$/i.test(code) ? ` (${code})` : '';
    if (status === undefined) return new ModelFailure('in_reply', `reported an error in its reply${reason}`);
    // OpenAI answers 429 for an account without credit too, which no wait cures.
    const isSpent = code === 'insufficient_quota';
    const mayPass = status >= 500 || PASSING_STATUSES.includes(status);
    return new ModelFailure(String(status), `answered ${status}${reason}`, {
      code: status === 429 && !isSpent ? 'MODEL_BUSY' : 'MODEL_ERROR',
      final: isSpent || !mayPass || headers?.get('x-should-retry') === 'false',
      retryAfterMs: headers && delayOf(headers),
    });
  }

  /** How long to wait before the next attempt, if there is to be one. */
  pauseAfter(attempt: number): number | undefined {
    const { final, retryAfterMs = 0 } = this.traits;
    if (final || attempt >= MAX_ATTEMPTS || retryAfterMs > LONGEST_PAUSE_MS) return undefined;
    return Math.max(retryAfterMs, FIRST_PAUSE_MS * 2 ** (attempt - 1) * (0.5 + Math.random() / 2));
  }

  toChatError(attempts: number): ChatError {
    const { code = 'MODEL_ERROR', retryAfterMs } = this.traits;
    const message = `The model server ${this.message}${attempts > 1 ? `, after ${attempts} attempts` : ''}.`;
    return new ChatError(
      code,
      message,
      retryAfterMs ? { 'retry-after': String(Math.ceil(retryAfterMs / 1000)) } : {},
    );
  }
}

/** `Retry-After` is seconds or a date. OpenAI and Azure add the same in milliseconds. */
function delayOf(headers: Headers): number | undefined {
  const header = headers.get('retry-after') ?? '';
  const standardMs = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return [Number(headers.get('retry-after-ms')), standardMs].find((ms) => ms > 0 && Number.isFinite(ms));
}
