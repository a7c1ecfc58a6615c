import { existsSync } from 'node:fs';
import { type EntityManager, MigrationExecutor } from 'typeorm';
import { addressOf, messageOf, Runtime, type Settings, StartupError } from '#runtime';
import { Database } from '../database/database.js';
import { lockSchema } from '../database/prepare.js';
import type { Query } from '../database/query.js';
import { serverConnection } from '../database/server.js';
import { createSource } from '../database/source.js';
import { clusterFolder, markMoved } from '../embedded/folder.js';
import { copySequences, copyTable, tablesOf } from './copy.js';

/** TypeORM's record of the migrations, which the target writes for itself. */
const MIGRATIONS_TABLE = 'migrations';

/**
 * Copies the embedded database of `settings` into the server at `url`, in one transaction. The folder keeps its
 * data but serves no more, since a call that waits in both places would run in both. It gives the number of rows.
 */
export async function moveToPostgres(settings: Settings, url: string): Promise<number> {
  const { dataDirectory } = settings;
  if (!existsSync(clusterFolder(dataDirectory)))
    throw new StartupError(`There is no embedded database in ${dataDirectory} (TOOLGATE_DATA_DIR).`);

  const runtime = new Runtime(settings, 'move');
  await runtime.start(() => runtime.share(Database));
  const embedded = await runtime.share(Database);
  const server = createSource(serverConnection(url), runtime.log);
  try {
    const rows = await server
      .initialize()
      .then(() => embedded.transaction((from) => server.transaction((target) => fill(target, from))))
      .catch((error: unknown) => {
        throw new StartupError(
          `Cannot move to PostgreSQL at ${addressOf(url)} (DATABASE_URL): ${messageOf(error)}`,
        );
      });
    markMoved(dataDirectory);
    return rows;
  } finally {
    if (server.isInitialized) await server.destroy();
    await runtime.stop();
  }
}

async function fill(target: EntityManager, from: Query): Promise<number> {
  const to: Query = (statement, values) => target.query(statement as string, values);
  // The target waits while the embedded database measures a large table.
  await to('set local idle_in_transaction_session_timeout = 0');
  await lockSchema(target);

  const tables = await tablesOf(from);
  const taken = (await tablesOf(to)).filter((table) => tables.includes(table));
  if (taken.length > 0) {
    throw new Error(
      `The database is not empty: it has the table "${taken.at(-1)}". ` +
        'Name a new database, and start no role on it before the move.',
    );
  }
  await new MigrationExecutor(target.connection, target.queryRunner).executePendingMigrations();

  let rows = 0;
  for (const table of tables.filter((name) => name !== MIGRATIONS_TABLE))
    rows += await copyTable(table, from, to);
  await copySequences(from, to);
  return rows;
}
