import { randomUUID } from 'node:crypto';
import { type DataSource, type EntityManager, MigrationExecutor } from 'typeorm';
import { DEFAULT_GATEWAY } from '#contract';
import { type Sealer, StartupError } from '#runtime';

/** Any number will do, so long as every release uses the same. */
const MIGRATION_LOCK = 877_700_001;

/** Brings the database up to date in one transaction. Processes that start together take turns. */
export async function prepare(source: DataSource, sealer: Sealer): Promise<void> {
  await source.transaction(async (manager) => {
    await lockSchema(manager);

    const executor = new MigrationExecutor(source, manager.queryRunner);
    await refuseNewerFormat(source, executor);
    await executor.executePendingMigrations();

    await checkSecretKey(manager, sealer);
    await manager.query(
      `insert into gateways (id, uid, revision, catalog_revision)
       select $1, $2, nextval('revisions'), 0 where not exists (select from gateways where id = $1)`,
      [DEFAULT_GATEWAY, randomUUID()],
    );
  });
}

/** Until the transaction ends. */
export async function lockSchema(manager: EntityManager): Promise<void> {
  await manager.query('select pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
}

async function refuseNewerFormat(source: DataSource, executor: MigrationExecutor): Promise<void> {
  const known = new Set(source.migrations.map((migration) => migration.name ?? migration.constructor.name));
  const unknown = (await executor.getExecutedMigrations()).find(({ name }) => !known.has(name));
  if (!unknown) return;
  throw new StartupError(
    `The database was upgraded by a newer Toolgate (migration ${unknown.name}). Run that release or a later one.`,
  );
}

async function checkSecretKey(manager: EntityManager, sealer: Sealer): Promise<void> {
  await manager.query('insert into key_check (sealed) values ($1) on conflict do nothing', [
    sealer.seal('toolgate'),
  ]);
  const [{ sealed }] = await manager.query<[{ sealed: Buffer }]>('select sealed from key_check');
  try {
    sealer.open(sealed);
  } catch {
    throw new StartupError(
      'TOOLGATE_SECRET_KEY does not match the key that this database is encrypted with. ' +
        'To change keys, keep the former one in TOOLGATE_OTHER_SECRET_KEYS.',
    );
  }
}
