import { MIMEType } from 'node:util';
import { LRUCache } from 'lru-cache';
import { charsetNamed } from './charset.js';

export interface MediaType {
  /** Lower case and without parameters; empty when the header is missing or malformed. */
  essence: string;
  charset?: string;
  kind: 'json' | 'html' | 'text' | 'image' | 'audio' | 'binary' | 'unknown';
}

export const BYTES_TYPE = 'application/octet-stream';

const UNKNOWN: MediaType = { essence: '', kind: 'unknown' };
const JSON_TYPE = /[/+]json$/;
const TEXT_TYPE =
  /^text\/|[/+-](?:xml|yaml|ndjson|jsonl|jsonlines|json-seq|javascript|csv|toml|sql|graphql|jwt|urlencoded)$|amz-json/;

/** An upstream repeats a handful of values, so each is parsed once. */
const parsed = new LRUCache<string, MediaType>({ max: 256, memoMethod: parse });

export function mediaTypeOf(header: string | undefined): MediaType {
  return header ? parsed.memo(header) : UNKNOWN;
}

function parse(header: string): MediaType {
  try {
    const { essence, params } = new MIMEType(header);
    const label = params.get('charset');
    return { essence, charset: label ? charsetNamed(label) : undefined, kind: kindOf(essence) };
  } catch {
    return UNKNOWN;
  }
}

function kindOf(essence: string): MediaType['kind'] {
  if (essence.includes('*')) return 'unknown';
  if (JSON_TYPE.test(essence)) return 'json';
  if (essence === 'text/html' || essence === 'application/xhtml+xml') return 'html';
  if (TEXT_TYPE.test(essence)) return 'text';
  if (essence.startsWith('image/')) return 'image';
  return essence.startsWith('audio/') ? 'audio' : 'binary';
}
