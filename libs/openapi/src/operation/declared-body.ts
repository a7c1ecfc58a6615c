import type { BodyField, Json } from '#contract';
import { quote } from '../document/prose.js';
import { isTrue, objectOf, textOf, textsOf } from '../document/values.js';
import { holdsFiles } from '../schema/files.js';
import type { Schema } from '../schema/model.js';
import { warn, type Declaration, type Reading } from './declarations.js';
import {
  BYTES_TYPE,
  FORM_TYPE,
  JSON_TYPE,
  kindOf,
  MULTIPART_TYPE,
  preferredMediaType,
} from './media-types.js';
import { appliesReading, withholds } from './parameter-readings.js';
import { schemaOf } from './parameters.js';
import { encodingsOf, serializationOf } from './serialization.js';

const SPRINGFOX_ID = /Using(?:POST|PUT|PATCH|DELETE)(?:_\d+)?$/;

/** A request body as either version declares it. */
export interface DeclaredBody {
  mediaType: string;
  schema: Schema;
  required: boolean;
  fields: Map<string, BodyField>;
}

/** Separates the body from the parameters, which Swagger 2.0 and Java's generators mix. */
export function separateBody(
  reading: Reading,
  declarations: Declaration[],
): { body?: DeclaredBody; others: Declaration[] } {
  const { document, route, reader } = reading;
  const isFile = (declaration: Declaration): boolean => holdsFiles(schemaOf(reading, declaration), reader);
  const consumes = textsOf(route.operation.consumes ?? document.root.consumes);
  const bodies = declarations.filter(({ location }) => location === 'body');
  const formData = declarations.filter(({ location }) => location === 'formdata');
  const others = declarations.filter(({ location }) => location !== 'body' && location !== 'formdata');
  const asQuery = (declaration: Declaration): Declaration => ({ ...declaration, location: 'query' });

  const takesFiles = !['GET', 'HEAD'].includes(route.method);
  const inQuery = others.filter(({ location }) => takesFiles && location === 'query');
  const misplacedAmong = (candidates: Declaration[]): Declaration[] =>
    candidates.filter((declaration) => isFile(declaration) && movesToPart(reading, declaration));

  const requestBody = readRequestBody(reading);
  if (requestBody) {
    const files = ['form', 'multipart'].includes(kindOf(requestBody.mediaType))
      ? misplacedAmong(inQuery)
      : [];
    const body = withFiles(requestBody, readForm(reading, files, MULTIPART_TYPE));
    return { body, others: [...others.filter((other) => !files.includes(other)), ...formData.map(asQuery)] };
  }

  // Java's generators put an uploaded file in the body or the query. Its service reads a multipart field.
  const takesBytes = consumes.some(carriesBytes);
  const takesParts = consumes.some((type) => kindOf(type) === 'multipart');
  const misplaced = misplacedAmong([...(takesParts || !takesBytes ? bodies : []), ...inQuery]);
  if (misplaced.length > 0 || formData.some(isFile)) {
    const fields = new Set([...bodies, ...formData, ...misplaced]);
    const body = readForm(reading, [...fields], MULTIPART_TYPE);
    return { body, others: others.filter((declaration) => !fields.has(declaration)) };
  }

  const main = bodies.findLast((body) => isStructured(schemaOf(reading, body))) ?? bodies.at(-1);
  if (main) {
    // A request has one body. Spring binds whatever else springfox lists there from the query.
    const extra = [...bodies.filter((body) => body !== main), ...formData];
    for (const { name } of extra)
      warn(reading, `${quote(name)} is a second body, so it is sent in the query.`);
    const schema = schemaOf(reading, main);
    const mediaType = schema.shape.isFile
      ? (consumes.find(carriesBytes) ?? BYTES_TYPE)
      : (preferredMediaType(consumes) ?? JSON_TYPE);
    const body = { mediaType, schema, required: isTrue(main.raw.required), fields: new Map() };
    return { body, others: [...others, ...extra.map(asQuery)] };
  }

  const formType = consumes.find((type) => kindOf(type) === 'form');
  return { body: readForm(reading, formData, formType ?? (takesParts ? MULTIPART_TYPE : FORM_TYPE)), others };
}

function withFiles(body: DeclaredBody, files: DeclaredBody | undefined): DeclaredBody {
  const { shape } = body.schema;
  if (!files || shape.properties.size === 0) return files ?? body;
  const properties = new Map([...shape.properties, ...files.schema.shape.properties]);
  const required = [...new Set([...shape.required, ...files.schema.shape.required])];
  const schema = { ...body.schema, shape: { ...shape, properties, required } };
  return { ...body, mediaType: MULTIPART_TYPE, schema, required: body.required || files.required };
}

function carriesBytes(mediaType: string): boolean {
  return ['binary', 'text'].includes(kindOf(mediaType));
}

function movesToPart(reading: Reading, { name, location }: Declaration): boolean {
  const note = `The file ${quote(name)} is declared in the ${location}, and is sent as a multipart field.`;
  return appliesReading(reading, name, note);
}

function isStructured({ shape }: Schema): boolean {
  return shape.types.includes('object') || shape.types.includes('array');
}

function readForm(
  reading: Reading,
  declarations: Declaration[],
  mediaType: string,
): DeclaredBody | undefined {
  const offered = declarations.filter(({ name }) => !withholds(reading, { name, location: 'form' }));
  if (offered.length === 0) return undefined;

  const required = offered.filter(({ raw }) => isTrue(raw.required)).map(({ name }) => name);
  const properties = offered.map(({ name, raw }): [string, Json] => {
    const description = raw.description === name ? '' : textOf(raw.description);
    return [name, { description, allOf: [raw.schema ?? raw] }];
  });
  const fields = offered
    .filter(({ raw }) => raw.type === 'array')
    .map(({ name, raw }): [string, BodyField] => [name, serializationOf(reading, raw, 'query')]);
  const schema = reading.reader.read([
    { type: 'object', properties: Object.fromEntries(properties), required },
  ]);
  return { mediaType, schema, required: required.length > 0, fields: new Map(fields) };
}

function readRequestBody(reading: Reading): DeclaredBody | undefined {
  const { document, route, reader } = reading;
  const { content, description, required } = document.follow(route.operation.requestBody);
  const mediaTypes = Object.keys(objectOf(content));
  document.spend(mediaTypes.length * 50);
  // JSON cannot carry a file, so it gives way to any other type that is listed with one.
  const isFileAsJson = (type: string): boolean =>
    kindOf(type) === 'json' && objectOf(objectOf(objectOf(content)[type]).schema).format === 'binary';
  const mediaType = preferredMediaType(mediaTypes.filter((type) => !isFileAsJson(type))) ?? mediaTypes[0];
  if (mediaType === undefined) return undefined;

  const media = document.follow(objectOf(content)[mediaType]);
  const sequence = media.itemSchema ? [{ type: 'array', items: media.itemSchema }] : [];
  const schema = reader.read([description ? { description } : {}, media.schema ?? {}, ...sequence]);
  // springfox 3 never says that a body is required, though Spring refuses a request that lacks it.
  const isRequired = isTrue(required ?? SPRINGFOX_ID.test(textOf(route.operation.operationId)));
  return { mediaType, schema, required: isRequired, fields: encodingsOf(reading, media, mediaType) };
}
