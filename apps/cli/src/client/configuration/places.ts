import { isJsonObject, type Json } from '#contract';

/** Whether `path` leads to an upstream's entry, or to one of its `documents`. */
function holdsDocument(path: string[]): boolean {
  const [top, , section, , list] = path;
  if (top !== 'gateways' || section !== 'upstreams') return false;
  return path.length === 4 || (path.length === 6 && list === 'documents');
}

/** Changes every text but a document's, which is another party's and is passed on as it is. */
export function mapTexts(
  value: Json,
  change: (text: string, path: string[]) => Json,
  path: string[] = [],
): Json {
  if (typeof value === 'string') {
    return path.at(-1) === 'document' && holdsDocument(path.slice(0, -1)) ? value : change(value, path);
  }
  if (Array.isArray(value))
    return value.map((item, position) => mapTexts(item, change, [...path, String(position)]));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [name, mapTexts(member, change, [...path, name])]),
  );
}

/** Each object in a configuration that may have a `document`, with its path. */
export function* documentHolders(
  value: Json,
  path: string[] = [],
): Generator<[Record<string, Json>, string[]]> {
  if (!isJsonObject(value) && !Array.isArray(value)) return;
  if (isJsonObject(value) && holdsDocument(path)) yield [value, path];
  if (path.length >= 6) return;
  for (const [name, member] of Object.entries(value)) yield* documentHolders(member, [...path, name]);
}
