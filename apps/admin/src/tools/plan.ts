import type { InjectionRules } from '#contract';
import type { ImportedTool } from '#openapi';
import { blankTool, type Hold, namesOf } from '#store';
import { holdsAfter } from './holds.js';
import { substituteName } from './names.js';
import { abridge, routeOf, type ToolDraft } from './shape.js';

export interface PlanInput {
  source: string;
  /** A `restore` reads an earlier import's documents again, so an operation that returns is not new. */
  kind: 'first' | 'update' | 'restore';
  /** Every tool of the upstream, retired ones included. */
  known: readonly ToolDraft[];
  imported: readonly ImportedTool[];
  upstreamRules: InjectionRules;
  /** The names that the gateway's other tools have or had. */
  namesElsewhere: Iterable<string>;
}

export interface Plan {
  /** Every known tool as it will be, then the new ones. */
  tools: ToolDraft[];
  /** Operations that a hand-written tool already covers. */
  shadowed: ImportedTool[];
}

/** Matches operations to tools by method and path alone, so no name or rule ever passes to another operation. */
export function planImport(input: PlanInput): Plan {
  const { source, kind, known, imported, upstreamRules } = input;
  const unmatched = new Map(imported.map((tool) => [routeOf(tool), tool]));
  const shadowed: ImportedTool[] = [];

  const tools = known.map((tool): ToolDraft => {
    const operation = unmatched.get(routeOf(tool));
    unmatched.delete(routeOf(tool));
    if (tool.handWritten) {
      if (operation) shadowed.push(operation);
      return tool;
    }
    if (!operation) return { ...tool, retired: true };

    const updated = updateTool(tool, operation, upstreamRules);
    return tool.retired && kind === 'update' ? holdIfWrite(updated) : updated;
  });
  for (const operation of unmatched.values()) {
    const tool = newTool(source, operation);
    tools.push(kind === 'first' ? tool : holdIfWrite(tool));
  }

  nameTools(tools, new Set([...input.namesElsewhere, ...known.flatMap(namesOf)]));
  return { tools, shadowed };
}

export function newTool(source: string, { definition, operation, enabled, notes }: ImportedTool): ToolDraft {
  const holds: Hold[] = enabled ? [] : [{ cause: 'safe-reading' }];
  return { ...blankTool(source, definition), operation, holds, notes };
}

/** The operation's new reading, under the tool's own name and rules. */
export function updateTool(
  tool: ToolDraft,
  imported: ImportedTool,
  upstreamRules: InjectionRules,
): ToolDraft {
  return {
    ...tool,
    ...abridge(imported, tool.rules),
    retired: false,
    holds: holdsAfter(tool, imported, upstreamRules),
    notes: imported.notes,
  };
}

function holdIfWrite(tool: ToolDraft): ToolDraft {
  if (tool.definition.readOnly || tool.holds.some(({ cause }) => cause === 'new-write')) return tool;
  return { ...tool, holds: [...tool.holds, { cause: 'new-write' }] };
}

/** Operations get their own names first, so that no substitute displaces one. */
function nameTools(tools: ToolDraft[], taken: Set<string>): void {
  const nameless = tools.filter(({ name, retired }) => name === null && !retired);
  for (const tool of nameless) {
    if (taken.has(tool.definition.name)) continue;
    tool.name = tool.definition.name;
    taken.add(tool.name);
  }
  for (const tool of nameless) {
    tool.name ??= substituteName(tool.definition.name, tool.source, routeOf(tool), taken);
    taken.add(tool.name);
  }
}
