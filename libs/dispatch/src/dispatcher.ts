import { fail, type Outcome, type Reply } from '#contract';
import { Refusal, refuseNesting, type Tool } from '#policy';
import { messageOf, type Runtime } from '#runtime';
import { type CallFacts, Payloads } from '#store';
import { type CheckedBuiltIn, openBuiltIns } from './built-in/built-ins.js';
import { INVOKE_TOOL, unwrapInvocation } from './built-in/invoke-tool.js';
import type { CallRequest, CallResult } from './call-request.js';
import { RateLimiter } from './rate/rate-limiter.js';
import { Recorder, type Recording } from './recorder.js';
import { Router } from './router.js';

/** The one way in for a call, whichever transport or tool it comes from. */
export class Dispatcher {
  private constructor(
    private readonly builtIns: Map<string, CheckedBuiltIn>,
    private readonly limiter: RateLimiter,
    private readonly router: Router,
    private readonly recorder: Recorder,
    private readonly payloads: Payloads,
  ) {}

  static async open(runtime: Runtime): Promise<Dispatcher> {
    return new Dispatcher(
      await openBuiltIns(runtime),
      await runtime.share(RateLimiter),
      await runtime.share(Router),
      await runtime.share(Recorder),
      await runtime.share(Payloads),
    );
  }

  call(request: CallRequest): Promise<CallResult> {
    return this.dispatch(request, false);
  }

  private dispatch(sent: CallRequest, invoked: boolean): Promise<CallResult> {
    const request = withoutRoutingArguments(sent);
    if (request instanceof Refusal) return this.refuseUnknown(sent, request, invoked);
    if (request.name === INVOKE_TOOL.name) return this.invoke(request);

    const builtIn = this.builtIns.get(request.name);
    if (builtIn) return this.runBuiltIn(builtIn, request);

    const tool = request.snapshot.catalog.find(request.name, request.context);
    return tool instanceof Refusal ? this.refuseUnknown(request, tool, invoked) : this.run(tool, request);
  }

  private async run(tool: Tool, request: CallRequest): Promise<CallResult> {
    const recording = this.recorder.begin(request, tool);
    const { facts } = recording;

    const scope = {
      caller: request.context.caller,
      gateway: facts.gateway,
      callId: facts.id,
      traceId: facts.traceId,
    };
    const prepared = tool.prepare(request.arguments, scope);
    if (prepared instanceof Refusal) return this.refuse(recording, prepared);
    const refusal = request.parent && refuseNesting(request.parent, tool, prepared);
    if (refusal) return this.refuse(recording, refusal);

    const admission = this.admit(request);
    const waitMs = typeof admission === 'number' ? admission : await admission;
    if (waitMs > 0) return this.refuseOverLimit(recording, waitMs);

    const reply = await this.router.route({ tool, prepared, request, recording });
    return this.finish(recording, reply.outcome ?? (await this.storedOutcome(facts)), reply);
  }

  private async runBuiltIn(builtIn: CheckedBuiltIn, request: CallRequest): Promise<CallResult> {
    const recording = this.recorder.begin(request, builtIn);
    const checked = builtIn.checker.check(request.arguments);
    if ('problem' in checked) return this.finish(recording, fail('INVALID_ARGUMENTS', checked.problem), {});

    const waitMs = await this.admit(request);
    if (waitMs > 0) return this.refuseOverLimit(recording, waitMs);

    try {
      return this.finish(recording, await builtIn.tool.run(checked.arguments, request), {});
    } catch (error) {
      const outcome = fail('NOT_STARTED', 'The gateway cannot answer this just now.');
      return this.finish(recording, outcome, { reason: messageOf(error) });
    }
  }

  private async invoke(request: CallRequest): Promise<CallResult> {
    const inner = unwrapInvocation(request);
    if (inner instanceof Refusal) return this.refuse(this.recorder.begin(request, { readOnly: true }), inner);

    return this.dispatch(inner, true);
  }

  private admit({ rateLimit, context }: CallRequest): number | Promise<number> {
    return rateLimit ? this.limiter.admit(context.caller.id, rateLimit) : 0;
  }

  private async storedOutcome({ id, owner }: CallFacts): Promise<Outcome> {
    const payload = await this.payloads.get(id, owner).catch(() => undefined);
    if (payload && 'outcome' in payload) return payload.outcome;
    return fail('EXECUTION_ERROR', 'The tool ran, but its large result could not be fetched.', 'yes');
  }

  /** To `invokeTool`, or to a tool that calls another, a wrong name is a failure like any other. */
  private async refuseUnknown(request: CallRequest, refusal: Refusal, invoked: boolean): Promise<CallResult> {
    const recording = this.recorder.begin(request, undefined);
    if (invoked || request.name === INVOKE_TOOL.name || request.parent)
      return this.refuse(recording, refusal);

    const { outcome } = this.refuse({ ...recording, rejected: true }, refusal);
    return { outcome, rejection: { kind: 'unknown tool', message: refusal.detail } };
  }

  private refuseOverLimit(recording: Recording, waitMs: number): CallResult {
    const retryAfterSeconds = Math.ceil(waitMs / 1000);
    const message = `The rate limit is reached. More calls are allowed in ${retryAfterSeconds} s.`;
    const { outcome } = this.refuse(
      recording,
      new Refusal('RATE_LIMITED', message, 'The rate limit is reached.'),
    );
    return { outcome, rejection: { kind: 'rate limit', message, retryAfterSeconds } };
  }

  private refuse(recording: Recording, { outcome, reason }: Refusal): CallResult {
    return this.finish(recording, outcome, { reason });
  }

  private finish(recording: Recording, outcome: Outcome, reply: Reply): CallResult {
    this.recorder.end(recording, outcome, reply);
    return { outcome };
  }
}

/** `_toolGroup` narrows the caller's tools for this call. Neither it nor `_toolName` reaches a tool. */
function withoutRoutingArguments(request: CallRequest): CallRequest | Refusal {
  if (request.arguments._toolGroup === undefined && request.arguments._toolName === undefined) return request;

  const { _toolGroup: group, _toolName: _ignored, ...args } = request.arguments;
  if (group == null || group === '') return { ...request, arguments: args };
  const context = typeof group === 'string' && request.snapshot.catalog.narrow(request.context, group);
  if (context) return { ...request, context, arguments: args };

  const { toolName } = args;
  const name = request.name === INVOKE_TOOL.name && typeof toolName === 'string' ? toolName : request.name;
  return Refusal.unknownTool(name, '_toolGroup names a group that the caller does not hold.');
}
