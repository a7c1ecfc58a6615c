import { ASKS, type JsonObject, type Outcome, succeed, type ToolDefinition } from '#contract';
import type { Tool } from '#policy';
import type { CallRequest } from '../call-request.js';
import type { StoredCalls } from '../stored/stored-calls.js';
import type { BuiltInTool } from './built-in-tool.js';
import { CANNOT_TELL, NOT_FOUND } from './get-result.js';

export const CANCEL_PENDING_CALL: ToolDefinition = {
  name: 'cancelPendingCall',
  description:
    'Cancel a call that was answered as pending. One that has not started never will. One that is running is told to stop, but may already have had its effect.',
  inputSchema: {
    type: 'object',
    properties: { callId: { type: 'string', description: 'The callId that the pending result gave.' } },
    required: ['callId'],
  },
  readOnly: false,
};

/** Only a caller who has such a tool has anything to cancel. */
export function mayPend({ longRunning, record }: Tool): boolean {
  return longRunning || Boolean(record.rules.approval || record.definition.meta?.[ASKS]);
}

/** What `tasks/cancel` does, for clients that lack the tasks extension. */
export class CancelPendingCall implements BuiltInTool {
  readonly definition = CANCEL_PENDING_CALL;

  constructor(private readonly storedCalls: StoredCalls) {}

  run(args: JsonObject, request: CallRequest): Promise<Outcome> {
    return this.cancel(args.callId as string, request).catch(() => CANNOT_TELL);
  }

  private async cancel(callId: string, { snapshot, context }: CallRequest): Promise<Outcome> {
    const state = await this.storedCalls.cancel(snapshot.gateway.id, callId, context.owner);
    if (!state) return NOT_FOUND;

    const failure = state.outcome?.failure;
    if (failure?.code === 'CANCELLED' && failure.ran === 'no') {
      return succeed('The call is cancelled. It did not run.');
    }
    const news = state.outcome
      ? 'The call has ended.'
      : 'The call was told to stop, and may have had its effect.';
    return succeed(`${news} For its outcome, call getResult with ${JSON.stringify({ callId })}.`);
  }
}
