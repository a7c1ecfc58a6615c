import { setFlagsFromString } from 'node:v8';
import { Runtime, Settings, StartupError } from '#runtime';
import { onStopSignal } from './roomy-thread.js';

/** npm passes on the Ctrl-C that the terminal has already delivered, which is not a second request to stop. */
const ECHO_MS = 1000;

const V8_FLAGS = [
  // V8 takes a call's objects for long-lived, since so many are alive at each collection, and they never are.
  '--no-allocation-site-pretenuring',
  // A collection costs what the open calls hold, whenever it comes, so it need not come before the space is full.
  '--no-minor-gc-task',
];

/** Starts roles, and stops them on SIGTERM or Ctrl-C once their calls have ended. A second signal does not wait. */
export async function runProcess(
  role: string,
  startRoles: (runtime: Runtime) => Promise<unknown>,
): Promise<Runtime> {
  const settings = Settings.read(process.env);
  if (settings.embedded && role !== 'start') {
    throw new StartupError(
      `"${role}" needs DATABASE_URL and AMQP_URL. Without them, "toolgate start" runs every role.`,
    );
  }

  for (const flag of V8_FLAGS) setFlagsFromString(flag);
  // Beside other busy processes, a collection would wait for helper threads that have no core.
  if (!settings.embedded) setFlagsFromString('--no-parallel-scavenge');

  const runtime = new Runtime(settings, role);
  const started = runtime.start(() => startRoles(runtime));

  let askedAt: number | undefined;
  const stop = (): void => {
    if (askedAt !== undefined && Date.now() - askedAt > ECHO_MS) process.exit(1);
    if (askedAt !== undefined) return;
    askedAt = Date.now();
    runtime.log.info('Stopping once the calls under way have ended');
    started
      .then(() => runtime.stop())
      .then(
        () => process.exit(0),
        () => process.exit(1),
      );
  };
  onStopSignal(stop);
  // One forgotten promise is a fault to report, and no reason to drop every other call.
  process.on('unhandledRejection', (error) => runtime.log.error({ err: error }, 'Unhandled rejection'));

  await started;
  runtime.log.info('Ready');
  return runtime;
}
