import { Injectable } from '@nestjs/common';
import type { CallControl } from '#broker';
import { fail } from '#contract';
import { Snapshots, type Way } from '#dispatch';
import { Refusal, type Snapshot, Tool } from '#policy';
import { nestLog, Runtime, StartupError, type TraceContext, traceIdOf } from '#runtime';
import { type Pool, ToolOffers } from '#store';
import { DefinitionError, ToolSet } from '#tools';
import { admit, type Job } from '../admission.js';
import type { Ending } from '../bookkeeper.js';
import { QueueSlots } from '../slots/queue-slots.js';
import { Executor } from './executor.js';
import { Interview, InterviewServices } from './interview.js';
import type { LoadedModule } from './loader/load-module.js';
import { type Offered, ServedPool } from './served-pool.js';

/** The coded tools that this worker has. */
@Injectable()
export class CodedTools {
  /** Resolves once the worker consumes the queues of the tools that it now has. */
  onChange: () => Promise<void> = () => Promise.resolve();
  private readonly pools: ServedPool[] = [];
  private readonly readings = new WeakMap<Tool, { of: Offered; tool: Tool }>();
  private executor: Executor | undefined;
  private interviews: InterviewServices | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly snapshots: Snapshots,
    private readonly slots: QueueSlots,
  ) {
    snapshots.on('change', () => {
      for (const served of this.pools) {
        if (!served.isForgotten) continue;
        this.announce(served).catch((error: unknown) =>
          runtime.log.error({ err: error }, 'The tools could not be registered again'),
        );
      }
    });
  }

  /** Resolves once the module's tools are in the catalog. */
  async add(pool: Pool, { source, frameworks }: LoadedModule): Promise<void> {
    this.interviews = await this.runtime.share(InterviewServices);
    this.executor = await this.runtime.share(Executor);
    const offers = await this.runtime.share(ToolOffers);
    try {
      const set = await ToolSet.open(source, { frameworks, logger: nestLog(this.runtime.log) });
      const served = new ServedPool(pool, set, offers, this.snapshots);
      this.pools.push(served);
      set.onChange = () => this.announce(served);
      await set.onChange();
      this.runtime.log.info(
        { gateway: pool.gateway, pool: pool.name, tools: [...set.tools.keys()] },
        'Serving coded tools',
      );
    } catch (error) {
      throw error instanceof DefinitionError
        ? new StartupError(`The tools cannot be served. ${error.message}`)
        : error;
    }
  }

  queues(way: Way): string[] {
    return this.pools.flatMap((served) => served.queues(way));
  }

  find(toolId: string): Offered | undefined {
    for (const served of this.pools) {
      const offered = served.offered.get(toolId);
      if (offered) return offered;
    }
    return undefined;
  }

  /** During a deploy the catalog may describe newer code. This worker's own definition goes under the same rules. */
  readonly ownReading = (tool: Tool): Tool => {
    const { record } = tool;
    const offered = this.find(record.id);
    if (!offered || offered.version === record.version) return tool;

    let reading = this.readings.get(tool);
    if (reading?.of !== offered) {
      reading = {
        of: offered,
        tool: new Tool({ ...record, definition: offered.tool.definition }, undefined),
      };
      this.readings.set(tool, reading);
    }
    return reading.tool;
  };

  async execute(job: Job, trace: TraceContext, control: CallControl): Promise<Ending> {
    const offered = this.find(job.tool.record.id);
    if (!offered || !this.executor || !this.interviews)
      return { outcome: fail('NOT_STARTED', 'The tool was withdrawn while the call waited.') };

    const { call } = control;
    const client = call.stored?.client;
    if (!client) return this.executor.execute(offered.tool, job, trace, control);
    const slots = this.slots.ofCoded(call);
    const isAllowed = (snapshot: Snapshot): boolean =>
      !(admit(call, traceIdOf(call), snapshot, this.ownReading) instanceof Refusal);
    const interview = new Interview(this.interviews, client, control, slots, isAllowed);
    try {
      return await this.executor.execute(offered.tool, job, trace, control, interview);
    } finally {
      interview.end();
    }
  }

  /** Once the last call has ended: until then the offers tell each edge that its calls are in hand. */
  async close(): Promise<void> {
    for (const served of this.pools.splice(0)) {
      await served
        .leave()
        .catch((error: unknown) =>
          this.runtime.log.warn({ err: error }, 'The catalog was not told of the stop'),
        );
      await served.set.close();
    }
  }

  private async announce(served: ServedPool): Promise<void> {
    await served.announce();
    await this.onChange();
  }
}
