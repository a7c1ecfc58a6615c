import { randomBytes, randomUUID } from 'node:crypto';
import {
  ASKS,
  DEFAULT_GATEWAY,
  type EarlierCall,
  type Failure,
  type JsonObject,
  type LogMessage,
  type Outcome,
  type Progress,
} from '#contract';
import { type ListedTool, Refusal, refuseNesting, Tool } from '#policy';
import {
  asArguments,
  type CodedTool,
  createContext,
  outcomeOf,
  replyOf,
  runTool,
  type ToolReply,
  ToolSet,
} from '#tools';
import { checkDefinitions } from './check-definitions.js';
import { type TestClient, testRespondent } from './test-client.js';

export interface TestCall extends TestClient {
  caller?: { id?: string; groups?: string[]; attributes?: JsonObject };
  signal?: AbortSignal;
  earlierCalls?: EarlierCall[];
  /** Stand-ins for the tools that the tool calls, by name. The module's own tools need none. */
  tools?: Record<string, (args: never) => unknown>;
}

export interface TestResult<Value = unknown> extends ToolReply<Value> {
  failure: Failure | undefined;
  progress: Progress[];
  logs: LogMessage[];
  /** The exception that was masked, which a worker would have logged. */
  fault: unknown;
}

type Heard = Pick<TestResult, 'progress' | 'logs'>;

/** What a call and all the calls that it makes have in common. */
interface Run extends TestCall {
  traceId: string;
  faults: unknown[];
}

/** `toolgate/testing`: runs a module's tools behind the gateway's own injection and checks, with no broker or database. */
export class ToolTester {
  private constructor(private readonly set: ToolSet) {}

  /** Takes what the module exports by default, and throws whatever would stop a worker's boot. */
  static async open(source: unknown): Promise<ToolTester> {
    const set = await ToolSet.open(source);
    set.onChange = async () => checkDefinitions(set);
    await set.onChange();
    return new ToolTester(set);
  }

  /** As an agent sees them. */
  list(): ListedTool[] {
    return [...this.set.tools.values()].map((tool) => governed(tool).listing);
  }

  async call<Value = unknown>(
    name: string,
    args: object = {},
    call: TestCall = {},
  ): Promise<TestResult<Value>> {
    const run: Run = { ...call, traceId: randomBytes(16).toString('hex'), faults: [] };
    const heard: Heard = { progress: [], logs: [] };
    const outcome = await this.run(name, asArguments(args), run, heard);
    return { ...replyOf<Value>(outcome), failure: outcome.failure, ...heard, fault: run.faults[0] };
  }

  /** Runs the module's shutdown hooks. */
  close(): Promise<void> {
    return this.set.close();
  }

  private async run(
    name: string,
    args: JsonObject,
    run: Run,
    { progress, logs }: Heard,
    outer?: { depth: number; write: boolean },
  ): Promise<Outcome> {
    const tool = this.set.tools.get(name);
    if (!tool) return Refusal.unknownTool(name, 'No tool has this name.').outcome;

    const { traceId, signal = new AbortController().signal } = run;
    const caller = { id: 'tester', groups: ['*'], attributes: {}, ...run.caller };
    const scope = { caller, gateway: DEFAULT_GATEWAY, callId: randomUUID(), traceId };
    const prepared = governed(tool).prepare(args, scope);
    if (prepared instanceof Refusal) return prepared.outcome;
    const refusal = outer && refuseNesting(outer, governed(tool), prepared);
    if (refusal) return refusal.outcome;
    const self = { depth: outer ? outer.depth + 1 : 0, write: !tool.definition.readOnly };

    const context = createContext({
      ...scope,
      traceparent: `00-${traceId}-${randomBytes(8).toString('hex')}-00`,
      earlierCalls: outer ? undefined : run.earlierCalls,
      control: { signal, report: ({ log }) => logs.push(log) },
      respondent: !outer && tool.definition.meta?.[ASKS] ? testRespondent(run) : undefined,
      onProgress: (report) => progress.push(report),
      call: async (inner, innerArgs) => {
        const standIn = run.tools && Object.hasOwn(run.tools, inner) ? run.tools[inner] : undefined;
        if (standIn) return outcomeOf(await standIn(innerArgs as never));
        return this.run(inner, innerArgs, run, { progress: [], logs: [] }, self);
      },
    });
    return runTool(tool, prepared.arguments, context, (fault) => run.faults.push(fault));
  }
}

function governed({ definition }: CodedTool): Tool {
  const { name } = definition;
  return new Tool({ id: name, revision: 0, name, source: 'test', definition, rules: {} }, undefined);
}
