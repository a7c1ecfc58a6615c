import { boundEarlierCalls, fail, type Reply, type ToolCall } from '#contract';
import type { PreparedCall, Tool } from '#policy';
import type { Runtime } from '#runtime';
import { Anteroom } from './anteroom.js';
import type { CallRequest } from './call-request.js';
import { Rescue } from './coded/rescue.js';
import { Courier } from './delivery/courier.js';
import { NO_WORKER } from './delivery/flight.js';
import { queueFor } from './queues.js';
import { Recorder, type Recording } from './recorder.js';
import { Idempotency } from './repeats/idempotency.js';
import { ReadCache } from './repeats/read-cache.js';
import { StoredCalls } from './stored/stored-calls.js';
import { revisionOf } from './tool-revision.js';

/** A call that the policy and the rate limit have let through. */
export interface AllowedCall {
  tool: Tool;
  prepared: PreparedCall;
  request: CallRequest;
  recording: Recording;
}

/** Chooses an allowed call's way: answered as the repeat that it is, stored to run later, or sent to a worker now. */
export class Router {
  private readonly anteroom = new Anteroom();

  private constructor(
    private readonly address: string,
    private readonly recorder: Recorder,
    private readonly courier: Courier,
    private readonly storedCalls: StoredCalls,
    private readonly idempotency: Idempotency,
    private readonly rescue: Rescue,
    private readonly cache: ReadCache,
  ) {}

  static async open(runtime: Runtime): Promise<Router> {
    return new Router(
      runtime.id,
      await runtime.share(Recorder),
      await runtime.share(Courier),
      await runtime.share(StoredCalls),
      await runtime.share(Idempotency),
      await runtime.share(Rescue),
      await runtime.share(ReadCache),
    );
  }

  route(allowed: AllowedCall): Promise<Reply> {
    const { tool, prepared, request, recording } = allowed;
    const stored = tool.longRunning || prepared.needsApproval || request.client !== undefined;
    if (tool.readOnly && !stored) {
      return tool.record.rules.cacheSeconds
        ? this.cache.through(tool, request, () => this.start(allowed, stored))
        : this.start(allowed, stored);
    }

    const reply =
      request.idempotencyKey == null
        ? this.start(allowed, stored)
        : this.idempotency.once(tool, request, recording.facts, () => this.start(allowed, stored));
    const routed = reply.finally(() => this.cache.forget(request.context.owner));
    const { attend } = request;
    return attend
      ? routed.then(async (first) => ({ ...first, outcome: await attend(first.outcome!) }))
      : routed;
  }

  private start(allowed: AllowedCall, stored: boolean): Promise<Reply> {
    const { tool, prepared, request, recording } = allowed;
    const { facts } = recording;
    if (tool.record.unavailable) return this.startIfServed(allowed, stored);
    if (stored) {
      const queue = queueFor(facts.gateway, tool, 'stored');
      this.recorder.sending(recording, queue);
      return this.anteroom.hold(request.bytes, () =>
        this.storedCalls.accept(this.envelope(allowed), tool, queue, prepared.needsApproval, request),
      );
    }

    const lane = this.courier.laneOf(facts.gateway, tool, depthOf(request));
    this.recorder.sending(recording, lane.queue);
    const call = this.envelope(allowed);
    const { receivedAt, bytes, onProgress, cancellation } = request;
    const alone = !tool.upstream || tool.upstream.settings.maxConcurrency !== undefined;
    return this.courier.deliver(
      tool,
      lane,
      { call, facts, receivedAt, bytes, alone, onProgress },
      cancellation,
    );
  }

  private async startIfServed(allowed: AllowedCall, stored: boolean): Promise<Reply> {
    const served = await this.rescue.lookAgain(allowed.recording.facts.gateway, allowed.tool);
    if (!served) return { outcome: fail('NOT_STARTED', NO_WORKER) };
    return this.start(
      { ...allowed, tool: served.tool, request: { ...allowed.request, snapshot: served.snapshot } },
      stored,
    );
  }

  private envelope({ tool, prepared, request, recording: { facts, trace } }: AllowedCall): ToolCall {
    return {
      id: facts.id,
      gateway: facts.gateway,
      revision: request.snapshot.gateway.revision,
      tool: tool.name,
      toolId: tool.record.id,
      toolRevision: revisionOf(tool),
      arguments: prepared.arguments,
      write: facts.write,
      context: request.context,
      depth: depthOf(request),
      earlierCalls:
        request.earlierCalls && !tool.upstream ? boundEarlierCalls(request.earlierCalls) : undefined,
      progress: request.onProgress && true,
      traceparent: trace.traceparent,
      tracestate: trace.tracestate,
      startedAt: facts.startedAt,
      deadline: Math.min(facts.startedAt + tool.timeoutMs, request.parent?.deadline ?? Infinity),
      edgeMicros: 0,
      replyTo: this.address,
      copies: 0,
      sentAt: 0,
    };
  }
}

function depthOf({ parent }: CallRequest): number | undefined {
  return parent && (parent.depth ?? 0) + 1;
}
