import { CallClient, sharedTransport } from '#broker';
import {
  type Cancellation,
  DEFAULT_CONCURRENCY,
  DEFAULT_MAX_WAITING,
  fail,
  NO_LEDGER_DETAIL,
  type Progress,
  type Reply,
} from '#contract';
import type { Tool } from '#policy';
import { Poll, type Runtime } from '#runtime';
import { Ledger, LOAD_REPORT_MS, QueueLoads } from '#store';
import { Availability } from '../coded/availability.js';
import { Rescue } from '../coded/rescue.js';
import { queueFor } from '../queues.js';
import { Workforce } from '../workforce.js';
import { Flight, type FlightPlan, type FlightServices } from './flight.js';
import { Lane } from './lane.js';
import { LedgerWatch } from './ledger-watch.js';

const PROGRESS_MS = 500;

const NO_LEDGER: Reply = { outcome: fail('NOT_STARTED', NO_LEDGER_DETAIL) };

/** Takes calls that have been allowed to the workers, and brings back a truthful reply whatever fails on the way. */
export class Courier {
  private readonly lanes = new Map<string, Lane>();
  private readonly lanesByTool = new WeakMap<Tool, Lane>();

  private constructor(
    private readonly services: FlightServices,
    private readonly workforce: Workforce,
    private readonly availability: Availability,
    private readonly rescue: Rescue,
  ) {}

  static async open(runtime: Runtime): Promise<Courier> {
    const client = new CallClient(await runtime.share(sharedTransport));
    const services = { client, ledger: await runtime.share(Ledger), watch: await runtime.share(LedgerWatch) };
    const courier = new Courier(
      services,
      await runtime.share(Workforce),
      await runtime.share(Availability),
      await runtime.share(Rescue),
    );

    const loads = await runtime.share(QueueLoads);
    // The snapshots' poll reports an outage.
    runtime.closeOnStop(new Poll(LOAD_REPORT_MS, () => loads.report(courier.busyLanes()).catch(() => {})));

    runtime.meter
      ?.createObservableGauge('toolgate_calls_in_flight', { description: 'Calls that wait or run, by queue' })
      .addCallback((result) =>
        courier.sizesByQueue().forEach((size, queue) => result.observe(size, { queue })),
      );
    return courier;
  }

  /** Each depth of a coded tool has its own, so that calls which fill a lane never wait for room in it. */
  laneOf(gatewayId: string, tool: Tool, depth: number | undefined): Lane {
    if (depth && !tool.upstream) return this.laneInto(queueFor(gatewayId, tool, 'nested'), depth);

    let lane = this.lanesByTool.get(tool);
    if (!lane) this.lanesByTool.set(tool, (lane = this.laneInto(queueFor(gatewayId, tool, 'direct'), 0)));
    return lane;
  }

  deliver(tool: Tool, lane: Lane, plan: FlightPlan, cancellation: Cancellation): Promise<Reply> {
    // Once it was published, nobody could win its row, and so nobody could say that it did not run.
    if (plan.call.write && this.workforce.databaseIsAway) return Promise.resolve(NO_LEDGER);

    const { upstream } = tool;
    if (!upstream) return this.deliverCoded(tool, lane, plan, cancellation);
    return new Promise((resolve) => {
      const onLanding = plan.onProgress ? reportingTime(plan.onProgress, resolve) : resolve;
      const flight = new Flight(this.services, plan, lane, onLanding);
      cancellation.onCancel((reason) => flight.stop(reason));
      if (cancellation.reason) return;

      const maxWaiting = upstream.settings.maxWaiting ?? DEFAULT_MAX_WAITING;
      lane.enter(flight, { capacity: this.workforce.capacityFor(tool), maxWaiting });
    });
  }

  private busyLanes(): [queue: string, calls: number][] {
    return [...this.sizesByQueue()].filter(([, size]) => size > 0);
  }

  private deliverCoded(tool: Tool, lane: Lane, plan: FlightPlan, cancellation: Cancellation): Promise<Reply> {
    return new Promise((resolve) => {
      const flight = new Flight(this.services, plan, lane, (reply) => {
        this.rescue.delete(flight);
        resolve(reply);
      });
      this.rescue.add(flight, plan.call, tool);
      cancellation.onCancel((reason) => flight.stop(reason));
      if (cancellation.reason) return;

      const capacity = this.availability.capacityFor(tool.record) ?? DEFAULT_CONCURRENCY;
      lane.enter(flight, { capacity, maxWaiting: DEFAULT_MAX_WAITING });
    });
  }

  private laneInto(queue: string, depth: number): Lane {
    const key = `${depth} ${queue}`;
    let lane = this.lanes.get(key);
    if (!lane) this.lanes.set(key, (lane = new Lane(queue)));
    return lane;
  }

  private sizesByQueue(): Map<string, number> {
    const sizes = new Map<string, number>();
    for (const { queue, size } of this.lanes.values()) sizes.set(queue, (sizes.get(queue) ?? 0) + size);
    return sizes;
  }
}

/** A REST service tells of no progress, so the time that has passed stands in, and keeps a client from giving up. */
function reportingTime(
  onProgress: (progress: Progress) => void,
  resolve: (reply: Reply) => void,
): (reply: Reply) => void {
  let elapsedMs = 0;
  const timer = setInterval(() => {
    elapsedMs += PROGRESS_MS;
    onProgress({ progress: elapsedMs / 1000, message: 'Waiting for the service' });
  }, PROGRESS_MS);
  return (reply) => {
    clearInterval(timer);
    resolve(reply);
  };
}
