import { type GatewayEditor, namesOf } from '#store';
import { claimName } from '../tools/names.js';
import type { ToolDraft } from '../tools/shape.js';
import type { Progress } from './progress.js';

/** Gives tools their names all at once, so that two can swap and each group's permission stays with its operation. */
export async function renameTools(
  editor: GatewayEditor,
  wanted: Map<string, ToolDraft>,
  progress: Progress,
): Promise<void> {
  const movers = [...wanted].filter(([name, tool]) => tool.name !== name);
  if (movers.length === 0) return;

  await editor.saveTools(movers.map(([, tool]) => ({ ...tool, name: null, formerNames: [], retired: true })));
  for (const [name] of movers) await progress.attempt(['tools', name], {}, () => claimName(editor, name));

  const moves = new Map(movers.map(([name, tool]) => [tool.name, name]));
  for (const [name, tool] of movers) {
    await editor.record('tool.update', tool.name, { name });
    tool.formerNames = namesOf(tool).filter((former) => !wanted.has(former));
    tool.name = name;
  }
  await editor.saveTools(movers.map(([, tool]) => tool));

  for (const { name, tools: members, inherits } of await editor.groups()) {
    if (!members.some((member) => moves.has(member))) continue;
    const tools = [...new Set(members.map((member) => moves.get(member) ?? member))];
    await editor.saveGroup({ name, tools, inherits });
    await editor.record('group.update', name, { tools, inherits });
  }
}
