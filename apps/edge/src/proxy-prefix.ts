import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Settings } from '#runtime';
import { headerOf } from './auth/credentials.js';

const PLAIN_PATH = /^(\/[\w.~-]+)+\/?$/;
/** These can begin like a prefix, such as `/api-gateway`, that the proxy has already stripped. */
const OWN_ADDRESS = /^\/(mcp|api-gateway\/[^/]+\/mcp(\/sse|\/messages)?)\/?(\?|$)/;

export function publicPrefix(settings: Settings): string {
  return new URL(settings.publicUrl).pathname.replace(/\/$/, '');
}

/** What a proxy puts before the edge's own paths: that of `TOOLGATE_PUBLIC_URL`, or else what the proxy says. */
export function prefixOf(settings: Settings, headers: IncomingHttpHeaders): string {
  const forwarded = headerOf(headers, 'x-forwarded-prefix') ?? '';
  return publicPrefix(settings) || (PLAIN_PATH.test(forwarded) ? forwarded.replace(/\/$/, '') : '');
}

/** Lets the proxy pass the prefix on or strip it. There is nothing to do when there is no prefix. */
export function prefixStripper(settings: Settings): ((request: IncomingMessage) => string) | undefined {
  const prefix = publicPrefix(settings);
  if (!prefix) return undefined;
  return ({ url = '/' }) =>
    url.startsWith(`${prefix}/`) && !OWN_ADDRESS.test(url) ? url.slice(prefix.length) : url;
}
