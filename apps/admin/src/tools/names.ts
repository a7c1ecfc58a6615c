import { hash } from 'node:crypto';
import { BadRequestException, ConflictException } from '@nestjs/common';
import { BUILT_IN_TOOLS, TOOL_NAME } from '#contract';
import { legalName } from '#openapi';
import { freeName, type GatewayEditor } from '#store';

/** For an operation whose own name is taken. It depends on the operation, and on no count. */
export function substituteName(
  wanted: string,
  source: string,
  route: string,
  taken: ReadonlySet<string>,
): string {
  let name = legalName(`${source}_${wanted}`);
  for (let seed = route; taken.has(name); seed += '+') {
    name = legalName(`${source}_${wanted}_${hash('sha256', seed).slice(0, 6)}`);
  }
  return name;
}

/**
 * Frees a name for the tool that an operator gives it to. Unlike an import, an operator may reuse the name
 * of an operation that has gone, but not while a group would pass its permission on.
 */
export async function claimName(editor: GatewayEditor, name: string, claimantId?: string): Promise<void> {
  if (!TOOL_NAME.test(name)) {
    throw new BadRequestException('The name of a tool must be 1 to 64 letters, digits, "_" and "-".');
  }
  if (BUILT_IN_TOOLS.includes(name)) throw new ConflictException(`"${name}" is the name of a built-in tool.`);
  await freeName(editor, name, claimantId);
}
