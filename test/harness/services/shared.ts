import { randomUUID } from 'node:crypto';
import { provide } from '../system/install.js';
import { POSTGRES, query, startPostgres } from './postgres.js';
import { RABBITMQ, startRabbitMq } from './rabbitmq.js';

/** Carries the addresses from the process that starts the services to those that run the tests. */
const VARIABLE = 'TOOLGATE_TEST_SHARED_SERVICES';

interface Addresses {
  databaseUrl: string;
  amqpUrl: string;
  managementUrl: string;
}

export interface Database {
  url: string;
  query(sql: string, values?: unknown[]): Promise<any[]>;
  drop(): Promise<void>;
}

export interface Vhost {
  /** Lets another user in, and returns that user's URL. */
  addUser(password: string): Promise<string>;
  limitQueues(count: number): Promise<void>;
  url: string;
  drop(): Promise<void>;
}

/** Starts the pair that a whole test run shares, and returns the function that stops it. */
export async function startSharedServices(): Promise<() => Promise<void>> {
  const problems: string[] = [];
  for (const software of [POSTGRES, RABBITMQ]) {
    await provide(software).catch((error: Error) => problems.push(error.message));
  }
  if (problems.length > 0) throw new Error(problems.join('\n'));

  const [postgres, broker] = await Promise.all([startPostgres(), startRabbitMq({ management: true })]);
  const addresses = { databaseUrl: postgres.url, amqpUrl: broker.url, managementUrl: broker.managementUrl };
  process.env[VARIABLE] = JSON.stringify(addresses);
  await broker.program.waitFor("RabbitMQ's management API", () => manage('GET', '/vhosts'));

  return async () => {
    await Promise.all([postgres.kill(), broker.kill()]);
  };
}

/** An empty database on the shared server. */
export async function createDatabase(): Promise<Database> {
  const { databaseUrl } = sharedAddresses();
  const name = uniqueName();
  const url = new URL(name, databaseUrl).href;
  await query(databaseUrl, `create database ${name}`);
  return {
    url,
    query: (sql, values) => query(url, sql, values),
    async drop() {
      await query(databaseUrl, `drop database if exists ${name} with (force)`);
    },
  };
}

/** An empty virtual host on the shared broker. */
export async function createVhost(): Promise<Vhost> {
  const name = uniqueName();
  await manage('PUT', `/vhosts/${name}`, {});
  await manage('PUT', `/permissions/${name}/guest`, { configure: '.*', write: '.*', read: '.*' });
  return {
    url: `${sharedAddresses().amqpUrl}/${name}`,
    async limitQueues(value) {
      await manage('PUT', `/vhost-limits/${name}/max-queues`, { value });
    },
    async addUser(password) {
      const user = uniqueName();
      await manage('PUT', `/users/${user}`, { password, tags: '' });
      await manage('PUT', `/permissions/${name}/${user}`, { configure: '.*', write: '.*', read: '.*' });
      return `amqp://${user}:${encodeURIComponent(password)}@${new URL(sharedAddresses().amqpUrl).host}/${name}`;
    },
    async drop() {
      await manage('DELETE', `/vhosts/${name}`);
    },
  };
}

async function manage(method: string, path: string, body?: object): Promise<true> {
  const response = await fetch(`${sharedAddresses().managementUrl}/api${path}`, {
    method,
    headers: { authorization: `Basic ${btoa('guest:guest')}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`RabbitMQ answered ${method} ${path} with ${response.status}: ${text}`);
  return true;
}

function sharedAddresses(): Addresses {
  const addresses = process.env[VARIABLE];
  if (addresses) return JSON.parse(addresses);
  throw new Error('Shared services run only for tests under test/ and for files named *.contract.test.ts');
}

function uniqueName(): string {
  return `test_${randomUUID().replaceAll('-', '')}`;
}
