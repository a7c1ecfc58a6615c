import type { StandardSchemaV1 } from '@standard-schema/spec';

/** A line for each, after the place that it concerns. */
export function problemsOf(issues: readonly StandardSchemaV1.Issue[]): string {
  const problems = issues.map(({ path = [], message }) => {
    const place = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.');
    return place ? `${place}: ${message}` : message;
  });
  return problems.join('\n');
}
