import { isDeepStrictEqual } from 'node:util';
import { BadRequestException, ConflictException, NotFoundException } from '@nestjs/common';
import { NAME, NAME_RULE } from '#contract';
import { builtInGroups, checkGroups } from '#policy';
import type { GatewayEditor, GatewayView } from '#store';
import { type GroupBody, GroupReply, SavedGroupReply } from './group.dto.js';

export async function listGroups(view: GatewayView): Promise<GroupReply[]> {
  const sources = [...(await view.upstreams()).map(({ name }) => name), ...(await view.pools())];
  return [...builtInGroups(sources), ...(await view.groups())].map((group) => new GroupReply(group));
}

export async function requireGroup(view: GatewayView, name: string): Promise<GroupReply> {
  const group = (await listGroups(view)).find((candidate) => candidate.name === name);
  if (!group) throw new NotFoundException(`There is no group "${name}".`);
  return group;
}

/** A group that does not exist grants nothing, and may be about to, so naming one is no error. */
export async function warnOfUnknownGroups(view: GatewayView, names: string[]): Promise<string[]> {
  const known = new Set((await listGroups(view)).map(({ name }) => name));
  return names.filter((name) => !known.has(name)).map((name) => `There is no group "${name}" yet.`);
}

export async function putGroup(
  editor: GatewayEditor,
  name: string,
  body: GroupBody,
): Promise<SavedGroupReply> {
  refuseBuiltIn(name);
  if (!NAME.test(name)) throw new BadRequestException(`A group's name must be ${NAME_RULE}.`);

  const members = { tools: [...new Set(body.tools)], inherits: [...new Set(body.inherits)] };
  const group = { name, ...members };
  const groups = await editor.groups();
  checkGroups([group, ...groups.filter((other) => other.name !== name)]);

  const before = groups.find((other) => other.name === name);
  if (!isDeepStrictEqual({ tools: before?.tools, inherits: before?.inherits }, members)) {
    await editor.saveGroup(group);
    await editor.record(before ? 'group.update' : 'group.create', name, members);
  }
  const warnings = [
    ...(await warnOfUnknownTools(editor, group.tools)),
    ...(await warnOfUnknownGroups(editor, group.inherits)),
  ];
  return new SavedGroupReply(group, warnings);
}

export async function deleteGroup(editor: GatewayEditor, name: string): Promise<void> {
  refuseBuiltIn(name);
  await requireGroup(editor, name);

  const heirs = (await editor.groups()).filter(({ inherits }) => inherits.includes(name));
  if (heirs.length > 0) {
    const names = heirs.map((heir) => heir.name).join(', ');
    throw new ConflictException(`The group "${name}" is inherited by ${names}. Change that first.`);
  }
  await editor.deleteGroup(name);
  await editor.record('group.delete', name);
}

/** Keeps a permission with its operation when the name moves, and ends it when the name is given up. */
export async function replaceInGroups(
  editor: GatewayEditor,
  names: readonly string[],
  replacement?: string,
): Promise<void> {
  const leaving = new Set(names);
  for (const group of await editor.groups()) {
    if (!group.tools.some((name) => leaving.has(name))) continue;
    const tools = [
      ...new Set(group.tools.flatMap((name) => (leaving.has(name) ? (replacement ?? []) : name))),
    ];
    await editor.saveGroup({ name: group.name, tools, inherits: group.inherits });
    await editor.record('group.update', group.name, { tools, inherits: group.inherits });
  }
}

async function warnOfUnknownTools(view: GatewayView, entries: string[]): Promise<string[]> {
  const known = new Set((await view.toolNames()).flatMap(({ name, retired }) => (retired ? [] : name)));
  return entries
    .filter((entry) => !entry.includes('*') && !known.has(entry))
    .map((name) => `There is no tool "${name}" yet.`);
}

function refuseBuiltIn(name: string): void {
  if (builtInGroups([name.replace(/:[^:]*$/, '')]).includes(name)) {
    throw new ConflictException(`The group "${name}" is built in, and cannot be changed.`);
  }
}
