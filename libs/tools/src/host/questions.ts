import { fromJsonSchema, type JsonSchemaType, specTypeSchemas } from '@modelcontextprotocol/server';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/server/validators/ajv';
import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Ability, JsonObject, Question } from '#contract';
import type { Elicited, FormContent, Root } from '../author/asking.js';
import { problemsOf } from './problems.js';

/** A request that MCP allows, with what its client needs, and how to read what comes back. */
export interface Prepared {
  request: Question['request'];
  needs: Ability[];
  /** Throws a `Misfit`. */
  read(result: unknown): unknown;
}

export class Misfit extends TypeError {}

export function elicitation(params: JsonObject): Prepared {
  const request = { method: 'elicitation/create', params };
  const read = (result: unknown, contentOf: (content: FormContent) => FormContent): Elicited => {
    const { action, content = {} } = checked(specTypeSchemas.ElicitResult, result);
    return action === 'accept' ? { action, content: contentOf(content) } : { action };
  };
  if (params.mode === 'url') {
    // The edge adds the id, for the revision that has one.
    checked(specTypeSchemas.ElicitRequestURLParams, { ...params, elicitationId: '' });
    return { request, needs: ['elicitation.url'], read: (result) => read(result, () => ({})) };
  }

  const { properties } = checked(specTypeSchemas.ElicitRequestFormParams, params).requestedSchema;
  // A validator keeps all that it has compiled, and a tool may make a new schema for each call.
  const form = fromJsonSchema(params.requestedSchema as JsonSchemaType, new AjvJsonSchemaValidator());
  const contentOf = (content: FormContent): FormContent => {
    const asked = Object.entries(content).filter(([name]) => Object.hasOwn(properties, name));
    return checked(form, Object.fromEntries(asked)) as FormContent;
  };
  return { request, needs: ['elicitation.form'], read: (result) => read(result, contentOf) };
}

export function sampling(params: JsonObject): Prepared {
  const { tools, toolChoice, includeContext } = checked(specTypeSchemas.CreateMessageRequestParams, params);
  const needs: Ability[] = ['sampling'];
  if (tools || toolChoice) needs.push('sampling.tools');
  if (includeContext && includeContext !== 'none') needs.push('sampling.context');
  const schema = tools ? specTypeSchemas.CreateMessageResultWithTools : specTypeSchemas.CreateMessageResult;
  return {
    request: { method: 'sampling/createMessage', params },
    needs,
    read: (result) => checked<unknown>(schema, result),
  };
}

export function roots(params: JsonObject): Prepared {
  return {
    request: { method: 'roots/list', params },
    needs: ['roots'],
    read: (result): Root[] => checked(specTypeSchemas.ListRootsResult, result).roots,
  };
}

/** None of these schemas is asynchronous. */
function checked<Value>(schema: StandardSchemaV1<unknown, Value>, value: unknown): Value {
  const result = schema['~standard'].validate(value) as StandardSchemaV1.Result<Value>;
  if (result.issues) throw new Misfit(problemsOf(result.issues));
  return result.value;
}
