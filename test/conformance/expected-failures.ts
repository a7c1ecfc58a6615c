export interface Gap {
  reason: string;
  /** By revision: scenarios, or single checks as `scenario:check`. */
  fails: Record<string, string[]>;
}

const inBoth = (...names: string[]) => ({ '2025-11-25': names, '2026-07-28': names });

const RESOURCE_READS = [
  'resources-list',
  'resources-read-text',
  'resources-read-binary',
  'resources-templates-read',
];
const PROMPTS = [
  'prompts-list',
  'prompts-get-simple',
  'prompts-get-with-args',
  'prompts-get-embedded-resource',
  'prompts-get-with-image',
];

/** What Toolgate does not offer, and the scenarios that need it. An entry that stops failing fails the run. */
export const GAPS: Gap[] = [
  {
    reason: 'The capability `resources` is not announced.',
    fails: {
      '2025-11-25': [...RESOURCE_READS, 'resources-subscribe', 'resources-unsubscribe'],
      '2026-07-28': [
        ...RESOURCE_READS,
        'sep-2164-resource-not-found',
        'caching:sep-2549-resources-list-caching-hints',
        'caching:sep-2549-resources-templates-list-caching-hints',
      ],
    },
  },
  {
    reason: 'The capability `prompts` is not announced.',
    fails: {
      '2025-11-25': PROMPTS,
      '2026-07-28': [
        ...PROMPTS,
        'caching:sep-2549-prompts-list-caching-hints',
        'input-required-result-non-tool-request',
      ],
    },
  },
  {
    reason: 'The capability `completions` is not announced: it completes only prompts and resources.',
    fails: inBoth('completion-complete'),
  },
];
