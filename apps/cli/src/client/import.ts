import { parse } from 'node:path';
import type { Schemas } from '#admin-api';
import { clientConfiguration, indent } from '../client-configuration.js';
import type { GatewayOptions } from '../commands/options.js';
import { type AdminClient, connect, dataOf, flag } from './admin-client.js';
import { CommandError } from './command-error.js';
import { oneLine } from './table.js';
import { answer, counted, print, withProgress } from './terminal.js';
import { readText } from './text-file.js';
import { kindOf } from './tools.js';

export interface ImportOptions extends GatewayOptions {
  name?: string;
  baseUrl?: string;
  header?: string[];
  encoding: string;
  dryRun?: boolean;
}

const ENCODING_ADVICE = 'Name its encoding, as in --encoding gbk or --encoding windows-1252.';

export async function importApi(source: string, options: ImportOptions): Promise<void> {
  const { gateway, encoding, dryRun } = options;
  const admin = connect(options);
  const isUrl = /^https?:\/\//i.test(source) && URL.canParse(source);
  const name = options.name ?? nameFrom(isUrl ? new URL(source).host : parse(source).name);

  const body = {
    ...(isUrl ? { documentUrl: source } : { document: await readText(source, encoding, ENCODING_ADVICE) }),
    baseUrl: options.baseUrl,
    secretHeaders: options.header && Object.fromEntries(options.header.map(splitHeader)),
  };
  if (options.name === undefined && !dryRun)
    await withProgress(`Comparing ${name}`, refuseAnotherService(admin, { gateway, name }, body));

  const params = { path: { gateway, name }, query: { dryRun: flag(dryRun) } };
  const request = admin.PUT('/api/gateways/{gateway}/upstreams/{name}', { params, body });
  const report = await withProgress(`Importing ${name}`, dataOf(request));
  answer(options, report, () => describe(report, options));

  // An unchanged document stays at version 1, but adds nothing.
  const isFirst = report.upstream.version === 1 && report.diff.added.length > 0;
  if (options.json || dryRun || !isFirst) return;
  if (!report.tools.some(({ enabled, readOnly }) => enabled && readOnly))
    return print(`\nNo key was made, as no tool is read-only. A key needs the group "${name}:write".`);

  const reader = { name: `${name} reader`, groups: [`${name}:read`] };
  const issued = await dataOf(
    admin.POST('/api/gateways/{gateway}/keys', { params: { path: { gateway } }, body: reader }),
  );
  print(`\nThis key may call its read-only tools, and is shown only now. Paste this into an MCP client:\n`);
  print(indent(clientConfiguration(issued.urls.mcp, issued.key)));
}

/** Many services call their document `swagger.json`, or share a host, so a derived name may be another one's. */
async function refuseAnotherService(
  admin: AdminClient,
  path: { gateway: string; name: string },
  body: Schemas['UpstreamBody'],
): Promise<void> {
  const { items } = await dataOf(admin.GET('/api/gateways/{gateway}/upstreams', { params: { path } }));
  const stored = items.find(({ name }) => name === path.name);
  if (!stored) return;

  const params = { path, query: { dryRun: flag(true) } };
  const { upstream, diff } = await dataOf(
    admin.PUT('/api/gateways/{gateway}/upstreams/{name}', { params, body }),
  );
  const moves = upstream.settings.baseUrl !== stored.settings.baseUrl;
  const mayLose = moves ? 0 : stored.toolCount / 2;
  if (diff.added.length === 0 || diff.removed.length <= mayLose) return;
  throw new CommandError(
    `The upstream "${path.name}" looks like another service, and would lose ${counted(diff.removed.length, 'tool')}. ` +
      `Give this one its own --name, or replace that one with --name ${path.name}.`,
  );
}

function nameFrom(text: string): string {
  return (
    text
      .replace(/[^\w.-]+/g, '-')
      .replace(/^[_.-]+|-+$/g, '')
      .slice(0, 64) || 'api'
  );
}

function splitHeader(header: string): [string, string] {
  const colon = header.indexOf(':');
  if (colon < 1) throw new CommandError('--header takes "Name: value".');
  return [header.slice(0, colon).trim(), header.slice(colon + 1).trim()];
}

function describe(
  { upstream, tools, skipped, warnings, diff }: Schemas['ImportReply'],
  { dryRun, gateway, header }: ImportOptions,
): string {
  const changed = new Map(diff.changed.map(({ name, changes }) => [name, changes]));
  const added = new Set(diff.added.map(({ name }) => name));
  // Among hundreds of tools that stay as they were, the one that changed would be lost.
  const listed = tools.filter(({ name, holds }) => added.has(name) || changed.has(name) || holds.length > 0);
  const width = [...listed, ...diff.removed].reduce((widest, { name }) => Math.max(widest, name.length), 0);
  const changes = Object.entries(diff).flatMap(([kind, items]) =>
    items.length > 0 ? `${items.length} ${kind}` : [],
  );
  return [
    ...listed.flatMap((tool) => [
      `${tool.name.padEnd(width)}  ${kindOf(tool).padEnd(5)}  ${oneLine(`${tool.method} ${tool.path}`)}`,
      ...[...new Set([...(changed.get(tool.name) ?? []), ...tool.holds, ...tool.notes])].map(
        (note) => `  ${oneLine(note)}`,
      ),
    ]),
    ...diff.removed.map(({ name }) => `${name.padEnd(width)}  removed`),
    ...skipped.map(({ method, path, reason }) => oneLine(`Skipped ${method} ${path}: ${reason}`)),
    ...warnings.map((warning) => oneLine(`Warning: ${warning}`)),
    `\nCalls go to ${upstream.settings.baseUrl}`,
    describeCredentials(upstream, header),
    `${dryRun ? 'Would import' : 'Imported'} ${counted(tools.length, 'tool')} as "${upstream.name}" in the gateway "${gateway}" (${changes.join(', ') || 'no change'}).`,
  ]
    .join('\n')
    .trimStart();
}

function describeCredentials(
  { credentials }: Schemas['UpstreamReply'],
  headers: string[] | undefined,
): string {
  if (headers)
    return `They carry the given ${headers.map((header) => splitHeader(header)[0]).join(' and ')}.`;
  if (credentials.length > 0) return 'They carry the stored credentials.';
  return 'They carry no credentials. If the service needs some, import it again with -H "Name: value".';
}
