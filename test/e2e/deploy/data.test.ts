import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  ChatClient,
  createDatabase,
  createVhost,
  type Database,
  freePort,
  type Key,
  type ModelServer,
  ORDERS_API,
  runToolgate,
  scratchFolder,
  type Stack,
  startModel,
  startStack,
  startUpstream,
  textOf,
  type Upstream,
} from '../../harness/index.js';
import { Command, type Environment } from '../../harness/product/command.js';
import { POSTGRES } from '../../harness/services/postgres.js';
import { provide } from '../../harness/system/install.js';
import { execute } from '../../harness/system/program.js';
import { idOf, READ, Shop } from '../faults/shop.js';
import { example } from '../docs/pages.js';

const AWKWARD = 'A "quoted", back\\slashed (NULL) {text}\n\twith 杭州 and 🙂';
const KEYED = { headers: { 'idempotency-key': 'first refund' } };
const LISTS = ['keys', 'groups', 'tools', 'upstreams', 'calls'].map((list) => `/gateways/default/${list}`);

let upstream: Upstream;
let model: ModelServer;
let dataDirectory: string;
let secretKey: string;
let before: Awaited<ReturnType<typeof useInstall>>;

/** Leaves something of each kind behind: secrets, keys, rules, a chat, a stored result and a call that awaits approval. */
async function useInstall(stack: Stack) {
  await stack.importApi('orders', ORDERS_API, {
    baseUrl: upstream.url,
    secretHeaders: { 'X-Token': 'the secret of the upstream' },
  });
  // Bytes that do not compress, and fill more than one page of the move.
  for (const name of ['large', 'larger']) {
    const info = { title: name, version: '1', description: randomBytes(2 ** 21).toString('base64') };
    const paths = { '/': { get: { operationId: name, responses: {} } } };
    await stack.importApi(name, { ...ORDERS_API, info, paths }, { baseUrl: upstream.url });
  }
  await stack.admin.put('/gateways/default/groups/support', { tools: ['refund'], inherits: ['orders:read'] });
  await stack.admin.patch('/gateways/default/tools/refund', {
    description: AWKWARD,
    approval: "args.orderId == 'awaiting'",
  });
  const { token } = await stack.admin.post('/tokens', { name: 'ada', role: 'admin' });
  const revoked = await stack.createKey();
  await stack.admin.delete(`/gateways/default/keys/${revoked.id}`);
  const key = await stack.createKey({ groups: ['support'], attributes: { note: AWKWARD } });

  const shop = new Shop(stack, 'default', upstream, key);
  const refund = await shop.refund('done', KEYED);
  const awaiting = await shop.refund('awaiting');
  await chatOf(stack, key).call(AWKWARD);
  await stack.replaceEdge();
  return { key, revoked, token, refund, awaiting, lists: await listsOf(stack) };
}

function chatOf({ env }: Stack, { headers }: Key) {
  return new ChatClient(`http://127.0.0.1:${env.TOOLGATE_CHAT_PORT}`, headers, 'the chat');
}

function listsOf(stack: Stack) {
  return Promise.all([...LISTS, '/changes', '/tokens'].map((path) => stack.admin.get(path)));
}

async function expectIntact(stack: Stack) {
  upstream.reset();
  expect(await listsOf(stack)).toEqual(before.lists);

  const shop = new Shop(stack, 'default', upstream, before.key);
  await shop.read('A17');
  expect(upstream.requests(READ)[0]!.headers['x-token']).toBe('the secret of the upstream');
  await expect(stack.connect(before.revoked)).rejects.toThrow();
  const me = await fetch(`${stack.admin.url}/api/me`, {
    headers: { authorization: `Bearer ${before.token}` },
  });
  expect(await me.json()).toMatchObject({ name: 'ada' });

  expect(await shop.refund('done', KEYED)).toEqual(before.refund);
  await shop.decide(idOf(before.awaiting), 'approve');
  expect(textOf(await shop.ending(before.awaiting))).toContain('awaiting');
  expect(shop.refunded).toEqual(['awaiting']);

  await chatOf(stack, before.key).call('And now?');
  expect(model.texts('user')).toEqual([AWKWARD, 'And now?']);

  // Revisions and ids go on from where they were, or the edge would never learn of this.
  await shop.setRules('getOrder', { enabled: false });
  await expect(shop.read('A17')).rejects.toThrow('getOrder');
}

