import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { DefinedTool } from '../author/define-tool.js';
import { type CodedTool, Rejection } from './coded-tool.js';
import { DefinitionError, definitionOf, reading } from './definition.js';
import { problemsOf } from './problems.js';

type Standard = StandardSchemaV1.Props & Partial<StandardJSONSchemaV1.Props>;

/** Reads what `defineTool` was given. */
export function functionTool(tool: DefinedTool): CodedTool {
  const origin = `defineTool(${JSON.stringify(tool?.name) ?? ''})`;
  return reading(origin, () => {
    if (typeof tool?.run !== 'function') throw new DefinitionError('it needs a function "run".');
    const { inputSchema = { type: 'object' } } = tool;
    const standard = (inputSchema as { '~standard'?: Standard } | null)?.['~standard'];
    const schema = tool.jsonSchema ?? (standard ? describe(standard) : inputSchema);

    return {
      origin,
      definition: definitionOf(tool.name, tool, schema),
      resultConverter: tool.resultConverter,
      async invoke(args, context, enter) {
        const input = standard ? await parse(standard, args) : args;
        enter();
        return tool.run(input as never, context);
      },
    };
  });
}

function describe({ vendor, jsonSchema }: Standard): object {
  if (!jsonSchema) {
    throw new DefinitionError(
      `this ${vendor} schema cannot describe itself as JSON Schema. Use a version that can, or add "jsonSchema".`,
    );
  }
  const { $schema: _draft, ...schema } = jsonSchema.input({ target: 'draft-2020-12' });
  return schema;
}

/** The gateway has checked all that JSON Schema can say. This adds refinements, defaults and transforms. */
async function parse(standard: Standard, args: unknown): Promise<unknown> {
  const result = await standard.validate(args);
  if (result.issues) throw new Rejection('INVALID_ARGUMENTS', problemsOf(result.issues));
  return result.value;
}
