import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked, type MarkedToken } from 'marked';
import { PROJECT_ROOT } from '../../harness/system/folders.js';

export interface Example {
  language: string;
  code: string;
}

/** By their paths in the repository. */
export const PAGES = ['', 'docs'].flatMap((folder) =>
  readdirSync(join(PROJECT_ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);

export function readProjectFile(path: string): string {
  return readFileSync(join(PROJECT_ROOT, path), 'utf8');
}

/** At any depth, such as in a list or a table. */
export function partsOf<Type extends MarkedToken['type']>(page: string, ...types: Type[]) {
  const parts: Extract<MarkedToken, { type: Type }>[] = [];
  void marked.walkTokens(marked.lexer(readProjectFile(page)), (token) => {
    if (types.includes(token.type as Type)) parts.push(token as (typeof parts)[number]);
  });
  return parts;
}

export function examplesOf(page: string): Example[] {
  return partsOf(page, 'code').map(({ lang = '', text }) => ({ language: lang, code: `${text}\n` }));
}

/** The one example on a page that holds `words`. */
export function example(page: string, words: string): string {
  const found = examplesOf(page).filter(({ code }) => code.includes(words));
  if (found.length !== 1) throw new Error(`${found.length} examples in ${page} hold "${words}"`);
  return found[0]!.code;
}
