import type {
  CreateMessageRequestParams,
  CreateMessageResult,
  CreateMessageResultWithTools,
  ElicitRequestFormParams,
  ElicitResult,
  Root,
} from '@modelcontextprotocol/server';

export type { Root };

export interface AskOptions {
  /** Its key in `inputRequests` on 2026-07-28. */
  name?: string;
  /** How long it waits for its answer, within the call's own time. Ten minutes by default. */
  timeoutMs?: number;
  /** What the caller is told if the tool ends for want of this answer: `no` promises that it has changed nothing yet. */
  ran?: 'no' | 'yes';
}

/** A form, or a page for the user to visit. */
export type Elicitation = ElicitRequestFormParams | { mode: 'url'; message: string; url: string };

export type FormContent = NonNullable<ElicitResult['content']>;

/** `content` fits the form's schema and has no other field. For a page it is empty. */
export type Elicited<Content = FormContent> =
  { action: 'accept'; content: Content } | { action: 'decline' | 'cancel'; content?: undefined };

export type SamplingRequest = CreateMessageRequestParams;

export type Sampled<Request> = Request extends { tools: unknown[] }
  ? CreateMessageResultWithTools
  : CreateMessageResult;
