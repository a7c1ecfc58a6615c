import { Controller, Get, Param, Query } from '@nestjs/common';
import { Snapshots } from '#dispatch';
import { CallTallies, QueueLoads, Staffing, Tally, UnknownGateway } from '#store';
import { OverviewQuery, type OverviewReply, RANGES, Traffic, TrafficStep } from './overview.dto.js';
import { poolStates, RECENT_MINUTES, upstreamStates } from './states.js';

@Controller('api/gateways/:gateway/overview')
export class OverviewController {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly tallies: CallTallies,
    private readonly loads: QueueLoads,
    private readonly staffing: Staffing,
  ) {}

  /** Rate, failures and latency over time, and the present state of each pool and upstream. */
  @Get()
  async read(@Param('gateway') gateway: string, @Query() query: OverviewQuery): Promise<OverviewReply> {
    const snapshot = this.snapshots.get(gateway);
    if (!snapshot) throw new UnknownGateway(gateway);

    const { stepSeconds, steps } = RANGES[query.range ?? '1h'];
    const stepMs = stepSeconds * 1000;
    const now = Date.now();
    const from = now - (now % stepMs) - (steps - 1) * stepMs;
    const [series, recent, loads, workers] = await Promise.all([
      this.tallies.series(gateway, from, stepSeconds, steps),
      this.tallies.bySource(gateway, [...snapshot.catalog.upstreams.keys()], now - RECENT_MINUTES * 60_000),
      this.loads.read(),
      this.staffing.read(gateway),
    ]);

    return {
      stepSeconds,
      series: series.map((tally, step) => new TrafficStep(tally, new Date(from + step * stepMs))),
      total: new Traffic(series.reduce((sum, tally) => sum.add(tally), new Tally())),
      pools: poolStates(snapshot, { workers, loads, recent }),
      upstreams: upstreamStates(snapshot, { workers, loads, recent }),
    };
  }
}
