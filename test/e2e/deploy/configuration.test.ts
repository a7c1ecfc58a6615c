import { expect, it } from 'vitest';
import { Settings } from '#runtime';
import { readProjectFile } from '../docs/pages.js';

const rows = [
  ...readProjectFile('docs/configuration.md').matchAll(/^\| `((?!OTEL_)[A-Z_]+)` +\|.*\| (.*?) +\|$/gm),
];

it('has one row in the manual for each setting', () => {
  const variables = readProjectFile('libs/runtime/src/settings.ts').match(/(?<=@Variable\(\s*')\w+/g)!;

  expect(rows.map(([, name]) => name!).sort()).toEqual(variables.sort());
});

it('has exactly the defaults that the manual gives', () => {
  const defaults = rows.flatMap(([, name, cell]) =>
    /^`[^`]+`$/.test(cell!) ? [[name, cell!.slice(1, -1)]] : [],
  );
  const unset = Settings.read({});

  expect(Settings.read(Object.fromEntries(defaults))).toEqual(unset);
  expect(defaults).toHaveLength(Object.values(unset).flat().filter(Boolean).length);
});
