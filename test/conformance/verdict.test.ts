import { expect, it } from 'vitest';
import { judge } from './verdict.js';

it.each([
  [{ a: 'SUCCESS' }, [], []],
  [{ a: 'FAILURE' }, ['ping'], []],
  [{ a: 'FAILURE', b: 'WARNING' }, ['ping:a'], ['ping:b failed: why']],
  [{ a: 'FAILURE', 'wire-schema-valid': 'FAILURE' }, ['ping'], ['ping:wire-schema-valid failed: why']],
  [{ a: 'SUCCESS' }, ['ping'], ['ping is expected to fail, and did not.']],
  [{ a: 'SKIPPED' }, ['ping:a'], ['ping:a is expected to fail, and did not.']],
  [{}, [], ['ping broke off.']],
])('judges the checks %j, of which %j may fail', (statuses, expected, problems) => {
  const checks = Object.entries(statuses).map(([id, status]: any) => ({ id, status, errorMessage: 'why' }));

  expect(judge(new Map([['ping', checks]]), expected).problems).toEqual(problems);
});
