import type { InjectionRules } from '#contract';
import { type ImportedTool, switchOffCatchAlls } from '#openapi';
import { checkToolRules, RuleError } from '#policy';
import type { Hold } from '#store';
import type { Shape, ToolDraft } from './shape.js';

/** What keeps a known tool off once its operation reads as `imported`. */
export function holdsAfter(tool: ToolDraft, imported: ImportedTool, upstream: InjectionRules): Hold[] {
  const holds = tool.holds.filter((hold) => {
    if (hold.cause === 'lost-injection') return !hasArgument(imported, hold.argument);
    return hold.cause !== 'safe-reading' && !imported.definition.readOnly;
  });

  if (!imported.enabled && tool.rules.enabled !== true) holds.push({ cause: 'safe-reading' });
  if (tool.definition.readOnly && !imported.definition.readOnly && tool.rules.readOnly !== false) {
    holds.push({ cause: 'became-write' });
  }
  // The argument may live on under another name, which the model would then be free to set.
  for (const argument of Object.keys({ ...upstream.inject, ...tool.rules.inject })) {
    if (hasArgument(tool, argument) && !hasArgument(imported, argument)) {
      holds.push({ cause: 'lost-injection', argument });
    }
  }
  return holds;
}

/**
 * An import compares a wildcard only with its own documents. This compares all the tools of an upstream that has
 * hand-written ones, and gives back as itself each tool that does not change.
 */
export function holdCatchAlls(tools: ToolDraft[], baseUrl: string): ToolDraft[] {
  if (!tools.some(({ handWritten }) => handWritten)) return tools;
  const readings = new Map<ToolDraft, Omit<ImportedTool, 'definition'>>();
  for (const tool of tools) {
    const { operation, notes, retired } = tool;
    if (operation && !retired) readings.set(tool, { operation, notes: [...notes], enabled: true });
  }
  // The import has already bounded the work on its own wildcards.
  switchOffCatchAlls([...readings.values()], new URL(baseUrl).pathname, { spend() {} });

  return tools.map((tool) => {
    const reading = readings.get(tool);
    if (!reading || reading.enabled) return tool;
    const isSettled = tool.rules.enabled === true || tool.holds.some(({ cause }) => cause === 'safe-reading');
    const holds: Hold[] = isSettled ? tool.holds : [...tool.holds, { cause: 'safe-reading' }];
    return { ...tool, notes: reading.notes, holds };
  });
}

/** Asks the policy, which knows every spelling and place that an injection reaches. */
export function hasArgument({ definition, operation }: Shape | ToolDraft, argument: string): boolean {
  try {
    checkToolRules({ inject: { [argument]: 'callId' } }, definition, operation ?? undefined);
    return true;
  } catch (error) {
    if (error instanceof RuleError) return false;
    throw error;
  }
}

export function isEnabled({ holds, rules }: ToolDraft): boolean {
  return holds.length === 0 && rules.enabled !== false;
}

export function explainHold(hold: Hold): string {
  switch (hold.cause) {
    case 'safe-reading':
      return 'The import switched it off, for the reason in its notes.';
    case 'new-write':
      return 'It is a write that a re-import added.';
    case 'became-write':
      return 'It was a read, and a re-import made it a write.';
    case 'lost-injection':
      return `Its injected argument "${hold.argument}" has gone.`;
  }
}
