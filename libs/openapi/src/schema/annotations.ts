import type { Json, JsonObject } from '#contract';
import type { ApiDocument } from '../document/api-document.js';
import { prose } from '../document/prose.js';
import { isTrue, listOf, objectOf, textOf } from '../document/values.js';
import { heirsOf } from './heirs.js';
import type { Schema, Shape } from './model.js';
import type { Parts } from './parts.js';
import { asDeclared } from './types.js';

const MAX_ARGUMENT_DESCRIPTION = 500;
const MAX_SHOWN_VALUE = 80;
const MAX_SHOWN_SUBTYPES = 100;

/** A discriminator's values are often written nowhere else, and a call fails without the right one. */
export function subtypesOf(
  part: JsonObject,
  document: ApiDocument,
): { property: string; hint: string } | undefined {
  const { discriminator, oneOf, anyOf } = part;
  // In Swagger 2.0 the discriminator is the property's name alone.
  const { propertyName = discriminator, mapping } = objectOf(discriminator);
  const property = textOf(propertyName);
  if (!property) return undefined;

  const nameIn = (reference: Json | undefined): string => textOf(reference).split('/').at(-1) ?? '';
  const mapped = Object.entries(objectOf(mapping)).slice(0, MAX_SHOWN_SUBTYPES);
  const named =
    (oneOf ?? anyOf)
      ? listOf(oneOf ?? anyOf)
          .slice(0, MAX_SHOWN_SUBTYPES)
          .map((branch) => nameIn(objectOf(branch).$ref))
      : heirsOf(part, document, MAX_SHOWN_SUBTYPES);
  const implied = named.filter((name) => name && !mapped.some(([, target]) => nameIn(target) === name));
  const values = [...mapped.map(([value]) => value), ...implied];
  if (values.length === 0) return undefined;
  return {
    property,
    hint: prose(`"${property}" names the kind: ${values.join(', ')}.`, MAX_ARGUMENT_DESCRIPTION),
  };
}

/** A shape with what is said of it in one place. The outermost part that says a thing wins. */
export function annotate(shape: Shape, { all, nullable, isChoice }: Parts, document: ApiDocument): Schema {
  const parts = [...all];
  const first = (keyword: string): Json | undefined => parts.find((part) => keyword in part)?.[keyword];
  const example = first('example') ?? listOf(first('examples'))[0];
  const showsExample = shape.types.includes('string') && !shape.constraints.enum && isShort(example);
  const encoding = prose(first('contentEncoding'), MAX_SHOWN_VALUE);
  const description = [
    isTrue(first('deprecated')) ? 'Deprecated.' : '',
    prose(first('description'), MAX_ARGUMENT_DESCRIPTION),
    isChoice ? (parts.map((part) => subtypesOf(part, document)).find(Boolean)?.hint ?? '') : '',
    encoding ? `Encoded as ${encoding}.` : '',
    showsExample ? `(example: ${prose(example, MAX_SHOWN_VALUE)})` : '',
  ];
  const fallback = asDeclared(first('default'), shape.types);
  return {
    shape,
    description: description.filter(Boolean).join(' '),
    default: typeof fallback !== 'string' || isShort(fallback) ? fallback : undefined,
    nullable,
    readOnly: isTrue(first('readOnly')),
    isBase64: [encoding, textOf(shape.constraints.format)].some((name) => /^base64(?:url)?$/i.test(name)),
    isChoice,
  };
}

function isShort(value: Json | undefined): boolean {
  return typeof value === 'string' && value !== '' && value.length <= MAX_SHOWN_VALUE;
}
