import { isJsonObject, type Json, type JsonObject } from '#contract';
import type { ApiDocument } from '../document/api-document.js';
import { OperationError } from '../document/errors.js';
import { listOf, objectOf, textOf, textsOf } from '../document/values.js';
import { annotate, subtypesOf } from './annotations.js';
import { readConstraints } from './constraints.js';
import type { Schema, Shape, Sources } from './model.js';
import { branchesOf, collectParts, conditionalProperties, openChoices, type Parts } from './parts.js';
import { commonTypes } from './types.js';

const MAX_MERGED_PARTS = 2000;
const TEXTUAL_CONTENT = /^text\/|json|xml$|yaml|jwt/i;

/** A part with none of these only annotates, so it does not make a new shape. */
const SHAPING_KEYWORDS = new Set(
  `type format enum const pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength
   maxLength items prefixItems minItems maxItems uniqueItems properties required additionalProperties
   patternProperties unevaluatedProperties minProperties maxProperties discriminator contentMediaType
   then else dependentSchemas`.split(/\s+/),
);

/** Reads the schemas of every dialect into one model, each of them once for the whole document. */
export class SchemaReader {
  private readonly schemas = new WeakMap<Sources, Schema>();
  private readonly shapes = new Map<string, Shape>();
  private readonly partNumbers = new Map<JsonObject, number>();
  private readonly soundChoices = new Map<Shape, Schema[][]>();

  constructor(
    readonly document: ApiDocument,
    /** About how many characters one tool's schema may take. */
    readonly budget: number,
  ) {}

  read(sources: Sources): Schema {
    let schema = this.schemas.get(sources);
    if (!schema) {
      const parts = collectParts(sources, this.document);
      schema = annotate(this.shapeOf(parts), parts, this.document);
      this.schemas.set(sources, schema);
    }
    return schema;
  }

  /** Lets a schema that was adapted after reading stand as a member of another. */
  sourcesFor(schema: Schema): Sources {
    const sources: Sources = [];
    this.document.spend(50);
    this.schemas.set(sources, schema);
    return sources;
  }

  /** The properties that a request may carry. */
  propertiesOf(shape: Shape): [string, Schema][] {
    this.document.spend(shape.properties.size * 5);
    const properties = [...shape.properties].map(([name, sources]): [string, Schema] => [
      name,
      this.read(sources),
    ]);
    return properties.filter(([, schema]) => !schema.readOnly);
  }

  requiredOf(shape: Shape): string[] {
    return shape.required.filter((name) => !this.isReadOnly(shape, name));
  }

  /** A choice that leads back to its own shape would send a validator round for ever, so it is left out. */
  choicesOf(shape: Shape): Schema[][] {
    if (shape.choices.length === 0) return [];
    let choices = this.soundChoices.get(shape);
    if (!choices) {
      choices = shape.choices
        .map((branches) => branches.map((branch) => this.read(branch)))
        .filter((branches) => !this.leadsTo(branches, shape))
        .map((branches) => branches.map((branch) => this.withoutReadOnly(branch, shape)));
      this.soundChoices.set(shape, choices);
    }
    return choices;
  }

  private isReadOnly({ properties }: Shape, name: string): boolean {
    const sources = properties.get(name);
    return sources !== undefined && this.read(sources).readOnly;
  }

  /** A branch may require a property that only the object around it declares, as read-only. */
  private withoutReadOnly(branch: Schema, around: Shape): Schema {
    const { shape } = branch;
    this.document.spend(shape.required.length);
    const required = shape.required.filter((name) => !this.isReadOnly(around, name));
    return required.length === shape.required.length ? branch : { ...branch, shape: { ...shape, required } };
  }

  private leadsTo(branches: Schema[], goal: Shape): boolean {
    const reached = new Set(branches.map(({ shape }) => shape));
    for (const shape of reached) {
      if (shape === goal) return true;
      for (const branch of shape.choices.flat()) {
        this.document.spend(5);
        reached.add(this.read(branch).shape);
      }
    }
    return false;
  }

  private shapeOf(parts: Parts): Shape {
    const shaping = [...parts.all].filter(isShaping);
    if (shaping.length > MAX_MERGED_PARTS)
      throw new OperationError(`A schema merges more than ${MAX_MERGED_PARTS} others.`);
    const key = shaping.map((part) => this.numberOf(part)).join();
    let shape = this.shapes.get(key);
    if (!shape) {
      shape = this.merge(shaping, openChoices(parts, this.document));
      this.shapes.set(key, shape);
    }
    shape.name ??= parts.name;
    return shape;
  }

