import {
  DEFAULT_APPROVAL_SECONDS,
  DEFAULT_MAX_WAITING,
  fail,
  isCallId,
  microsSince,
  type Outcome,
  pend,
  type Reply,
  succeed,
  type ToolCall,
} from '#contract';
import type { Tool } from '#policy';
import type { Runtime } from '#runtime';
import { type Backlog, type CallState, CallStates, type Decision, Outbox } from '#store';
import type { CallRequest } from '../call-request.js';
import { ReadCache } from '../repeats/read-cache.js';
import { Snapshots } from '../snapshots.js';
import { Sweeper } from './sweeper.js';

/** An accepted call cannot be turned away later, so a full backlog still takes this share from each other caller. */
const NEWCOMER_SHARE = 1 / 10;

/** A decision that the call's state does not allow. The message is for the operator. */
export class DecisionRefused extends Error {}

/** Calls that outlive their request: long ones, those that ask or need approval, and writes whose outcome is unknown. */
export class StoredCalls {
  private constructor(
    private readonly outbox: Outbox,
    private readonly states: CallStates,
    private readonly sweeper: Sweeper,
    private readonly snapshots: Snapshots,
    private readonly cache: ReadCache,
  ) {}

  static async open(runtime: Runtime): Promise<StoredCalls> {
    return new StoredCalls(
      await runtime.share(Outbox),
      await runtime.share(CallStates),
      await runtime.share(Sweeper),
      await runtime.share(Snapshots),
      await runtime.share(ReadCache),
    );
  }

  /** The call is answered as pending only once it is stored. */
  async accept(
    sent: ToolCall,
    tool: Tool,
    queue: string,
    needsApproval: boolean,
    { receivedAt, client }: CallRequest,
  ): Promise<Reply> {
    const maxWaiting = tool.upstream?.settings.maxWaiting ?? DEFAULT_MAX_WAITING;
    const hasRoom = ({ all, own }: Backlog): boolean =>
      all < (own < maxWaiting * NEWCOMER_SHARE ? 2 * maxWaiting : maxWaiting);

    const attended = client && !needsApproval && !tool.longRunning;
    const stored = { approvedRevision: needsApproval ? tool.record.revision : undefined, client, attended };
    const call = {
      ...sent,
      stored,
      progress: attended && sent.progress,
      edgeMicros: microsSince(receivedAt),
    };
    const status = needsApproval ? 'awaiting' : 'queued';
    const waitMs = needsApproval
      ? (tool.record.rules.approvalSeconds ?? DEFAULT_APPROVAL_SECONDS) * 1000
      : tool.timeoutMs;

    const result = await this.outbox.add(call, { queue, status, waitMs }, hasRoom);
    if (result !== 'stored') return { outcome: notStored(result, call.id) };
    if (!needsApproval) this.sweeper.hurry();
    return { outcome: pend(call.id, needsApproval), ledger: 'recorded' };
  }

  /** Another owner's call is as absent as one that never was. */
  async stateOf(gateway: string, id: string, owner: string): Promise<CallState | undefined> {
    const state = isCallId(id) ? await this.states.find(gateway, id) : undefined;
    this.cache.forget(owner);
    return state?.owner === owner ? state : undefined;
  }

  /** A call that has not started never will. One that runs is told to stop, and ends as its worker finds. */
  async cancel(gateway: string, id: string, owner: string): Promise<CallState | undefined> {
    if (!isCallId(id)) return undefined;
    await this.outbox.cancel(gateway, id, owner);
    await this.sweeper.giveUp();
    return this.stateOf(gateway, id, owner);
  }

  /** The approval is for the tool as it was when the call was made. The worker checks that again, with the policy. */
  async approve(gateway: string, id: string, decision: Decision): Promise<void> {
    const call = await this.outbox.find(gateway, id);
    if (!call || (await this.states.find(gateway, id))?.status !== 'awaiting') throw notAwaiting();

    await this.snapshots.refresh();
    const tool = this.snapshots.get(gateway)?.catalog.tools.find(({ record }) => record.id === call.toolId);
    if (!tool || tool.record.revision !== call.stored?.approvedRevision) {
      const outcome = fail('APPROVAL_EXPIRED', 'The tool was changed while the call awaited approval.');
      await this.outbox.conclude(gateway, id, 'awaiting', decision, outcome);
      throw new DecisionRefused(
        'The tool was changed after this call was made, so the call has been ended unrun.',
      );
    }
    if (!(await this.outbox.approve(gateway, id, decision, tool.timeoutMs))) throw notAwaiting();
    this.sweeper.hurry();
  }

  async deny(gateway: string, id: string, decision: Decision): Promise<void> {
    const outcome = fail('APPROVAL_DENIED', withNote('An operator denied the call.', decision));
    if (!(await this.outbox.conclude(gateway, id, 'awaiting', decision, outcome))) throw notAwaiting();
  }

  /** Records what an operator has found out about a write. If it did not run, its idempotency key is free again. */
  async settle(gateway: string, id: string, ran: boolean, decision: Decision): Promise<void> {
    const outcome = ran
      ? succeed(withNote('An operator has confirmed that the call took effect.', decision))
      : fail('NOT_STARTED', withNote('An operator has confirmed that the call had no effect.', decision));
    if (!(await this.outbox.conclude(gateway, id, 'unknown', decision, outcome))) {
      throw new DecisionRefused(
        "Only a call whose outcome is unknown can be settled, and this one's is not.",
      );
    }
  }
}

function notStored(why: 'full' | 'unavailable' | 'unknown', callId: string): Outcome {
  if (why === 'full') return fail('OVERLOADED', 'Too many calls are waiting for this tool.');
  if (why === 'unavailable') {
    return fail('NOT_STARTED', 'The record of calls cannot be reached, so the call cannot be stored.');
  }
  const lookUp = `Later, getResult with ${JSON.stringify({ callId })} will tell.`;
  return fail('OUTCOME_UNKNOWN', `The call may or may not have been stored. ${lookUp}`);
}

function notAwaiting(): DecisionRefused {
  return new DecisionRefused(
    'The call does not await approval: it was decided or cancelled, or has expired.',
  );
}

function withNote(text: string, { note }: Decision): string {
  return note ? `${text} Their note: ${note}` : text;
}
