import type { Credential } from '#contract';
import { escapeComponent } from '../request/escaping.js';
import { splitCookies, toHeaderValue } from '../request/headers.js';
import { Secrets } from './secrets.js';

/** What a token endpoint or a login gave. */
export interface Token {
  headers: Record<string, string>;
  /** The token without its prefix. */
  secret?: string;
  lifetimeMs?: number;
}

/** Operators put these among the secret headers for want of another place. Their values are no secret. */
const PLAIN_HEADER = /^(?:accept(?:-\w+)?|content-type|user-agent|x-requested-with)$/i;

/** A credential in the form in which requests carry it. */
export class Grant {
  readonly headers: [name: string, value: string][];
  /** Escaped and joined. */
  readonly query: string;
  /** Lower case. */
  readonly queryNames: string[];
  readonly secrets: Secrets;

  constructor(credential: Credential, token?: Token) {
    const { secretHeaders = {}, secretQuery = {}, basic, oauth2, login } = credential;
    const headers = Object.entries(secretHeaders);
    if (basic) headers.push(['authorization', basicAuthorization(basic.username, basic.password)]);
    headers.push(...Object.entries(token?.headers ?? {}));

    this.headers = headers.map(([name, value]) => [name, toHeaderValue(value) ?? '']);
    this.query = Object.entries(secretQuery)
      .map((pair) => pair.map(escapeComponent).join('='))
      .join('&');
    this.queryNames = Object.keys(secretQuery).map((name) => name.toLowerCase());

    const passwords = Object.entries({ ...login?.json, ...login?.form })
      .filter(([name]) => /pass|pwd|secret|key|token/i.test(name))
      .map(([, value]) => String(value));
    const others = [basic?.password, oauth2?.clientSecret, token?.secret].filter(
      (value) => value !== undefined,
    );
    this.secrets = new Secrets(
      [...headers.flatMap(secretsOf), ...Object.values(secretQuery), ...passwords, ...others],
      this.queryNames,
    );
  }

  fillsQuery(name: string): boolean {
    return this.queryNames.length > 0 && this.queryNames.includes(name.toLowerCase());
  }
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}

/** An upstream may echo a token without its scheme, or a cookie without its name. */
function secretsOf([name, value]: [string, string]): string[] {
  if (PLAIN_HEADER.test(name)) return [];
  if (name.toLowerCase() === 'cookie')
    return splitCookies(value).map((cookie) => cookie.replace(/^[^=]*=/, ''));
  return [value, value.replace(/^[\w-]+ +/, '')];
}
