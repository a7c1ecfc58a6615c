import { setTimeout as sleep } from 'node:timers/promises';
import { type Attributes, SpanKind } from '@opentelemetry/api';
import { APIError } from 'openai';
import type {
  ChatCompletionCreateParams,
  ChatCompletionFunctionTool,
} from 'openai/resources/chat/completions';
import { isJsonObject } from '#contract';
import {
  messageOf,
  type Runtime,
  serverAttributes,
  StartupError,
  type TraceContext,
  traceIdOf,
  type Tracing,
} from '#runtime';
import { type AssistantMessage, type Message, wellFormed } from './messages.js';
import { ModelClient } from './model-client.js';
import { ModelFailure } from './model-failure.js';
import { ReplyBuilder, type Usage } from './reply-builder.js';

/** In characters. A model that loops can stream for as long as it is listened to. */
const MAX_REPLY_SIZE = 2 ** 20;
/** Finish reasons by which OpenRouter, Mistral, vLLM and DeepSeek say that they gave up halfway. */
const GIVEN_UP = ['error', 'abort', 'insufficient_system_resource'];

export interface ModelRequest {
  messages: Message[];
  tools: ChatCompletionFunctionTool[];
  stream: boolean;
  signal: AbortSignal;
  trace: TraceContext;
  chatId: string;
  onText(text: string): void;
  /** The text of the attempt that failed is void. */
  onRetry(): void;
}

export interface ModelReply {
  message: AssistantMessage;
  finishReason: string | undefined;
  usage: Usage | undefined;
}

/** The OpenAI-compatible server. Only a request to it is ever retried, which is why no tool runs twice. */
export class Model {
  private readonly client: ModelClient;
  private readonly options: { stream?: unknown; stream_options?: unknown };
  private readonly attributes: Attributes;

