import { headerOf, type HttpResponse } from '../transport/exchange.js';
import type { AddressMask } from './address.js';

/** Those of HTTP itself, GitLab, JHipster, WordPress, ASP.NET and Azure. */
const PAGING_HEADERS = [
  'content-range',
  'x-total-count',
  'x-total',
  'x-total-pages',
  'x-next-page',
  'x-next-cursor',
  'x-wp-total',
  'x-wp-totalpages',
  'x-pagination',
  'x-ms-continuation',
];
const NEXT_LINK = /<([^<>]*)>[^<,]*;\s*rel\s*=\s*(?:"(?:[^"<]*\s)?)?next(?![\w-])/i;
const LONGEST_HEADER = 8000;
/** These may hold links. The others are counts and opaque cursors, which serve only as they are. */
const WITH_LINKS = new Set(['x-next-page', 'x-pagination']);
const LINK_IN_HEADER = /(?<=^|")(?:https?:|\[upstream\]|\\?\/|[\w./-]*\?)(?:[^"\\]|\\.)*/gi;

/** Takes out of a link what the model may not see of its own request. */
export type LinkFilter = (link: string) => string;

/** What only the headers say of there being more to fetch. Without it a first page passes for the whole. */
export function describeContinuation(
  { status, headers }: HttpResponse,
  address: AddressMask,
  filter: LinkFilter,
): string {
  let lines = '';
  for (const name of PAGING_HEADERS) {
    if (!headers[name]) continue;
    const value = address.hide(headerOf(headers, name) ?? '');
    lines += `\n${name}: ${WITH_LINKS.has(name) ? value.replace(LINK_IN_HEADER, filter) : value}`;
  }
  const next = headers.link && NEXT_LINK.exec(String(headers.link).slice(0, LONGEST_HEADER))?.[1];
  if (next) lines += `\nnext page: ${filter(address.withoutHost(next))}`;
  // The work is not done yet, and this is where to ask about it.
  const monitor = status === 202 && headerOf(headers, 'location');
  if (monitor) lines += `\nlocation: ${filter(address.describeLocation(monitor))}`;
  return lines && `The response's headers add:${lines}`;
}
