import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { callMessage, freePort, postMcp, scratchFolder, type Stack, until } from '../../harness/index.js';
import { AdminClient } from '../../harness/product/admin-client.js';
import { outsideEnvironment } from '../../harness/system/environment.js';
import { PROJECT_ROOT } from '../../harness/system/folders.js';
import { Program } from '../../harness/system/program.js';
import { ORDERS, type Surroundings } from './surroundings.js';

const GATEWAY = '/gateways/default';
const MODULES = join(PROJECT_ROOT, 'node_modules');
const DONE = 'The example has ended.';
const COMPILER_OPTIONS = {
  strict: true,
  module: 'nodenext',
  types: ['node'],
  skipLibCheck: true,
  experimentalDecorators: true,
  emitDecoratorMetadata: true,
  paths: { '#admin-api': [join(PROJECT_ROOT, 'dist/libs/admin-api/src/index.d.ts')] },
};

/** Follows one page from top to bottom, in a folder of its own, with the shared gateway or one that the page starts. */
export class Reader {
  readonly folder = scratchFolder('reader');
  /** For the examples, beside the gateway's settings. */
  readonly variables: Record<string, string> = { TOKEN: 'the-token-of-orders' };

  private settings: NodeJS.ProcessEnv;
  private readonly programs: Program[] = [];

  constructor(
    readonly shared: Stack,
    readonly around: Surroundings,
  ) {
    this.settings = shared.edges[0]!.env;
  }

  get admin(): AdminClient {
    return new AdminClient(this.urlOf('TOOLGATE_ADMIN_PORT'), this.settings.TOOLGATE_ADMIN_TOKEN!);
  }

  urlOf(portVariable: string): string {
    return `http://127.0.0.1:${this.settings[portVariable]}`;
  }

  /** The folder is a project with Toolgate installed, and also has the built command where a clone has it. */
  async begin(): Promise<void> {
    mkdirSync(join(this.folder, 'node_modules'));
    for (const name of readdirSync(MODULES))
      symlinkSync(join(MODULES, name), join(this.folder, 'node_modules', name));
    symlinkSync(PROJECT_ROOT, join(this.folder, 'node_modules/toolgate'));
    symlinkSync(join(PROJECT_ROOT, 'dist'), join(this.folder, 'dist'));
    this.save('package.json', '{ "type": "module" }');
    for (const name of ['orders.json', 'openapi.yaml']) this.save(name, JSON.stringify(ORDERS));

    this.around.reset();
    // A revoked key keeps its name, which another page may want.
    for (const { id, status } of (await this.shared.admin.get(`${GATEWAY}/keys`)).items)
      if (status === 'active') await this.shared.admin.patch(`${GATEWAY}/keys/${id}`, { name: id });
    await this.shared.admin.request('DELETE', `${GATEWAY}/upstreams/orders`);
    await this.shared.admin.post('/configuration/apply?prune=true', { gateways: { default: {} } });
    await this.shared.importApi('orders', ORDERS, { baseUrl: this.around.orders.url });
    this.variables.KEY = (await this.shared.createKey()).key;
  }

  async end(): Promise<void> {
    await Promise.all(this.programs.map((program) => program.kill()));
  }

  save(name: string, text: string): void {
    writeFileSync(join(this.folder, name), text);
  }

  /** Puts the test's servers in the place of the manual's, and lets no other address through. */
  localize(text: string): string {
    const addresses: Record<string, string> = {
      ...this.around.addresses,
      'http://127.0.0.1:8777': this.urlOf('TOOLGATE_PORT'),
      'http://127.0.0.1:8778': this.urlOf('TOOLGATE_ADMIN_PORT'),
      'http://127.0.0.1:8779': this.urlOf('TOOLGATE_CHAT_PORT'),
    };
    return text.replace(/\w+:\/\/[^\s'"`]+/g, (url) => {
      const known = Object.keys(addresses).find((address) => url.startsWith(address));
      if (!known) throw new Error(`No test server stands for ${url}. Add one, or give the example a plan.`);
      return addresses[known] + url.slice(known.length);
    });
  }

  /** Gives what the commands print. Any that fails fails the test. */
  async shell(code: string): Promise<string> {
    const starts = /\b(toolgate|npm) start\b/.test(code);
    if (starts) await this.makeRoomForGateway();
    if (/\btoolgate worker\b/.test(code)) this.settings = this.shared.edges[0]!.env;

    const script = `. "$CHECKOUT/test/e2e/docs/terminal.sh"\n${this.localize(code)}\necho "${DONE}"; wait`;
    const program = this.launch('bash', ['-c', script]);
    await program.waitFor('the example', () => program.output.includes(DONE));

    if (starts) this.variables.KEY = /Demo key +(\S+)/.exec(program.output)?.[1] ?? '';
    return program.output.replace(`${DONE}\n`, '');
  }

  /** Sends a request as the manual writes one: a method, a path that may be short of the gateway's, and a body. */
  async http(code: string): Promise<string> {
    const [, method, path, body] = /^(\w+) (\S+)\s*(.*)$/s.exec(this.localize(code))!;
    const fullPath = path!.startsWith('/api/') ? path!.slice('/api'.length) : GATEWAY + path;
    const { status, text } = await this.admin.request(method!, fullPath, body ? JSON.parse(body) : undefined);
    expect(status, text).toBeLessThan(300);
    return text;
  }

  /** Compiles TypeScript strictly, or takes JavaScript, and runs it. */
  async script(name: string, source: string): Promise<string> {
    this.save(name, this.localize(source));
    if (name.endsWith('.ts')) {
      this.save('tsconfig.json', JSON.stringify({ compilerOptions: COMPILER_OPTIONS, files: [name] }));
      await this.node(join(MODULES, 'typescript/bin/tsc'));
    }
    return this.node(name.replace(/\.ts$/, '.js'));
  }

  /** Makes a real call, as an operator or as the given `keyId`. */
  call(tool: string, args: object = {}, caller: object = {}): Promise<any> {
    return this.admin.post(`${GATEWAY}/tools/${tool}/try`, { arguments: args, ...caller });
  }

  /** Waits until the key or token is let in, and gives the answer to its message. */
  async ask(key: string, message: object = callMessage(1, 'getOrder', { orderId: 'A17' })): Promise<any> {
    const url = `${this.urlOf('TOOLGATE_PORT')}/mcp`;
    return until('an answer', async () => {
      const { json } = await postMcp(url, message, { authorization: `Bearer ${key}` });
      return json.result;
    });
  }

  private async node(file: string): Promise<string> {
    const program = this.launch(process.execPath, [file]);
    expect((await program.exited).code, program.output).toBe(0);
    return program.output;
  }

  private launch(command: string, args: string[]): Program {
    const env = outsideEnvironment({
      ...this.settings,
      TOOLGATE_METRICS_PORT: undefined,
      ...this.variables,
      CHECKOUT: PROJECT_ROOT,
    });
    const program = new Program(command, args, { cwd: this.folder, env });
    this.programs.push(program);
    return program;
  }

  private async makeRoomForGateway(): Promise<void> {
    this.settings = {
      TOOLGATE_ADMIN_TOKEN: this.shared.env.TOOLGATE_ADMIN_TOKEN,
      TOOLGATE_DATA_DIR: scratchFolder('data'),
      TOOLGATE_PORT: String(await freePort()),
      TOOLGATE_ADMIN_PORT: String(await freePort()),
      TOOLGATE_CHAT_PORT: String(await freePort()),
    };
  }
}
