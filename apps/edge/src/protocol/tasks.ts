import { type InputRequests, INTERNAL_ERROR, ProtocolError } from '@modelcontextprotocol/server';
import { type DetailedTask, type Task, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import {
  isJsonObject,
  type Json,
  type JsonObject,
  type Outcome,
  pendingIdOf,
  type Question,
  stringifyJson,
  stringifyPlain,
} from '#contract';
import type { Attendance, StoredCalls } from '#dispatch';
import { timeOfCallId } from '#runtime';
import { type CallState, KEPT_HOURS } from '#store';
import type { Access } from '../auth/authenticator.js';
import { missingCapabilities, TASKS } from './capabilities.js';
import type { CallMessage } from './direct-call.js';
import type { RpcError } from './results.js';

const POLL_INTERVAL_MS = 1000;

/** The MCP tasks extension for one request. A task is a stored call, under the same id, so any edge knows it. */
export class Tasks {
  readonly extension: TasksExtension;
  private structuredContent: JsonObject | undefined;

  constructor({ snapshot, context: { owner } }: Access, calls: StoredCalls, attendance: Attendance) {
    const gateway = snapshot.gateway.id;
    const find = (id: string): Promise<CallState | undefined> =>
      calls.stateOf(gateway, id, owner).catch(away);
    this.extension = new TasksExtension({
      create: () => Promise.reject(new Error('Only the dispatcher makes a task, by storing a call.')),
      get: async (id) => {
        const state = await find(id);
        this.structuredContent = state?.outcome?.structuredContent;
        return state && taskOf(id, state, await attendance.read(state.questions).catch(away));
      },
      // A question's key is its id. Answers that nobody waits for are to be ignored.
      update: async (id, responses) => {
        const state = await find(id);
        const answered = state?.questions.filter((key) => Object.hasOwn(responses, key)) ?? [];
        const answers = answered.map((key) => [key, { result: responses[key] as Json }] as const);
        await attendance.answer(owner, answers).catch(away);
        return state !== undefined;
      },
      cancel: async (id) => (await calls.cancel(gateway, id, owner).catch(away)) !== undefined,
    });
  }

  /** The SDK writes a long number as a string, and a task's result is to be just what the call would have given. */
  async withExactNumbers(reply: Response): Promise<Response> {
    const { structuredContent } = this;
    if (!structuredContent || stringifyPlain(structuredContent) !== undefined) return reply;
    const answer = (await reply.json()) as { result?: { result?: JsonObject } };
    if (answer.result?.result) answer.result.result.structuredContent = structuredContent;
    return new Response(stringifyJson(answer), reply);
  }
}

/** No news of tasks is sent, but a client that asks for it without the extension is owed this error. */
export function undeclaredTaskFilter(body: Json): RpcError | undefined {
  if (!isJsonObject(body) || body.method !== 'subscriptions/listen' || !isJsonObject(body.params))
    return undefined;
  const { notifications, _meta } = body.params;
  const asks = isJsonObject(notifications) && notifications.taskIds !== undefined;
  return asks && isJsonObject(_meta) ? missingCapabilities(TASKS, _meta) : undefined;
}

/** What stands in for a pending result, if the request declares the extension. `getResult` answers for itself. */
export function newTask({ name, meta }: CallMessage, outcome: Outcome): Task | undefined {
  const taskId = pendingIdOf(outcome);
  if (!taskId || name === 'getResult' || missingCapabilities(TASKS, meta)) return undefined;

  const createdAt = new Date(timeOfCallId(taskId)).toISOString();
  return {
    taskId,
    status: 'working',
    statusMessage: textOf(outcome).split('\n')[0],
    createdAt,
    lastUpdatedAt: createdAt,
    ttlMs: null,
    pollIntervalMs: POLL_INTERVAL_MS,
  };
}

/** A failure that a tool or the gateway reports is a result like any other. Only a tool that crashed makes a task `failed`. */
function taskOf(
  taskId: string,
  { status, startedAt, changedAt, outcome }: CallState,
  questions: Map<string, Question>,
): DetailedTask {
  const times = { taskId, createdAt: startedAt.toISOString(), lastUpdatedAt: changedAt.toISOString() };
  if (!outcome) {
    const open = { ...times, ttlMs: null, pollIntervalMs: POLL_INTERVAL_MS };
    if (questions.size > 0) {
      const inputRequests = Object.fromEntries([...questions].map(([id, { request }]) => [id, request]));
      return { ...open, status: 'input_required', inputRequests: inputRequests as InputRequests };
    }
    const statusMessage =
      status === 'awaiting' ? 'The call waits for a person to approve it.' : `The call is ${status}.`;
    return { ...open, status: 'working', statusMessage };
  }

  const { content, structuredContent, failure, meta } = outcome;
  const ended = { ...times, ttlMs: changedAt.getTime() - startedAt.getTime() + KEPT_HOURS * 3600_000 };
  const _meta = failure ? { ...meta, 'toolgate/failure': failure } : meta;
  if (failure?.code === 'CANCELLED') {
    // A cancelled task has no result, and must still say whether the tool ran.
    const cancelled = { ...ended, status: 'cancelled', statusMessage: textOf(outcome), _meta } as const;
    return cancelled;
  }
  if (meta?.['toolgate/fault']) {
    const message = textOf(outcome);
    const error = { code: INTERNAL_ERROR, message, data: _meta };
    return { ...ended, status: 'failed', statusMessage: message, error };
  }
  return {
    ...ended,
    status: 'completed',
    result: { content, structuredContent, isError: failure && true, _meta },
  };
}

function textOf({ content: [first] }: Outcome): string {
  return first?.type === 'text' ? first.text : '';
}

function away(): never {
  throw new ProtocolError(INTERNAL_ERROR, 'The record of calls cannot be reached. Ask again in a moment.');
}
