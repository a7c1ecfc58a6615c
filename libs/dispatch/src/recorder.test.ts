import { pino } from 'pino';
import { expect, it, vi } from 'vitest';
import { fail, type Outcome } from '#contract';
import { newTraceContext, type Runtime } from '#runtime';
import type { CallRequest } from './call-request.js';
import { Recorder } from './recorder.js';

/** What the call's span and its `send` span were ended with. */
async function endings(tool: { readOnly: boolean } | undefined, outcome: Outcome, rejected?: true) {
  const [call, send] = [vi.fn(), vi.fn()];
  const recorder = await Recorder.open({
    log: pino({ level: 'silent' }),
    share: async () => ({ record() {}, of: () => ({ count() {} }) }),
    tracing: async () => ({
      start: () => ({ ...newTraceContext(), end: call }),
      startMessaging: () => ({ ...newTraceContext(), end: send }),
    }),
  } as unknown as Runtime);
  const request = { snapshot: { gateway: { id: 'g' } }, context: { caller: {} }, name: 't', receivedAt: 0 };

  const recording = recorder.begin(request as CallRequest, tool);
  if (tool) recorder.sending(recording, 'queue');
  recorder.end({ ...recording, rejected }, outcome, {});
  return { call: call.mock.lastCall, send: send.mock.lastCall };
}

it("gives the span of an unknown tool JSON-RPC's code", async () => {
  const { call } = await endings(undefined, fail('TOOL_NOT_FOUND', 'No such tool.'), true);
  expect(call).toMatchObject(['-32602', { 'rpc.response.status_code': '-32602' }]);
});

it.each([
  ['OVERLOADED', 'OVERLOADED'],
  ['UPSTREAM_ERROR', undefined],
] as const)('ends the send span of a call that fails as %s with the error %s', async (code, errorType) => {
  const { call, send } = await endings({ readOnly: true }, fail(code, 'It failed.'));

  expect(send).toEqual([errorType]);
  expect(call).toMatchObject(['tool_error', { 'rpc.response.status_code': undefined }]);
});
