import { queueFor, queueOf } from '#dispatch';
import type { Snapshot } from '#policy';
import { type LivingWorker, Tally, type WorkerRecord } from '#store';
import { type PoolState, Traffic, type UpstreamState } from './overview.dto.js';

/** An upstream's state follows from its calls in this time. */
export const RECENT_MINUTES = 5;
const FAILING_SHARE = 0.5;
const DEGRADED_SHARE = 0.05;
const WAYS = ['direct', 'nested', 'stored'] as const;

export interface Observations<Worker = WorkerRecord> {
  workers: Worker[];
  /** Calls that wait or run, by queue. */
  loads: Map<string, number>;
  recent: Map<string, Tally>;
}

export function upstreamStates(
  { gateway, catalog }: Snapshot,
  { workers, loads, recent }: Observations,
): UpstreamState[] {
  const upstreams = [...catalog.upstreams.values()].sort((one, other) => (one.name < other.name ? -1 : 1));
  return upstreams.map(({ name, settings: { pool, paused, maxConcurrency } }) => {
    const staff = workers.filter((worker) => worker.pool === pool);
    const share = divide(loads.get(queueOf(gateway.id, name)), staff, paused ? 0 : maxConcurrency);
    const tally = recent.get(name) ?? new Tally();
    const state = paused ? 'paused' : staff.length === 0 ? 'no workers' : healthOf(tally);
    return { name, pool, state, ...share, recent: new Traffic(tally) };
  });
}

export function poolStates(snapshot: Snapshot, observations: Observations<LivingWorker>): PoolState[] {
  const { workers, loads } = observations;
  const queues = upstreamStates(snapshot, observations).map(({ pool, running, waiting }) => {
    return { pool, staff: workers.filter((worker) => worker.pool === pool), running, waiting };
  });
  for (const tool of snapshot.catalog.tools.filter(({ upstream }) => !upstream)) {
    const { id, source, version } = tool.record;
    const staff = workers.filter(({ toolIds }) => toolIds.includes(id));
    for (const way of WAYS) {
      // A tool that no worker has takes no new calls, and has no queue of its own to look at.
      const load = version ? loads.get(queueFor(snapshot.gateway.id, tool, way)) : 0;
      queues.push({ pool: source, staff, ...divide(load, staff) });
    }
  }

  return [...new Set(queues.map(({ pool }) => pool))].sort().map((name) => {
    const own = queues.filter(({ pool }) => pool === name);
    return {
      name,
      workers: new Set(own.flatMap(({ staff }) => staff)).size,
      running: own.reduce((sum, { running }) => sum + running, 0),
      waiting: own.reduce((sum, { waiting }) => sum + waiting, 0),
    };
  });
}

/** A queue's calls run as far as its workers have room, and the rest wait. */
function divide(
  load: number | undefined,
  staff: WorkerRecord[],
  cap = Infinity,
): { running: number; waiting: number } {
  const room = staff.reduce((sum, { concurrency }) => sum + concurrency, 0);
  const running = Math.min(load ?? 0, room, cap);
  return { running, waiting: (load ?? 0) - running };
}

function healthOf({ calls, errors }: Tally): UpstreamState['state'] {
  if (calls === 0) return 'idle';
  if (errors >= calls * FAILING_SHARE) return 'failing';
  return errors >= calls * DEGRADED_SHARE ? 'degraded' : 'healthy';
}
