import pg from 'pg';
import { DataSource } from 'typeorm';
import type { Logger } from '#runtime';
import { ENTITIES } from '../catalog/entities/index.js';
import { MIGRATIONS } from '../migrations/index.js';
import { TYPES } from './query.js';

/** Not yet connected. */
export function createSource(pool: pg.PoolConfig, log: Logger): DataSource {
  return new DataSource({
    type: 'postgres',
    driver: pg,
    extra: { ...pool, types: TYPES },
    entities: ENTITIES,
    migrations: MIGRATIONS,
    installExtensions: false,
    poolErrorHandler: (error: unknown) => log.debug({ err: error }, 'An idle database connection was lost'),
  });
}
