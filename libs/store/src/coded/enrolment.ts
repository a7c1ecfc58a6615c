import type { ToolDefinition } from '#contract';
import { blankTool } from '../catalog/blank-tool.js';
import type { StoredTool } from '../catalog/entities/index.js';
import type { Draft, GatewayEditor } from '../catalog/gateway-editor.js';
import { freeName, holderOf, NameTaken } from '../catalog/tool-names.js';

export interface Pool {
  gateway: string;
  name: string;
  /** The demo's tools share the name of its upstream, and end with it. */
  demo?: boolean;
}

/**
 * Gives each definition its row in the catalog. A coded tool's identity is its pool and the name in its code,
 * so the operator's name and rules for it outlast every deploy.
 */
export async function enrol(
  editor: GatewayEditor,
  pool: Pool,
  definitions: ToolDefinition[],
): Promise<Draft<StoredTool>[]> {
  if (!pool.demo && (await editor.upstream(pool.name))) {
    throw new NameTaken(
      `An upstream is named "${pool.name}", and a pool of that name would share its groups.`,
    );
  }

  const known = await editor.toolsOf(pool.name);
  const tools: Draft<StoredTool>[] = [];
  for (const definition of definitions) {
    const former = known.find((tool) => !tool.operation && tool.definition.name === definition.name);
    if (former && !former.retired) {
      tools.push(former);
      continue;
    }
    const name = former?.name ?? (await nameFor(editor, pool, definition.name, former?.id));
    const tool = { ...(former ?? blankTool(pool.name, definition)), name, definition, retired: false };
    await editor.saveTools([tool]);
    await editor.record('tool.register', name, { pool: pool.name });
    tools.push(tool);
  }
  return tools;
}

/** The demo steps aside, since it must start whatever the catalog holds. */
async function nameFor(
  editor: GatewayEditor,
  pool: Pool,
  name: string,
  claimantId?: string,
): Promise<string> {
  if (pool.demo && (await holderOf(editor, name, claimantId)))
    return nameFor(editor, pool, `${pool.name}_${name}`, claimantId);
  await freeName(editor, name, claimantId);
  return name;
}
