import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { SpanKind } from '@opentelemetry/api';
import { newTraceContext, Runtime, type TraceContext, traceIdOf, type Tracing } from '#runtime';
import type { ChatAddress } from '#store';
import type { ChatError } from '../chat-error.js';
import { EdgeClient, type Identity } from '../edge/edge-client.js';
import { explain } from '../explain.js';
import { closingMessage } from '../model/messages.js';
import { Model } from '../model/model.js';
import type { Usage } from '../model/reply-builder.js';
import { Offer } from '../tools/offer.js';
import { type CallReport, ToolRunner } from '../tools/tool-runner.js';
import { Memory } from './memory.js';
import { MessageLimit } from './message-limit.js';
import { type Ending, Turn, type TurnEvent } from './turn.js';

const UNFINISHED = '(This turn was interrupted before I could answer.)';

export interface ChatRequest {
  identity: Identity;
  chatId: string;
  message: string;
  tools: string[] | undefined;
  idempotencyKey: string | undefined;
  trace: TraceContext | undefined;
  signal: AbortSignal;
  emit?: (event: TurnEvent) => void;
}

/** The calls are reported however the turn ends, since some of them may have changed something. */
export type ChatResult = (Ending | { error: ChatError }) & {
  toolCalls: CallReport[];
  traceId: string;
  usage?: Usage;
  /** Present only if the turn could not be stored. */
  remembered?: false;
};

/** Takes a message through the edge's check of its caller, the loop and the memory, in one trace. */
@Injectable()
export class Chats {
  private tracing: Tracing | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly model: Model,
    private readonly memory: Memory,
    private readonly limit: MessageLimit,
  ) {}

  async onModuleInit(): Promise<void> {
    this.tracing = await this.runtime.tracing('chat');
  }

  async answer(request: ChatRequest): Promise<ChatResult> {
    const span = this.tracing?.start('invoke_agent toolgate', SpanKind.INTERNAL, request.trace, {
      'gen_ai.operation.name': 'invoke_agent',
      'gen_ai.provider.name': 'openai',
      'gen_ai.request.model': this.runtime.settings.model,
      'gen_ai.agent.name': 'toolgate',
      'gen_ai.conversation.id': request.chatId,
      'toolgate.gateway': request.identity.gateway,
    });
    const trace = span ?? request.trace ?? newTraceContext();
    const edge = await EdgeClient.connect(this.runtime, request.identity, request.signal);

    const result = await this.converse(request, edge, trace).catch((error: unknown): ChatResult => ({
      error: this.explain(error, request),
      toolCalls: [],
      traceId: traceIdOf(trace),
    }));
    await edge.close();
    span?.end('error' in result ? result.error.code : undefined);
    return result;
  }

  /** The edge says who owns a chat, so a key reaches only its own, and only while it works. */
  async addressOf(identity: Identity, chatId: string): Promise<ChatAddress> {
    const edge = await EdgeClient.connect(this.runtime, identity);
    const { owner } = await edge.list({ limit: 0 }).finally(() => edge.close());
    return { owner, chatId };
  }

  private async converse(request: ChatRequest, edge: EdgeClient, trace: TraceContext): Promise<ChatResult> {
    const { chatId, message, idempotencyKey = randomUUID(), signal, emit } = request;
    const offer = await Offer.fetch(edge, request.tools);
    await this.limit.count(offer.listing.caller);
    const address = { owner: offer.listing.owner, chatId };
    const history = await this.memory.recall(address);
    const traceId = traceIdOf(trace);
    emit?.({ type: 'start', traceId });

    const tools = new ToolRunner(edge, offer, this.tracing, trace, JSON.stringify([chatId, idempotencyKey]));
    const { settings } = this.runtime;
    const turn = new Turn(message, {
      model: this.model,
      offer,
      tools,
      settings,
      history,
      signal,
      trace,
      chatId,
      emit,
    });
    const ending = await turn.run().catch((error: unknown) => ({ error: this.explain(error, request) }));

    const remembered = await this.remember(address, turn, 'error' in ending);
    return {
      ...ending,
      toolCalls: turn.toolCalls,
      traceId,
      usage: turn.usage,
      ...(!remembered && { remembered }),
    };
  }

  /** A failed turn is kept if a tool may have run, so the model will not blindly run it again. Others can be resent. */
  private async remember(
    address: ChatAddress,
    { messages, toolCalls }: Turn,
    failed: boolean,
  ): Promise<boolean> {
    if (failed && toolCalls.every(({ failure }) => failure?.ran === 'no')) return true;
    try {
      await this.memory.remember(
        address,
        failed ? [...messages, closingMessage(UNFINISHED, messages)] : messages,
      );
      return true;
    } catch (error) {
      this.runtime.log.warn({ err: error }, 'A turn could not be stored');
      return false;
    }
  }

  private explain(error: unknown, { signal }: ChatRequest): ChatError {
    return explain(signal.aborted ? signal.reason : error, this.runtime.log);
  }
}
