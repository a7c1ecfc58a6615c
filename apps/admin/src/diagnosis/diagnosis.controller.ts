import { Controller, Get } from '@nestjs/common';
import { Transport } from '#broker';
import { Snapshots } from '#dispatch';
import type { Snapshot } from '#policy';
import { messageOf, Runtime } from '#runtime';
import { CallTallies, DatabaseUnavailable, QueueLoads, type WorkerRecord, Workers } from '#store';
import type { UpstreamState } from '../overview/overview.dto.js';
import { RECENT_MINUTES, upstreamStates } from '../overview/states.js';
import type { Check, Verdict } from './check.js';
import { checkEdge } from './edge.js';
import { checkPools } from './pools.js';
import { judgeUpstream } from './upstream.js';

const UNCOUNTED: Check = {
  area: 'workers',
  status: 'warning',
  finding: 'They cannot be counted without the database.',
  fix: 'Fix the database first.',
};

interface States {
  workers: WorkerRecord[];
  /** For each snapshot in turn. */
  upstreams: UpstreamState[][];
}

export class DiagnosisReply {
  checks!: Check[];
}

@Controller('api/diagnosis')
export class DiagnosisController {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly workers: Workers,
    private readonly loads: QueueLoads,
    private readonly tallies: CallTallies,
    private readonly transport: Transport,
    private readonly runtime: Runtime,
  ) {}

  /** Checks the database, the broker, each pool's workers and each upstream, and says how to fix what is wrong. */
  @Get()
  async read(): Promise<DiagnosisReply> {
    const snapshots = this.snapshots.all().sort((one, other) => (one.gateway.id < other.gateway.id ? -1 : 1));
    const states = await this.statesOf(snapshots).catch((error: unknown) => {
      if (error instanceof DatabaseUnavailable) return error;
      throw error;
    });
    const known = states instanceof Error ? [] : states.upstreams;

    const upstreams = snapshots.flatMap(({ gateway, catalog }, position) =>
      [...catalog.upstreams.values()].map(async (upstream): Promise<Check> => {
        const state = known[position]?.find(({ name }) => name === upstream.name);
        return {
          area: 'upstream',
          subject: `${gateway.id}/${upstream.name}`,
          ...(await judgeUpstream(upstream, state, this.runtime.sealer)),
        };
      }),
    );
    // Without a given address, nothing says where the edge of a distributed install is.
    const { givenEdgeUrl, edgeUrl } = this.runtime.settings;
    const edges = givenEdgeUrl ? [checkEdge(edgeUrl)] : [];
    return {
      checks: [
        { area: 'database', ...this.judgeDatabase(states instanceof Error ? states : undefined) },
        { area: 'broker', ...this.judgeBroker() },
        ...(states instanceof Error ? [UNCOUNTED] : checkPools(snapshots, states.workers)),
        ...(await Promise.all([...edges, ...upstreams])),
      ],
    };
  }

  private async statesOf(snapshots: Snapshot[]): Promise<States> {
    const workers = (await this.workers.all()).filter(({ alive }) => alive);
    const loads = await this.loads.read();
    const since = Date.now() - RECENT_MINUTES * 60_000;
    const upstreams: UpstreamState[][] = [];
    for (const snapshot of snapshots) {
      const recent = await this.tallies.bySource(
        snapshot.gateway.id,
        [...snapshot.catalog.upstreams.keys()],
        since,
      );
      upstreams.push(upstreamStates(snapshot, { workers, loads, recent }));
    }
    return { workers, upstreams };
  }

  private judgeDatabase(failure: Error | undefined): Verdict {
    const { embedded } = this.runtime.settings;
    if (!failure)
      return { status: 'ok', finding: `${embedded ? 'The embedded database' : 'PostgreSQL'} answers.` };
    const fix = embedded
      ? 'Check the space on the disk of TOOLGATE_DATA_DIR, then restart Toolgate.'
      : 'Start PostgreSQL, or correct DATABASE_URL. Toolgate reconnects by itself.';
    return { status: 'failed', finding: messageOf(failure), fix };
  }

  private judgeBroker(): Verdict {
    const { problem } = this.transport;
    if (!problem) {
      return {
        status: 'ok',
        finding: this.runtime.settings.embedded
          ? 'Calls travel within the process.'
          : 'RabbitMQ is connected.',
      };
    }
    const fix =
      'Start RabbitMQ, clear its memory or disk alarm, or correct AMQP_URL. Toolgate reconnects by itself.';
    return { status: 'failed', finding: problem, fix };
  }
}
