import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { slug } from 'github-slugger';
import { expect, it } from 'vitest';
import { compileExpression } from '#contract';
import { PROJECT_ROOT } from '../../harness/system/folders.js';
import { PAGES, partsOf, readProjectFile } from './pages.js';

function linksOf(page: string): { path: string; anchor?: string }[] {
  return partsOf(page, 'link', 'image')
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => href.split('#'))
    .map(([path, anchor]) => ({ path: path ? join(dirname(page), path) : page, anchor }));
}

it.each(PAGES)('%s links only to files and headings that exist', (page) => {
  const broken = linksOf(page).filter(({ path, anchor }) =>
    anchor && PAGES.includes(path)
      ? !partsOf(path, 'heading').some(({ text }) => slug(text) === anchor)
      : !existsSync(join(PROJECT_ROOT, path)),
  );

  expect(broken).toEqual([]);
});

it('links to every page from the README', () => {
  const linked = linksOf('README.md').map(({ path }) => path);

  expect(PAGES.filter((page) => page !== 'README.md' && !linked.includes(page))).toEqual([]);
});

it('never fetches the package by its name, which is not its own in any registry', () => {
  const byName =
    /\b(npx|npm (i|install|add|exec)|(pnpm|yarn|bun) (add|dlx)|bunx)( -\S+)* toolgate(@|[\s`]|$)/;

  expect(PAGES.filter((page) => byName.test(readProjectFile(page)))).toEqual([]);
});

it("evaluates each expression in the table of CEL's syntax", () => {
  const variables = {
    args: { amount: 20, kind: 'book', rush: false, lines: [{ count: 2 }] },
    caller: { id: 'k', groups: ['staff'], attributes: {} },
    status: 404,
    headers: { 'x-result': 'ok' },
    body: {
      rows: [
        { id: 'a', open: true },
        { id: 'b', open: false },
      ],
    },
  };
  const { rows } = partsOf('docs/expressions.md', 'table').find(({ header }) => header[1]?.text === 'Write')!;
  // The rest only name functions.
  const expressions = rows
    .flatMap(([, cell]) => cell!.tokens)
    .flatMap((token) => (token.type === 'codespan' ? (token.text as string) : []))
    .filter((code) => Object.keys(variables).some((name) => code.includes(name)));

  const values = expressions.map((source) => compileExpression(source, Object.keys(variables))(variables));

  expect(values).toEqual([true, true, true, 'ok', false, 'eu', 'low', true, [{ id: 'a' }]]);
});