/** Every role in one process, which is embedded unless `env` names the services. */
async function startInstall(env: Environment) {
  const chat = { ...model.env, TOOLGATE_CHAT_PORT: String(await freePort()) };
  return startStack({ mode: 'embedded', env: { TOOLGATE_SECRET_KEY: undefined, ...chat, ...env } });
}

async function start(env: Environment) {
  const stack = await startInstall(env);
  onTestFinished(() => stack.stop());
  return stack;
}

async function startOn({ url }: Database) {
  const vhost = await createVhost();
  onTestFinished(() => vhost.drop());
  return start({ DATABASE_URL: url, AMQP_URL: vhost.url, TOOLGATE_SECRET_KEY: secretKey });
}

async function emptyDatabase(): Promise<Database> {
  const database = await createDatabase();
  onTestFinished(() => database.drop());
  return database;
}

/** Runs the example of docs/operating.md that holds `words`. */
async function follow(words: string, cwd: string, env: Record<string, string> = {}) {
  const PATH = [dirname((await provide(POSTGRES)).program), process.env.PATH].join(delimiter);
  await execute('sh', ['-ec', example('docs/operating.md', words)], { cwd, env: { PATH, ...env } });
}

/** A data folder of its own for each test, restored from the one backup. */
async function restoredFolder(): Promise<string> {
  const folder = scratchFolder('restored');
  await execute('cp', [join(dirname(dataDirectory), 'toolgate.tar.gz'), folder]);
  await follow('tar --extract', folder);
  return join(folder, '.toolgate');
}

function moveSettings(folder: string, { url }: Database) {
  return { TOOLGATE_DATA_DIR: folder, DATABASE_URL: url, AMQP_URL: 'amqp://127.0.0.1' };
}

function move(folder: string, database: Database, env = {}) {
  return runToolgate(['move-to-postgres'], { ...moveSettings(folder, database), ...env });
}

/** Kills a move while the server is in its commit, which then goes through or does not. */
async function crashInCommit(folder: string, database: Database, commits: boolean) {
  await database.query(`
    create table verdict (commits boolean);
    create function await_verdict() returns trigger language plpgsql as $$ begin
      while not exists (select from verdict) loop perform pg_sleep(0.02); end loop;
      assert (select commits from verdict);
      return null;
    end $$;
    create function hold() returns event_trigger language plpgsql as $$ begin
      if to_regclass('gateways') is not null then
        create constraint trigger held after insert on gateways initially deferred
          for each row execute function await_verdict();
      end if;
    exception when duplicate_object then end $$;
    create event trigger holding on ddl_command_end when tag in ('CREATE INDEX') execute function hold()`);

  const command = new Command(['move-to-postgres'], moveSettings(folder, database));
  const waiting =
    "select from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'";
  await command.waitFor('the commit', async () => (await database.query(waiting)).length > 0);
  await command.kill();
  await database.query(`insert into verdict values (${commits})`);
  await database.query('drop event trigger holding');
}

async function tablesOf(database: Database): Promise<string[]> {
  const rows = await database.query("select tablename from pg_tables where schemaname = 'public'");
  return rows.map(({ tablename }) => tablename);
}

beforeAll(async () => {
  [upstream, model] = await Promise.all([startUpstream(), startModel()]);
  dataDirectory = join(scratchFolder('install'), '.toolgate');
  const stack = await startInstall({ TOOLGATE_DATA_DIR: dataDirectory });
  try {
    before = await useInstall(stack);
    await stack.edges[0]!.stop();
  } finally {
    await stack.stop();
  }
  secretKey = readFileSync(join(dataDirectory, 'secret-key'), 'utf8').trim();
  await follow('tar --create', dirname(dataDirectory));
}, 240_000);
afterAll(() => Promise.all([upstream?.close(), model?.close()]));