  private numberOf(part: JsonObject): number {
    const number = this.partNumbers.get(part) ?? this.partNumbers.size;
    this.partNumbers.set(part, number);
    return number;
  }

  private asMeant(property: Json): Json {
    if (!this.document.isFromJava || !isJsonObject(property) || !isJavaObject(property)) return property;
    return { description: textOf(property.description) };
  }

  private merge(parts: JsonObject[], choices: Json[][]): Shape {
    const properties = new Map<string, Json[]>();
    const required = new Set<string>();
    // Before OpenAPI 3.1 whatever stands beside a `$ref` is ignored, so it must not refuse a value.
    const binding =
      this.document.version < 3.1 ? parts.filter((part) => typeof part.$ref !== 'string') : parts;
    for (const part of binding) for (const name of textsOf(listOf(part.required))) required.add(name);
    for (const part of parts) {
      for (const [name, property] of Object.entries(objectOf(part.properties))) {
        properties.set(name, [...(properties.get(name) ?? []), this.asMeant(property)]);
        // Hand-written documents often mark a property the way a parameter is marked.
        if (objectOf(property).required === true) required.add(name);
      }
    }

    for (const { property, hint } of parts.flatMap((part) => subtypesOf(part, this.document) ?? [])) {
      properties.get(property)?.push({ description: hint });
    }

    const types = commonTypes(parts).filter((type) => type !== 'null');
    const items = parts.map((part) => part.items).filter(isJsonObject);
    const tuple = parts.map((part) => part.prefixItems ?? part.items).find(Array.isArray) ?? [];
    if (types.length === 0 && choices.length === 0) {
      if (properties.size > 0) types.push('object');
      else if (items.length > 0) types.push('array');
    }
    for (const [name, variants] of conditionalProperties(parts, this.document)) {
      if (!properties.has(name)) properties.set(name, [{ anyOf: variants }]);
    }
    const constraints = readConstraints(binding, types, this.document);
    const weight = JSON.stringify(constraints).length;
    this.document.spend(weight + (properties.size + required.size) * 20);

    const isObject = types.length === 0 || types.includes('object');
    const isArray = types.length === 0 || types.includes('array');
    const hasSubtypes = parts.some((part) => part.discriminator !== undefined);
    return {
      types,
      constraints,
      weight,
      isFile: types.every((type) => type === 'string') && parts.some(declaresFile),
      hasSubtypes,
      properties: isObject ? properties : new Map<string, Sources>(),
      required: isObject ? [...required] : [],
      additionalProperties: isObject
        ? readAdditional(parts, new Set(binding), hasSubtypes || choices.length > 0)
        : undefined,
      items: isArray && items.length > 0 ? items : undefined,
      prefixItems: isArray ? tuple.map((item: Json) => [item]) : [],
      choices: choices.map((branches) => branches.map((branch) => [branch])),
    };
  }
}

function isShaping(part: JsonObject): boolean {
  if (Object.keys(part).some((keyword) => SHAPING_KEYWORDS.has(keyword))) return true;
  return branchesOf(listOf(part.oneOf)).length > 1 || branchesOf(listOf(part.anyOf)).length > 1;
}

function declaresFile(part: JsonObject): boolean {
  if (part.format === 'binary' || /^(?:__)?file$/i.test(textOf(part.type))) return true;
  if (typeof part.contentMediaType !== 'string' || part.contentEncoding !== undefined) return false;
  // Raw bytes have no type. A string of HTML or JSON is a string, but FastAPI also gives its uploads that type.
  return part.type === undefined || !TEXTUAL_CONTENT.test(part.contentMediaType);
}

/** `isExtended` means that properties are also declared elsewhere, so this list cannot be the whole. */
function readAdditional(
  parts: JsonObject[],
  binding: Set<JsonObject>,
  isExtended: boolean,
): Shape['additionalProperties'] {
  if (parts.some((part) => isJsonObject(part.patternProperties))) return true;
  const declared = parts.flatMap((part) => {
    const additional = part.additionalProperties ?? part.unevaluatedProperties;
    return binding.has(part) ? [additional] : [Boolean(additional) || undefined];
  });
  if (declared.includes(false)) return isExtended ? undefined : false;
  const schemas = declared.filter(isJsonObject);
  if (schemas.length > 0) return isExtended || schemas.every(isJavaObject) || schemas;
  return declared.includes(true) || undefined;
}

/** Java's generators describe an `Object`, as in `Map<String, Object>`, as an object, though any value fits. */
function isJavaObject(schema: JsonObject): boolean {
  return (
    schema.type === 'object' && Object.keys(schema).every((keyword) => /^(?:type|description)$/.test(keyword))
  );
}
