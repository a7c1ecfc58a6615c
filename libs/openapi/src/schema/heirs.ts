import type { Json, JsonObject } from '#contract';
import type { ApiDocument } from '../document/api-document.js';
import { listOf, objectOf, textOf } from '../document/values.js';

/** Named schemas by the schemas that their `allOf` refers to. */
type Children = Map<Json | undefined, Map<JsonObject, string>>;

const indexes = new WeakMap<ApiDocument, Children>();

/** The discriminator values of the named schemas that extend this one, nearest first. */
export function heirsOf(parent: JsonObject, document: ApiDocument, limit: number): string[] {
  const children = indexes.get(document) ?? indexChildren(document);
  indexes.set(document, children);

  const heirs = new Map([[parent, '']]);
  for (const ancestor of heirs.keys()) {
    for (const [child, value] of children.get(ancestor) ?? []) {
      if (heirs.size > limit) break;
      heirs.set(child, value);
    }
  }
  document.spend(heirs.size * 20);
  return [...heirs.values()].slice(1);
}

function indexChildren(document: ApiDocument): Children {
  const { definitions, components } = document.root;
  const children: Children = new Map();
  for (const [name, entry] of Object.entries(objectOf(definitions ?? objectOf(components).schemas))) {
    const schema = objectOf(entry);
    // Swagger 2.0 has no `mapping`, so generators have their own way to give a value other than the name.
    const value = textOf(schema['x-discriminator-value'] ?? schema['x-ms-discriminator-value']) || name;
    for (const member of listOf(schema.allOf)) {
      const { $ref: reference } = objectOf(member);
      if (typeof reference !== 'string') continue;
      const parent = document.lookUp(reference);
      children.set(parent, (children.get(parent) ?? new Map<JsonObject, string>()).set(schema, value));
    }
  }
  return children;
}
