import type { Json } from '#contract';
import type { ApiDocument } from './api-document.js';
import { DocumentError } from './errors.js';
import { quote } from './prose.js';
import { listOf, objectOf, textOf, textsOf } from './values.js';

/** Where a document says that its service is. The path has no trailing slash. */
export interface Server {
  origin?: string;
  path: string;
}

export interface Addresses {
  /** Where the document came from. Its origin is the default base URL. */
  documentUrl?: string;
  /** With no path it keeps the document's base path, and with one it replaces it. */
  baseUrl?: string;
}

/** Stands in for the origin while a relative server URL is resolved. */
const NO_ORIGIN = 'http://origin.invalid';
const LOOKS_LIKE_HOST =
  /^(?:localhost|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}|\d+(?:\.\d+){3}|[\w.-]+(?=:\d))(?:[:/]|$)/i;

export function chooseBaseUrl(document: ApiDocument, server: Server, addresses: Addresses): string {
  const { baseUrl, documentUrl } = addresses;
  if (baseUrl) {
    const url = httpUrl(baseUrl.trim());
    if (!url) throw new DocumentError('baseUrl must be a whole http or https URL.');
    if (url.username || url.password || url.search) {
      throw new DocumentError(
        'baseUrl cannot hold a user, a password or a query. Give those as credentials.',
      );
    }
    return url.origin + (withoutTrailingSlash(url.pathname) || usablePath(server));
  }

  const origin = httpUrl(documentUrl ?? '')?.origin ?? server.origin;
  if (!origin) throw new DocumentError('The document names no usable host. Give a baseUrl.');
  if (server.origin && server.origin !== origin) {
    document.warn(
      `The document names ${server.origin}, but calls go to ${origin}, where it came from. A baseUrl changes that.`,
    );
  }
  return origin + usablePath(server);
}

/** A baseUrl with a path replaces every base path of the document. */
export function replacesBasePath(baseUrl = ''): boolean {
  return withoutTrailingSlash(httpUrl(baseUrl.trim())?.pathname ?? '') !== '';
}

export function swaggerServer({ root }: ApiDocument): Server {
  const host = textOf(root.host).trim();
  const schemes = textsOf(root.schemes).map((scheme) => scheme.toLowerCase());
  const scheme = ['https', 'http'].find((known) => schemes.includes(known)) ?? likelyScheme(host);
  const { origin, path } = host ? locate(host.includes('://') ? host : `${scheme}://${host}`) : { path: '' };
  const basePath = locate(`/${textOf(root.basePath).trim().replace(/^\/+/, '')}`).path;
  return { origin, path: basePath || path };
}

/** The first server that has a usable host, or else the first. */
export function firstServer(servers: Json | undefined, documentUrl?: string): Server | undefined {
  const located = listOf(servers).map((entry) => {
    const { url, variables } = objectOf(entry);
    const filled = textOf(url ?? entry).replace(/\{([^{}]*)\}/g, (placeholder, name: string) => {
      const variable = objectOf(objectOf(variables)[name]);
      const value = variable.default ?? listOf(variable.enum)[0];
      return value === undefined ? placeholder : textOf(value);
    });
    return locate(filled.trim(), documentUrl);
  });
  const [first] = located;
  return first?.origin
    ? first
    : (located.find(({ origin, path }) => origin && path === first?.path) ?? first);
}

function locate(address: string, documentUrl?: string): Server {
  let whole = address;
  if (address.startsWith('//')) whole = `${likelyScheme(address.slice(2))}:${address}`;
  else if (LOOKS_LIKE_HOST.test(address)) whole = `${likelyScheme(address)}://${address}`;

  // The host is taken apart first, so that an unusable one does not cost the path.
  const authority = /^(?:[^/]*:\/\/[^/?#]*|\{[^/]*)/.exec(whole)?.[0];
  const base = NO_ORIGIN + (authority ? '/' : (httpUrl(documentUrl ?? '')?.pathname ?? '/'));
  const rest = whole.slice(authority?.length).replace(/^\/+/, '/') || '/';
  const path = withoutTrailingSlash(httpUrl(rest, base)?.pathname ?? '');
  return { origin: authority && !/[{}]/.test(authority) ? httpUrl(authority)?.origin : undefined, path };
}

export function hasVariable(path: string): boolean {
  return /%7B/i.test(path);
}

function usablePath({ path }: Server): string {
  if (!hasVariable(path)) return path;
  const shown = quote(path.replace(/%7B/gi, '{').replace(/%7D/gi, '}'));
  throw new DocumentError(
    `The base path ${shown} has a variable with no default. Give a baseUrl with its path.`,
  );
}

/** Only a public name on the standard port can be expected to speak TLS. */
function likelyScheme(address: string): string {
  const [host = ''] = address.split('/');
  return /\.[a-z]{2,}$|:8?443$/i.test(host) ? 'https' : 'http';
}

function httpUrl(text: string, base?: string): URL | undefined {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

function withoutTrailingSlash(path: string): string {
  let end = path.length;
  while (path[end - 1] === '/') end--;
  return path.slice(0, end);
}
