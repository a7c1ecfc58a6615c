import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../../harness/system/folders.js';

export function readProjectFile(path: string): string {
  return readFileSync(join(PROJECT_ROOT, path), 'utf8');
}

/** The one code block on a page of the manual that holds `words`. */
export function example(page: string, words: string): string {
  const blocks = [...readProjectFile(`docs/${page}`).matchAll(/^```\w+\n(.*?)^```/gms)]
    .map(([, code]) => code!)
    .filter((code) => code.includes(words));
  if (blocks.length !== 1) throw new Error(`${blocks.length} examples in ${page} hold "${words}"`);
  return blocks[0]!;
}
