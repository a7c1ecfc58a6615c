import { appendFileSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { HostGuard, Settings } from '#runtime';
import { scratchFolder } from '../../harness/index.js';
import { PROJECT_ROOT } from '../../harness/system/folders.js';
import { provide } from '../../harness/system/install.js';
import { execute } from '../../harness/system/program.js';
import { example } from '../docs/pages.js';

const COMPOSE = {
  name: 'Docker Compose',
  variable: 'TOOLGATE_TEST_COMPOSE',
  paths: ['bin/docker-compose', 'libexec/docker/cli-plugins/docker-compose'],
  systemPrefixes: () => ['/usr'],
  condaPackage: 'docker-compose',
};
const COMMANDS = {
  edge: 'edge',
  worker: 'worker',
  tools: 'worker --tools /tools',
  admin: 'admin',
  chat: 'chat',
};
const FORMER_KEY = 'f'.repeat(64);

let services: Record<string, any>;
const settingsOf = (name: string) => Settings.read(services[name].environment);

function project(): string {
  const folder = scratchFolder('compose');
  copyFileSync(join(PROJECT_ROOT, 'docker-compose.yml'), join(folder, 'docker-compose.yml'));
  return folder;
}

async function servicesIn(cwd: string, ...flags: string[]): Promise<Record<string, any>> {
  const { program } = await provide(COMPOSE);
  const { stdout } = await execute(program, [...flags, 'config', '--format=json'], {
    cwd,
    env: { HOME: cwd },
  });
  return JSON.parse(stdout).services;
}

beforeAll(async () => {
  const cwd = project();
  await execute('sh', ['-ec', example('docs/deploying.md', 'done > .env')], { cwd });
  expect(Object.keys(await servicesIn(cwd))).toEqual([
    'admin',
    'edge',
    'jaeger',
    'postgres',
    'rabbitmq',
    'worker',
  ]);

  const more = `TOOLGATE_LLM_BASE_URL=http://model/v1\nTOOLGATE_LLM_MODEL=qwen3\nTOOLGATE_OTHER_SECRET_KEYS=${FORMER_KEY}\n`;
  appendFileSync(join(cwd, '.env'), more);
  services = await servicesIn(cwd, '--profile=chat', '--profile=tools');
}, 600_000);

describe('the Compose file', () => {
  it('starts nothing without its secrets', async () => {
    await expect(servicesIn(project())).rejects.toThrow(/required variable \w+ is missing/);
  });

  it.each(Object.entries(COMMANDS))(
    'restricts %s, and gives it settings that it accepts',
    (name, command) => {
      const { environment, ...service } = services[name];

      expect(service).toMatchObject({
        command: command.split(' '),
        read_only: true,
        cap_drop: ['ALL'],
        stop_grace_period: '1m0s',
      });
      expect(settingsOf(name)).toMatchObject({ embedded: false, otherSecretKeys: [FORMER_KEY] });
      expect('TOOLGATE_ADMIN_TOKEN' in environment).toBe(name === 'admin');
      // The health check joins them into one address.
      expect(Object.keys(environment).filter((variable) => variable.endsWith('_PORT'))).toHaveLength(1);
    },
  );

  it('lets the roles reach each other by name', () => {
    const refusal = (name: string, url = '') =>
      new HostGuard(settingsOf(name), 'http://127.0.0.1').refusal({ host: new URL(url).host });

    expect(settingsOf('chat')).toMatchObject({ model: 'qwen3', edgeUrl: 'http://edge:8777' });
    expect(refusal('edge', settingsOf('chat').edgeUrl)).toBeUndefined();
    expect(refusal('chat', settingsOf('admin').chatUrl)).toBeUndefined();
  });

  it('publishes ports on loopback alone', () => {
    const ports = Object.values(services).flatMap((service) => service.ports ?? []);

    expect(ports.map((port) => `${port.host_ip}:${port.published}`).sort()).toEqual(
      [16686, 8777, 8778, 8779].map((port) => `127.0.0.1:${port}`),
    );
  });
});
