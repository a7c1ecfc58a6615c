import type { HttpBody } from '#contract';

export const JSON_TYPE = 'application/json';
export const FORM_TYPE = 'application/x-www-form-urlencoded';
export const MULTIPART_TYPE = 'multipart/form-data';
export const BYTES_TYPE = 'application/octet-stream';

/** `any` is a wildcard, or a media type too malformed to send. The schema then decides. */
export type MediaKind = HttpBody['encoding'] | 'any';

const WELL_FORMED = /^[\w.+*-]+\/[\w.+*-]+(?:\s?;[ -~]*)?$/;
const TEXTUAL =
  /^text\/|[/+](?:x-)?(?:xml|yaml|toml|csv|graphql|sql|sparql-query|sparql-update|jwt|javascript)$/;
const SEQUENTIAL = /[/+](?:x-)?(?:ndjson|jsonl|jsonlines|json-seq)$/;
const PREFERENCE: MediaKind[] = ['json', 'any', 'form', 'multipart', 'text', 'binary'];

export function essenceOf(mediaType: string): string {
  return (mediaType.split(';')[0] ?? '').trim().toLowerCase();
}

/** A series of JSON values, which OpenAPI describes as an array. */
export function isSequential(mediaType: string): boolean {
  return SEQUENTIAL.test(essenceOf(mediaType));
}

export function kindOf(mediaType: string): MediaKind {
  const essence = essenceOf(mediaType);
  if (!WELL_FORMED.test(mediaType.trim()) || essence === '*/*' || essence === 'application/*') return 'any';
  if (/[/+]json$|\/x-amz-json/.test(essence)) return 'json';
  if (essence === FORM_TYPE) return 'form';
  if (essence.startsWith('multipart/')) return 'multipart';
  return TEXTUAL.test(essence) || isSequential(essence) ? 'text' : 'binary';
}

/** The one that a model fills in most reliably. Plain JSON comes before its dialects. */
export function preferredMediaType(mediaTypes: string[]): string | undefined {
  const rank = (mediaType: string): number =>
    essenceOf(mediaType) === JSON_TYPE ? -1 : PREFERENCE.indexOf(kindOf(mediaType));
  return mediaTypes.toSorted((first, second) => rank(first) - rank(second))[0];
}
