import type { Check } from './suite.js';

/** The suite adds it to a scenario's own checks. */
const WIRE_CHECK = 'wire-schema-valid';

export interface Verdict {
  passed: string[];
  /** Scenarios in which the suite found nothing to judge. */
  skipped: string[];
  failedAsExpected: string[];
  problems: string[];
}

/** The suite's own baseline leaves out the scenarios that it does not score, and those on tasks and headers are among them. */
export function judge(results: Map<string, Check[]>, expected: string[]): Verdict {
  const verdict: Verdict = { passed: [], skipped: [], failedAsExpected: [], problems: [] };
  const stale = new Set(expected);

  for (const [scenario, checks] of results) {
    const failures = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
    const problems = failures.flatMap(({ id, errorMessage }) => {
      // A capability that is missing is no excuse for a malformed message.
      const names = id === WIRE_CHECK ? [] : [scenario, `${scenario}:${id}`];
      const entry = names.find((name) => expected.includes(name));
      if (!entry) return `${scenario}:${id} failed: ${errorMessage}`;
      stale.delete(entry);
      return [];
    });

    if (checks.length === 0) verdict.problems.push(`${scenario} broke off.`);
    else if (problems.length > 0) verdict.problems.push(...problems);
    else if (failures.length > 0) verdict.failedAsExpected.push(scenario);
    else if (checks.some(({ id, status }) => status === 'SUCCESS' && id !== WIRE_CHECK))
      verdict.passed.push(scenario);
    else verdict.skipped.push(scenario);
  }

  for (const entry of stale) verdict.problems.push(`${entry} is expected to fail, and did not.`);
  return verdict;
}
