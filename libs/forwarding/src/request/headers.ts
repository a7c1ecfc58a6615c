import { HTTP_TOKEN } from '#contract';

const PRINTABLE_ASCII = /^[\t -~]*$/;
const NO_CONTROLS = /^[\t -~\u0080-\uffff]*$/;

/** They frame or route the message, so only the HTTP client sets them. */
const TRANSPORT_HEADERS = new Set([
  'connection',
  'content-length',
  'expect',
  'host',
  'keep-alive',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);

export function isToken(text: string): boolean {
  return HTTP_TOKEN.test(text);
}

export function isSettableHeader(name: string): boolean {
  return isToken(name) && !TRANSPORT_HEADERS.has(name.toLowerCase());
}

/** The value as it is written, with text beyond ASCII in UTF-8; undefined if it has a control character. */
export function toHeaderValue(text: string): string | undefined {
  if (PRINTABLE_ASCII.test(text)) return text;
  return NO_CONTROLS.test(text) ? Buffer.from(text).toString('latin1') : undefined;
}

export function splitCookies(header: string): string[] {
  return header
    .split(';')
    .map((cookie) => cookie.trim())
    .filter(Boolean);
}

export function cookieName(cookie: string): string {
  return cookie.replace(/\s*=.*/s, '');
}

/** A request's headers. A later value replaces an earlier one in any letter case, and cookies do so by name. */
export class HeaderList {
  /** Names and values in turn. */
  readonly flat: string[] = [];
  private readonly names: string[] = [];

  set(name: string, value: string): void {
    const lowerName = name.toLowerCase();
    const index = this.names.indexOf(lowerName);
    if (index === -1) {
      this.names.push(lowerName);
      this.flat.push(name, value);
      return;
    }
    const earlier = this.flat[index * 2 + 1] ?? '';
    this.flat.splice(index * 2, 2, name, lowerName === 'cookie' ? mergeCookies(earlier, value) : value);
  }
}

function mergeCookies(earlier: string, later: string): string {
  const replaced = new Set(splitCookies(later.toLowerCase()).map(cookieName));
  const kept = splitCookies(earlier).filter((cookie) => !replaced.has(cookieName(cookie).toLowerCase()));
  return [...kept, later].join('; ');
}