  private constructor(
    private readonly name: string,
    url: string,
    private readonly runtime: Runtime,
    private readonly tracing: Tracing | undefined,
  ) {
    const { modelKey, modelOptions } = runtime.settings;
    this.options = JSON.parse(modelOptions) as object;
    this.client = new ModelClient(url, modelKey);
    this.attributes = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'openai',
      'gen_ai.request.model': name,
      ...serverAttributes(url),
    };
  }

  static async open(runtime: Runtime): Promise<Model> {
    const { model, modelUrl } = runtime.settings;
    if (!model || !modelUrl)
      throw new StartupError('Chat needs both TOOLGATE_LLM_BASE_URL and TOOLGATE_LLM_MODEL.');
    return new Model(model, modelUrl, runtime, await runtime.tracing('chat'));
  }

  async complete(request: ModelRequest): Promise<ModelReply> {
    for (let attempt = 1; ; attempt++) {
      const reply = await this.attempt(request);
      if (!(reply instanceof ModelFailure)) return reply;

      const pauseMs = reply.pauseAfter(attempt);
      if (pauseMs === undefined) throw reply.toChatError(attempt);
      request.onRetry();
      await sleep(pauseMs, undefined, { signal: request.signal });
    }
  }

  private async attempt(request: ModelRequest): Promise<ModelReply | ModelFailure> {
    const body = this.bodyOf(request);
    const span = this.tracing?.start(`chat ${this.name}`, SpanKind.CLIENT, request.trace, {
      ...this.attributes,
      ...requestAttributes(body),
      'gen_ai.conversation.id': request.chatId,
    });
    const reply = new ReplyBuilder();
    const seconds = this.runtime.settings.modelTimeoutSeconds;
    const stop = new AbortController();
    const cancel = (): void => stop.abort(request.signal.reason);
    const silence = setTimeout(
      () => stop.abort(new ModelFailure('timeout', `was silent for ${seconds} s`, { code: 'MODEL_TIMEOUT' })),
      seconds * 1000,
    );
    request.signal.addEventListener('abort', cancel);

    let requestId: string | null | undefined;
    try {
      request.signal.throwIfAborted();
      const { traceparent, tracestate } = span ?? request.trace;
      const { data, request_id } = await this.client.chat.completions
        .create(body, {
          signal: stop.signal,
          headers: { traceparent, tracestate },
        })
        .withResponse();
      requestId = request_id;

      const streamed = typeof data === 'object' && data !== null && Symbol.asyncIterator in data;
      for await (const chunk of streamed ? data : [data]) {
        silence.refresh();
        // The library raises the error of a streamed 200, but not that of a whole one.
        if (isJsonObject(chunk) && chunk.error)
          throw new APIError(undefined, chunk.error as object, undefined, undefined);
        const text = reply.add(chunk);
        if (reply.size > MAX_REPLY_SIZE)
          throw new ModelFailure('too_long', 'sent too long a reply', { final: true });
        if (text) request.onText(text);
      }
      // The library ends an aborted stream as if it were complete.
      stop.signal.throwIfAborted();
      if (reply.finishReason ? GIVEN_UP.includes(reply.finishReason) : streamed)
        throw new ModelFailure('incomplete', 'broke off its reply');

      const usable = usableReply(reply);
      span?.end(undefined, attributesOf(reply, requestId));
      return usable;
    } catch (error) {
      const failure = ModelFailure.from(stop.signal.aborted ? stop.signal.reason : error);
      requestId ??= error instanceof APIError ? error.requestID : undefined;
      span?.end(request.signal.aborted ? 'cancelled' : failure.type, attributesOf(reply, requestId));
      request.signal.throwIfAborted();
      this.logFailure(failure, error, requestId, request.trace);
      return failure;
    } finally {
      clearTimeout(silence);
      request.signal.removeEventListener('abort', cancel);
    }
  }

  private bodyOf({ messages, tools, stream: wanted }: ModelRequest): ChatCompletionCreateParams {
    const stream = typeof this.options.stream === 'boolean' ? this.options.stream : wanted;
    const { stream_options: streamOptions = { include_usage: true } } = this.options;
    return {
      ...this.options,
      model: this.name,
      messages: messages.map(wellFormed),
      stream,
      stream_options: (stream && streamOptions) || undefined,
      // Servers refuse an empty list, and these options without a list.
      ...(tools.length > 0
        ? { tools }
        : { tools: undefined, tool_choice: undefined, parallel_tool_calls: undefined }),
    } as ChatCompletionCreateParams;
  }

  /** A server's own words can quote the prompt or its key, so they are logged only for debugging. */
  private logFailure(failure: ModelFailure, error: unknown, requestId: unknown, trace: TraceContext): void {
    const { log, settings } = this.runtime;
    const line = { traceId: traceIdOf(trace), requestId: requestId ?? undefined };
    log.warn(line, `The model server ${failure.message}`);
    const said = settings.modelKey
      ? messageOf(error).replaceAll(settings.modelKey, '[key]')
      : messageOf(error);
    log.debug({ ...line, said: said.slice(0, 1000) }, 'The cause of a failed model request');
  }
}

function usableReply({ message, finishReason, usage }: ReplyBuilder): ModelReply {
  if (message.tool_calls || message.content.trim() !== '') return { message, finishReason, usage };
  if (finishReason === 'content_filter')
    throw new ModelFailure('content_filter', 'withheld its reply by its content filter', { final: true });
  if (finishReason === 'length')
    throw new ModelFailure('length', 'reached its limit of tokens before it answered', { final: true });
  throw new ModelFailure('empty', 'gave an empty reply');
}

function requestAttributes({
  stream,
  seed,
  n,
  response_format: format,
}: ChatCompletionCreateParams): Attributes {
  return {
    'gen_ai.request.stream': stream || undefined,
    'gen_ai.request.seed': seed ?? undefined,
    'gen_ai.request.choice.count': n && n !== 1 ? n : undefined,
    'gen_ai.output.type': format ? (format.type === 'text' ? 'text' : 'json') : undefined,
  };
}

function attributesOf(reply: ReplyBuilder, requestId: string | null | undefined): Attributes {
  return {
    'gen_ai.response.id': reply.id,
    'gen_ai.response.model': reply.model,
    'gen_ai.response.finish_reasons': reply.finishReason ? [reply.finishReason] : undefined,
    'gen_ai.usage.input_tokens': reply.usage?.inputTokens,
    'gen_ai.usage.output_tokens': reply.usage?.outputTokens,
    'http.response.header.x-request-id': requestId ? [requestId] : undefined,
  };
}
