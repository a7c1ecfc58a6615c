import { NestFactory } from '@nestjs/core';
import { CALL_PATTERN, CallServer, sharedTransport } from '#broker';
import { Snapshots, Workforce } from '#dispatch';
import { nestLog, type Runtime, RuntimeModule, serveOperations } from '#runtime';
import { type Pool, Workers } from '#store';
import { CallRunner } from './call-runner.js';
import { CodedTools } from './coded/coded-tools.js';
import type { LoadedModule } from './coded/loader/load-module.js';
import { Intake } from './intake.js';
import { QueueSlots } from './slots/queue-slots.js';
import type { WorkerOptions } from './worker-options.js';
import { WorkerModule } from './worker.module.js';

export { loadModule } from './coded/loader/load-module.js';

export interface Worker {
  /** Serves a module's coded tools too. It resolves once they are registered. */
  addTools(pool: Pool, module: LoadedModule): Promise<void>;
}

/** Serves the pool's queues until the process stops, and then finishes the calls that it has taken. */
export async function startWorker(runtime: Runtime, options: WorkerOptions): Promise<Worker> {
  const { pool, concurrency } = options;
  const { workerPort } = runtime.settings;
  if (workerPort) await serveOperations(runtime, { port: workerPort, variable: 'TOOLGATE_WORKER_PORT' });

  const snapshots = await runtime.share(Snapshots);
  const server = new CallServer(await runtime.share(sharedTransport));
  const root = RuntimeModule.around(runtime, WorkerModule.for(options));
  const app = await NestFactory.createMicroservice(root, {
    strategy: server,
    logger: nestLog(runtime.log),
    abortOnError: false,
  });
  // `@MessagePattern` would wrap each call in pipes, filters and three more promises.
  const runner = app.get(CallRunner);
  server.addHandler(CALL_PATTERN, runner.handle.bind(runner));
  await app.listen();

  // The heartbeat starts before the first claim, and stops after the last outcome.
  const workers = await runtime.share(Workers);
  await runtime.share(Workforce);
  runtime.closeOnStop(await workers.join({ id: runtime.id, pool, concurrency }));

  const coded = app.get(CodedTools);
  const intake = new Intake(options, server, snapshots, app.get(QueueSlots), coded);
  let stopped: Promise<void> | undefined;
  const stop = async (): Promise<void> => {
    await intake.drain();
    await coded.close();
    await app.close();
  };
  const closable = { close: (): Promise<void> => (stopped ??= stop()) };
  runtime.closeOnStop(closable);
  await intake.update();

  return {
    async addTools(toolPool, module) {
      await coded.add(toolPool, module);
      // Again, so that the worker drains before the parts that its tools have opened are closed.
      runtime.closeOnStop(closable);
    },
  };
}
