import { type Outcome, stringifyJson } from '#contract';

/** What a request that names no revision is taken to speak. */
const ASSUMED_REVISION = '2025-03-26';
const FIRST_WITH_LINKS = '2025-06-18';

/** A client refuses a whole result for one part of a kind that its revision lacks, so a link reaches it as text. */
export function readableIn(revision: string | undefined, outcome: Outcome): Outcome {
  if ((revision ?? ASSUMED_REVISION) >= FIRST_WITH_LINKS) return outcome;
  if (!outcome.content.some(({ type }) => type === 'resource_link')) return outcome;
  const content = outcome.content.map((part) =>
    part.type === 'resource_link' ? { type: 'text' as const, text: stringifyJson(part) } : part,
  );
  return { ...outcome, content };
}
