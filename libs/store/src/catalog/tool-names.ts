import type { GatewayEditor } from './gateway-editor.js';
import type { GatewayView, ToolNames } from './gateway-view.js';

/** A pool or a tool whose name is another's. The message is for the operator, or whoever started the worker. */
export class NameTaken extends Error {}

export function namesOf({ name, formerNames }: Pick<ToolNames, 'name' | 'formerNames'>): string[] {
  return name === null ? formerNames : [name, ...formerNames];
}

/** The tool, other than the claimant, that has or had the name. */
export async function holderOf(
  view: GatewayView,
  name: string,
  claimantId?: string,
): Promise<ToolNames | undefined> {
  return (await view.toolNames()).find((tool) => tool.id !== claimantId && namesOf(tool).includes(name));
}

/** Takes a name from a tool that no longer uses it, but not while a group would pass its permission on. */
export async function freeName(editor: GatewayEditor, name: string, claimantId?: string): Promise<void> {
  const holder = await holderOf(editor, name, claimantId);
  if (!holder) return;
  if (holder.name === name && !holder.retired) {
    throw new NameTaken(
      `"${holder.source}" already has a tool named "${name}". Rename one of the two, or delete that one.`,
    );
  }
  const groups = (await editor.groups()).filter(({ tools }) => tools.includes(name));
  if (groups.length > 0) {
    throw new NameTaken(
      `"${name}" was the name of a tool of "${holder.source}", whose permission would pass to this one. ` +
        `First remove it from these groups: ${groups.map((group) => group.name).join(', ')}.`,
    );
  }

  const tool = await editor.toolById(holder.id);
  if (tool.name === name) tool.name = null;
  tool.formerNames = tool.formerNames.filter((former) => former !== name);
  await editor.saveTools([tool]);
}