describe('backup, restore and the move to PostgreSQL', { timeout: 180_000 }, () => {
  it('restores an embedded install from its archive, and does not move it while it runs', async () => {
    const [folder, database] = [await restoredFolder(), await emptyDatabase()];
    const stack = await start({ TOOLGATE_DATA_DIR: folder });

    const { code, output } = await move(folder, database);

    expect([code, output]).toEqual([1, expect.stringContaining('Another Toolgate process is using')]);
    expect(await tablesOf(database)).toEqual([]);
    await expectIntact(stack);
  });

  it('moves everything to PostgreSQL, from where pg_dump and pg_restore carry it on', async () => {
    const [folder, moved, restored] = [await restoredFolder(), await emptyDatabase(), await emptyDatabase()];

    const { code, output } = await move(folder, moved);

    expect([code, output]).toEqual([0, expect.stringContaining(join(folder, 'secret-key'))]);
    const stack = await startOn(moved);
    const backups = scratchFolder('backups');
    await follow('pg_dump', backups, { DATABASE_URL: moved.url });
    await expectIntact(stack);
    await stack.stop();

    await expect(follow('pg_restore', backups, { DATABASE_URL: moved.url })).rejects.toThrow(
      'already exists',
    );
    await follow('pg_restore', backups, { DATABASE_URL: restored.url });
    await expectIntact(await startOn(restored));

    const again = await runToolgate(['start'], { TOOLGATE_DATA_DIR: folder });
    expect([again.code, again.output]).toEqual([1, expect.stringContaining('was moved to PostgreSQL')]);
  });

  it('changes nothing when the key is wrong, the target fails midway or the target is in use', async () => {
    const [folder, database] = [await restoredFolder(), await emptyDatabase()];
    const expectRefusal = async (words: string, env = {}) => {
      const { code, output } = await move(folder, database, env);
      expect([code, output]).toEqual([1, expect.stringContaining(words)]);
      expect(existsSync(join(folder, 'moved-to-postgres'))).toBe(false);
    };

    await expectRefusal('TOOLGATE_SECRET_KEY does not match', { TOOLGATE_SECRET_KEY: 'f'.repeat(64) });

    await database.query(`
      create function refuse() returns event_trigger language plpgsql as $$ begin
        if to_regclass('calls') is not null then
          alter table calls add constraint no_room check (false);
        end if;
      exception when duplicate_object then end $$;
      create event trigger refusing on ddl_command_end when tag in ('CREATE INDEX') execute function refuse()`);
    await expectRefusal('no_room');
    expect(await tablesOf(database)).toEqual([]);
    await database.query('drop event trigger refusing');

    expect((await move(folder, database)).code).toBe(0);
    rmSync(join(folder, 'moved-to-postgres'));
    await database.query('delete from api_keys');
    await expectRefusal('The database is not empty');
    expect(await database.query('select from api_keys')).toEqual([]);
  });

  it.each([
    [true, 'is now finished'],
    [false, 'Moved '],
  ])('never leaves two usable copies after a crash in the commit (committed: %s)', async (commits, words) => {
    const [folder, database, other] = [await restoredFolder(), await emptyDatabase(), await emptyDatabase()];
    await crashInCommit(folder, database, commits);

    for (const { code, output } of [
      await runToolgate(['start'], { TOOLGATE_DATA_DIR: folder }),
      await move(folder, other),
    ]) {
      expect([code, output]).toEqual([1, expect.stringContaining('was interrupted')]);
    }
    expect(await tablesOf(other)).toEqual([]);

    const { code, output } = await move(folder, database);
    expect([code, output]).toEqual([0, expect.stringContaining(words)]);
    expect(await database.query('select from api_keys')).toHaveLength(2);
    expect(readdirSync(folder).filter((name) => name.endsWith('-to-postgres'))).toEqual([
      'moved-to-postgres',
    ]);
  });

  it('makes no database where there is none to move', async () => {
    const folder = join(scratchFolder('empty'), 'mistyped');

    const { code, output } = await move(folder, await emptyDatabase());

    expect([code, output]).toEqual([1, expect.stringContaining(`no embedded database in ${folder}`)]);
    expect(existsSync(folder)).toBe(false);
  });
});
