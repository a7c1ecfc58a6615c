import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { type EntityManager, MigrationExecutor } from 'typeorm';
import { addressOf, messageOf, Runtime, type Settings, StartupError } from '#runtime';
import { Database } from '../database/database.js';
import { lockSchema } from '../database/prepare.js';
import type { Query } from '../database/query.js';
import { serverConnection } from '../database/server.js';
import { createSource } from '../database/source.js';
import {
  clusterFolder,
  describeUnfinished,
  markMoved,
  markMoving,
  type Move,
  unfinishedMove,
} from '../embedded/folder.js';
import { copySequences, copyTable, tablesOf } from './copy.js';

/** TypeORM's record of the migrations, which the target writes for itself. */
const MIGRATIONS_TABLE = 'migrations';

/**
 * Copies the embedded database of `settings` into the server at `url`, in one transaction. The folder keeps its
 * data but serves no more, since a call that waits in both places would run in both. It gives the number of rows,
 * or nothing if an interrupted move had already copied them.
 */
export async function moveToPostgres(settings: Settings, url: string): Promise<number | undefined> {
  const { dataDirectory } = settings;
  if (!existsSync(clusterFolder(dataDirectory)))
    throw new StartupError(`There is no embedded database in ${dataDirectory} (TOOLGATE_DATA_DIR).`);

  const runtime = new Runtime(settings, 'move');
  await runtime.start(() => runtime.share(Database));
  const embedded = await runtime.share(Database);
  const server = createSource(serverConnection(url), runtime.log);
  const move = { id: randomUUID(), target: addressOf(url) + new URL(url).pathname };
  try {
    await server.initialize();
    const rows = await embedded.transaction((from) =>
      server.transaction((target) => moveOnce(dataDirectory, move, from, target)),
    );
    markMoved(dataDirectory);
    return rows;
  } catch (error) {
    const unfinished = unfinishedMove(dataDirectory);
    const advice = unfinished ? `\n${describeUnfinished(dataDirectory, unfinished)}` : '';
    throw new StartupError(
      `Cannot move to PostgreSQL at ${addressOf(url)} (DATABASE_URL): ${messageOf(error)}${advice}`,
    );
  } finally {
    if (server.isInitialized) await server.destroy();
    await runtime.stop();
  }
}

/**
 * The folder is marked before the target commits, so at no moment can both serve. The move's id is committed with
 * the data, which tells a later run how an interrupted one ended.
 */
async function moveOnce(
  dataDirectory: string,
  move: Move,
  from: Query,
  target: EntityManager,
): Promise<number | undefined> {
  const to: Query = (statement, values) => target.query(statement as string, values);
  // The target waits while the embedded database measures a large table.
  await to('set local idle_in_transaction_session_timeout = 0');
  // This also waits for the end of an interrupted move's transaction.
  await lockSchema(target);

  const earlier = unfinishedMove(dataDirectory);
  if (earlier && (await hasArrived(earlier, to))) return undefined;
  if (earlier && earlier.target !== move.target) throw new Error('An earlier move went to another database.');

  const rows = await fill(target, from, to);
  await to(`comment on table ${MIGRATIONS_TABLE} is '${receiptFor(move)}'`);
  markMoving(dataDirectory, move);
  return rows;
}

async function hasArrived(move: Move, to: Query): Promise<boolean> {
  const found = await to("select where obj_description(to_regclass($1), 'pg_class') = $2", [
    MIGRATIONS_TABLE,
    receiptFor(move),
  ]);
  return found.length > 0;
}

function receiptFor({ id }: Move): string {
  return `Filled by move ${id}`;
}

async function fill(target: EntityManager, from: Query, to: Query): Promise<number> {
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
