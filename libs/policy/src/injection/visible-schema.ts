import { type InputSchema, isJsonObject, type Json, type JsonObject } from '#contract';
import { BRANCHES_AND_ITEMS, keyOfSegment, propertiesOf, targetOf } from '../schema.js';

/** They hold values of the schema's own shape. */
const SAMPLES = ['default', 'example', 'examples'];
const REFERENCE = /"\$ref":"#\/\$defs\/([^"/]+)/g;

/** The schema as a model sees it: without the properties at these paths, or definitions that only they used. */
export function visibleSchema(whole: InputSchema, paths: readonly (readonly string[])[]): InputSchema {
  const root = { ...whole } as JsonObject;
  const { $defs, ...rest } = paths.reduce((schema, path) => remove(schema, root, path, []), root);
  if (!isJsonObject($defs)) return rest as unknown as InputSchema;

  const used = new Set(referencesIn(rest));
  for (const name of used) for (const next of referencesIn($defs[name])) used.add(next);
  const kept = Object.entries($defs).filter(([name]) => used.has(name));
  return (kept.length > 0 ? { ...rest, $defs: Object.fromEntries(kept) } : rest) as unknown as InputSchema;
}

/** A definition on the path is copied into place, since other places may still need all of it. */
function remove(
  schema: JsonObject,
  root: JsonObject,
  path: readonly string[],
  entered: readonly JsonObject[],
): JsonObject {
  const target = targetOf(schema, root);
  if (isJsonObject(target)) {
    if (entered.includes(target)) return schema;
    const { $ref: _reference, ...siblings } = schema;
    const { $defs: _definitions, ...definition } = target;
    const clash = siblings.properties ?? siblings.required;
    const whole = clash ? { allOf: [definition, siblings] } : { ...definition, ...siblings };
    return remove(whole, root, path, [...entered, target]);
  }

  const copy = { ...schema };
  const removeIn = (nested: Json): Json =>
    isJsonObject(nested) ? remove(nested, root, path, entered) : nested;
  for (const keyword of BRANCHES_AND_ITEMS) {
    const nested = copy[keyword];
    if (nested) copy[keyword] = Array.isArray(nested) ? nested.map(removeIn) : removeIn(nested);
  }
  for (const keyword of SAMPLES) {
    const sample = copy[keyword];
    if (sample) copy[keyword] = sampleWithout(sample, path);
  }

  const [name = '', ...rest] = path;
  const { [name]: property, ...others } = propertiesOf(copy);
  if (rest.length > 0) {
    if (isJsonObject(property))
      copy.properties = { ...propertiesOf(copy), [name]: remove(property, root, rest, []) };
    return copy;
  }
  if (copy.properties) copy.properties = others;
  if (Array.isArray(copy.required)) copy.required = copy.required.filter((required) => required !== name);
  return copy;
}

function sampleWithout(sample: Json, path: readonly string[]): Json {
  if (Array.isArray(sample)) return sample.map((item) => sampleWithout(item, path));
  const [name = '', ...rest] = path;
  if (!isJsonObject(sample) || !Object.hasOwn(sample, name)) return sample;
  const { [name]: member = null, ...others } = sample;
  return rest.length > 0 ? { ...sample, [name]: sampleWithout(member, rest) } : others;
}

function referencesIn(schema: Json | undefined): string[] {
  return [...JSON.stringify(schema ?? {}).matchAll(REFERENCE)].map(([, name = '']) => keyOfSegment(name));
}
