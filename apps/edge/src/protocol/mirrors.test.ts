import { expect, it } from 'vitest';
import { agrees, mirrorsIn } from './mirrors.js';

const MIRROR = { path: ['place', 'region'], header: 'Mcp-Param-Region' };

it('finds the marks that a chain of properties leads to', () => {
  const region = { type: 'string', 'x-mcp-header': 'Region' };
  const schema = { properties: { place: { properties: { region } }, others: { items: region } } };

  expect(mirrorsIn(schema)).toEqual([MIRROR]);
});

it.each([
  ['west', 'west', true],
  ['west', 'east', false],
  ['west', undefined, false],
  ['西', '=?base64?6KW/?=', true],
  ['西', '=?base64?6KW/!?=', false],
  ['é', 'é', false],
  [42, '42.0', true],
  [0, '', false],
  [true, 'true', true],
  [null, undefined, true],
  [null, 'west', false],
])('judges the argument %j with the header %j: %s', (region, header, verdict) => {
  expect(agrees(MIRROR, { place: { region } }, { 'mcp-param-region': header })).toBe(verdict);
});
