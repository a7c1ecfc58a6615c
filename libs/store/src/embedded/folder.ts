import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StartupError } from '#runtime';

const MOVED_FILE = 'moved-to-postgres';

export function clusterFolder(dataDirectory: string): string {
  return join(dataDirectory, 'postgres');
}

export function markMoved(dataDirectory: string): void {
  writeFileSync(join(dataDirectory, MOVED_FILE), '', { flush: true });
}

export function refuseMoved(dataDirectory: string): void {
  const mark = join(dataDirectory, MOVED_FILE);
  if (!existsSync(mark)) return;
  throw new StartupError(
    `The data in ${dataDirectory} was moved to PostgreSQL, so start with DATABASE_URL and AMQP_URL. ` +
      `To use it again as it was before the move, delete ${mark}. Calls that waited then may run a second time.`,
  );
}
