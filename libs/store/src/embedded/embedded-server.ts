import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { PoolConfig } from 'pg';
import { messageOf, type Runtime, StartupError } from '#runtime';
import { clusterFolder, refuseMoved, refuseMoving } from './folder.js';
import { PortSocket } from './port-socket.js';
import type { ThreadRequest, ThreadTask } from './thread.js';

/** PGlite in a thread of its own, so that no statement holds up a call. */
export class EmbeddedServer {
  private constructor(private readonly thread: Worker) {}

  static async start({ settings, log, role }: Runtime): Promise<EmbeddedServer> {
    refuseMoved(settings.dataDirectory);
    if (role !== 'move') refuseMoving(settings.dataDirectory);
    const folder = clusterFolder(settings.dataDirectory);
    // Optimising PostgreSQL's WebAssembly costs more time and memory than it saves. The flag is process-wide.
    setFlagsFromString('--liftoff-only');
    try {
      // Creating takes far more memory than serving, and only a thread's end gives it back.
      if (!existsSync(folder)) await (await startThread({ task: 'create', folder })).terminate();
      const thread = await startThread({ task: 'serve', folder });
      thread.on('error', (error) => {
        log.fatal({ err: error }, 'The embedded database failed, and recovers at the next start');
        process.exit(1);
      });
      return new EmbeddedServer(thread);
    } catch (error) {
      throw new StartupError(`Cannot open the embedded database in ${folder}: ${messageOf(error)}`);
    }
  }

  /** PGlite has one session, so the pool lends one connection to one borrower at a time. */
  get poolConfig(): PoolConfig {
    return {
      max: 1,
      idleTimeoutMillis: 0,
      user: 'postgres',
      database: 'postgres',
      ssl: false,
      stream: () => this.connect(),
    };
  }

  async close(): Promise<void> {
    this.thread.postMessage('close' satisfies ThreadRequest);
    await once(this.thread, 'exit');
  }

  private connect(): PortSocket {
    const { port1, port2 } = new MessageChannel();
    this.thread.postMessage(port2 satisfies ThreadRequest, [port2]);
    return new PortSocket(port1);
  }
}

async function startThread(workerData: ThreadTask): Promise<Worker> {
  const script = createRequire(import.meta.url).resolve('#store/embedded-thread');
  const thread = new Worker(script, { workerData, execArgv: [] });
  await once(thread, 'message');
  return thread;
}
