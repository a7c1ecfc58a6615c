import { writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { connect } from 'amqplib';
import { scratchFolder } from '../system/folders.js';
import { type Installation, provide, type Software } from '../system/install.js';
import { accepts, freePort, LOOPBACK } from '../system/ports.js';
import { execute, Program } from '../system/program.js';

export const RABBITMQ: Software = {
  name: 'RabbitMQ',
  variable: 'TOOLGATE_TEST_RABBITMQ',
  // The real scripts come first: Debian's and conda-forge's wrappers switch to a system user or folder.
  paths: ['lib/rabbitmq/sbin', 'lib/rabbitmq/bin', 'sbin'].map((folder) => `${folder}/rabbitmq-server`),
  systemPrefixes: () => ['/usr'],
  condaPackage: 'rabbitmq-server',
  debianPackage: 'rabbitmq-server',
};

interface Ports {
  amqp: number;
  portMapper: number;
  distribution: number;
  management?: number;
}

/** A RabbitMQ node that belongs to whoever started it. */
export class RabbitMq {
  readonly url: string;
  readonly managementUrl: string | undefined;
  /** What the running server says that it is, such as "4.2.5". */
  version = '';
  program!: Program;

  private portMapper!: Program;
  private readonly folder = scratchFolder('rabbitmq');
  private readonly env: NodeJS.ProcessEnv;

  constructor(
    private readonly installation: Installation,
    private readonly ports: Ports,
    settings: string[],
  ) {
    this.url = `amqp://guest:guest@${LOOPBACK}:${ports.amqp}`;
    this.managementUrl = ports.management ? `http://${LOOPBACK}:${ports.management}` : undefined;
    this.env = configure(this.folder, installation, ports, settings);
  }

  /** Starts on the same ports and data as before. */
  async start(): Promise<void> {
    const options = { env: this.env, cwd: this.folder };
    // Left to itself, Erlang starts its port mapper as a daemon that nothing ever stops.
    this.portMapper = new Program('epmd', [], options);
    await this.portMapper.waitFor("Erlang's port mapper", () => accepts(this.ports.portMapper));

    this.program = new Program(this.installation.program, [], options);
    void this.program.exited.then(this.portMapper.kill.bind(this.portMapper));
    this.version = await this.program.waitFor('RabbitMQ', () => this.askVersion());
  }

  /** Ends the node as a crash would. */
  async kill(): Promise<void> {
    await this.program.kill();
    await this.portMapper.exited;
  }

  async restart(): Promise<void> {
    await this.kill();
    await this.start();
  }

  /** While the alarm is on, the broker blocks every connection that publishes. */
  async setMemoryAlarm(on: boolean): Promise<void> {
    await this.control('set_vm_memory_high_watermark', on ? '0' : '0.4');
  }

  /** Runs `rabbitmqctl` against this node, and returns what it prints. */
  async control(...args: string[]): Promise<string> {
    const command = join(dirname(this.installation.program), 'rabbitmqctl');
    const { stdout } = await execute(command, ['--quiet', ...args], { env: this.env, cwd: this.folder });
    return stdout;
  }

  private async askVersion(): Promise<string> {
    const model = await connect(this.url);
    const { version } = model.connection.serverProperties;
    await model.close();
    return version;
  }
}

/**
 * The management plugin makes a vhost in milliseconds, where `rabbitmqctl` boots a virtual machine.
 * `settings` are more lines for `rabbitmq.conf`.
 */
export async function startRabbitMq({
  management = false,
  settings = [] as string[],
} = {}): Promise<RabbitMq> {
  const ports = {
    amqp: await freePort(),
    portMapper: await freePort(),
    distribution: await freePort(),
    management: management ? await freePort() : undefined,
  };
  const broker = new RabbitMq(await provide(RABBITMQ), ports, settings);
  await broker.start();
  return broker;
}

/** Writes the node's files, and returns an environment that keeps it clear of any system installation. */
function configure(
  folder: string,
  { prefix }: Installation,
  ports: Ports,
  more: string[],
): NodeJS.ProcessEnv {
  const write = (name: string, ...lines: string[]) => {
    writeFileSync(join(folder, name), `${lines.join('\n')}\n`);
    return join(folder, name);
  };
  const settings = [`listeners.tcp.default = ${LOOPBACK}:${ports.amqp}`, ...more];
  if (ports.management) {
    settings.push(`management.tcp.ip = ${LOOPBACK}`, `management.tcp.port = ${ports.management}`);
  }
  const loopbackOnly = '-kernel inet_dist_use_interface {127,0,0,1}';
  // Erlang's schedulers spin while idle, which takes the processor from the code under test.
  const noBusyWaiting = '+sbwt none +sbwtdcpu none +sbwtdio none';

  return {
    PATH: [join(prefix, 'bin'), process.env.PATH].join(delimiter),
    HOME: folder,
    LC_ALL: 'C.UTF-8',
    ERL_EPMD_ADDRESS: LOOPBACK,
    ERL_EPMD_PORT: String(ports.portMapper),
    ERL_CRASH_DUMP_SECONDS: '0',
    RABBITMQ_NODENAME: `toolgate${ports.amqp}@localhost`,
    RABBITMQ_DIST_PORT: String(ports.distribution),
    RABBITMQ_CONFIG_FILE: write('rabbitmq.conf', ...settings),
    RABBITMQ_CONF_ENV_FILE: write('rabbitmq-env.conf'),
    RABBITMQ_ADVANCED_CONFIG_FILE: write('advanced.config', '[].'),
    RABBITMQ_ENABLED_PLUGINS_FILE: write('plugins', ports.management ? '[rabbitmq_management].' : '[].'),
    RABBITMQ_MNESIA_BASE: join(folder, 'data'),
    RABBITMQ_LOG_BASE: join(folder, 'log'),
    RABBITMQ_LOGS: '-',
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: `${loopbackOnly} ${noBusyWaiting}`,
    RABBITMQ_CTL_ERL_ARGS: `${loopbackOnly} ${noBusyWaiting}`,
    // Makes the start script hand its process over to the node, so that signals reach the node itself.
    RUNNING_UNDER_SYSTEMD: 'true',
  };
}
