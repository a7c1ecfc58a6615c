import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StartupError } from '#runtime';
import { flush } from './flush.js';

const MOVING_FILE = 'moving-to-postgres';
const MOVED_FILE = 'moved-to-postgres';

/** A move that may have been committed. */
export interface Move {
  id: string;
  /** The server and the database, without credentials. */
  target: string;
}

export function clusterFolder(dataDirectory: string): string {
  return join(dataDirectory, 'postgres');
}

/** It is on the disk when this returns, so the target may commit: the folder no longer serves. */
export function markMoving(dataDirectory: string, { id, target }: Move): void {
  writeFileSync(join(dataDirectory, MOVING_FILE), `${id} ${target}\n`, { flush: true });
  // Windows cannot sync a folder, and journals its entries anyway.
  if (process.platform !== 'win32') flush(dataDirectory);
}

/** A mark that was cut short belongs to a move that never came to its commit. */
export function unfinishedMove(dataDirectory: string): Move | undefined {
  const mark = join(dataDirectory, MOVING_FILE);
  const [, id, target] = (existsSync(mark) && /^(\S+) (.+)\n/.exec(readFileSync(mark, 'utf8'))) || [];
  return id && target ? { id, target } : undefined;
}

export function markMoved(dataDirectory: string): void {
  renameSync(join(dataDirectory, MOVING_FILE), join(dataDirectory, MOVED_FILE));
}

export function refuseMoved(dataDirectory: string): void {
  const mark = join(dataDirectory, MOVED_FILE);
  if (!existsSync(mark)) return;
  throw new StartupError(
    `The data in ${dataDirectory} was moved to PostgreSQL, so start with DATABASE_URL and AMQP_URL. ` +
      `To use it again as it was before the move, delete ${mark}. Calls that waited then may run a second time.`,
  );
}

export function refuseMoving(dataDirectory: string): void {
  const move = unfinishedMove(dataDirectory);
  if (move) throw new StartupError(describeUnfinished(dataDirectory, move));
}

export function describeUnfinished(dataDirectory: string, { target }: Move): string {
  return (
    `A move of ${dataDirectory} to PostgreSQL at ${target} was interrupted, and the data may be there already. ` +
    'Run "toolgate move-to-postgres" with that DATABASE_URL to finish it. ' +
    `To give it up, drop that database and then delete ${join(dataDirectory, MOVING_FILE)}.`
  );
}
