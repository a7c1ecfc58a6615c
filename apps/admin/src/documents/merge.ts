import { DocumentError, type ImportedApi, type ImportedTool, switchOffCatchAlls } from '#openapi';

/** Of segments, between the wildcards of each group and the operations of all. */
const MAX_COMPARISONS = 64_000_000;

/** The groups of one service as one API. Groups often overlap, and the first to list an operation wins. */
export function mergeApis(apis: ImportedApi[]): ImportedApi {
  const [first] = apis;
  if (!first) throw new DocumentError('There is no document to import.');
  if (apis.length === 1) return first;

  // Behind an API gateway each group has a base path of its own, which then becomes part of its operations.
  const shareBase = apis.every(({ baseUrl }) => baseUrl === first.baseUrl);
  const baseUrl = shareBase ? first.baseUrl : new URL(first.baseUrl).origin;

  const tools = new Map<string, ImportedTool>();
  for (const api of apis) {
    const prefix = new URL(api.baseUrl).pathname.replace(/\/$/, '');
    for (const tool of api.tools) {
      const { basePath = prefix, ...relative } = tool.operation;
      const operation = shareBase ? tool.operation : { ...relative, path: basePath + relative.path };
      const route = `${operation.method} ${operation.path}`;
      if (!tools.has(route)) tools.set(route, { ...tool, operation });
    }
  }

  let comparisons = 0;
  switchOffCatchAlls([...tools.values()], new URL(baseUrl).pathname, {
    spend(work) {
      comparisons += work;
      if (comparisons > MAX_COMPARISONS)
        throw new DocumentError('The groups have too many wildcard paths. Import them one by one.');
    },
  });
  return {
    title: first.title,
    baseUrl,
    tools: [...tools.values()],
    skipped: apis.flatMap(({ skipped }) => skipped),
    warnings: [...new Set(apis.flatMap(({ warnings }) => warnings))],
  };
}

/** A service behind knife4j's gateway describes itself as it is reached directly, unless it knows its prefix. */
export function underContextPath(api: ImportedApi, contextPath = ''): ImportedApi {
  const { origin, pathname } = new URL(api.baseUrl);
  const basePath = pathname.replace(/\/$/, '');
  const prefix = `/${contextPath}/`.replace(/\/+/g, '/');
  if (api.tools.every(({ operation }) => `${basePath}${operation.path}/`.startsWith(prefix))) return api;

  const context = encodeURI(prefix.slice(0, -1));
  const tools = api.tools.map(({ operation, ...tool }) => ({
    ...tool,
    operation:
      operation.basePath === undefined ? operation : { ...operation, basePath: context + operation.basePath },
  }));
  return { ...api, baseUrl: origin + context + basePath, tools };
}
