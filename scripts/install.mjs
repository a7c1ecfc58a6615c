// Brings node_modules level with the lockfile. It runs before anything is installed, so it imports only Node.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const OLDEST_NODE = '20.19';
const root = resolve(import.meta.dirname ?? '', '..');

if (process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) < 0) {
  console.error(`Toolgate needs Node.js ${OLDEST_NODE} or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

// To build from a git URL, npm installs its clone as it would the package, so globally too, and the two collide.
if (process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_global === 'true') {
  console.error('npm cannot install a git URL globally. Run "npm pack URL", and install that file.');
  process.exit(1);
}

function packagesIn(lockfile) {
  const path = resolve(root, lockfile);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : undefined;
}

// npm keeps its own record of what it has put in node_modules.
const installed = packagesIn('node_modules/.package-lock.json');
const isBehind = Object.entries(packagesIn('package-lock.json')).some(
  ([path, wanted]) => path !== '' && !wanted.optional && installed?.[path]?.version !== wanted.version,
);

if (isBehind) {
  console.error('Installing dependencies…');
  const command = installed ? 'npm install --no-save' : 'npm ci';
  // npm hands its own flags on to scripts, as in `npm pack --dry-run` and `npm install --global .`.
  const flags = '--no-global --no-dry-run --include=dev --ignore-scripts --no-audit --no-fund';
  const { status } = spawnSync(`${command} ${flags}`, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
