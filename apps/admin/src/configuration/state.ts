import { type GroupRecord, HTTP_POOL, type Json, NAME } from '#contract';
import type { Sealer } from '#runtime';
import type { CatalogStore, GatewayView, StoredKey, StoredUpstream, StoredVersion } from '#store';
import { GatewayBody } from '../gateways/gateway.dto.js';
import { fieldsOf } from '../http/input.pipe.js';
import { NewKeyBody } from '../keys/key.dto.js';
import type { ToolDraft } from '../tools/shape.js';
import { openCredentials } from '../upstreams/credentials.js';
import { asFields, type Fields, isSame } from './fields.js';

const ALL = { limit: 2 ** 31 - 1 };

/** What a field that cannot be null is when it is not set. */
export const GATEWAY_DEFAULTS: Fields = { listing: 'tools' };
export const UPSTREAM_DEFAULTS: Fields = { pool: HTTP_POOL };
export const KEY_DEFAULTS: Fields = { attributes: {}, delegates: [] };

export interface UpstreamState {
  stored: StoredUpstream;
  serving?: StoredVersion;
  settings: Fields;
  credentials: Fields;
}

/** A gateway in the terms of its configuration. A demo is no part of that. */
export interface GatewayState {
  id: string;
  revision: number;
  settings: Fields;
  upstreams: UpstreamState[];
  tools: ToolDraft[];
  groups: Map<string, Fields>;
  /** By name: keys that are made in one millisecond have no order of their own. */
  keys: StoredKey[];
}

export async function gatewayIds(store: CatalogStore): Promise<string[]> {
  return (await store.gateways(ALL)).map(({ id }) => id);
}

export async function readState(view: GatewayView, sealer: Sealer): Promise<GatewayState> {
  const groups = await readGroups(view);
  const keys = await view.keys(ALL);
  return {
    id: view.gateway.id,
    revision: view.gateway.revision,
    settings: setFields(view.gateway, fieldsOf(GatewayBody), GATEWAY_DEFAULTS),
    upstreams: await readUpstreams(view, sealer),
    tools: await readTools(view),
    groups: new Map(
      groups.map(({ name, tools, inherits }): [string, Fields] => [
        name,
        inherits.length > 0 ? { tools, inherits } : { tools },
      ]),
    ),
    keys: keys
      .filter(({ demo }) => !demo)
      .sort((one, other) => (`${one.name}\0${one.id}` < `${other.name}\0${other.id}` ? -1 : 1)),
  };
}

export async function readUpstreams(view: GatewayView, sealer: Sealer): Promise<UpstreamState[]> {
  const states: UpstreamState[] = [];
  for (const stored of (await view.upstreams()).filter(({ demo }) => !demo)) {
    const settings = { ...stored.settings, baseUrl: stored.givenBaseUrl };
    states.push({
      stored,
      serving: (await view.versions(stored)).find(({ number }) => number === stored.version),
      settings: setFields(settings, ['baseUrl', ...Object.keys(settings)], UPSTREAM_DEFAULTS),
      credentials: asFields(openCredentials(sealer, stored)),
    });
  }
  return states;
}

/** Retired ones included. */
export async function readTools(view: GatewayView): Promise<ToolDraft[]> {
  const demos = (await view.upstreams()).filter(({ demo }) => demo).map(({ name }) => name);
  const sources = new Set((await view.toolNames()).map(({ source }) => source));
  const tools: ToolDraft[][] = [];
  for (const source of [...sources].sort())
    if (!demos.includes(source)) tools.push(await view.toolsOf(source));
  return tools.flat();
}

/** Without a demo's, whose names no operator could give. */
export async function readGroups(view: GatewayView): Promise<GroupRecord[]> {
  return (await view.groups()).filter(({ name }) => NAME.test(name));
}

export function keyTerms(key: StoredKey): Fields {
  return setFields(key, ['name', 'groups', ...fieldsOf(NewKeyBody)], KEY_DEFAULTS);
}

/** A hold reads as the off switch, except the one that importing the same document sets again by itself. */
export function toolRules({ rules, holds }: ToolDraft): Fields {
  const isHeld = holds.some(({ cause }) => cause !== 'safe-reading');
  return asFields(isHeld ? { ...rules, enabled: false } : rules);
}

/** An operator removed it, as opposed to an import that no longer found it. */
export function isDeleted({ retired, rules, operation }: ToolDraft): boolean {
  return retired && rules.enabled === false && operation !== null;
}

function setFields(source: object, names: string[], defaults: Fields): Fields {
  const values = asFields(source);
  const entries = names.map((name): [string, Json] => [name, values[name] ?? null]);
  return Object.fromEntries(entries.filter(([name, value]) => !isSame(value, defaults[name])));
}
