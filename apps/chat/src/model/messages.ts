import type { Json } from '#contract';

/** DeepSeek and Qwen use the first name, vLLM and Ollama the second. Each must get its own back, even if empty. */
export const REASONING_FIELDS = ['reasoning_content', 'reasoning'] as const;

export interface FunctionCall {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
  /** Where some providers sign the reasoning behind a call. */
  extra_content?: Json;
}

export interface AssistantMessage {
  role: 'assistant';
  content: string;
  tool_calls?: FunctionCall[];
  reasoning_content?: string;
  reasoning?: string;
  reasoning_details?: Json[];
}

/** As the Chat Completions API takes it, and as it is remembered. */
export type Message =
  | { role: 'system' | 'user'; content: string }
  | { role: 'tool'; tool_call_id: string; content: string }
  | AssistantMessage;

/** Whether the server stopped a reply before the model had ended it. */
export function isCutShort(finishReason: string | undefined): finishReason is 'length' | 'content_filter' {
  return finishReason === 'length' || finishReason === 'content_filter';
}

/** What stands for the model's answer in a turn that had none, so that roles still alternate. */
export function closingMessage(content: string, turn: Message[]): AssistantMessage {
  const closing: AssistantMessage = { role: 'assistant', content };
  for (const field of REASONING_FIELDS) {
    if (turn.some((message) => field in message)) closing[field] = '';
  }
  return closing;
}

/** Half of a surrogate pair, whoever wrote it, would make a server refuse the chat for as long as it is remembered. */
export function wellFormed(message: Message): Message {
  return { ...message, content: message.content.replace(/\p{Surrogate}/gu, '\ufffd') };
}
