import { stringify } from 'lossless-json';
import { isJsonObject, type Json, type JsonObject, parseJson } from '#contract/json';

export function indented(value: unknown): string {
  return spelledOut(stringify(value, undefined, 2) ?? '');
}

/** The same JSON, with escapes for the characters that hide or reorder text: an approver must read what will be sent. */
export function spelledOut(json: string): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return json.replace(/[\p{Cf}\p{Zl}\p{Zp}\x7f-\x9f]/gu, (character) =>
    character.split('').map(escaped).join(''),
  );
}

export function tryParse(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** Nothing at all stands for the empty object. */
export function tryParseObject(text: string): JsonObject | undefined {
  const value = tryParse(text.trim() || '{}');
  return isJsonObject(value) ? value : undefined;
}

/** Lays JSON out by its tokens, so that every number, escape and repeated key stays as it was sent. */
export function laidOut(text: string): string {
  if (text.length > 500_000 || !/^\s*[[{]/.test(text) || tryParse(text) === undefined) return text;
  let depth = 0;
  const lineBreak = (): string => `\n${'  '.repeat(Math.min(depth, 40))}`;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*}|\[\s*]|[{}[\],:]|\s+/g, (token) => {
    if (token === '{' || token === '[') depth++;
    if (token === '}' || token === ']') depth--;
    if (token === '{' || token === '[' || token === ',') return token + lineBreak();
    if (token === '}' || token === ']') return lineBreak() + token;
    return token === ':' ? ': ' : token.trim();
  });
}
