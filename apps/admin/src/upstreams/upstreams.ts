import { NotFoundException } from '@nestjs/common';
import { type GatewayEditor, type GatewayView, namesOf, type StoredUpstream } from '#store';
import { removeDemoRoles } from '../demo/roles.js';
import { replaceInGroups } from '../groups/groups.js';
import { revokeKey } from '../keys/keys.js';

export function unknownUpstream(name: string): NotFoundException {
  return new NotFoundException(`There is no upstream "${name}".`);
}

export async function requireUpstream(view: GatewayView, name: string): Promise<StoredUpstream> {
  const upstream = await view.upstream(name);
  if (!upstream) throw unknownUpstream(name);
  return upstream;
}

/** Its tools' names become free, so they first leave every group: whatever takes them inherits nothing. */
export async function deleteUpstream(editor: GatewayEditor, name: string): Promise<void> {
  const upstream = await requireUpstream(editor, name);
  const tools = (await editor.toolNames()).filter(({ source }) => source === name);
  await replaceInGroups(editor, tools.flatMap(namesOf));
  if (upstream.demo) {
    for (const { id } of await editor.liveDemoKeys()) await revokeKey(editor, id);
    await removeDemoRoles(editor, name);
  }
  await editor.deleteUpstream(upstream);
  await editor.record('upstream.delete', name);
}
