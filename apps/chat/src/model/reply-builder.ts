import { isJsonObject, type Json, type JsonObject, stringifyJson } from '#contract';
import { type AssistantMessage, type FunctionCall, REASONING_FIELDS } from './messages.js';

export interface Usage {
  inputTokens: number;
  outputTokens: number;
}

/** Puts a reply together from the chunks of a stream, or from a whole completion, which reads as one chunk. */
export class ReplyBuilder {
  readonly message: AssistantMessage = { role: 'assistant', content: '' };
  id: string | undefined;
  model: string | undefined;
  finishReason: string | undefined;
  usage: Usage | undefined;
  /** Characters taken in so far. */
  size = 0;

  private readonly callsByIndex = new Map<Json | undefined, FunctionCall>();

  /** Returns the text that the chunk adds. No server's shapes are taken on trust. */
  add(chunk: unknown): string {
    if (!isJsonObject(chunk)) return '';
    const { id, model, usage, choices } = chunk;
    this.id ||= textOf(id);
    this.model ||= textOf(model);
    if (isJsonObject(usage))
      this.usage = {
        inputTokens: countOf(usage.prompt_tokens),
        outputTokens: countOf(usage.completion_tokens),
      };

    // With `n` among the options, a stream interleaves several replies.
    const choice = objectsOf(choices).find(({ index }) => !index);
    this.finishReason ||= textOf(choice?.finish_reason);
    const part = choice?.delta ?? choice?.message;
    return isJsonObject(part) ? this.addPart(part, part === choice?.delta) : '';
  }

  private addPart(part: JsonObject, streamed: boolean): string {
    const { message } = this;
    // Mistral's reasoning models give their content as typed pieces.
    const pieces = objectsOf(part.content).filter(({ type }) => type === 'text');
    const content = pieces.map((piece) => this.take(piece.text)).join('') + this.take(part.content);
    const text = content + this.take(part.refusal);
    message.content += text;
    for (const field of REASONING_FIELDS) {
      if (typeof part[field] === 'string') message[field] = (message[field] ?? '') + this.take(part[field]);
    }
    for (const detail of objectsOf(part.reasoning_details)) {
      this.size += stringifyJson(detail).length;
      (message.reasoning_details ??= []).push(detail);
    }
    for (const fragment of objectsOf(part.tool_calls)) this.addCall(fragment, streamed);
    return text;
  }

  /** Some servers give every call the index 0, or none, so a new id starts a new call too. */
  private addCall(fragment: JsonObject, streamed: boolean): void {
    const called: JsonObject = isJsonObject(fragment.function) ? fragment.function : {};
    const [id, name] = [this.take(fragment.id), this.take(called.name)];
    const args = this.take(
      isJsonObject(called.arguments) ? stringifyJson(called.arguments) : called.arguments,
    );

    let call = streamed ? this.callsByIndex.get(fragment.index) : undefined;
    if (!call || (id && call.id ? id !== call.id : name && startsAnother(call, name, args))) {
      call = { id, type: 'function', function: { name: '', arguments: '' } };
      this.callsByIndex.set(fragment.index, call);
      (this.message.tool_calls ??= []).push(call);
      this.size++;
    }
    call.id ||= id;
    call.function.name ||= name;
    call.function.arguments += args;
    if (fragment.extra_content != null) call.extra_content = fragment.extra_content;
  }

  private take(value: Json | undefined): string {
    const text = textOf(value) ?? '';
    this.size += text.length;
    return text;
  }
}

/** Without ids, only another name or a second object tells the next call from more of this one. */
function startsAnother({ function: called }: FunctionCall, name: string, args: string): boolean {
  if (!called.name) return false;
  return name !== called.name || (args.startsWith('{') && called.arguments.endsWith('}'));
}

function textOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function countOf(value: Json | undefined): number {
  return typeof value === 'number' ? value : 0;
}

function objectsOf(value: Json | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}
