import { Injectable } from '@nestjs/common';
import { fail, type Json, pend, pendingIdOf } from '#contract';
import { Attendance, type CallRequest, Dispatcher, StoredCalls } from '#dispatch';
import type { Tool } from '#policy';
import { Runtime, timeOfCallId } from '#runtime';
import { HttpError, SERVER_ERROR } from '../http-error.js';
import type { Exchange } from '../protocol/exchange.js';
import type { OpenCall } from '../protocol/open-call.js';
import type { RequestResult } from '../protocol/results.js';
import { ClientWishes } from './client-wishes.js';
import { RoundTrip, type Thread } from './round-trips.js';
import { answersIn, ServerRequests } from './server-requests.js';

/** After the deadline, how long the call's row may take to say how it ended. */
const DEADLINE_GRACE_MS = 2000;

const AWAY = 'The record of calls cannot be reached';
const CANCELLED: RequestResult = { outcome: fail('CANCELLED', 'The call was cancelled.') };
const WRONG_STATE = invalid(
  'The requestState is not that of a call of yours with this tool and these arguments.',
);
const NO_STATE = invalid(
  'inputResponses for a tool that writes need the requestState that came with the questions.',
);

/** Serves a request for a tool that asks. Its call is stored, and the request only follows it, so any edge can go on. */
@Injectable()
export class Interviews {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly storedCalls: StoredCalls,
    private readonly attendance: Attendance,
    private readonly wishes: ClientWishes,
    private readonly runtime: Runtime,
  ) {}

  async start(call: OpenCall, request: CallRequest, tool: Tool): Promise<RequestResult> {
    // It may be a retry that has lost its state, and as a new call it would enter the tool's code again.
    if (call.message.retry && !tool.readOnly) return NO_STATE;
    const client = await this.wishes.clientOf(call).catch(() => undefined);
    if (!client) return { outcome: fail('NOT_STARTED', `${AWAY}, so the call cannot be stored.`) };

    const result = await this.dispatcher.call({ ...request, client });
    const callId = pendingIdOf(result.outcome);
    if (!callId) return result;
    // A repeat with an idempotency key follows the original, and its cancellation leaves that alone.
    const isOwn = callId === call.callId;
    return this.follow(call, { callId, deadline: timeOfCallId(callId) + tool.timeoutMs }, isOwn);
  }

  /** A retry starts nothing. However often it is made, it finds the one call as that now stands. */
  async resume(call: OpenCall, requestState: string): Promise<RequestResult> {
    const thread = RoundTrip.resume(call, requestState, this.runtime.sealer);
    return thread ? this.follow(call, thread, true) : WRONG_STATE;
  }

  /** Takes the JSON-RPC responses in a message from before 2026-07-28. */
  async takeAnswers({ access }: Exchange, body: Json): Promise<void> {
    await this.attendance.answer(access.context.owner, answersIn(body)).catch(() => {
      throw new HttpError(503, `${AWAY}. Send the answer again.`, SERVER_ERROR, { 'retry-after': '1' });
    });
  }

  private async follow(call: OpenCall, thread: Thread, mayCancel: boolean): Promise<RequestResult> {
    const { snapshot, context } = call.exchange.access;
    const own = { gateway: snapshot.gateway.id, id: thread.callId, owner: context.owner };
    const requests = call.message.stateless ? undefined : new ServerRequests(call, this.attendance);
    const way = requests ?? new RoundTrip(call, thread, this.attendance, this.runtime.sealer);
    call.callId = own.id;

    for await (const state of this.attendance.follow(own, call)) {
      if (!state) return WRONG_STATE;
      if (state !== 'unreachable') {
        if (!state.attended) return { outcome: pend(own.id, state.status === 'awaiting') };
        if (state.status === 'unknown') requests?.withdrawAll();
        if (state.outcome) return { outcome: state.outcome };

        // After a failure, the next turn tries again.
        const inputRequired = await way.show(state.questions).catch(() => undefined);
        if (inputRequired) return { outcome: pend(own.id, false), inputRequired };
      }
      if (Date.now() > thread.deadline + DEADLINE_GRACE_MS) return { outcome: pend(own.id, false) };
    }

    requests?.withdrawAll();
    // If this fails, the call ends with its question's time.
    if (mayCancel) await this.storedCalls.cancel(own.gateway, own.id, own.owner).catch(() => {});
    return CANCELLED;
  }
}

function invalid(message: string): RequestResult {
  return { outcome: fail('INVALID_ARGUMENTS', message), rejection: { kind: 'invalid retry', message } };
}
