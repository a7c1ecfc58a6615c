import { ApiDocument } from './document/api-document.js';
import {
  chooseBaseUrl,
  firstServer,
  hasVariable,
  replacesBasePath,
  swaggerServer,
  type Addresses,
  type Server,
} from './document/base-url.js';
import { OperationError } from './document/errors.js';
import { parseDocument } from './document/parse.js';
import { prose } from './document/prose.js';
import { listRoutes, type Route, type SkippedOperation } from './document/routes.js';
import { objectOf } from './document/values.js';
import { withDistinctRoutes } from './operation/identities.js';
import { nameRoutes } from './operation/names.js';
import { parameterReadings, type ParameterSettings } from './operation/parameter-readings.js';
import { buildTool, type ImportedTool } from './operation/tool.js';
import { switchOffCatchAlls } from './operation/wildcards.js';
import { budgetFor } from './schema/outline.js';
import { SchemaReader } from './schema/reader.js';

export type { SkippedOperation };

export type ImportOptions = Addresses & ParameterSettings;

export interface ImportedApi {
  title?: string;
  /** With the base path, and without a trailing slash. */
  baseUrl: string;
  /** No two have the same name, or the same method and path. */
  tools: ImportedTool[];
  skipped: SkippedOperation[];
  warnings: string[];
}

/** Throws `DocumentError` if the document is unusable as a whole. A faulty operation is only skipped. */
export function importDocument(text: string, options: ImportOptions = {}): ImportedApi {
  const document = new ApiDocument(parseDocument(text), text);
  const { routes, skipped } = listRoutes(document);
  const server = mainServer(document, routes, options);
  const baseUrl = chooseBaseUrl(document, server, options);
  if (routes.length === 0) document.warn('The document describes no operations.');

  const reader = new SchemaReader(document, budgetFor(document.allowedWork, routes.length));
  const shared = { document, reader, ...parameterReadings(document, options) };
  const names = nameRoutes(routes);
  const built = new Map<Route, ImportedTool>();
  for (const route of routes) {
    try {
      const tool = buildTool(names.get(route) ?? '', { ...shared, route, notes: [] });
      applyOwnServer(tool, ownServer(route, options), server, options);
      built.set(route, tool);
    } catch (error) {
      if (!(error instanceof OperationError)) throw error;
      skipped.push({ method: route.method, path: route.path, reason: error.message });
    }
  }
  const { tools, repeats } = withDistinctRoutes(built);
  switchOffCatchAlls(tools, new URL(baseUrl).pathname, document);
  warnOfRepeatedBasePath(document, baseUrl, routes);

  const title = prose(objectOf(document.root.info).title, 200);
  return {
    ...(title && { title }),
    baseUrl,
    tools,
    skipped: [...skipped, ...repeats],
    warnings: document.warnings,
  };
}

/** springfox 3 can put the context path in both places, but a service may also mean it. */
function warnOfRepeatedBasePath(document: ApiDocument, baseUrl: string, routes: Route[]): void {
  const { pathname } = new URL(baseUrl);
  if (routes.length < 2 || !routes.every(({ path }) => path.startsWith(`${pathname}/`))) return;
  document.warn(
    `Every path repeats the base path, so calls go to ${pathname}${pathname}/…. If that is wrong, take the base path out of the document.`,
  );
}

function mainServer(document: ApiDocument, routes: Route[], addresses: Addresses): Server {
  if (document.isSwagger) return swaggerServer(document);
  const declared = firstServer(document.root.servers, addresses.documentUrl);
  if (declared) return declared;
  const own = routes.map((route) => ownServer(route, addresses));
  const isShared = own.every((server) => server?.path === own[0]?.path);
  return { origin: own.find((server) => server?.origin)?.origin, path: (isShared && own[0]?.path) || '' };
}

function ownServer({ operation, pathItem }: Route, { documentUrl }: Addresses): Server | undefined {
  return firstServer(operation.servers, documentUrl) ?? firstServer(pathItem.servers, documentUrl);
}

/** An upstream has one origin, and its credentials go nowhere else, so an operation chooses only its path. */
function applyOwnServer(
  tool: ImportedTool,
  own: Server | undefined,
  main: Server,
  { baseUrl }: Addresses,
): void {
  if (!own) return;
  const isBelow = `${own.path}/`.startsWith(`${main.path}/`);
  const isReplaced = !isBelow && replacesBasePath(baseUrl);
  if (isBelow) tool.operation.path = own.path.slice(main.path.length) + tool.operation.path;
  else if (!isReplaced) tool.operation.basePath = own.path;

  const named = `It names a server of its own (${own.origin ?? ''}${own.path})`;
  if (!isReplaced && hasVariable(isBelow ? own.path.slice(main.path.length) : own.path)) {
    tool.notes.push(`${named}, with a variable that has no default, so it is switched off.`);
    tool.enabled = false;
  } else if (isReplaced || (own.origin ?? main.origin) !== main.origin) {
    tool.notes.push(baseUrl ? `${named}, but is sent to the baseUrl.` : `${named}, so it is switched off.`);
    if (!baseUrl) tool.enabled = false;
  }
}
