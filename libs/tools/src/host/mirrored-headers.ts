import { HTTP_TOKEN, isJsonObject, type Json } from '#contract';

const KEYWORD = 'x-mcp-header';
const MIRRORED_TYPES: (Json | undefined)[] = ['string', 'integer', 'boolean'];

/** A 2026-07-28 client drops a tool whose schema misuses `x-mcp-header`, and its author would never hear why. */
export function mirrorProblem(
  schema: Json,
  path: string[] = [],
  taken = new Set<string>(),
): string | undefined {
  if (!isJsonObject(schema) && !Array.isArray(schema)) return undefined;

  if (isJsonObject(schema) && KEYWORD in schema && !isJsonObject(schema[KEYWORD])) {
    const name = schema[KEYWORD];
    const place = `${KEYWORD} at #/${path.join('/')}`;
    const direct = path.length > 0 && path.every((step, index) => index % 2 === 1 || step === 'properties');
    if (!direct) return `${place} must be on a property that is reached through "properties" alone.`;
    if (!MIRRORED_TYPES.includes(schema.type))
      return `${place} must be on a string, an integer or a boolean.`;
    if (typeof name !== 'string' || !HTTP_TOKEN.test(name)) return `${place} must be the name of a header.`;
    if (taken.has(name.toLowerCase())) return `${place} names the same header as another.`;
    taken.add(name.toLowerCase());
  }

  for (const [step, inner] of Object.entries(schema)) {
    const problem = mirrorProblem(inner, [...path, step], taken);
    if (problem) return problem;
  }
  return undefined;
}
