import { randomUUID } from 'node:crypto';
import type { Scenario } from '../bench.js';
import { WRITE } from '../load/workloads.js';
import { describe } from '../measure/compare.js';

export default {
  title: 'writes through RabbitMQ, each claimed and recorded with fsync',
  async run(bench) {
    const [ours, peer] = [await bench.toolgate(), await bench.toolbox()];
    const keyed = { ...WRITE, idempotencyKey: randomUUID };
    return [
      ...describe('writes', await bench.compare(ours, peer, { workload: WRITE })),
      ...describe('with an idempotency key', await bench.compare(ours, peer, { workload: keyed })),
    ];
  },
} satisfies Scenario;
