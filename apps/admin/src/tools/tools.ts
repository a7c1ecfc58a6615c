import { NotFoundException } from '@nestjs/common';
import type { ToolRules } from '#contract';
import { checkResultRules } from '#forwarding';
import { checkToolRules } from '#policy';
import { type GatewayEditor, type GatewayView, namesOf } from '#store';
import { replaceInGroups } from '../groups/groups.js';
import { patched } from '../http/patch.js';
import { claimName } from './names.js';
import { abridge, importedShape, type ToolDraft } from './shape.js';
import type { ToolPatch } from './tool.dto.js';

export async function requireTool(view: GatewayView, name: string): Promise<ToolDraft> {
  const tool = await view.tool(name);
  if (!tool) throw new NotFoundException(`There is no tool "${name}".`);
  return tool;
}

export async function patchTool(editor: GatewayEditor, name: string, patch: ToolPatch): Promise<ToolDraft> {
  const { name: newName = name, ...rulesPatch } = patch;
  const before = await requireTool(editor, name);
  const rules = patched(before.rules, rulesPatch);
  const shape = importedShape(before);
  const tool = { ...before, ...(shape && abridge(shape, rules)), rules };
  if (patch.enabled) tool.holds = [];

  // A rule that a re-import broke stands in the way of switching the tool on, but of no other edit.
  const checked = patch.enabled ? rules : patched<ToolRules>({}, rulesPatch);
  checkToolRules(checked, tool.definition, tool.operation ?? undefined);
  checkResultRules(checked);

  if (newName !== name) {
    await claimName(editor, newName, tool.id);
    await replaceInGroups(editor, [name], newName);
    tool.formerNames = namesOf(tool).filter((former) => former !== newName);
    tool.name = newName;
  }
  await editor.saveTools([tool]);
  await editor.record('tool.update', name, patch);
  return tool;
}

/**
 * An imported tool would return with the next import, and a coded one that a worker still has with the next
 * deploy, so these are kept, out of sight and switched off.
 */
export async function deleteTool(editor: GatewayEditor, name: string): Promise<void> {
  const tool = await requireTool(editor, name);
  if (tool.handWritten || (!tool.operation && !tool.servedVersion)) {
    await replaceInGroups(editor, namesOf(tool));
    await editor.deleteTools([tool.id]);
  } else {
    await editor.saveTools([{ ...tool, retired: true, rules: { ...tool.rules, enabled: false } }]);
  }
  await editor.record('tool.delete', name);
}
