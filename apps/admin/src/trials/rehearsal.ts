import { fail, type Outcome } from '#contract';
import type { CallRequest } from '#dispatch';
import { RequestRefusal, Upstream } from '#forwarding';
import { Refusal } from '#policy';
import { type Sealer, type TraceContext, traceIdOf } from '#runtime';
import { credentialsOf } from '../upstreams/credentials.js';
import type { TrialReply } from './trial.dto.js';

export type TrialRequest = CallRequest & { callId: string; trace: TraceContext };
type Rehearsal = Omit<TrialReply, 'callId'>;

/** Takes a call through the policy and the request builder, and sends nothing. */
export async function rehearse(call: TrialRequest, sealer: Sealer): Promise<Rehearsal> {
  const { snapshot, context, callId, trace } = call;
  const tool = snapshot.catalog.find(call.name, context);
  if (tool instanceof Refusal) return refused(tool.outcome, tool.reason);

  const { caller } = context;
  const scope = { caller, gateway: snapshot.gateway.id, callId, traceId: traceIdOf(trace) };
  const prepared = tool.prepare(call.arguments, scope);
  if (prepared instanceof Refusal) return refused(prepared.outcome, prepared.reason);

  const allowed = { request: null, result: null, reason: null, needsApproval: prepared.needsApproval };
  const { operation } = tool.record;
  if (!operation || !tool.upstream) return allowed;

  const upstream = new Upstream(tool.upstream.settings, credentialsOf(sealer, tool.upstream));
  try {
    return { ...allowed, request: upstream.preview(operation, { ...prepared, ...trace, caller }) };
  } catch (error) {
    if (!(error instanceof RequestRefusal)) throw error;
    return refused(fail(error.code, error.message, 'no'), undefined);
  } finally {
    await upstream.close();
  }
}

function refused(result: Outcome, reason: string | undefined): Rehearsal {
  return { request: null, result, reason: reason ?? null, needsApproval: false };
}
