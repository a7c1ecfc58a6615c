import type { BodyField } from '#contract';
import { asFiles, holdsFiles } from '../schema/files.js';
import type { Schema } from '../schema/model.js';
import { asText } from '../schema/text.js';
import type { Reading } from './declarations.js';
import { essenceOf, JSON_TYPE, kindOf } from './media-types.js';

export type FieldEncoding = 'form' | 'multipart';

export interface Fields {
  /** What the model gives, with files and markup in the form that it can write. */
  schema: Schema;
  /** Those that stray from the default. */
  fields?: Record<string, BodyField>;
}

/** Decides how each property of a form or a multipart body is written. */
export function readFields(
  reading: Reading,
  described: Schema,
  declared: Map<string, BodyField>,
  encoding: FieldEncoding,
): Fields {
  const { reader } = reading;
  const fields = new Map(declared);

  const adapt = (schema: Schema): Schema => {
    const properties = new Map(schema.shape.properties);
    for (const [name, property] of reader.propertiesOf(schema.shape)) {
      const readField = encoding === 'form' ? formField : multipartField;
      const field = readField(reading, property, declared.get(name) ?? {});
      // Another branch of a choice may have the same property as a file.
      if (!fields.get(name)?.file) fields.set(name, field);
      properties.set(name, reader.sourcesFor(offered(reading, property, field)));
    }
    return { ...schema, shape: { ...schema.shape, properties } };
  };

  const schema = adapt(described);
  schema.shape.choices = reader
    .choicesOf(described.shape)
    .map((branches) => branches.map((branch) => reader.sourcesFor(adapt(branch))));
  // A call may send `_method`, which can replace the request's method, only where it is listed.
  const listed = [...fields].filter(([name, field]) => name === '_method' || !isDefault(field, encoding));
  return { schema, ...(listed.length > 0 && { fields: Object.fromEntries(listed) }) };
}

function formField(reading: Reading, property: Schema, declared: BodyField): BodyField {
  if (declared.style || isMarkup(declared)) return declared;
  // OpenAPI's default for an object in a form, where no style is named, is JSON text.
  const { types } = property.shape;
  const isJson = (types.length === 1 && types[0] === 'object') || kindOf(declared.mediaType ?? '') === 'json';
  if (isJson) return isJsonByItem(reading, property) ? {} : { mediaType: JSON_TYPE };
  // As plain text an object is still JSON, but a string has no quotes.
  return mayBeObject(reading, property) ? { mediaType: 'text/plain' } : {};
}

function mayBeObject(reading: Reading, { shape }: Schema): boolean {
  if (shape.types.length > 0) return shape.types.includes('object');
  const branches = reading.reader.choicesOf(shape).flat();
  return (
    branches.length === 0 ||
    branches.some(({ shape: { types } }) => types.length === 0 || types.includes('object'))
  );
}

function multipartField(reading: Reading, property: Schema, declared: BodyField): BodyField {
  const { mediaType } = declared;
  if (holdsFiles(property, reading.reader) || isRaw(reading, property, declared)) {
    return { file: true, ...(mediaType && { mediaType }) };
  }
  return mediaType === JSON_TYPE && isJsonByItem(reading, property) ? {} : declared;
}

/** Since OpenAPI 3.2 a `contentType` is that of each item, and JSON is the default for a structured one. */
function isJsonByItem({ document, reader }: Reading, { shape: { items } }: Schema): boolean {
  return document.version >= 3.2 && items !== undefined && reader.read(items).shape.types.includes('object');
}

/** Since OpenAPI 3.1 raw bytes are a schema of no type. springdoc writes the same for Java's `Object`. */
function isRaw({ document, reader }: Reading, property: Schema, { mediaType, style }: BodyField): boolean {
  const { shape } = property.shape.items ? reader.read(property.shape.items) : property;
  if (Object.keys(shape.constraints).length > 0 || shape.choices.length > 0 || style) return false;
  const kind = kindOf(mediaType ?? '');
  return kind === 'binary' || (kind !== 'json' && document.version >= 3.1 && !document.isFromJava);
}

function isMarkup({ mediaType = '' }: BodyField): boolean {
  return /[/+](?:xml|yaml)$/.test(essenceOf(mediaType));
}

function offered({ reader }: Reading, property: Schema, field: BodyField): Schema {
  if (field.file) return asFiles(property, reader);
  // A form has no way to write null, so null leaves a field out.
  const schema = { ...property, nullable: false };
  if (!field.mediaType || !isMarkup(field)) return schema;

  const { shape } = schema;
  if (!shape.items) return asText(schema, essenceOf(field.mediaType), reader);
  const items = reader.sourcesFor(asText(reader.read(shape.items), essenceOf(field.mediaType), reader));
  return { ...schema, shape: { ...shape, items } };
}

function isDefault(field: BodyField, encoding: FieldEncoding): boolean {
  if (field.style === undefined) return !field.mediaType && !field.file;
  return (
    encoding === 'form' &&
    field.style === 'form' &&
    field.explode === true &&
    !field.allowReserved &&
    !field.itemStyle
  );
}
