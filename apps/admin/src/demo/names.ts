import { type GatewayEditor, namesOf } from '#store';
import { replaceInGroups } from '../groups/groups.js';
import { substituteName } from '../tools/names.js';
import { routeOf, type ToolDraft } from '../tools/shape.js';

/** A name is for good and the demo is not, so its tools step aside for an import that has taken theirs. */
export async function yieldDemoNames(editor: GatewayEditor, newcomers: ToolDraft[]): Promise<void> {
  const demo = (await editor.upstreams()).find((upstream) => upstream.demo);
  if (!demo) return;

  const wanted = new Set(newcomers.filter(({ source }) => source !== demo.name).map(({ name }) => name));
  const taken = new Set((await editor.toolNames()).flatMap(namesOf));
  for (const tool of await editor.toolsOf(demo.name)) {
    if (tool.name === null || !wanted.has(tool.name)) continue;
    const name = substituteName(tool.name, demo.name, routeOf(tool), taken);
    taken.add(name);
    await replaceInGroups(editor, [tool.name], name);
    await editor.saveTools([Object.assign(tool, { name })]);
  }
}
