import { hash } from 'node:crypto';
import { canonicalJson, type JsonObject } from '#contract';
import type { Attendance } from '#dispatch';
import type { Sealer } from '#runtime';
import type { OpenCall } from '../protocol/open-call.js';
import type { InputRequired } from '../protocol/results.js';

/** The stored call that a request waits on. Sealed, it is the `requestState`. */
export interface Thread {
  callId: string;
  deadline: number;
  /** The questions that the client was last shown, which are all that its answers can be for. */
  shown?: readonly string[];
}

/** On 2026-07-28, questions are the request's result, and the client makes the request again with the answers. */
export class RoundTrip {
  constructor(
    private readonly call: OpenCall,
    private readonly thread: Thread,
    private readonly attendance: Attendance,
    private readonly sealer: Sealer,
  ) {}

  /** Nothing, unless the state was made for this owner, tool and arguments. */
  static resume(call: OpenCall, requestState: string, sealer: Sealer): Thread | undefined {
    try {
      const opened = sealer.open(Buffer.from(requestState, 'base64url'));
      const { boundTo, ...thread } = JSON.parse(opened) as Thread & { boundTo: string };
      return boundTo === bindingOf(call) ? thread : undefined;
    } catch {
      return undefined;
    }
  }

  /** Hands over the answers that the request brought. If it has none for the open questions, those are its result. */
  async show(ids: readonly string[]): Promise<InputRequired | undefined> {
    const questions = [...(await this.attendance.read(ids))];
    if (questions.length === 0) return undefined;

    const { exchange, message } = this.call;
    const responses: JsonObject = message.retry?.responses ?? {};
    const shown = (this.thread.shown ??= ids);
    const answers = questions
      .filter(([id, { name }]) => shown.includes(id) && Object.hasOwn(responses, name))
      .map(([id, { name }]) => [id, { result: responses[name]! }] as const);
    await this.attendance.answer(exchange.access.context.owner, answers);
    if (answers.length > 0) return undefined;

    const state = { ...this.thread, shown: ids, boundTo: bindingOf(this.call) };
    return {
      inputRequests: Object.fromEntries(questions.map(([, { name, request }]) => [name, request])),
      requestState: this.sealer.seal(JSON.stringify(state)).toString('base64url'),
    };
  }
}

function bindingOf({ exchange, message }: OpenCall): string {
  const request = [exchange.access.context.owner, message.name, message.arguments];
  return hash('sha256', canonicalJson(request), 'base64url');
}
