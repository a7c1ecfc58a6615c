import { isMainThread, parentPort, Worker } from 'node:worker_threads';

/** Twice what Node.js 20 gives. Each collection copies what the open calls hold, so this halves their cost. */
const YOUNG_GENERATION_MB = 96;

/** A running program can size only a new thread's heap, so the same command runs again in one, and `run` there. */
export async function inRoomyThread(run: () => Promise<void>): Promise<void> {
  if (!isMainThread) return run();

  const [, script = '', ...argv] = process.argv;
  const thread = new Worker(script, {
    argv,
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
  });
  // The thread's output is piped through these. As with `console`, a reader that has gone is no reason to end.
  for (const output of [process.stdout, process.stderr]) output.on('error', () => {});
  onStopSignal(() => thread.postMessage('stop'));
  thread.on('exit', (code) => (process.exitCode = code));
}

/** Only the main thread gets signals. */
export function onStopSignal(listener: () => void): void {
  if (parentPort) parentPort.on('message', listener);
  else for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, listener);
}
