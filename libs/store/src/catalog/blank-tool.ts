import { randomUUID } from 'node:crypto';
import type { ToolDefinition } from '#contract';
import type { StoredTool } from './entities/index.js';
import type { Draft } from './gateway-editor.js';

/** A new row that has no name yet, and of which nobody has said anything. */
export function blankTool(source: string, definition: ToolDefinition): Draft<StoredTool> {
  return {
    id: randomUUID(),
    source,
    handWritten: null,
    name: null,
    formerNames: [],
    retired: false,
    definition,
    operation: null,
    unabridged: null,
    rules: {},
    holds: [],
    notes: [],
  };
}
