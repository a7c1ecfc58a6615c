import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  Command,
  connectAgent,
  freePort,
  ORDERS_API,
  postMcp,
  runToolgate,
  scratchFolder,
  startUpstream,
  textOf,
  type Upstream,
} from '../../harness/index.js';
import { COMMAND } from '../../harness/product/command.js';
import { outsideEnvironment } from '../../harness/system/environment.js';
import { execute, Program } from '../../harness/system/program.js';

/** The library's, the support desk's and `getResult`. */
const DEMO_TOOLS = 9 + 5 + 1;

const folder = join(scratchFolder('start'), "Ann's data");
const started: Command[] = [];
let env: Record<string, string>;
let upstream: Upstream;
let first: Command;
let ownConfiguration: Configuration;

interface Configuration {
  url: string;
  headers: Record<string, string>;
}

beforeAll(async () => {
  upstream = await startUpstream();
  upstream.on('GET /v3/api-docs', { body: { ...ORDERS_API, servers: [{ url: upstream.url }] } });
  mkdirSync(folder, { mode: 0o755 });
  env = {
    TOOLGATE_DATA_DIR: folder,
    TOOLGATE_PORT: String(await freePort()),
    TOOLGATE_ADMIN_PORT: String(await freePort()),
  };
  first = await start(['--demo']);
});
afterAll(() => Promise.all([...started.map((command) => command.kill()), upstream?.close()]));

async function start(args: string[], more?: Record<string, string>): Promise<Command> {
  const command = new Command(['start', ...args], { ...env, ...more });
  started.push(command);
  await command.waitFor('the banner', () => command.output.includes('--name my-api'));
  return command;
}

/** Runs a printed line in another terminal: elsewhere, and with none of the first one's settings. */
async function paste(line: string): Promise<string> {
  return (
    await execute('sh', ['-c', line], { cwd: scratchFolder('terminal'), env: { PATH: process.env.PATH } })
  ).stdout;
}

function importLine({ output }: Command): string {
  return /^.* import http.*$/m.exec(output)![0].replace('http://localhost:8080', upstream.url);
}

function configurationIn(output: string): Configuration {
  return JSON.parse(/^ {2}\{$.*?^ {2}}$/ms.exec(output)![0]).mcpServers.toolgate;
}

async function toolsOf({ url, headers }: Configuration): Promise<string[]> {
  const agent = await connectAgent(url, 'http-2025', { headers });
  return agent.toolNames().finally(() => agent.close());
}

async function admin({ output }: Command, path: string): Promise<any> {
  const [, url, token] = /Admin API +(\S+)\s+Admin token +(\S+)/.exec(output)!;
  return (await fetch(url + path, { headers: { authorization: `Bearer ${token}` } })).json();
}

describe('toolgate start --demo', { sequential: true }, () => {
  it('prints a curl line and a client configuration that work', async () => {
    const reply = await paste(/^ +curl .*$/m.exec(first.output)![0]);

    expect(textOf(JSON.parse(reply).result)).toContain('Pride and Prejudice');
    expect(await toolsOf(configurationIn(first.output))).toHaveLength(DEMO_TOOLS);
  });

  it("prints a command that imports the user's own API, out of the demo key's reach", async () => {
    ownConfiguration = configurationIn(await paste(importLine(first)));

    expect(await toolsOf(ownConfiguration)).toEqual(['getOrder', 'getResult']);
    expect(await toolsOf(configurationIn(first.output))).not.toContain('getOrder');
  });

  it('keeps its data private, and out of git', () => {
    const modeOf = (name: string) => statSync(join(folder, name)).mode & 0o777;

    expect(['.', 'admin-token', 'secret-key'].map(modeOf)).toEqual([0o700, 0o600, 0o600]);
    expect(readFileSync(join(folder, '.gitignore'), 'utf8')).toBe('*\n');
  });

  it('refuses a second process on the same data', async () => {
    const { code, output } = await runToolgate(['start'], env);

    expect([code, output]).toEqual([1, expect.stringContaining(`using the data folder ${folder}`)]);
    expect(await toolsOf(ownConfiguration)).toContain('getOrder');
  });

  it('keeps all data after a crash, but nothing of the demo', async () => {
    await first.kill();
    const second = await start([]);

    const { url, headers } = configurationIn(first.output);
    expect((await postMcp(url, {}, headers)).status).toBe(401);
    expect(await toolsOf(ownConfiguration)).toEqual(['getOrder', 'getResult']);
    expect((await admin(first, '/gateways/default/upstreams')).items).toMatchObject([{ name: 'my-api' }]);
    expect(await second.stop('SIGINT')).toEqual({ code: 0, signal: null });
  });

  it('makes a new demo key each time, and prints a working import under a given token', async () => {
    const third = await start(['--demo'], { TOOLGATE_ADMIN_TOKEN: "a-token-of-$one's-own" });

    expect(configurationIn(third.output)).not.toEqual(configurationIn(first.output));
    expect(await toolsOf(configurationIn(third.output))).toHaveLength(DEMO_TOOLS);
    expect(await paste(importLine(third))).toContain('no change');
    expect(await third.stop()).toEqual({ code: 0, signal: null });
  });

  it('does not start with another secret key', async () => {
    const { code, output } = await runToolgate(['start'], { ...env, TOOLGATE_SECRET_KEY: 'ab'.repeat(32) });

    expect([code, output]).toEqual([1, expect.stringContaining('TOOLGATE_SECRET_KEY does not match')]);
  });

  it('does not start with an empty admin token, which any request would match', async () => {
    writeFileSync(join(folder, 'admin-token'), '\n');

    const { code, output } = await runToolgate(['start'], env);

    expect([code, output]).toEqual([1, expect.stringMatching(/admin-token .* is cut short/)]);
  });
});

it('serves on when nobody reads its output any more', async () => {
  const settings = {
    TOOLGATE_DATA_DIR: scratchFolder('unread'),
    TOOLGATE_PORT: String(await freePort()),
    TOOLGATE_ADMIN_PORT: String(await freePort()),
  };
  const line = ['-c', 'exec "$@" > >(true)', 'bash', process.execPath, COMMAND, 'start'];
  const program = new Program('bash', line, { env: outsideEnvironment(settings) });
  started.push(program);
  await program.waitFor('its start', () => program.output.includes('"Ready"'));

  expect(await program.stop()).toEqual({ code: 0, signal: null });
});
