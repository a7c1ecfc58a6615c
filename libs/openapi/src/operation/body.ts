import type { HttpBody } from '#contract';
import { asOneFile, holdsFiles } from '../schema/files.js';
import type { Schema } from '../schema/model.js';
import type { SchemaReader } from '../schema/reader.js';
import { asText } from '../schema/text.js';
import type { Reading } from './declarations.js';
import type { DeclaredBody } from './declared-body.js';
import { readFields, type FieldEncoding } from './fields.js';
import {
  BYTES_TYPE,
  essenceOf,
  isSequential,
  FORM_TYPE,
  JSON_TYPE,
  kindOf,
  MULTIPART_TYPE,
} from './media-types.js';
import { appliesReading, withoutCredentials } from './parameter-readings.js';

const ANY_OBJECT = [{ type: 'object' }];

export interface Body {
  wire: Omit<HttpBody, 'argument' | 'wireNames'>;
  /** What the model gives, which for files and markup differs from what the document describes. */
  schema: Schema;
}

/** Decides how a declared body is written on the wire. */
export function readBody(reading: Reading, declared: DeclaredBody): Body {
  const { reader } = reading;
  const { schema, required } = declared;
  const mediaType = concreteMediaType(reading, declared);
  const kind = kindOf(mediaType);
  const { types, isFile } = schema.shape;
  const isObject = types.length === 0 || types.includes('object');

  if (kind === 'json') return { wire: { mediaType, encoding: 'json', required }, schema };
  if ((kind === 'form' || kind === 'multipart') && isObject)
    return readForm(reading, declared, mediaType, kind);
  if (kind === 'multipart') return readForm(reading, asOnlyField(reading, declared), mediaType, kind);
  if ((kind === 'binary' || isFile) && !schema.isBase64) {
    return { wire: { mediaType, encoding: 'binary', required }, schema: asOneFile(schema, reader) };
  }

  const isStructured = types.includes('object') || types.includes('array');
  if (isStructured && essenceOf(mediaType) === 'text/plain') {
    return { wire: { mediaType, encoding: 'json', required }, schema };
  }
  const isSequence = types.includes('array') && isSequential(mediaType);
  return {
    wire: { mediaType, encoding: 'text', required },
    schema: isSequence ? { ...schema, nullable: false } : asText(schema, essenceOf(mediaType), reader),
  };
}

function concreteMediaType(reading: Reading, { mediaType, schema }: DeclaredBody): string {
  const kind = kindOf(mediaType);
  if (kind === 'form' && filesIn(schema, reading.reader).length > 0) return MULTIPART_TYPE;
  if ((kind === 'json' || kind === 'any') && isMislabelledUpload(reading, schema)) {
    const note = `The body is declared as ${mediaType} but holds a file, so it is sent as multipart.`;
    if (appliesReading(reading, 'body', note)) return MULTIPART_TYPE;
  }
  if (kind === 'any') return schema.shape.isFile ? BYTES_TYPE : JSON_TYPE;
  // A boundary is chosen for each request.
  if (kind === 'multipart') return mediaType.includes('*') ? MULTIPART_TYPE : essenceOf(mediaType);
  if (!mediaType.includes('*')) return mediaType.trim();
  if (kind === 'binary' && schema.isBase64) return BYTES_TYPE;
  // A range of binary types is narrowed by each call's file.
  return { json: JSON_TYPE, form: FORM_TYPE, text: 'text/plain', binary: essenceOf(mediaType) }[kind];
}

/**
 * springdoc labels an upload as JSON unless its handler names what it consumes. In Java's generators a binary
 * property is always an upload, since bytes in JSON have the format `byte`. Others may mean a string.
 */
function isMislabelledUpload({ reader, document }: Reading, schema: Schema): boolean {
  const { shape } = schema;
  if (shape.name !== undefined) return false;
  const files = filesIn(schema, reader);
  if (files.length === 0) return false;
  return (
    document.isFromJava ||
    files.length === shape.properties.size ||
    files.some((name) => /^files?$/.test(name))
  );
}

function filesIn({ shape }: Schema, reader: SchemaReader): string[] {
  return reader
    .propertiesOf(shape)
    .filter(([, property]) => holdsFiles(property, reader))
    .map(([name]) => name);
}

/** A multipart body must name its parts. Where the document does not, `file` is the usual name. */
function asOnlyField({ reader, notes }: Reading, declared: DeclaredBody): DeclaredBody {
  if (!holdsFiles(declared.schema, reader)) {
    notes.push('The multipart body names no field, so it takes an object of named parts.');
    return { ...declared, schema: reader.read(ANY_OBJECT) };
  }
  notes.push('The multipart body names no field, so its file is sent as "file".');
  const bytes = { type: 'string', format: 'binary' };
  const file = declared.schema.shape.items ? { type: 'array', items: bytes } : bytes;
  return { ...declared, schema: reader.read([{ properties: { file }, required: ['file'] }]) };
}

function readForm(
  reading: Reading,
  declared: DeclaredBody,
  mediaType: string,
  encoding: FieldEncoding,
): Body {
  const { shape } = declared.schema;
  const isUndescribed = shape.types.length === 0 && shape.choices.length === 0;
  const described = isUndescribed
    ? reading.reader.read(ANY_OBJECT)
    : withoutCredentials(reading, declared.schema, 'form');
  const { schema, fields } = readFields(reading, described, declared.fields, encoding);
  return { wire: { mediaType, encoding, required: declared.required, ...(fields && { fields }) }, schema };
}
