import { unescape } from 'node:querystring';

const REDACTED = '[redacted]';
const QUERY_PAIR = /(?<=[?&])([^\s?&#=]+)=[^\s&#]*/g;

/** A shorter value would match by chance. Results have the higher bar, since a false match there alters data. */
const SHORTEST_IN_ERRORS = 4;
const SHORTEST_IN_RESULTS = 12;

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&apos;',
};

/** Removes credentials from what an upstream echoes. */
export class Secrets {
  private inErrors: RegExp | undefined;
  private readonly inResults: RegExp | undefined;

  constructor(
    private readonly values: readonly string[],
    /** Of the credentials that travel in the query, in lower case. */
    private readonly queryNames: readonly string[],
  ) {
    // Digits alone are an id, such as a tenant's, and replacing a number would break the JSON around it.
    this.inResults = patternFor(
      values.filter((value) => value.length >= SHORTEST_IN_RESULTS && /\D/.test(value)),
    );
  }

  redactError(text: string): string {
    this.inErrors ??= patternFor(this.values.filter((value) => value.length >= SHORTEST_IN_ERRORS));
    return this.inErrors ? text.replace(this.inErrors, REDACTED) : text;
  }

  redactResult(text: string): string {
    return this.inResults ? text.replace(this.inResults, REDACTED) : text;
  }

  /** A link often repeats the request's own query, where a credential is known by its name however short it is. */
  redactLinks(text: string): string {
    return this.redactResult(text).replace(QUERY_PAIR, (pair, name: string) =>
      this.queryNames.includes(unescape(name).toLowerCase()) ? `${name}=${REDACTED}` : pair,
    );
  }
}

function patternFor(values: string[]): RegExp | undefined {
  if (values.length === 0) return undefined;
  const longestFirst = [...new Set(values)].toSorted((left, right) => right.length - left.length);
  return new RegExp(longestFirst.map(echoPattern).join('|'), 'g');
}

/** A pattern for the text as it is, or as a URL, a JSON string or an HTML page would escape it. */
export function echoPattern(text: string): string {
  return text.replace(/[^\w-]/gu, (character) => `(?:${spellingsOf(character).map(literal).join('|')})`);
}

function spellingsOf(character: string): string[] {
  const point = character.codePointAt(0) ?? 0;
  const bytes = Buffer.from(character);
  const inBothCases = (write: (hex: (digits: string) => string) => string): string[] => [
    write((digits) => digits),
    write((digits) => digits.toUpperCase()),
  ];
  const units = character.split('').map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
  const spellings = [
    ...inBothCases((hex) => hex(bytes.toString('hex')).replace(/../g, '%$&')),
    ...inBothCases((hex) => units.map((unit) => `\\u${hex(unit)}`).join('')),
    ...inBothCases((hex) => `&#x${hex(point.toString(16))};`),
    `&#${point};`,
    ENTITIES[character] ?? character,
    character === ' ' ? '+' : `\\${character}`,
    bytes.toString('latin1'),
    character,
  ];
  return [...new Set(spellings)];
}

function literal(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
}
