import 'reflect-metadata';
import { resolve } from 'node:path';
import { Expose, plainToInstance, Transform } from 'class-transformer';
import { IsIn, isJSON, IsOptional, Matches, ValidateBy, validateSync } from 'class-validator';
import { DEFAULT_ADMIN_PORT, DEFAULT_DATA_DIRECTORY, DEFAULT_HOST, localUrl } from './addresses.js';
import { StartupError } from './startup-error.js';

const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
const QUEUE_TYPES = ['classic', 'quorum'] as const;
const SECRET_KEY = /^[\da-f]{64}$/i;
const SECRET_KEY_RULE = 'must be 64 hex digits, such as the output of "openssl rand -hex 32"';
const HOST = /^([\w.-]+|[\da-f]*:[\da-f]*:[\da-f:.]*)$/i;

export const MIN_SECRET_LENGTH = 16;

const variables = new Map<string | symbol, string>();

function Variable(name: string, ...rules: PropertyDecorator[]): PropertyDecorator {
  return (target, property) => {
    variables.set(property, name);
    for (const decorate of [Expose({ name }), IsOptional(), ...rules]) decorate(target, property);
  };
}

function rule(message: string, validate: (value: unknown) => boolean): PropertyDecorator {
  return ValidateBy({ name: 'rule', validator: { validate } }, { message });
}

/** `protocol` may also be followed by `suffix`, as in `amqps`. */
function serviceUrl(protocol: string, suffix: string): PropertyDecorator {
  const start = new RegExp(`^${protocol}(${suffix})?://`, 'i');
  return rule(
    `must be a URL that starts with ${protocol}:// or ${protocol}${suffix}://, with any #, / or ? in its password percent-encoded`,
    (value) => start.test(String(value)) && URL.canParse(String(value)),
  );
}

