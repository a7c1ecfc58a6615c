import type pg from 'pg';
import { type DataSource, type EntityManager, QueryFailedError } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { addressOf, messageOf, type Runtime, StartupError } from '#runtime';
import { EmbeddedServer } from '../embedded/embedded-server.js';
import { keepUp, UPKEEP_INTERVAL_MS } from '../embedded/upkeep.js';
import { prepare } from './prepare.js';
import { DatabaseUnavailable, endsSession, type Query, queryOn } from './query.js';
import { dropSilentConnections, serverConnection } from './server.js';
import { createSource } from './source.js';

/** The process's connections to PostgreSQL, or to the embedded PGlite through the same driver. */
export class Database {
  readonly query: Query;
  private readonly pool: pg.Pool;
  private upkeep: NodeJS.Timeout | undefined;

  private constructor(
    private readonly source: DataSource,
    /** For a second connection, such as a thread's. There can be none when embedded. */
    readonly connection: pg.ClientConfig | undefined,
    private readonly embedded: EmbeddedServer | undefined,
  ) {
    this.pool = (source.driver as PostgresDriver).master as pg.Pool;
    this.query = queryOn(this.pool);
  }

  static async open(runtime: Runtime): Promise<Database> {
    const { sealer, settings, log } = runtime;
    const connection = settings.databaseUrl ? serverConnection(settings.databaseUrl) : undefined;
    const embedded = connection ? undefined : await EmbeddedServer.start(runtime);
    const source = createSource({ ...connection, ...embedded?.poolConfig }, log);

    try {
      await source.initialize();
      await prepare(source, sealer);
    } catch (error) {
      if (source.isInitialized) await source.destroy();
      await embedded?.close();
      if (error instanceof StartupError) throw error;
      const place = settings.databaseUrl
        ? `PostgreSQL at ${addressOf(settings.databaseUrl)} (DATABASE_URL)`
        : `the embedded database in ${settings.dataDirectory}`;
      throw new StartupError(`Cannot use ${place}: ${messageOf(error)}`);
    }

    const database = new Database(source, connection, embedded);
    if (embedded) database.scheduleUpkeep(runtime);
    else dropSilentConnections(database.pool);
    return database;
  }

  /** `work` must use only the `query` it is given: embedded, any other waits for this transaction to end. */
  transaction<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.withManager((manager) =>
      manager.transaction(async ({ queryRunner }) =>
        work(queryOn((await queryRunner?.connect()) as pg.PoolClient)),
      ),
    );
  }

  /** Lends one connection to the store's own entity code. */
  async withManager<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    const runner = this.source.createQueryRunner();
    await runner.connect().catch((error: unknown) => {
      throw new DatabaseUnavailable(error);
    });
    try {
      return await work(runner.manager);
    } catch (error) {
      // TypeORM gives a connection back as soon as it breaks.
      const lost =
        runner.isReleased || endsSession(error instanceof QueryFailedError ? error.driverError : error);
      throw lost && !(error instanceof DatabaseUnavailable) ? new DatabaseUnavailable(error) : error;
    } finally {
      await runner.release();
    }
  }

  async close(): Promise<void> {
    clearTimeout(this.upkeep);
    this.upkeep = undefined;
    await this.source.destroy();
    await this.embedded?.close();
  }

  private scheduleUpkeep({ log }: Runtime): void {
    this.upkeep = setTimeout(() => {
      void keepUp(this.query)
        .catch((error: unknown) => this.upkeep && log.warn({ err: error }, 'Database upkeep failed'))
        .finally(() => this.upkeep?.refresh());
    }, UPKEEP_INTERVAL_MS).unref();
  }
}
