import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Runtime, Settings } from '#runtime';
import { createDatabase, scratchFolder } from '../../../../test/harness/index.js';
import { blankTool } from '../catalog/blank-tool.js';
import { Database, type Draft, type StoredKey, type StoredTool, type StoredUpstream } from '../index.js';

export const STORES = ['PGlite', 'PostgreSQL'] as const;
export const SECRET_KEY = 'a'.repeat(64);

type Environment = Record<string, string>;

export function serverEnvironment(url: string): Environment {
  return { DATABASE_URL: url, AMQP_URL: 'amqp://127.0.0.1' };
}

/** The settings of a new, empty store. */
export async function emptyStore(kind: (typeof STORES)[number]): Promise<Environment> {
  if (kind === 'PostgreSQL') return serverEnvironment((await createDatabase()).url);
  return { TOOLGATE_DATA_DIR: join(scratchFolder('store'), 'data') };
}

export async function boot(environment: Environment): Promise<{ runtime: Runtime; database: Database }> {
  const settings = Settings.read({
    TOOLGATE_SECRET_KEY: SECRET_KEY,
    TOOLGATE_LOG_LEVEL: 'error',
    ...environment,
  });
  const runtime = new Runtime(settings, 'test');
  await runtime.start(async () => {
    await runtime.share(Database);
  });
  return { runtime, database: await runtime.share(Database) };
}

export function upstreamRow(fields: Partial<StoredUpstream> = {}): Draft<StoredUpstream> {
  return {
    id: randomUUID(),
    name: 'orders',
    settings: { baseUrl: 'http://127.0.0.1', pool: 'http' },
    givenBaseUrl: null,
    sealedCredentials: null,
    version: null,
    demo: false,
    ...fields,
  };
}

export function toolRow(name: string, fields: Partial<StoredTool> = {}): Draft<StoredTool> {
  const inputSchema = { type: 'object' as const, properties: {} };
  return {
    ...blankTool('orders', { name, description: name, inputSchema, readOnly: true }),
    name,
    operation: { method: 'GET', path: `/${name}`, parameters: [], produces: [] },
    ...fields,
  };
}

export function keyRow(fields: Partial<StoredKey> = {}): Draft<StoredKey> {
  return {
    id: randomUUID(),
    name: 'agent',
    hash: randomUUID(),
    previousHash: null,
    previousExpiresAt: null,
    groups: ['*'],
    attributes: {},
    delegates: [],
    rateLimit: null,
    demo: false,
    createdAt: new Date(),
    expiresAt: null,
    revokedAt: null,
    lastUsedAt: null,
    ...fields,
  };
}
