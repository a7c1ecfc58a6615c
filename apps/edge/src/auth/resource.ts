import { DEFAULT_GATEWAY } from '#contract';
import type { Settings } from '#runtime';

export const METADATA_PATH = '/.well-known/oauth-protected-resource';

const ADDRESS = /^\/(?:mcp|sse|api-gateway\/([^/]+)\/mcp(?:\/sse)?)$/;

/** The gateway that an MCP address, which is a path without the proxy's prefix, belongs to. */
export function gatewayAt(address: string): string | undefined {
  const match = ADDRESS.exec(address);
  return match ? (match[1] ?? DEFAULT_GATEWAY) : undefined;
}

/** From `TOOLGATE_PUBLIC_URL` alone: an audience that followed a request's headers would be the sender's to choose. */
export function resourceUrl(settings: Settings, path: string): string {
  return new URL(settings.publicUrl + path).href;
}

/**
 * Those of a token's audiences that are the gateway's. A client asks for a token for the address that it connects
 * to, which may be any of several, spelled with capitals in its scheme and host or with a slash at its end.
 */
export function ownAudiences(settings: Settings, gatewayId: string, audiences: unknown[]): string[] {
  const long = [`/api-gateway/${gatewayId}/mcp`, `/api-gateway/${gatewayId}/mcp/sse`];
  const addresses = gatewayId === DEFAULT_GATEWAY ? ['/mcp', '/sse', ...long] : long;
  const resources = addresses.map((address) => resourceUrl(settings, address));
  return audiences
    .filter((audience) => typeof audience === 'string')
    .filter((audience) => resources.includes(URL.parse(audience)?.href.replace(/\/$/, '') ?? ''));
}
