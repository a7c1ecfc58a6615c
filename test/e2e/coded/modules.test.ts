import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { freePort, type Stack, startStack, textOf, until } from '../../harness/index.js';
import { expectShop, TYPESCRIPT_SOURCES, writeProject } from './project.js';

let stack: Stack;
let gateways = 0;

beforeAll(async () => void (stack = await startStack({ workers: 0 })));
afterAll(() => stack.stop());

/** Starts a worker for a gateway of its own, and connects to that. */
async function serve(module: string) {
  const gateway = `project-${++gateways}`;
  await stack.admin.put(`/gateways/${gateway}`);
  await stack.startWorker(['--tools', module, '--gateway', gateway]);
  return stack.connect(await stack.createKey({ gateway }));
}

describe('a project with no node_modules', () => {
  it.each(['module', 'commonjs'])('works both ways in TypeScript, as %s', async (type) => {
    const project = writeProject({ ...TYPESCRIPT_SOURCES, 'package.json': JSON.stringify({ type }) });
    await expectShop(await serve(join(project, 'src')));
  });

  it.each(['module', 'commonjs'])("follows a tsconfig's paths and baseUrl, as %s", async (type) => {
    const project = writeProject({
      ...TYPESCRIPT_SOURCES,
      'package.json': JSON.stringify({ type }),
      'base.json': JSON.stringify({ compilerOptions: { baseUrl: '.', paths: { '@shop/*': ['src/*'] } } }),
      'tsconfig.json': '{ "extends": "./base.json" }',
      'src/input.ts': TYPESCRIPT_SOURCES['src/input.ts'].replace('./types.js', 'src/types'),
      'src/index.ts': TYPESCRIPT_SOURCES['src/index.ts'].replace('./input.js', '@shop/input.js'),
    });
    await expectShop(await serve(join(project, 'src')));
  });

  it('works in CommonJS JavaScript', async () => {
    const source = `module.exports = [require('toolgate/tools').defineTool({ name: 'hi', description: 'Greets', run: () => 'Hi' })];`;
    const agent = await serve(join(writeProject({ 'tools.js': source }), 'tools'));
    expect(textOf(await agent.callTool({ name: 'hi' }))).toBe('Hi');
  });

  it('stops the boot at a faulty method, and names it', async () => {
    const source = TYPESCRIPT_SOURCES['src/index.ts'].replace('{ lines }: Basket', '{ lines }: Quote');
    const project = writeProject({
      ...TYPESCRIPT_SOURCES,
      'src/index.ts': `${source}\nawait Promise.resolve();`,
    });
    const { code, output } = await stack.cli('worker', '--tools', join(project, 'src/index.ts'));
    expect(output).toContain('Shop.quote: no schema can be derived');
    expect(code).toBe(1);
  });
});

it("serves the demo's support desk by role, and only while the demo runs", async () => {
  const demo = await stack.startRole(['start', '--demo'], 'TOOLGATE_PORT', {
    TOOLGATE_ADMIN_PORT: String(await freePort()),
  });
  const connect = async (label: string) => {
    const [, key = ''] = await until(`the key "${label}"`, () =>
      new RegExp(`${label} +(tg_\\S+)`).exec(demo.output),
    );
    await stack.settle();
    return stack.connect({ id: '', key, gateway: 'default', headers: { authorization: `Bearer ${key}` } });
  };
  const [user, agent, supervisor, reader] = await Promise.all(
    ['user', 'agent', 'supervisor', 'Demo key'].map(connect),
  );

  expect(await user!.toolNames()).toEqual(['createTicket', 'queryOwnOrder', 'getResult']);
  expect(await agent!.toolNames()).toEqual([
    'createTicket',
    'queryInternalOrder',
    'queryOwnOrder',
    'getResult',
  ]);
  expect(await supervisor!.toolNames()).toEqual([
    'createTicket',
    'queryInternalOrder',
    'queryOwnOrder',
    'viewTeamPerformance',
    'getResult',
  ]);
  expect(textOf(await user!.callTool({ name: 'queryOwnOrder', arguments: { orderId: 'A10086' } }))).toContain(
    'Reading lamp',
  );
  expect(textOf(await reader!.callTool({ name: 'suggestNextBook', arguments: { title: 'Emma' } }))).toContain(
    'Pride and Prejudice',
  );

  await demo.stop();
  expect((await stack.admin.get('/gateways/default/tools')).items).toEqual([]);
  expect((await stack.admin.get('/gateways/default/groups')).items.map(({ name }: any) => name)).toEqual([
    '*',
  ]);
});
