import { isJsonObject, type JsonObject } from './json.js';

/** Whether the tool ran. Every failure says so, because it decides whether a repeat is safe. */
export type Ran = 'no' | 'yes' | 'maybe';

export const FAILURES = {
  INVALID_ARGUMENTS: { ran: 'no', advice: 'Correct the arguments and call the tool again.' },
  INVALID_TOOL_NAME: { ran: 'no', advice: 'Give the name of a tool in toolName.' },
  TOOL_NOT_FOUND: { ran: 'no', advice: 'Use only the tools that are offered to you.' },
  TOOL_CHANGED: { ran: 'no', advice: 'Read its definition again, and repeat the call if it still fits.' },
  RESULT_NOT_FOUND: { ran: 'no', advice: 'Check the callId. Results are kept for 24 hours.' },
  MISSING_CONTEXT: { ran: 'no', advice: 'No argument can supply it. Tell the user that it is missing.' },
  DENIED: { ran: 'no', advice: 'Do not repeat this call. Tell the user that it is not allowed.' },
  APPROVAL_DENIED: { ran: 'no', advice: 'Do not repeat this call. Tell the user that it was not approved.' },
  APPROVAL_EXPIRED: { ran: 'no', advice: 'Ask the user before you request it again.' },
  IDEMPOTENCY_CONFLICT: { ran: 'no', advice: 'Repeat the call exactly, or use a new key for a new call.' },
  RATE_LIMITED: { ran: 'no', advice: 'Wait, then try again.' },
  OVERLOADED: { ran: 'no', advice: 'The tool was not started. Wait a moment, then try again.' },
  NOT_STARTED: { ran: 'no', advice: 'The tool was not started. It is safe to try again.' },
  UPSTREAM_ERROR: { ran: 'yes', advice: 'Tell the user, or correct the call if the answer says how.' },
  EXECUTION_ERROR: { ran: 'maybe', advice: 'Tell the user, or correct the call if the answer says how.' },
  TIMEOUT: { ran: 'maybe', advice: 'Try again later, or ask for less.' },
  CANCELLED: { ran: 'maybe', advice: 'Call the tool again only if it is still needed.' },
  OUTCOME_UNKNOWN: { ran: 'maybe', advice: 'The tool may have run. Check before repeating it.' },
} as const satisfies Record<string, { ran: Ran; advice: string }>;

export type FailureCode = keyof typeof FAILURES;

export interface Failure {
  code: FailureCode;
  ran: Ran;
}

export type Content =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource_link'; uri: string; name: string; mimeType?: string; description?: string }
  | {
      type: 'resource';
      resource: { uri: string; mimeType?: string } & ({ text: string } | { blob: string });
    };

/** How a call ended. Expected failures are values of this type and are never thrown. */
export interface Outcome {
  content: Content[];
  structuredContent?: JsonObject;
  failure?: Failure;
  /** Added to the result's `_meta`. */
  meta?: JsonObject;
}

/** In `meta`, where neither an upstream nor a tool can put it: the last part of the content is the gateway's note. */
const HEADERS_NOTE = 'toolgate/headersNote';

/** Adds what only an upstream's headers say, such as where the next page is. */
export function withHeadersNote(outcome: Outcome, text: string): Outcome {
  const content: Content[] = [...outcome.content, { type: 'text', text }];
  return { ...outcome, content, meta: { ...outcome.meta, [HEADERS_NOTE]: true } };
}

/** The note is for a model. Joined to the body, it would make JSON unreadable and add rows to a CSV. */
export function isBodyText({ content, meta }: Outcome, place: number): boolean {
  return content[place]?.type === 'text' && !(meta?.[HEADERS_NOTE] && place === content.length - 1);
}

export function bodyTextOf(outcome: Outcome): string {
  return outcome.content
    .filter((_part, place): _part is Content & { type: 'text' } => isBodyText(outcome, place))
    .map(({ text }) => text)
    .join('\n');
}

export function succeed(text: string): Outcome {
  return { content: [{ type: 'text', text }] };
}

/** The inverse of `succeed`, for the many outcomes that are a text and nothing else. */
export function onlyTextOf({ content, structuredContent, failure, meta }: Outcome): string | undefined {
  const part = content[0];
  if (content.length !== 1 || part?.type !== 'text' || structuredContent || failure || meta) return undefined;
  for (const field in part) if (field !== 'type' && field !== 'text') return undefined;
  return part.text;
}

/** The text is for a model: what happened, then what to do next. */
export function fail(code: FailureCode, detail: string, ran: Ran = FAILURES[code].ran): Outcome {
  return { content: [{ type: 'text', text: `${detail}\n${adviceFor(code, ran)}` }], failure: { code, ran } };
}

/** The answer to a call that has been accepted and has not ended. */
export function pend(callId: string, awaitingApproval: boolean): Outcome {
  const state = awaitingApproval
    ? 'The call has not run: it waits for a person to approve it. Tell the user so.'
    : 'The call was accepted and is still running.';
  const advice = `Do not repeat it. To learn how it ends, call getResult later with ${JSON.stringify({ callId })}.`;
  return { ...succeed(`${state}\n${advice}`), meta: { 'toolgate/pending': { callId } } };
}

export function pendingIdOf({ meta }: Outcome): string | undefined {
  const pending = meta?.['toolgate/pending'];
  return isJsonObject(pending) && typeof pending.callId === 'string' ? pending.callId : undefined;
}

function adviceFor(code: FailureCode, ran: Ran): string {
  if (ran === FAILURES[code].ran) return FAILURES[code].advice;
  if (ran === 'no') return FAILURES.NOT_STARTED.advice;
  return ran === 'maybe' ? FAILURES.OUTCOME_UNKNOWN.advice : FAILURES[code].advice;
}
