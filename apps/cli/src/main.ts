#!/usr/bin/env node
import { Command, InvalidArgumentError } from 'commander';
import { DEFAULT_CONCURRENCY, DEFAULT_GATEWAY, HTTP_POOL, NAME, NAME_RULE, TOOLS_POOL } from '#contract';
import { addClientCommands } from './commands/index.js';
import type { StartOptions, WorkerOptions } from './roles/roles.js';
import { inRoomyThread } from './roles/roomy-thread.js';

// Each command loads only what it runs, so that `--help` and the client commands start quickly.
const roles = (): Promise<typeof import('./roles/roles.js')> => import('./roles/roles.js');

/** An author's code may need what only the main thread can do. */
function serve(run: () => Promise<void>, tools?: string): Promise<void> {
  return tools ? run() : inRoomyThread(run);
}

function count(value: string): number {
  if (/^[1-9]\d{0,3}$/.test(value)) return Number(value);
  throw new InvalidArgumentError('It must be a whole number from 1 to 9999.');
}

function name(value: string): string {
  if (NAME.test(value)) return value;
  throw new InvalidArgumentError(`It must be ${NAME_RULE}.`);
}

const program = new Command('toolgate')
  .description('An MCP gateway that hands REST services to AI agents safely.')
  .commandsGroup('Run Toolgate:')
  .showHelpAfterError('(Add --help for usage.)');

program
  .command('start')
  .description('run every role in one process; embedded unless DATABASE_URL and AMQP_URL are set')
  .option('--demo', 'also serve a demo library and support desk, with tools and keys that last while it runs')
  .option('--tools <module>', `also serve a module's coded tools, as the pool "${TOOLS_POOL}"`)
  .addHelpText(
    'after',
    '\nTOOLGATE_PORT, TOOLGATE_ADMIN_PORT and TOOLGATE_DATA_DIR say where it listens\n' +
      'and keeps its data. docs/configuration.md lists every variable.',
  )
  .action((options: StartOptions) =>
    serve(async () => (await roles()).runEverything(options), options.tools),
  );

program
  .command('edge')
  .description('serve MCP to agents')
  .action(() => serve(async () => (await roles()).runEdge()));

program
  .command('admin')
  .description('serve the admin API')
  .action(async () => (await roles()).runAdmin());

program
  .command('chat')
  .description("answer users' messages with a model that uses their tools")
  .action(async () => (await roles()).runChat());

program
  .command('worker')
  .description('take calls from the queues and run them')
  .option(
    '--pool <name>',
    `the pool to join (default: "${HTTP_POOL}", or "${TOOLS_POOL}" with --tools)`,
    name,
  )
  .option('--tools <module>', 'serve the coded tools of this TypeScript or JavaScript module')
  .option('--gateway <id>', 'the gateway that gets those tools', name, DEFAULT_GATEWAY)
  .option('--concurrency <calls>', 'calls at once, for each queue', count, DEFAULT_CONCURRENCY)
  .action((options: WorkerOptions) => serve(async () => (await roles()).runWorker(options), options.tools));

program
  .command('move-to-postgres')
  .description('copy a stopped embedded install into the empty database at DATABASE_URL')
  .action(async () => (await import('./move-to-postgres.js')).move(process.env));

addClientCommands(program);

try {
  await program.parseAsync();
} catch (error) {
  process.exit((await import('./report-failure.js')).reportFailure(error));
}
