import { isJsonObject, type Json } from '#contract';

const MAX_INDEX_LENGTH = 1024 * 1024;

/** Where springdoc, springfox and knife4j list their groups, then where they serve a lone document. */
const USUAL_PLACES = ['v3/api-docs/swagger-config', 'swagger-resources', 'v3/api-docs', 'v2/api-docs'];

const SETTINGS_SCRIPT =
  /src=["']?([^"'\s>]{0,500}(?:swagger-initializer|swagger-ui-init)\.js|index\.js)["'\s>?]/;
const EMBEDDED = '\n  "swaggerDoc": ';

/** One document of a service that has several. */
export interface Group {
  place: URL;
  /** Where else the list may mean. */
  otherPlaces: URL[];
  contextPath?: string;
}

export function isPage(text: string): boolean {
  return /^\s*</.test(text);
}

/** Tells a document from the error page or the login envelope that a guessed address may answer with. */
export function looksLikeDocument(text: string): boolean {
  return !isPage(text) && /\b(openapi|swagger)\\?["']?\s*:/.test(text);
}

/** The folder that the application is served from, given the address of its Swagger UI or knife4j page. */
function applicationRoot(page: URL): URL {
  return new URL(
    page.pathname.replace(/(\/webjars)?\/swagger-ui(\/[^/]*)?$/, '/').replace(/[^/]*$/, ''),
    page.origin,
  );
}

export function usualPlaces(page: URL): URL[] {
  return USUAL_PLACES.map((path) => new URL(path, applicationRoot(page)));
}

/** The script that holds the page's settings: Swagger UI's own, that of Express and Nest, or Swashbuckle's. */
export function settingsScriptOf(html: string, page: URL): URL | undefined {
  const [, source] = SETTINGS_SCRIPT.exec(html) ?? [];
  return resolveAll([source], page)[0];
}

/** Express and Nest serve the document inside that script, indented by two spaces. */
export function embeddedDocument(script: string): string | undefined {
  const start = script.indexOf(`${EMBEDDED}{`);
  const end = start === -1 ? -1 : script.indexOf('\n  }', start);
  return end === -1 ? undefined : `${script.slice(start + EMBEDDED.length, end)}}`;
}

/** The addresses that a page is given in its query, or names in a script. */
export function namedPlaces(script: string, page: URL): URL[] {
  const inQuery = [page.searchParams.get('configUrl'), page.searchParams.get('url')];
  // In any other page, a `url` could be an action.
  const settings = /swagger/i.test(script) ? script : '';
  const inScript = (name: string): (string | undefined)[] =>
    [...settings.matchAll(new RegExp(`\\b${name}["']?\\s*:\\s*["']([^"'\\n]{1,2000})["']`, 'g'))].map(
      ([, url]) => url,
    );
  // Swashbuckle for .NET Framework lists paths below a root that it names apart.
  const [, paths] = /discoveryPaths: arrayFrom\('([^']+)'\)/.exec(settings) ?? [];
  const root = URL.parse(inScript('rootUrl')[0] ?? '')?.pathname.replace(/\/$/, '') ?? '';
  const discovered = paths?.split('|').map((path) => `${root}/${path}`) ?? [];

  // Gitea names it in an attribute of Swagger UI's element.
  const [, inElement] = /id="swagger-ui" data-source="([^"]{1,2000})"/.exec(settings) ?? [];

  const choices = [inQuery, discovered, [inElement], inScript('configUrl'), inScript('(?:url|swaggerUrl)')];
  return choices.map((links) => resolveAll(links, page)).find((urls) => urls.length > 0) ?? [];
}

/** The groups that a `swagger-config` or `swagger-resources` answer lists. None if it is neither. */
export function listedGroups(text: string, index: URL): Group[] {
  const value = text.length <= MAX_INDEX_LENGTH ? parseOrNull(text) : null;
  if (Array.isArray(value)) return groupsOf(value, (link) => belowFolders(link, index), index);
  if (!isJsonObject(value) || 'openapi' in value || 'swagger' in value) return [];
  const entries = Array.isArray(value.urls) && value.urls.length > 0 ? value.urls : [value];
  return groupsOf(entries, (link) => [link], index);
}

function groupsOf(entries: Json[], readings: (link: string) => string[], index: URL): Group[] {
  return entries.filter(isJsonObject).flatMap(({ url, location, swaggerVersion, contextPath }) => {
    const link = url ?? location;
    // springfox lists a group once for each version that it can write.
    if (typeof link !== 'string' || swaggerVersion === '1.2') return [];
    const [place, ...otherPlaces] = resolveAll(readings(link), index);
    return place ? { place, otherPlaces, ...(typeof contextPath === 'string' && { contextPath }) } : [];
  });
}

/** springfox leaves the context path out of what it lists, and may serve the list from a folder below that. */
function belowFolders(link: string, index: URL): string[] {
  if (!/^\/(?!\/)/.test(link)) return [link];
  const segments = index.pathname.split('/').slice(0, -1);
  return segments.map((_, dropped) => segments.slice(0, segments.length - dropped).join('/') + link);
}

/** A page cannot send the gateway to another origin. Stock Swagger UI names a public pet store, for one. */
function resolveAll(links: (Json | undefined)[], base: URL): URL[] {
  const urls = links.flatMap((link) =>
    typeof link === 'string' && link ? (URL.parse(link, base.href) ?? []) : [],
  );
  const own = urls.filter(({ origin }) => origin === base.origin);
  return [...new Map(own.map((url) => [url.href, url])).values()];
}

function parseOrNull(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return null;
  }
}
