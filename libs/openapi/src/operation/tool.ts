import type { HttpOperation, ToolDefinition } from '#contract';
import { OperationError } from '../document/errors.js';
import { layOutArguments } from './arguments.js';
import { readBody } from './body.js';
import { declarationsOf, type Reading } from './declarations.js';
import { separateBody } from './declared-body.js';
import { describeRoute } from './description.js';
import { aliasesOf, writeSchemas } from './input-schema.js';
import { readParameters } from './parameters.js';
import { readPathTemplate } from './path-template.js';
import { producedBy } from './responses.js';
import { effectsOf, startsEnabled } from './safe-readings.js';

export interface ImportedTool {
  definition: ToolDefinition;
  operation: HttpOperation;
  enabled: boolean;
  /** Each safe reading that was applied, in words. */
  notes: string[];
}

export function buildTool(name: string, reading: Reading): ImportedTool {
  const { route, reader, notes } = reading;
  const { method } = route;
  if (!/^[a-z][\w.-]*$/i.test(method) || method.toUpperCase() === 'CONNECT') {
    throw new OperationError('The method is not one that can be forwarded.');
  }

  const declarations = declarationsOf(reading);
  const template = readPathTemplate(reading, declarations);
  const { body: declaredBody, others } = separateBody(reading, declarations);
  const parameters = readParameters(reading, others, template);
  const layout = layOutArguments(parameters, declaredBody && readBody(reading, declaredBody), reader);

  const { body, optionalBody } = layout;
  const aliases = aliasesOf(layout);
  const definition: ToolDefinition = {
    name,
    ...describeRoute(route),
    ...writeSchemas(reading, layout),
    ...(aliases && { aliases }),
    ...(optionalBody && { optionalBody }),
    ...effectsOf(reading),
  };
  const produces = producedBy(reading);
  const operation = {
    method,
    path: template.path,
    parameters: layout.parameters,
    ...(body && { body }),
    produces,
  };
  return { definition, operation, enabled: startsEnabled(reading), notes };
}
