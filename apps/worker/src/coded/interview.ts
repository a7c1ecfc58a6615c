import { randomUUID } from 'node:crypto';
import DataLoader from 'dataloader';
import type { CallControl } from '#broker';
import { type Ability, type Answer, type AskedClient, Cancellation, type Question } from '#contract';
import { Bell, Snapshots, STOPPING, waitsNoLonger } from '#dispatch';
import type { Snapshot } from '#policy';
import type { Runtime } from '#runtime';
import { type NewQuestion, Outbox, Questions } from '#store';
import type { Respondent } from '#tools';
import type { Slots } from '../slots/slots.js';

const NOT_PUT: Answer = { problem: 'The question could not be put to the client.' };
const TOO_LATE: Answer = { problem: 'Nobody answered in time.', code: 'TIMEOUT' };
const CANCELLED: Answer = { problem: 'The call was cancelled.', code: 'CANCELLED' };
const DENIED: Answer = { problem: 'The caller may no longer make this call.', code: 'DENIED' };

/** What all of a worker's interviews share. */
export class InterviewServices {
  /** One query serves all the questions that wait. */
  readonly answers = new DataLoader(
    async (ids: readonly string[]) => {
      const answers = await this.questions.answersTo(ids);
      return ids.map((id) => answers.get(id));
    },
    { cache: false, batchScheduleFn: setImmediate },
  );

  private constructor(
    readonly runtime: Runtime,
    readonly snapshots: Snapshots,
    readonly questions: Questions,
    readonly outbox: Outbox,
    readonly bell: Bell,
  ) {}

  static async open(runtime: Runtime): Promise<InterviewServices> {
    return new InterviewServices(
      runtime,
      await runtime.share(Snapshots),
      await runtime.share(Questions),
      await runtime.share(Outbox),
      await runtime.share(Bell),
    );
  }
}

/**
 * The worker's side of a call whose tool asks. The tool stays where it is, on a promise, so no answer and no retry
 * enters its code again. While it waits it holds no slot.
 */
export class Interview implements Respondent {
  abilities: readonly Ability[];
  private readonly waits = new Set<Cancellation>();
  private asked = 0;
  private ended: Answer | undefined;
  private allowedBy: Snapshot | undefined;
  /** Questions that are asked together reach the client together. */
  private readonly adding = new DataLoader(
    async (asked: readonly NewQuestion[]) => {
      const { gateway, id } = this.control.call;
      const added = await this.services.questions.add({ gateway, id, tasks: this.client.tasks }, asked);
      this.services.bell.ring(id);
      return asked.map(() => added);
    },
    { cache: false, batchScheduleFn: setImmediate },
  );

  constructor(
    private readonly services: InterviewServices,
    private readonly client: AskedClient,
    private readonly control: CallControl,
    private readonly slots: Slots,
    private readonly isAllowed: (snapshot: Snapshot) => boolean,
  ) {
    this.abilities = control.call.stored?.attended || client.tasks ? client.abilities : [];
    control.onCancel((reason) => this.end(reason === 'deadline' ? TOO_LATE : CANCELLED));
  }

  async ask(question: Question, waitMs: number): Promise<Answer> {
    this.review();
    if (this.ended) return this.ended;
    const asked = { id: randomUUID(), place: this.asked++, waitMs, question };
    const wait = new Cancellation();
    const timer = setTimeout(() => wait.cancel('deadline'), waitMs);
    // It does not wait for a database that has gone silent.
    const givenUp = new Promise<undefined>((resolve) => wait.onCancel(() => resolve(undefined)));

    if (this.waits.add(wait).size === 1) this.slots.lend();
    const answer = await Promise.race([this.awaitAnswer(asked, wait), givenUp]);
    clearTimeout(timer);
    this.stopWaiting(wait);

    if (!answer) this.control.report({ withdrawn: asked.id });
    return answer ?? this.ended ?? TOO_LATE;
  }

  async detach(): Promise<void> {
    if (this.ended) return;
    const { gateway, id } = this.control.call;
    await this.services.outbox.detach(gateway, id);
    if (!this.client.tasks) this.abilities = [];
    // No request is left to hear its reports.
    this.control.call.stored!.attended = false;
    this.services.bell.ring(id);
  }

  /** Afterwards the call has its slot again, for its runner to release. */
  end(why: Answer = CANCELLED): void {
    this.ended ??= why;
    for (const wait of this.waits) this.stopWaiting(wait);
  }

  /** A wait can outlast the caller's right to the call, or this process. */
  private review(): void {
    const { runtime, snapshots } = this.services;
    const snapshot = snapshots.get(this.control.call.gateway);
    if (snapshot && (snapshot === this.allowedBy || this.isAllowed(snapshot))) this.allowedBy = snapshot;
    else this.end(DENIED);
    if (waitsNoLonger(runtime)) this.end(STOPPING);
  }

  private stopWaiting(wait: Cancellation): void {
    wait.cancel('cancelled');
    if (this.waits.delete(wait) && this.waits.size === 0) this.slots.takeBack();
  }

  private async awaitAnswer(asked: NewQuestion, wait: Cancellation): Promise<Answer | undefined> {
    const { questions, answers, bell, snapshots } = this.services;
    try {
      if (!(await this.adding.load(asked).catch(() => false))) return NOT_PUT;
      for await (const _ of bell.turns(this.control.call.id, wait)) {
        const answer = await answers.load(asked.id).catch(() => undefined);
        if (answer) await snapshots.refresh();
        this.review();
        if (answer && !wait.reason) return answer;
      }
      return undefined;
    } finally {
      // If this fails, the row expires.
      questions.remove(asked.id).catch(() => {});
    }
  }
}
