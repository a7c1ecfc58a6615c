import { ConflictException } from '@nestjs/common';
import type { InjectionRules } from '#contract';
import { type ImportedTool, importOperation, type ParameterSettings } from '#openapi';
import type { Sealer } from '#runtime';
import { type GatewayEditor, type HandWrittenTool, namesOf } from '#store';
import { openCredentials, parameterSettings } from '../upstreams/credentials.js';
import { requireUpstream } from '../upstreams/upstreams.js';
import { holdCatchAlls } from './holds.js';
import { claimName } from './names.js';
import { newTool, updateTool } from './plan.js';
import { routeOf, type ToolDraft } from './shape.js';

/** What a tool's reading depends on in its upstream. */
export interface Surroundings {
  rules: InjectionRules;
  parameters: ParameterSettings;
}

export async function putHandWrittenTool(
  editor: GatewayEditor,
  sealer: Sealer,
  source: string,
  name: string,
  written: HandWrittenTool,
): Promise<ToolDraft> {
  const stored = await requireUpstream(editor, source);
  const rules = stored.settings;
  const upstream = { rules, parameters: parameterSettings(openCredentials(sealer, stored), rules) };
  const imported = read(name, written, upstream);
  const route = routeOf(imported);
  const siblings = await editor.toolsOf(source);

  const namesake = siblings.find((tool) => tool.name === name && !tool.retired);
  if (namesake && routeOf(namesake) !== route) {
    throw new ConflictException(
      `"${name}" is ${routeOf(namesake)}, and a name never passes to another operation. Delete the tool first.`,
    );
  }
  // A retired tool is taken over with its rules, since it is the same operation.
  const known = siblings.find((tool) => routeOf(tool) === route);
  if (known && !known.retired && !(known.handWritten && known === namesake)) {
    throw new ConflictException(
      `${route} is already the ${known.handWritten ? '' : 'imported '}tool "${known.name}".`,
    );
  }
  await claimName(editor, name, known?.id);

  const shaped = known ? updateTool(known, imported, rules) : newTool(source, imported);
  const formerNames = namesOf(shaped).filter((former) => former !== name);
  const defined = { ...shaped, name, formerNames, handWritten: written };
  const others = siblings.filter((sibling) => sibling !== known);
  const [tool = defined, ...compared] = holdCatchAlls([defined, ...others], rules.baseUrl);
  await editor.saveTools([tool, ...compared.filter((other, position) => other !== others[position])]);
  await editor.record('tool.define', name, { upstream: source, route });
  return tool;
}

/** Follows a change in what the upstream's credentials and injected headers fill. */
export function rereadHandWritten(tool: ToolDraft, upstream: Surroundings): ToolDraft {
  if (!tool.handWritten) return tool;
  return updateTool(tool, read(tool.definition.name, tool.handWritten, upstream), upstream.rules);
}

function read(name: string, written: HandWrittenTool, { parameters }: Surroundings): ImportedTool {
  return importOperation({ ...written, name }, parameters);
}
