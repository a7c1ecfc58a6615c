import { randomBytes, randomUUID } from 'node:crypto';
import { diag, DiagLogLevel, type Meter } from '@opentelemetry/api';
import { ADMIN_TOKEN_FILE } from './addresses.js';
import { claimDataDirectory, keepSecret, readKeptSecret } from './data-directory.js';
import { Health } from './health.js';
import { createLog, type Logger } from './log.js';
import { openMetrics } from './metrics.js';
import { serveOperations } from './operations-server.js';
import { Sealer } from './sealer.js';
import { MIN_SECRET_LENGTH, type Settings } from './settings.js';
import { StartupError } from './startup-error.js';
import { Tracing } from './tracing.js';

const SECRET_KEY_FILE = 'secret-key';

/** A part that the roles in one process share, such as the database. */
export interface Shared<T> {
  open(runtime: Runtime): Promise<T>;
}

export interface Closable {
  close(): Promise<unknown> | void;
}

/** What one process has once, whichever roles it runs. */
export class Runtime {
  /** Different at each boot. It is the process's address on the broker and its name in the ledger. */
  readonly id: string = randomUUID();
  readonly health = new Health();
  readonly log: Logger;
  /** Absent unless metrics are served. */
  meter: Meter | undefined;
  /** The reading of `performance.now()` when it began to stop. */
  stoppingSince: number | undefined;

  private state: 'starting' | 'running' | 'stopping' = 'starting';
  private readonly shared = new Map<Shared<unknown>, Promise<unknown>>();
  private readonly tracings = new Map<string, Promise<Tracing | undefined>>();
  private readonly closables: Closable[] = [];
  private cachedSealer: Sealer | undefined;

  constructor(
    readonly settings: Settings,
    readonly role: string,
  ) {
    this.log = createLog(settings, role);
    this.health.require(() => (this.state === 'running' ? undefined : `The process is ${this.state}.`));
  }

  /** Starts the roles. If one fails, all that was opened is closed again. */
  async start(startRoles: () => Promise<unknown>): Promise<void> {
    try {
      if (this.settings.embedded) await this.claimData();
      if (this.settings.metricsPort) await this.serveMetrics(this.settings.metricsPort);
      await startRoles();
      this.state = 'running';
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  /** Closes in the reverse order of opening, so a role drains while all that it needs still works. */
  async stop(): Promise<void> {
    this.state = 'stopping';
    this.stoppingSince ??= performance.now();
    for (let closable = this.closables.pop(); closable; closable = this.closables.pop()) {
      try {
        await closable.close();
      } catch (error) {
        this.log.warn({ err: error }, 'A part did not close cleanly');
      }
    }
  }

  closeOnStop(closable: Closable): void {
    this.closables.push(closable);
  }

  /** Opens the part on first use. One that has a `close` method is closed when the process stops. */
  share<T extends object>(part: Shared<T>): Promise<T> {
    if (!this.shared.has(part)) {
      const opened = part.open(this).then((instance) => {
        if ('close' in instance) this.closeOnStop(instance as Closable);
        return instance;
      });
      this.shared.set(part, opened);
    }
    return this.shared.get(part) as Promise<T>;
  }

  /** Spans of the service `toolgate-<role>`, if they are exported. */
  tracing(role: string): Promise<Tracing | undefined> {
    const known = this.tracings.get(role);
    if (known) return known;

    // Before the SDK reads its variables, or its word on a wrong one would be lost.
    if (this.tracings.size === 0) this.logTelemetryProblems();
    const opened = Tracing.open(`toolgate-${role}`, process.env).then((tracing) => {
      if (!tracing) return undefined;
      this.closeOnStop(tracing);
      return tracing;
    });
    this.tracings.set(role, opened);
    return opened;
  }

  get adminToken(): string {
    return this.settings.adminToken ?? this.generatedSecret('TOOLGATE_ADMIN_TOKEN', ADMIN_TOKEN_FILE);
  }

  get sealer(): Sealer {
    const { secretKey, otherSecretKeys } = this.settings;
    return (this.cachedSealer ??= new Sealer(
      secretKey ?? this.generatedSecret('TOOLGATE_SECRET_KEY', SECRET_KEY_FILE),
      otherSecretKeys,
    ));
  }

  private generatedSecret(variable: string, file: string): string {
    const { embedded, dataDirectory } = this.settings;
    if (!embedded) {
      throw new StartupError(`${variable} is required with DATABASE_URL. "openssl rand -hex 32" makes one.`);
    }
    const kept = readKeptSecret(dataDirectory, file);
    // An empty admin token would match a request that sends none.
    if (kept !== undefined && kept.length < MIN_SECRET_LENGTH)
      throw new StartupError(
        `The file ${file} in ${dataDirectory} is cut short. Restore it, or set ${variable}.`,
      );
    return kept ?? keepSecret(dataDirectory, file, randomBytes(32).toString('hex'));
  }

  private async claimData(): Promise<void> {
    const lock = await claimDataDirectory(this.settings.dataDirectory, (error) => {
      this.log.fatal(
        { err: error },
        'Lost the lock on the data folder, and stopping so as not to corrupt it',
      );
      process.exit(1);
    });
    this.closeOnStop(lock);
  }

  private async serveMetrics(port: number): Promise<void> {
    const metrics = await openMetrics();
    this.meter = metrics.meter;
    await serveOperations(this, { port, variable: 'TOOLGATE_METRICS_PORT' }, metrics);
  }

  private logTelemetryProblems(): void {
    const warn = (message: string): void => this.log.warn(`OpenTelemetry: ${message}`);
    diag.setLogger({ error: warn, warn, info: warn, debug: warn, verbose: warn }, DiagLogLevel.WARN);
  }
}
