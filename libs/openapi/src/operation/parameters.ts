import { HTTP_TOKEN, type HttpParameter, type Json, type JsonObject } from '#contract';
import { prose, quote } from '../document/prose.js';
import { isTrue, objectOf } from '../document/values.js';
import type { Schema } from '../schema/model.js';
import { warn, type Declaration, type Reading } from './declarations.js';
import { readFields } from './fields.js';
import { kindOf } from './media-types.js';
import { withholds, withoutCredentials } from './parameter-readings.js';
import type { PathTemplate } from './path-template.js';
import { encodingsOf, isLocation, serializationOf } from './serialization.js';

export interface Parameter {
  wire: Omit<HttpParameter, 'argument'>;
  schema: Schema;
  required: boolean;
}

const SPANNING = 'Any number of path segments, with a slash between them.';
/** These frame, route or trace the request, so only the gateway sets them. */
const GATEWAY_HEADERS = new Set(
  `accept accept-encoding connection content-length content-type cookie expect host keep-alive
   proxy-connection te trailer traceparent tracestate transfer-encoding upgrade`.split(/\s+/),
);

/** The parameters that a model may set. Each of the path's variables is among them, declared or not. */
export function readParameters(
  reading: Reading,
  declarations: Declaration[],
  { variables, spanning, wildcards }: PathTemplate,
): Parameter[] {
  const declared = new Set(
    declarations.filter(({ location }) => location === 'path').map(({ name }) => name),
  );
  const undeclared = variables.filter((name) => !declared.has(name));
  for (const name of undeclared.filter(
    (variable) => !wildcards.includes(variable) && !spanning.includes(variable),
  ))
    warn(reading, `The path variable ${quote(name)} is not declared. It is required.`);

  const implied = undeclared.map((name): Declaration => ({
    name,
    location: 'path',
    raw: { type: ['string', 'number'], ...(spanning.includes(name) && { description: SPANNING }) },
  }));
  return [...implied, ...declarations].flatMap((declaration) => {
    const { name, location, raw } = declaration;
    if (!isLocation(location)) {
      warn(reading, `The parameter ${quote(name)} has no known location, and is left out.`);
      return [];
    }
    if (!isOffered(reading, declaration, variables)) return [];
    const described = schemaOf(reading, declaration);
    const parameter = {
      wire: { name, in: location, ...serializationOf(reading, raw, location) },
      schema:
        location === 'path' || location === 'header'
          ? described
          : withoutCredentials(reading, described, location),
      // A variable that spans segments also matches none.
      required: (location === 'path' && !spanning.includes(name)) || isTrue(raw.required),
    };
    return location === 'querystring' ? withFields(reading, parameter, raw) : parameter;
  });
}

/** A whole query that is a form is written as a form body is. */
function withFields(reading: Reading, parameter: Parameter, raw: JsonObject): Parameter {
  const { wire } = parameter;
  if (!wire.mediaType || kindOf(wire.mediaType) !== 'form') return parameter;
  const encodings = encodingsOf(
    reading,
    reading.document.follow(objectOf(raw.content)[wire.mediaType]),
    wire.mediaType,
  );
  const { schema, fields } = readFields(reading, parameter.schema, encodings, 'form');
  return { ...parameter, schema, wire: { ...wire, ...(fields && { fields }) } };
}

/** Null leaves a parameter out, so its schema never takes null as a value. */
export function schemaOf({ reader, document }: Reading, { name, raw }: Declaration): Schema {
  const [media] = Object.values(objectOf(raw.content));
  const source = raw.schema ?? (media ? document.follow(media).schema : ownSchema(raw)) ?? {};
  const {
    description = '',
    deprecated = false,
    example = raw['x-example'] ?? firstExample(document, raw),
  } = raw;
  const annotations: JsonObject = {
    // springfox repeats the name where the author gave no description.
    ...(description && prose(description, 100) !== name && { description }),
    ...(deprecated === true && { deprecated }),
    ...(example !== undefined && { example }),
  };
  const schema = reader.read([annotations, source]);
  return { ...schema, nullable: false, description: schema.description === name ? '' : schema.description };
}

function firstExample(document: Reading['document'], { examples }: JsonObject): Json | undefined {
  const first = objectOf(Object.values(objectOf(examples))[0]);
  const { dataValue, value } = typeof first.$ref === 'string' ? objectOf(document.lookUp(first.$ref)) : first;
  return dataValue ?? value;
}

/** In Swagger 2.0 a parameter is its own schema. springfox writes a map of parameters as `items` of no type. */
function ownSchema(raw: JsonObject): JsonObject {
  const items = objectOf(raw.items);
  return raw.type === undefined && items.additionalProperties ? items : raw;
}

function isOffered(reading: Reading, declaration: Declaration, variables: string[]): boolean {
  const { name, location } = declaration;
  if (location === 'path') {
    if (variables.includes(name)) return true;
    warn(reading, `The path parameter ${quote(name)} is not in the path, and is left out.`);
    return false;
  }
  if (location === 'header' && !HTTP_TOKEN.test(name)) {
    warn(reading, `${quote(name)} cannot be the name of a header, and is left out.`);
    return false;
  }
  if (location === 'header' && GATEWAY_HEADERS.has(name.toLowerCase())) return false;
  return !withholds(reading, declaration);
}
