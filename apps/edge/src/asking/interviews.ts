import { Injectable } from '@nestjs/common';
import { type Cancellation, fail, type Json, type Outcome, pend, pendingIdOf } from '#contract';
import { Attendance, type CallRequest, Dispatcher, Recorder, StoredCalls, waitsNoLonger } from '#dispatch';
import type { Tool } from '#policy';
import { newCallId, Runtime, timeOfCallId } from '#runtime';
import { HttpError, SERVER_ERROR } from '../http-error.js';
import { toolNameOf } from '../protocol/direct-call.js';
import type { Exchange } from '../protocol/exchange.js';
import type { OpenCall } from '../protocol/open-call.js';
import type { RequestResult } from '../protocol/results.js';
import { ClientWishes } from './client-wishes.js';
import { FollowUps, TOO_MANY } from './follow-ups.js';
import { Reports } from './reports.js';
import { RoundTrip, type Thread } from './round-trips.js';
import { Seats } from './seats.js';
import { answersIn, ServerRequests } from './server-requests.js';

/** After the deadline, how long the call's row may take to say how it ended. */
const DEADLINE_GRACE_MS = 2000;

const AWAY = 'The record of calls cannot be reached';
const CANCELLED: RequestResult = { outcome: fail('CANCELLED', 'The call was cancelled.') };
const TOO_MANY_RETRIES: RequestResult = {
  outcome: fail('RATE_LIMITED', TOO_MANY.message),
  rejection: { kind: 'rate limit', message: TOO_MANY.message, retryAfterSeconds: 1 },
};
const WRONG_STATE = invalid(
  'The requestState is not that of a call of yours with this tool and these arguments.',
);
const NO_STATE = invalid(
  'inputResponses for a tool that writes need the requestState that came with the questions.',
);

/** Serves a request for a tool that asks. Its call is stored, and the request only follows it, so any edge can go on. */
@Injectable()
export class Interviews {
  private readonly seats = new Seats();

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly recorder: Recorder,
    private readonly storedCalls: StoredCalls,
    private readonly attendance: Attendance,
    private readonly wishes: ClientWishes,
    private readonly followUps: FollowUps,
    private readonly reports: Reports,
    private readonly runtime: Runtime,
  ) {}

  async start(call: OpenCall, request: CallRequest, tool: Tool): Promise<RequestResult> {
    // It may be a retry that has lost its state, and as a new call it would enter the tool's code again.
    if (call.message.retry && !tool.readOnly) return NO_STATE;
    const client = await this.wishes.clientOf(call).catch(() => undefined);
    if (!client) return { outcome: fail('NOT_STARTED', `${AWAY}, so the call cannot be stored.`) };

    const ownId = newCallId(Date.now());
    let followed: RequestResult | undefined;
    const attend = async (outcome: Outcome): Promise<Outcome> => {
      const callId = pendingIdOf(outcome);
      if (!callId) return outcome;
      const thread = { callId, deadline: timeOfCallId(callId) + tool.timeoutMs };
      // A repeat with an idempotency key follows the original, and its cancellation leaves that alone.
      followed = await this.follow(call, thread, callId === ownId);
      return followed.outcome;
    };
    const result = await this.dispatcher.call({ ...request, callId: ownId, client, attend });
    return followed ?? result;
  }

  /** A retry starts nothing. However often it is made, it finds the one call as that now stands. */
  async resume(call: OpenCall, request: CallRequest, requestState: string): Promise<RequestResult> {
    if (!this.followUps.admit(call.exchange.access)) return TOO_MANY_RETRIES;
    const thread = RoundTrip.resume(call, requestState, this.runtime.sealer);
    if (!thread) return WRONG_STATE;

    const name = toolNameOf(call.message)!;
    const tool = request.snapshot.catalog.named(name);
    const recording = this.recorder.begin({ ...request, name, callId: thread.callId }, tool);
    const result = await this.follow(call, thread, true);
    this.recorder.end(recording, result.outcome, { ledger: 'recorded' });
    return result;
  }

  /** Takes the JSON-RPC responses in a message from before 2026-07-28. */
  async takeAnswers({ access }: Exchange, body: Json): Promise<void> {
    const answers = answersIn(body);
    if (!answers.every(() => this.followUps.admit(access))) throw TOO_MANY;
    await this.attendance.answer(access.context.owner, answers).catch(() => {
      throw new HttpError(503, `${AWAY}. Send the answer again.`, SERVER_ERROR, { 'retry-after': '1' });
    });
  }

  private async follow(call: OpenCall, thread: Thread, mayCancel: boolean): Promise<RequestResult> {
    const { snapshot, context } = call.exchange.access;
    this.reports.subscribe(call, thread.callId);
    const result = await this.seats.hold(call, (wait) => this.watch(call, thread, wait));
    if (result || !call.reason) return result ?? { outcome: pend(thread.callId, false) };

    // If this fails, the call ends with its question's time.
    if (mayCancel)
      await this.storedCalls.cancel(snapshot.gateway.id, thread.callId, context.owner).catch(() => {});
    return CANCELLED;
  }

  /** Gives nothing if the request can wait no longer. */
  private async watch(
    call: OpenCall,
    thread: Thread,
    wait: Cancellation,
  ): Promise<RequestResult | undefined> {
    const { snapshot, context } = call.exchange.access;
    const own = { gateway: snapshot.gateway.id, id: thread.callId, owner: context.owner };
    const requests = call.message.stateless ? undefined : new ServerRequests(call, this.attendance);
    const way = requests ?? new RoundTrip(call, thread, this.attendance, this.runtime.sealer);

    for await (const state of this.attendance.follow(own, wait)) {
      if (!state) return WRONG_STATE;
      const stopping = waitsNoLonger(this.runtime);
      if (state !== 'unreachable') {
        if (!state.attended) return { outcome: pend(own.id, state.status === 'awaiting') };
        if (state.status === 'unknown') requests?.withdrawAll();
        if (state.outcome) return { outcome: state.outcome };

        const step = stopping && requests ? requests.refuse(state.questions) : way.show(state.questions);
        // After a failure, the next turn tries again.
        const inputRequired = await step.catch(() => undefined);
        if (inputRequired) return { outcome: pend(own.id, false), inputRequired };
      }
      // An edge that stops waits for a tool at work, as it does for any call, and for nothing else.
      if (stopping && (state === 'unreachable' || state.status !== 'running')) break;
      if (Date.now() > thread.deadline + DEADLINE_GRACE_MS) break;
    }
    requests?.withdrawAll();
    return undefined;
  }
}

function invalid(message: string): RequestResult {
  return { outcome: fail('INVALID_ARGUMENTS', message), rejection: { kind: 'invalid retry', message } };
}
