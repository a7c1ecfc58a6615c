import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { outsideEnvironment } from '../system/environment.js';
import { PROJECT_ROOT } from '../system/folders.js';
import { Program } from '../system/program.js';

/** A value of `undefined` unsets the variable. */
export type Environment = Record<string, string | undefined>;

const { bin } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8'));
export const COMMAND = join(PROJECT_ROOT, bin.toolgate);

/** One run of the built `toolgate` command. */
export class Command extends Program {
  constructor(args: string[], env: Environment = {}) {
    super(process.execPath, [COMMAND, ...args], { env: outsideEnvironment(env) });
  }
}

/** A command that serves a port. */
export class Role extends Command {
  constructor(
    readonly args: string[],
    readonly env: Environment,
    readonly url: string,
  ) {
    super(args, env);
  }

  async ready(url = this.url): Promise<void> {
    await this.waitFor(`toolgate ${this.args.join(' ')} at ${url}`, async () => {
      const response = await fetch(`${url}/readyz`);
      const text = await response.text();
      if (!response.ok) throw new Error(`/readyz answered ${text}`);
      return true;
    });
  }
}

/** Runs the command to its end. */
export async function runToolgate(args: string[], env: Environment = {}) {
  const command = new Command(args, env);
  return { ...(await command.exited), output: command.output };
}
