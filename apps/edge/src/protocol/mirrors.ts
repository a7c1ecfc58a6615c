import type { IncomingHttpHeaders } from 'node:http';
import { isJsonObject, type Json } from '#contract';
import type { RpcError } from './results.js';

const HEADER_MISMATCH = -32_020;
const ENCODED = /^=\?base64\?(.*)\?=$/;
const PLAIN = /^[\t\x20-\x7e]*$/;

/** An argument that its schema marks with `x-mcp-header`, so that 2026-07-28 clients repeat it in a header. */
export interface Mirror {
  path: string[];
  header: string;
}

/** A proxy may route on such a header, so a call must not run with an argument that says otherwise. */
export function headerMismatch(
  mirrors: Mirror[],
  args: Json,
  headers: IncomingHttpHeaders,
): RpcError | undefined {
  const wrong = mirrors.find((mirror) => !agrees(mirror, args, headers));
  if (!wrong) return undefined;
  return {
    code: HEADER_MISMATCH,
    message: `The header ${wrong.header} must repeat the argument ${wrong.path.join('.')}.`,
  };
}

export function mirrorsIn(schema: unknown, path: string[] = []): Mirror[] {
  if (!isJsonObject(schema)) return [];
  const { 'x-mcp-header': name, properties } = schema;
  if (typeof name === 'string' && path.length > 0) return [{ path, header: `Mcp-Param-${name}` }];
  return Object.entries(isJsonObject(properties) ? properties : {}).flatMap(([property, inner]) =>
    mirrorsIn(inner, [...path, property]),
  );
}

export function agrees({ path, header }: Mirror, args: Json, headers: IncomingHttpHeaders): boolean {
  const value = path.reduce<Json | undefined>(
    (outer, name) => (isJsonObject(outer) && Object.hasOwn(outer, name) ? outer[name] : undefined),
    args,
  );
  const text = headers[header.toLowerCase()];
  if (value === undefined || value === null) return text === undefined;
  // The argument check refuses these, in words that a model can act on.
  if (isJsonObject(value) || Array.isArray(value)) return true;
  if (typeof text !== 'string') return false;

  const encoded = ENCODED.exec(text)?.[1];
  if (encoded !== undefined) return encoded === Buffer.from(String(value)).toString('base64');
  if (typeof value === 'number') return /^-?\d+(\.\d+)?$/.test(text) && Number(text) === value;
  return PLAIN.test(text) && text === String(value);
}
