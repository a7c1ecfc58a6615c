import { type DefinedTool, defineTool } from 'toolgate/tools';

export const TEXT = { type: 'string' } as const;

/** A read without arguments, unless the options say otherwise. */
export function tool(name: string, run: DefinedTool['run'], options: Partial<DefinedTool> = {}) {
  return defineTool({ name, description: `The fixture ${name}.`, readOnly: true, run, ...options });
}
