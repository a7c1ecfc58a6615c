import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  connectAgent,
  freePort,
  scratchFolder,
  type Stack,
  startStack,
  textOf,
} from '../../harness/index.js';
import { outsideEnvironment } from '../../harness/system/environment.js';
import { PROJECT_ROOT } from '../../harness/system/folders.js';
import { execute, Program } from '../../harness/system/program.js';
import { expectShop, TYPESCRIPT_SOURCES, writeProject } from '../coded/project.js';

const INSTALL_MS = 600_000;

const project = writeProject({
  ...TYPESCRIPT_SOURCES,
  'src/check.ts': `
    import { ToolTester } from 'toolgate/testing';
    import { defineTool } from 'toolgate/tools';
    import ShopModule from './index.js';

    export const tester = await ToolTester.open(ShopModule);
    // @ts-expect-error The types are real, so a tool needs its description.
    export const wrong = defineTool({ name: 'wrong', run: () => 1 });
    console.log((await tester.call('double', { value: 4 })).value);
    await tester.close();`,
  'package.json': '{ "type": "module" }',
});
const dependency = join(project, 'node_modules/toolgate');

const run = (cwd: string, command: string, ...args: string[]) =>
  execute(command, args, { cwd, env: outsideEnvironment() }).catch(({ message, stdout }) => {
    throw new Error(`${message}${stdout}`);
  });
const install = (cwd: string, ...args: string[]) =>
  run(cwd, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...args);

function filesOf(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return paths.filter((path) => !path.startsWith('node_modules')).sort();
}

async function expectToServe(command: string, cwd: string): Promise<void> {
  const env = outsideEnvironment({
    TOOLGATE_PORT: String(await freePort()),
    TOOLGATE_ADMIN_PORT: String(await freePort()),
  });
  const toolgate = new Program(command, ['start', '--demo', '--tools', './src'], { cwd, env });
  onTestFinished(async () => {
    await toolgate.kill();
  });
  await toolgate.waitFor('the banner', () => toolgate.output.includes('--name my-api'));

  const { stdout } = await execute(command, ['keys', 'create', 'all', '--group', '*', '--json'], {
    cwd,
    env,
  });
  const { key, urls } = JSON.parse(stdout);
  const agent = await toolgate.waitFor('the key to work', () =>
    connectAgent(urls.mcp, 'http-2025', { headers: { authorization: `Bearer ${key}` } }),
  );
  const found = await agent.callTool({ name: 'findBooksByAuthor', arguments: { author: 'Austen' } });
  expect(textOf(found)).toContain('Pride and Prejudice');
  await expectShop(agent);
  await agent.close();

  const consoleUrl = `http://127.0.0.1:${env.TOOLGATE_ADMIN_PORT}/`;
  const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(consoleUrl)).text())!;
  expect(await (await fetch(new URL(script!, consoleUrl))).text()).toContain('Admin token');
}

describe("a git URL, as a project's dependency", { timeout: 180_000 }, () => {
  let stack: Stack;

  beforeAll(async () => {
    // A repository of the files as they are now, committed or not.
    const repository = scratchFolder('repository');
    const git = (...args: string[]) =>
      run(PROJECT_ROOT, 'git', '--git-dir', repository, '--work-tree=.', ...args);
    await run(repository, 'git', 'init', '--bare');
    await git('add', '--all');
    await git(
      '-c',
      'user.name=Test',
      '-c',
      'user.email=',
      'commit',
      '--no-gpg-sign',
      '--no-verify',
      '--message=Snapshot',
    );

    await install(project, `git+file://${repository}`, '@types/node@20');
    stack = await startStack({ workers: 0 });
  }, INSTALL_MS);
  afterAll(() => stack?.stop());

  it('holds the product and its manual, and no test, source or source map', () => {
    const files = filesOf(dependency);

    expect(files).toEqual(expect.arrayContaining(['LICENSE', 'README.md', 'docs/writing-tools.md']));
    expect(files.filter((path) => /\.test\.|\.map$|(?<!\.d)\.tsx?$|(^|\/)\./.test(path))).toEqual([]);
  });

  it("serves the demo, the console and the project's tools", () =>
    expectToServe(join(project, 'node_modules/.bin/toolgate'), project));

  it.each([
    ['nodenext', 'nodenext'],
    ['bundler', 'preserve'],
  ])('has types for %s resolution that need no skipLibCheck', async (resolution, module) => {
    const flags = `--strict --declaration --types node --experimentalDecorators --emitDecoratorMetadata
      --module ${module} --moduleResolution ${resolution} --outDir ${resolution}`;
    await run(project, join(project, 'node_modules/.bin/tsc'), ...flags.split(/\s+/), 'src/check.ts');

    expect((await run(project, process.execPath, `${resolution}/check.js`)).stdout).toBe('8\n');
  });

  it.each(['src', 'nodenext'])("lets another copy's worker serve the project's %s", async (gateway) => {
    await stack.admin.put(`/gateways/${gateway}`);
    await stack.startWorker(['--tools', join(project, gateway), '--gateway', gateway]);

    await expectShop(await stack.connect(await stack.createKey({ gateway })));
  });
});

describe('the tarball, installed globally', () => {
  const prefix = scratchFolder('prefix');

  beforeAll(async () => {
    const packed = scratchFolder('packed');
    await run(PROJECT_ROOT, 'npm', 'pack', '--pack-destination', packed);
    await install(prefix, '--global', '--prefix', prefix, join(packed, readdirSync(packed)[0]!));
  }, INSTALL_MS);

  it('holds the same files', () => {
    expect(filesOf(join(prefix, 'lib/node_modules/toolgate'))).toEqual(filesOf(dependency));
  });

  it('serves the demo, the console and the tools of a folder with no packages', () =>
    expectToServe(join(prefix, 'bin/toolgate'), writeProject(TYPESCRIPT_SOURCES)));
});
