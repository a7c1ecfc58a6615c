import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { cachedFolder, installOnce, IS_ROOT } from './folders.js';
import { execute } from './program.js';

export interface Software {
  name: string;
  /** The environment variable that names an installation prefix, and so overrides the search. */
  variable: string;
  /** Where the program may lie under a prefix, best first. */
  paths: string[];
  /** Prefixes that a system package uses but leaves off the PATH. */
  systemPrefixes?: () => string[];
  condaPackage?: string;
  debianPackage?: string;
}

export interface Installation {
  prefix: string;
  program: string;
}

const searchPath = () => (process.env.PATH ?? '').split(delimiter).filter(Boolean);

export function onPath(program: string): string | undefined {
  return searchPath()
    .map((folder) => join(folder, program))
    .find((path) => existsSync(path));
}

/** Finds installed software, else installs it, else says what to install. */
export async function provide(software: Software): Promise<Installation> {
  const chosen = process.env[software.variable];
  if (chosen) {
    const found = findUnder([chosen], software);
    if (found) return found;
    throw new Error(`${software.variable} is ${chosen}, which holds none of: ${software.paths.join(', ')}`);
  }

  const installed = find(software);
  if (installed) return installed;

  let cause: unknown;
  for (const install of [installFromCondaForge, installFromDebian]) {
    await install(software).catch((error: unknown) => (cause = error));
    const found = find(software);
    if (found) return found;
  }
  throw new MissingSoftware(software, cause);
}

export class MissingSoftware extends Error {
  constructor({ name, variable, condaPackage, debianPackage }: Software, cause: unknown) {
    const apt = debianPackage ? ` (on Debian: sudo apt-get install ${debianPackage})` : '';
    const attempt = cause instanceof Error ? `\nInstalling it failed: ${cause.message.trim()}` : '';
    const conda = condaPackage ? ', or put micromamba on the PATH so that the tests can install it' : '';
    super(
      `The tests need ${name}. Install it${apt}, or set ${variable} to its installation prefix${conda}.${attempt}`,
    );
  }
}

/** Installs one npm package outside the project, and returns the `node_modules` folder that holds it. */
export async function provideNpmPackage(name: string, version: string): Promise<string> {
  const folder = await installOnce(`${name.replace('@', '').replace('/', '-')}-${version}`, (cwd) => {
    mkdirSync(cwd);
    writeFileSync(join(cwd, 'package.json'), '{ "private": true }\n');
    return execute('npm', ['install', '--prefix', cwd, '--ignore-scripts', `${name}@${version}`], { cwd });
  });
  return join(folder, 'node_modules');
}

function find(software: Software): Installation | undefined {
  const cached = software.condaPackage && cachedFolder(software.condaPackage);
  const prefixes = [...searchPath().map(dirname), ...(software.systemPrefixes?.() ?? [])];
  return findUnder(cached ? [cached] : prefixes, software);
}

function findUnder(prefixes: string[], { paths }: Software): Installation | undefined {
  return prefixes
    .flatMap((prefix) => paths.map((path) => ({ prefix, program: join(prefix, path) })))
    .find(({ program }) => existsSync(program));
}

async function installFromCondaForge({ condaPackage }: Software): Promise<void> {
  if (!condaPackage || !onPath('micromamba')) return;
  await installOnce(condaPackage, (prefix) =>
    execute('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', condaPackage]),
  );
}

async function installFromDebian({ debianPackage }: Software): Promise<void> {
  if (!debianPackage || !IS_ROOT || !onPath('apt-get')) return;
  console.error(`Installing ${debianPackage} with apt-get`);
  const options = { env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
  await execute('apt-get', ['update', '-qq'], options);
  // A machine that has just booted may still be installing its own updates.
  const flags = ['-y', '-qq', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=300'];
  await execute('apt-get', ['install', ...flags, debianPackage], options);

  // Debian starts what it installs, but the tests want only the programs.
  if (existsSync('/run/systemd/system') && existsSync(`/lib/systemd/system/${debianPackage}.service`))
    await execute('systemctl', ['disable', '--now', debianPackage]);
}
