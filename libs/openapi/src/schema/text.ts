import type { Schema } from './model.js';
import type { SchemaReader } from './reader.js';

const TEXT = [{ type: 'string' }];

/** The model writes XML and the like itself, so it is told which members the document describes. */
export function asText(schema: Schema, mediaType: string, reader: SchemaReader): Schema {
  const { shape } = schema;
  const isScalar =
    shape.types.length > 0 && shape.types.every((type) => type !== 'object' && type !== 'array');
  if (isScalar) return { ...schema, nullable: false };

  const members = reader
    .propertiesOf(shape)
    .slice(0, 40)
    .map(([name]) => name);
  const holds =
    members.length > 0 ? `, describing ${shape.name ?? 'an object'} with ${members.join(', ')}` : '';
  return { ...reader.read(TEXT), description: `${schema.description} As ${mediaType} text${holds}.`.trim() };
}
