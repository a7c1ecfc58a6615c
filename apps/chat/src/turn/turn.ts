import type { JsonObject } from '#contract';
import type { Settings, TraceContext } from '#runtime';
import { ChatError } from '../chat-error.js';
import { closingMessage, isCutShort, type Message } from '../model/messages.js';
import type { Model, ModelReply } from '../model/model.js';
import type { Usage } from '../model/reply-builder.js';
import type { Offer } from '../tools/offer.js';
import { readCalls } from '../tools/requested-call.js';
import type { CallReport, ToolRunner } from '../tools/tool-runner.js';
import type { History } from './history.js';
import { systemMessage } from './system-message.js';

const NO_ANSWER = 'I could not finish this within the tool calls that one message allows.';

export type TurnEvent =
  | { type: 'start'; traceId: string }
  | { type: 'text'; text: string }
  | { type: 'retry' }
  | { type: 'tool_call'; id: string; name: string; arguments: JsonObject }
  | ({ type: 'tool_result' } & CallReport);

export interface Ending {
  content: string;
  finishReason: 'stop' | 'length' | 'content_filter' | 'round_limit' | 'return_direct';
}

export interface TurnParts {
  model: Model;
  offer: Offer;
  tools: ToolRunner;
  settings: Pick<Settings, 'chatMaxRounds' | 'chatInstructions'>;
  history: History;
  signal: AbortSignal;
  trace: TraceContext;
  chatId: string;
  /** Given if the caller watches the turn as it happens. */
  emit: ((event: TurnEvent) => void) | undefined;
}

/** The loop from one message of a user to its answer. */
export class Turn {
  /** This turn's own. Whenever `run` ends, each tool call in it is followed by its result. */
  readonly messages: Message[];
  readonly toolCalls: CallReport[] = [];
  readonly usage: Usage = { inputTokens: 0, outputTokens: 0 };
  private readonly callIds = new Set<string>();

  constructor(
    question: string,
    private readonly parts: TurnParts,
  ) {
    this.messages = [{ role: 'user', content: question }];
  }

  async run(): Promise<Ending> {
    for (let round = 0; round < this.parts.settings.chatMaxRounds; round++) {
      const reply = await this.askWithinContext(false);
      if (!reply.message.tool_calls) return this.endWith(reply, 'stop');

      const direct = (await this.runTools(reply)).filter(({ returnDirect }) => returnDirect);
      if (direct.length > 0) return this.answerWith(direct);
    }
    return this.endWith(await this.askWithinContext(true), 'round_limit');
  }

  /** A turn that fails is not stored, so a memory that outgrew the model would otherwise end its chat for good. */
  private async askWithinContext(outOfRounds: boolean): Promise<ModelReply> {
    for (;;) {
      try {
        return await this.askModel(outOfRounds);
      } catch (error) {
        const tooLong = error instanceof ChatError && error.code === 'CONTEXT_TOO_LONG';
        if (!tooLong || !this.parts.history.halve()) throw error;
      }
    }
  }

  private async askModel(outOfRounds: boolean): Promise<ModelReply> {
    const { model, offer, settings, history, signal, trace, chatId, emit } = this.parts;
    const conversation = history.followedBy(this.messages);
    const reply = await model.complete({
      messages: [systemMessage(settings.chatInstructions, offer.instructions, outOfRounds), ...conversation],
      // Not `tool_choice: "none"`, which Ollama ignores.
      tools: outOfRounds ? [] : offer.functions(conversation),
      stream: emit !== undefined,
      signal,
      trace,
      chatId,
      onText: (text) => emit?.({ type: 'text', text }),
      onRetry: () => emit?.({ type: 'retry' }),
    });
    this.usage.inputTokens += reply.usage?.inputTokens ?? 0;
    this.usage.outputTokens += reply.usage?.outputTokens ?? 0;
    return reply;
  }

  private async runTools({ message, finishReason }: ModelReply): Promise<CallReport[]> {
    const { tools, signal, emit } = this.parts;
    const calls = readCalls(message.tool_calls ?? [], this.callIds, isCutShort(finishReason));
    for (const { id, name, arguments: args } of calls)
      emit?.({ type: 'tool_call', id, name, arguments: args });

    const reports = await tools.runRound(calls, (report) => emit?.({ type: 'tool_result', ...report }));
    this.messages.push({ ...message, tool_calls: calls.map(({ echo }) => echo) });
    for (const report of reports) {
      this.toolCalls.push(report);
      this.messages.push({ role: 'tool', tool_call_id: report.id, content: report.result });
    }

    signal.throwIfAborted();
    if (tools.refusal) throw tools.refusal;
    return reports;
  }

  /** Some servers let a model call tools although none was offered. Past the last round, those are not run. */
  private endWith({ message, finishReason }: ModelReply, reason: 'stop' | 'round_limit'): Ending {
    const { tool_calls: _notRun, ...answer } = message;
    if (answer.content.trim() === '') {
      answer.content = NO_ANSWER;
      this.parts.emit?.({ type: 'text', text: NO_ANSWER });
    }
    this.messages.push(answer);
    return { content: answer.content, finishReason: isCutShort(finishReason) ? finishReason : reason };
  }

  private answerWith(reports: CallReport[]): Ending {
    const content = reports
      .filter(({ repeated }) => !repeated)
      .map(({ result }) => result)
      .join('\n\n');
    this.parts.emit?.({ type: 'text', text: content });
    this.messages.push(closingMessage(content, this.messages));
    return { content, finishReason: 'return_direct' };
  }
}
