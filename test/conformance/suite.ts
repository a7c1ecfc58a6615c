import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { installOnce, scratchFolder } from '../harness/system/folders.js';
import { MissingSoftware, provide, provideNpmPackage, type Software } from '../harness/system/install.js';
import { execute, Program } from '../harness/system/program.js';

const PACKAGE = '@modelcontextprotocol/conformance';
const VERSION = '0.2.0-alpha.12';
const LEAST_NODE = 22;
const CONDA_NODE = 'nodejs=24';

const NODE: Software = {
  name: `Node.js ${LEAST_NODE} or later, for the conformance suite`,
  variable: 'TOOLGATE_TEST_NODE',
  paths: ['bin/node'],
  condaPackage: CONDA_NODE,
};

export interface Check {
  id: string;
  status: 'SUCCESS' | 'FAILURE' | 'WARNING' | 'SKIPPED' | 'INFO';
  errorMessage?: string;
}

/** The official suite, installed outside the project. */
export class Suite {
  private constructor(
    private readonly node: string,
    private readonly script: string,
  ) {}

  static async install(): Promise<Suite> {
    const modules = await provideNpmPackage(PACKAGE, VERSION);
    return new Suite(await provideNode(), join(modules, PACKAGE, 'dist/index.js'));
  }

  /** Every scenario that tests a server, of any revision or extension. */
  async scenarios(): Promise<string[]> {
    const { stdout } = await execute(this.node, [this.script, 'list', '--server']);
    return [...stdout.matchAll(/^ {2}- (\S+)/gm)].map(([, name]) => name!);
  }

  /** Each scenario that belongs to the revision, scored or not. */
  runRevision(url: string, revision: string): Promise<Map<string, Check[]>> {
    return this.run(url, '--requirements', revision);
  }

  runScenario(url: string, scenario: string): Promise<Map<string, Check[]>> {
    return this.run(url, '--scenario', scenario);
  }

  /** The checks by scenario. One that broke off has none. */
  private async run(url: string, ...selection: string[]): Promise<Map<string, Check[]>> {
    const folder = scratchFolder('conformance');
    const args = [this.script, 'server', '--url', url, '--output-dir', folder, ...selection];
    const program = new Program(this.node, args);
    await program.exited;

    const results = new Map<string, Check[]>();
    for (const entry of await readdir(folder)) {
      const checks = await readFile(join(folder, entry, 'checks.json'), 'utf8').catch(() => '[]');
      results.set(entry.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ''), JSON.parse(checks));
    }
    if (results.size === 0) throw new Error(`The suite ran nothing:\n${program.output}`);
    return results;
  }
}

/** `provide` would settle for the old Node.js on the PATH, unless the new one is already in the cache. */
async function provideNode(): Promise<string> {
  if (Number.parseInt(process.versions.node) >= LEAST_NODE) return process.execPath;
  if (!process.env[NODE.variable]) {
    await installOnce(CONDA_NODE, (prefix) =>
      execute('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', CONDA_NODE]),
    ).catch((cause: unknown) => Promise.reject(new MissingSoftware(NODE, cause)));
  }
  return (await provide(NODE)).program;
}
