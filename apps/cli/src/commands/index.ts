import type { Command } from 'commander';
import type { ImportOptions } from '../client/import.js';
import { addKeyCommands, addTokenCommands } from './access.js';
import { addApprovalCommands, addCallCommands } from './calls.js';
import { addConfigurationCommands } from './configuration.js';
import { clientCommand, type ClientOptions, collect, gatewayCommand, reasonOption } from './options.js';
import { addToolCommands } from './tools.js';

/** The commands that are clients of the admin API. Each loads its code only when it runs. */
export function addClientCommands(program: Command): void {
  program.commandsGroup('Manage a running gateway:');

  gatewayCommand(
    program,
    'import',
    'turn a Swagger or OpenAPI document into tools, and make a read-only key for them',
    [
      'import http://localhost:8080/v2/api-docs --name orders',
      'import openapi.yaml --base-url https://orders.internal -H "X-Token: $TOKEN"',
    ],
  )
    .argument('<document>', 'a file, - for standard input, or the URL of a document or of a Swagger UI page')
    .option('--name <upstream>', "the upstream's name (default: made from the file's name or the URL's host)")
    .option('--base-url <url>', 'where the service is (default: what the document or its URL says)')
    .option(
      '-H, --header <header>',
      'a secret header for the service, as "Name: value"; may be repeated',
      collect,
    )
    .option('--encoding <label>', "the file's encoding, such as gbk, if it has no byte order mark", 'utf-8')
    .option('--dry-run', 'show what would change, and change nothing')
    .addOption(reasonOption())
    .action(async (source: string, options: ImportOptions) =>
      (await import('../client/import.js')).importApi(source, options),
    );

  addToolCommands(program);
  addKeyCommands(program);
  addCallCommands(program);
  addApprovalCommands(program);
  addConfigurationCommands(program);
  addTokenCommands(program);

  clientCommand(
    program,
    'doctor',
    'check the database, broker, workers and upstreams, and say how to fix each',
    ['doctor', `doctor --json | jq '.[] | select(.status != "ok")'`],
  ).action(async (options: ClientOptions) => (await import('../client/doctor.js')).doctor(options));
}
