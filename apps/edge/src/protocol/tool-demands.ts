import type { Json } from '#contract';
import { type Catalog, Refusal } from '#policy';
import { missingCapabilities } from './capabilities.js';
import { type CallMessage, toolNameOf } from './direct-call.js';
import type { Exchange } from './exchange.js';
import { headerMismatch, type Mirror, mirrorsIn } from './mirrors.js';
import type { RpcError } from './results.js';

interface Demands {
  mirrors: Mirror[];
  capabilities: Json | undefined;
}

/** Few tools have any, so most calls cost one lookup. */
const demandsByCatalog = new WeakMap<Catalog, Map<string, Demands>>();

/** What a tool asks of a 2026-07-28 request beyond its arguments. A tool that the caller may not see asks nothing. */
export function unmetDemand({ access, headers }: Exchange, message: CallMessage): RpcError | undefined {
  const { catalog } = access.snapshot;
  const invoked = message.name === 'invokeTool';
  const name = toolNameOf(message);
  if (name === undefined) return undefined;
  const demands = demandsOf(catalog).get(name);
  if (!demands || catalog.find(name, access.context) instanceof Refusal) return undefined;

  // A client mirrors arguments by the schema of the tool that it names, and that of invokeTool marks none.
  return (
    (invoked ? undefined : headerMismatch(demands.mirrors, message.arguments, headers)) ??
    missingCapabilities(demands.capabilities, message.meta)
  );
}

function demandsOf(catalog: Catalog): Map<string, Demands> {
  let byName = demandsByCatalog.get(catalog);
  if (byName) return byName;

  byName = new Map();
  for (const { name, record } of catalog.tools) {
    const mirrors = mirrorsIn(record.definition.inputSchema);
    const capabilities = record.definition.meta?.['toolgate/requiredCapabilities'];
    if (mirrors.length > 0 || capabilities) byName.set(name, { mirrors, capabilities });
  }
  demandsByCatalog.set(catalog, byName);
  return byName;
}
