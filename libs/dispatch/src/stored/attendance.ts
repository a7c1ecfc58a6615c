import DataLoader from 'dataloader';
import { type Answer, type Cancellation, MAX_ASKING_BYTES, type Question, stringifyJson } from '#contract';
import type { Runtime } from '#runtime';
import { type CallState, CallStates, Questions } from '#store';
import { ReadCache } from '../repeats/read-cache.js';
import { Bell } from './bell.js';

const TOO_LARGE: Answer = { problem: `The answer is over the limit of ${MAX_ASKING_BYTES / 2 ** 20} MiB.` };

interface OwnCall {
  gateway: string;
  id: string;
  owner: string;
}

/** The client's side of a call whose tool asks. Any edge can follow the call, show its questions and take the answers. */
export class Attendance {
  private readonly looks = new DataLoader(
    async (calls: readonly OwnCall[]) => {
      const states = await this.states.read(calls);
      return calls.map(({ id }) => states.get(id));
    },
    { cache: false, batchScheduleFn: setImmediate },
  );

  private constructor(
    private readonly states: CallStates,
    private readonly questions: Questions,
    private readonly bell: Bell,
    private readonly cache: ReadCache,
  ) {}

  static async open(runtime: Runtime): Promise<Attendance> {
    return new Attendance(
      await runtime.share(CallStates),
      await runtime.share(Questions),
      await runtime.share(Bell),
      await runtime.share(ReadCache),
    );
  }

  /** The call's state, now and after each change. Nothing means that the owner has no such call. */
  async *follow(call: OwnCall, wait: Cancellation): AsyncGenerator<CallState | 'unreachable' | undefined> {
    for await (const _ of this.bell.turns(call.id, wait)) {
      const state = await this.looks.load(call).catch(() => 'unreachable' as const);
      this.cache.forget(call.owner);
      yield state === 'unreachable' || state?.owner === call.owner ? state : undefined;
    }
  }

  /** `ids` are from a state that was found to be the caller's own. */
  read(ids: readonly string[]): Promise<Map<string, Question>> {
    return this.questions.read(ids);
  }

  /** One for a question that is not open, or not the owner's, is ignored. */
  async answer(owner: string, answers: readonly (readonly [id: string, Answer])[]): Promise<void> {
    if (answers.length === 0) return;
    const bounded = answers.map(
      ([id, answer]) =>
        [id, Buffer.byteLength(stringifyJson(answer)) > MAX_ASKING_BYTES ? TOO_LARGE : answer] as const,
    );
    for (const callId of await this.questions.answer(owner, bounded)) this.bell.ring(callId);
  }
}
