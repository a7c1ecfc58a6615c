// Bundles the console into dist/console, unless nothing that goes into it has changed.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { filesIn, fingerprintOf } from './source-files.mjs';

const STAMP = 'dist/console/.stamp';
/** The console takes no code from the rest of the project but the contract's. */
const SOURCE_FOLDERS = ['apps/console', 'libs/contract/src'];

const sources = SOURCE_FOLDERS.flatMap(filesIn).filter(
  (path) => !/\.test\.ts$|[\\/]node_modules[\\/]/.test(path),
);
const fingerprint = fingerprintOf(['package-lock.json', ...sources]);

if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== fingerprint) {
  console.error('Building the console…');
  // Under any other value, such as a test run's, React's slow development build would be bundled.
  process.env.NODE_ENV = 'production';
  const { build } = await import('vite');
  await build({ root: 'apps/console', configLoader: 'runner', logLevel: 'error' });
  writeFileSync(STAMP, fingerprint);
}