/** Paths are added to its end, so it keeps no trailing slash. It is shown to users. */
const baseUrl = [
  Transform(({ value }: { value: unknown }) =>
    typeof value === 'string' ? value.replace(/\/+$/, '') : value,
  ),
  rule(
    'must be a URL that starts with http:// or https://, without a user, a query or a fragment',
    (value) => /^https?:\/\/[^\s/?#@]+(\/[^\s?#]*)?$/i.test(String(value)) && URL.canParse(String(value)),
  ),
];

function wholeNumber(least: number, most: number): PropertyDecorator[] {
  return [
    Transform(({ value }: { value: unknown }) => (/^\d+$/.test(String(value)) ? Number(value) : value)),
    rule(
      `must be a whole number from ${least} to ${most}`,
      (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
    ),
  ];
}

const port = wholeNumber(1, 65_535);
const list = Transform(({ value }: { value: unknown }) =>
  typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : value,
);

/** Everything that the environment can set, checked once at boot. */
export class Settings {
  @Variable('DATABASE_URL', serviceUrl('postgres', 'ql'))
  readonly databaseUrl?: string;

  @Variable('AMQP_URL', serviceUrl('amqp', 's'))
  readonly amqpUrl?: string;

  @Variable('TOOLGATE_QUEUE_TYPE', IsIn(QUEUE_TYPES, { message: 'must be classic or quorum' }))
  readonly queueType: (typeof QUEUE_TYPES)[number] = 'classic';

  @Variable(
    'TOOLGATE_HOST',
    Matches(HOST, { message: 'must be a host name or an IP address, without a port' }),
  )
  readonly host: string = DEFAULT_HOST;

  @Variable('TOOLGATE_PORT', ...port)
  readonly port: number = 8777;

  @Variable('TOOLGATE_ADMIN_PORT', ...port)
  readonly adminPort: number = DEFAULT_ADMIN_PORT;

  @Variable('TOOLGATE_CHAT_PORT', ...port)
  readonly chatPort: number = 8779;

  @Variable('TOOLGATE_WORKER_PORT', ...port)
  readonly workerPort?: number;

  @Variable('TOOLGATE_METRICS_PORT', ...port)
  readonly metricsPort?: number;

  @Variable('TOOLGATE_PUBLIC_URL', ...baseUrl)
  private readonly givenPublicUrl?: string;

  @Variable('TOOLGATE_URL', ...baseUrl)
  private readonly givenAdminUrl?: string;

  @Variable('TOOLGATE_EDGE_URL', ...baseUrl)
  readonly givenEdgeUrl?: string;

  @Variable(
    'TOOLGATE_ALLOWED_HOSTS',
    list,
    Matches(HOST, { each: true, message: 'must be host names, without a scheme, a port or a wildcard' }),
  )
  readonly allowedHosts: string[] = [];

  @Variable('TOOLGATE_CHAT_URL', ...baseUrl)
  private readonly givenChatUrl?: string;

  @Variable('TOOLGATE_JAEGER_URL', ...baseUrl)
  readonly jaegerUrl?: string;

  @Variable('TOOLGATE_KEEPALIVE_SECONDS', ...wholeNumber(1, 3600))
  readonly keepAliveSeconds: number = 15;

  @Variable(
    'TOOLGATE_ADMIN_TOKEN',
    rule(
      `must be at least ${MIN_SECRET_LENGTH} characters long, all of them ASCII and none a space or a line break`,
      (value) => String(value).length >= MIN_SECRET_LENGTH && /^[\x21-\x7e]+$/.test(String(value)),
    ),
  )
  readonly adminToken?: string;

  @Variable('TOOLGATE_SECRET_KEY', Matches(SECRET_KEY, { message: SECRET_KEY_RULE }))
  readonly secretKey?: string;

  @Variable(
    'TOOLGATE_OTHER_SECRET_KEYS',
    list,
    Matches(SECRET_KEY, { each: true, message: `each ${SECRET_KEY_RULE}` }),
  )
  readonly otherSecretKeys: string[] = [];

  @Variable('TOOLGATE_DATA_DIR')
  private readonly givenDataDirectory: string = DEFAULT_DATA_DIRECTORY;

  @Variable('TOOLGATE_AUDIT_DAYS', ...wholeNumber(1, 36_500))
  readonly auditDays: number = 30;

  @Variable('TOOLGATE_LLM_BASE_URL', ...baseUrl)
  readonly modelUrl?: string;

  @Variable('TOOLGATE_LLM_MODEL')
  readonly model?: string;

  @Variable(
    'TOOLGATE_LLM_API_KEY',
    Matches(/^[!-~]+$/, { message: 'must be printable ASCII without spaces' }),
  )
  readonly modelKey?: string;

  @Variable(
    'TOOLGATE_LLM_OPTIONS',
    rule('must be a JSON object', (value) => isJSON(value) && /^\s*{/.test(String(value))),
  )
  readonly modelOptions: string = '{}';

  @Variable('TOOLGATE_LLM_TIMEOUT_SECONDS', ...wholeNumber(1, 300))
  readonly modelTimeoutSeconds: number = 120;

  @Variable('TOOLGATE_CHAT_INSTRUCTIONS')
  readonly chatInstructions?: string;

  @Variable('TOOLGATE_CHAT_MAX_ROUNDS', ...wholeNumber(1, 100))
  readonly chatMaxRounds: number = 5;

  @Variable('TOOLGATE_CHAT_MESSAGES_PER_MINUTE', ...wholeNumber(1, 100_000))
  readonly chatMessagesPerMinute?: number;

  @Variable('TOOLGATE_CHAT_MEMORY_TURNS', ...wholeNumber(1, 1000))
  readonly chatMemoryTurns: number = 20;

  @Variable('TOOLGATE_CHAT_MEMORY_BYTES', ...wholeNumber(4096, 2 ** 24))
  readonly chatMemoryBytes: number = 131_072;

  @Variable('TOOLGATE_CHAT_MEMORY_DAYS', ...wholeNumber(1, 36_500))
  readonly chatMemoryDays: number = 7;

  @Variable('TOOLGATE_WEBHOOK_URL', serviceUrl('http', 's'))
  readonly webhookUrl?: string;

  @Variable(
    'TOOLGATE_WEBHOOK_SECRET',
    Matches(/^(whsec_)?([\da-z+/]{4}){8,}([\da-z+/]{2}==|[\da-z+/]{3}=)?$/i, {
      message: 'must be 24 or more bytes in base64, such as the output of "openssl rand -base64 32"',
    }),
  )
  readonly webhookSecret?: string;

  @Variable('TOOLGATE_LOG_LEVEL', IsIn(LOG_LEVELS, { message: `must be one of ${LOG_LEVELS.join(', ')}` }))
  readonly logLevel: (typeof LOG_LEVELS)[number] = 'info';

  /** An empty variable counts as unset, as Compose and Helm leave them. */
  static read(environment: NodeJS.ProcessEnv): Settings {
    const given = Object.fromEntries(Object.entries(environment).filter(([, value]) => value));
    const settings = plainToInstance(Settings, given, {
      excludeExtraneousValues: true,
      exposeDefaultValues: true,
    });
    const problems = validateSync(settings, { stopAtFirstError: true }).map(
      ({ property, constraints = {} }) => `${variables.get(property)} ${Object.values(constraints).join()}.`,
    );
    if (!settings.databaseUrl !== !settings.amqpUrl) {
      const missing = settings.databaseUrl ? 'AMQP_URL' : 'DATABASE_URL';
      problems.push(`${missing} is not set. Set both DATABASE_URL and AMQP_URL, or neither to run embedded.`);
    }
    if (problems.length > 0) throw new StartupError(problems.join('\n'));
    return settings;
  }

  get embedded(): boolean {
    return !this.databaseUrl;
  }

  get dataDirectory(): string {
    return resolve(this.givenDataDirectory);
  }

  /** Where agents reach the edge. */
  get publicUrl(): string {
    return this.givenPublicUrl ?? this.localUrl(this.port);
  }

  /** Where the command line reaches the admin API. */
  get adminUrl(): string {
    return this.givenAdminUrl ?? this.localUrl(this.adminPort);
  }

  /** Where the admin API reaches the chat service, if there is one. */
  get chatUrl(): string | undefined {
    return this.givenChatUrl ?? (this.modelUrl && this.localUrl(this.chatPort));
  }

  /** Where the chat service reaches the edge. */
  get edgeUrl(): string {
    return this.givenEdgeUrl ?? this.localUrl(this.port);
  }

  localUrl(portNumber: number): string {
    return localUrl(this.host, portNumber);
  }
}
