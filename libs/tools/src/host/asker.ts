import {
  type Ability,
  type Answer,
  DEFAULT_ASKING_MS,
  type JsonObject,
  MAX_ASKING_BYTES,
  parseJson,
  type Question,
} from '#contract';
import type { AskOptions } from '../author/asking.js';
import { QuestionError } from '../author/tool-error.js';
import { MAX_TIMEOUT_MS } from './definition.js';
import { nativeNumbers, writeJson } from './numbers.js';

const MAX_QUESTIONS = 100;
const MAX_OPEN_QUESTIONS = 16;
const NOBODY =
  'There is nobody to ask. A tool can ask only if it has the option "asks", and an agent calls it directly.';

/** Whoever a call's questions go to, in a worker or in a test. */
export interface Respondent {
  readonly abilities: readonly Ability[];
  /** It never throws. */
  ask(question: Question, waitMs: number): Promise<Answer>;
  detach(): Promise<void>;
}

type Kind = 'elicitation' | 'sampling' | 'roots';

/** It brings in the MCP SDK, which a worker whose tools never ask can do without. */
let loading: Promise<typeof import('./questions.js')> | undefined;

/** Checks and bounds one call's questions, and checks their answers. */
export class Asker {
  private readonly open = new Set<string>();
  private asked = 0;

  constructor(private readonly respondent: Respondent | undefined) {}

  can(ability: Ability): boolean {
    return this.respondent?.abilities.includes(ability) ?? false;
  }

  ask<Value>(kind: Kind, params: object, options: AskOptions = {}): Promise<Value> {
    const answer = this.put(kind, params, options);
    // A question that its tool no longer awaits must not end the process when it fails.
    answer.catch(() => {});
    return answer as Promise<Value>;
  }

  async detach(): Promise<void> {
    if (this.open.size > 0) throw new TypeError('A tool cannot detach while a question of its is open.');
    await this.respondent?.detach();
  }

  private async put(kind: Kind, params: object, options: AskOptions): Promise<unknown> {
    const { name = `question${this.asked + 1}`, timeoutMs = DEFAULT_ASKING_MS, ran } = options;
    if (typeof name !== 'string' || this.open.has(name))
      throw new TypeError("A question's name must be a string that no other open question has.");
    if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs > MAX_TIMEOUT_MS)
      throw new TypeError(`A question's timeoutMs must be a whole number from 1 to ${MAX_TIMEOUT_MS}.`);

    const refusal = (problem: string): QuestionError => new QuestionError(problem, { ran });
    const { respondent } = this;
    const json = writeJson(params);
    if (!respondent) throw refusal(NOBODY);
    if (Buffer.byteLength(json + name) > MAX_ASKING_BYTES)
      throw refusal(`The question is over the limit of ${MAX_ASKING_BYTES / 2 ** 20} MiB.`);
    if (++this.asked > MAX_QUESTIONS || this.open.size >= MAX_OPEN_QUESTIONS)
      throw refusal(`A call may ask ${MAX_QUESTIONS} questions, and ${MAX_OPEN_QUESTIONS} at a time.`);

    this.open.add(name);
    try {
      const questions = await (loading ??= import('./questions.js'));
      const prepared = questions[kind](parseJson(json) as JsonObject);
      const lacking = prepared.needs.find((ability) => !this.can(ability));
      if (lacking) throw refusal(`It needs "${lacking}", which the client does not offer to this call.`);

      const answer = await respondent.ask({ name, request: prepared.request }, timeoutMs);
      if ('problem' in answer) throw new QuestionError(answer.problem, { ran, code: answer.code });
      try {
        return prepared.read(nativeNumbers(answer.result));
      } catch (error) {
        throw error instanceof questions.Misfit
          ? refusal(`The answer does not fit: ${error.message}`)
          : error;
      }
    } finally {
      this.open.delete(name);
    }
  }
}
