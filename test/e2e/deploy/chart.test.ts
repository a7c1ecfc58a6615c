import { beforeAll, describe, expect, it } from 'vitest';
import { DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT_MS } from '#contract';
import { codedQueueOf, queueOf } from '#dispatch';
import { HostGuard, Settings } from '#runtime';
import { helm, Release } from './chart.js';
import { readProjectFile } from '../docs/pages.js';

const ROLES = ['edge', 'chat', 'admin'];
const POOLS = ['worker-desk', 'worker-finance', 'worker-http'];
const SECRET = {
  DATABASE_URL: 'postgres://db.internal/toolgate',
  AMQP_URL: 'amqps://mq.internal/toolgate',
  TOOLGATE_SECRET_KEY: 'a'.repeat(64),
  TOOLGATE_ADMIN_TOKEN: 'b'.repeat(64),
  TOOLGATE_LLM_API_KEY: 'c'.repeat(64),
  password: 'of the desk',
};

let release: Release;
const settingsOf = (component: string, from = release) => Settings.read(from.environment(component, SECRET));
const namesOf = (resources: any[]) => resources.map(({ metadata }) => metadata.name.replace('toolgate-', ''));

beforeAll(async () => {
  release = await Release.render();
}, 600_000);

describe('the Helm chart', () => {
  it("passes Helm's linter, and names this version", async () => {
    expect(await helm(['lint', '--strict'])).toContain('0 chart(s) failed');
    const { version } = JSON.parse(readProjectFile('package.json'));
    expect(release.container('edge').image).toBe(`registry.example.com/toolgate:${version}`);
  });

  it('has a Deployment for each role and pool, and no Secret', () => {
    expect(namesOf(release.all('Deployment'))).toEqual([...ROLES, ...POOLS]);
    expect(namesOf(release.all('Service'))).toEqual(ROLES);
    expect(release.all('Secret')).toEqual([]);
    expect(release.container('worker-http').args.join(' ')).toBe(
      `worker --pool http --concurrency ${DEFAULT_CONCURRENCY}`,
    );
    expect(release.container('worker-desk')).toMatchObject({
      image: 'registry.example.com/desk-tools:1.0.0',
      args: 'worker --pool desk --concurrency 16 --tools /tools --gateway default'.split(' '),
    });
  });

  it.each([...ROLES, ...POOLS])('restricts %s, probes its own port and lets it drain', (component) => {
    const { selector, template } = release.get('Deployment', component).spec;
    const container = release.container(component);
    const settings = settingsOf(component);
    const { port, chatPort, adminPort, workerPort, metricsPort } = settings;

    expect(template.spec).toMatchObject({
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    });
    expect(container).toMatchObject({
      securityContext: {
        allowPrivilegeEscalation: false,
        readOnlyRootFilesystem: true,
        capabilities: { drop: ['ALL'] },
      },
      ports: [
        {
          name: 'http',
          containerPort: { edge: port, chat: chatPort, admin: adminPort }[component] ?? workerPort,
        },
        { name: 'metrics', containerPort: metricsPort },
      ],
      startupProbe: { httpGet: { path: '/healthz', port: 'http' } },
      livenessProbe: { httpGet: { path: '/healthz', port: 'http' } },
      readinessProbe: { httpGet: { path: '/readyz', port: 'http' } },
    });
    expect(settings).toMatchObject({ host: '0.0.0.0', queueType: 'quorum' });

    const leaving = container.lifecycle?.preStop.sleep.seconds ?? 0;
    expect(leaving > 0).toBe(ROLES.includes(component));
    expect(template.spec.terminationGracePeriodSeconds - leaving).toBeGreaterThan(
      DEFAULT_TIMEOUT_MS / 1000 + 20,
    );
    expect(template.metadata.labels).toEqual(selector.matchLabels);
    expect(release.get('PodDisruptionBudget', component).spec.selector).toEqual(selector);
  });

  it('gives each secret only to the role that needs it', () => {
    const holders = (name: string) =>
      [...ROLES, ...POOLS].filter((component) => name in release.environment(component, SECRET));

    expect(holders('TOOLGATE_ADMIN_TOKEN')).toEqual(['admin']);
    expect(holders('TOOLGATE_LLM_API_KEY')).toEqual(['chat']);
    expect(holders('DESK_PASSWORD')).toEqual(['worker-desk']);
  });

  it('lets each Service in by its names, beside any that are added', async () => {
    const added = await Release.render({ env: { TOOLGATE_ALLOWED_HOSTS: 'more.example.com' } });
    expect(settingsOf('admin').chatUrl).toBe('http://toolgate-chat:8779');
    expect(settingsOf('chat').edgeUrl).toBe('http://toolgate-edge:8777');

    for (const role of ROLES) {
      const guard = new HostGuard(settingsOf(role, added), 'http://127.0.0.1');
      const hosts = [
        `toolgate-${role}`,
        `toolgate-${role}.agents.svc`,
        'more.example.com',
        'other.example.com',
      ];
      expect(hosts.filter((host) => guard.refusal({ host }))).toEqual(['other.example.com']);
      expect(added.get('Service', role).spec.selector).toEqual(
        added.get('Deployment', role).spec.selector.matchLabels,
      );
    }
  });

  it('routes the prefix and its OAuth metadata to the edge', () => {
    const [{ host, http }] = release.get('Ingress', 'edge').spec.rules;

    expect(host).toBe('tools.example.com');
    expect(http.paths.map(({ path, backend }: any) => [path, backend.service.name])).toEqual([
      ['/ai', 'toolgate-edge'],
      ['/.well-known/oauth-protected-resource/ai', 'toolgate-edge'],
    ]);
  });

  it.each([
    [queueOf('default', 'orders'), ['worker-http']],
    [queueOf('default', 'ledger'), ['worker-finance']],
    [queueOf('default', 'ledger2'), ['worker-http']],
    [queueOf('shop', 'ledger'), ['worker-http']],
    [codedQueueOf('default', 'desk', 'reply', 'v1', 'direct'), ['worker-desk']],
    [codedQueueOf('default', 'desk', 'reply', 'v1', 'stored'), ['worker-desk']],
    [codedQueueOf('shop', 'desk', 'reply', 'v1', 'direct'), []],
  ])('scales on %s the pools %j', (queue, pools) => {
    const watching = release
      .all('ScaledObject')
      .filter(({ spec }) => new RegExp(spec.triggers[0].metadata.queueName).test(queue));

    expect(namesOf(watching)).toEqual(pools);
  });

  it("aims at a share of a worker's places, and leaves the count of replicas to KEDA", () => {
    expect(release.get('Deployment', 'worker-desk').spec.replicas).toBeUndefined();
    expect(release.get('ScaledObject', 'worker-desk').spec).toMatchObject({
      scaleTargetRef: { name: 'toolgate-worker-desk' },
      minReplicaCount: 2,
      maxReplicaCount: 8,
      triggers: [
        { metadata: { operation: 'max', value: '12' }, authenticationRef: { name: 'toolgate-worker-desk' } },
        { type: 'cpu', metadata: { value: '75' } },
      ],
    });
  });

  it('needs no KEDA, authority or model by default', async () => {
    const required = {
      image: { repository: 'toolgate' },
      secretName: 'toolgate',
      publicUrl: 'https://example.com',
    };
    const plain = await Release.render(required, '');

    expect(new Set(plain.resources.map(({ kind }) => kind))).toEqual(
      new Set(['Deployment', 'Service', 'PodDisruptionBudget']),
    );
    expect(plain.get('Deployment', 'worker-http').spec.replicas).toBe(2);
    expect(settingsOf('admin', plain).chatUrl).toBeUndefined();
  });

  it('makes a legal name of any pool, and keeps a large number whole', async () => {
    const long = 'x'.repeat(63);
    const odd = await Release.render({
      env: { TOOLGATE_CHAT_MEMORY_BYTES: 4_000_000 },
      pools: { 'Back_office.v2': {}, 'back-office-v2': {}, [`${long}1`]: {}, [`${long}2`]: {} },
    });
    const names = odd.all('Deployment').map(({ metadata }) => metadata.name);

    expect(new Set(names).size).toBe(10);
    for (const name of names) expect(name).toMatch(/^[a-z][a-z\d-]{0,51}[a-z\d]$/);
    expect(settingsOf('chat', odd).chatMemoryBytes).toBe(4_000_000);
  });

  it.each([
    [{ secretName: '' }, 'secretName'],
    [{ publicUrl: 'tools.example.com' }, 'publicUrl'],
    [{ edge: { replica: 3 } }, 'replica'],
    [{ env: { TOOLGATE_SECRET_KEY: 'in the open' } }, 'TOOLGATE_SECRET_KEY'],
    [{ chat: { env: { TOOLGATE_LLM_MODEL: null } } }, 'TOOLGATE_LLM_MODEL'],
    [{ pools: { desk: { replicas: 0 } } }, 'pools.desk.replicas must be from 1'],
    [{ pools: { finance: { upstreams: [] } } }, 'pools.finance needs `upstreams`'],
  ])('refuses %j', async (changes, words) => {
    await expect(Release.render(changes)).rejects.toMatchObject({ stderr: expect.stringContaining(words) });
  });
});
