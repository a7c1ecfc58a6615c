import { echoPattern } from '../credentials/secrets.js';

const HIDDEN = '[upstream]';
const SCHEME = `(?:https?${echoPattern('://')})`;
const PORT = `(?:(?:${echoPattern(':')}| Port )\\d+)`;

/** Keeps the upstream's address out of what a model is told. */
export class AddressMask {
  private pattern: RegExp | undefined;
  private knownAddresses = 0;

  constructor(
    private readonly base: URL,
    private readonly addresses: ReadonlySet<string>,
  ) {}

  hide(text: string): string {
    if (!this.pattern || this.knownAddresses !== this.addresses.size) {
      this.knownAddresses = this.addresses.size;
      const hosts = new Set([this.base.hostname.replace(/^\[|\]$/g, ''), ...this.addresses]);
      this.pattern = new RegExp([...hosts].map(hostPattern).join('|'), 'gi');
    }
    return text.replace(this.pattern, HIDDEN);
  }

  /** A `Location` without its host. The query of another host is left out too, since it may sign a user in. */
  describeLocation(location: string): string {
    const url = URL.parse(location, this.base.href);
    const isElsewhere = url && url.hostname !== this.base.hostname;
    return isElsewhere ? this.hide(`${url.pathname} on another host`) : this.withoutHost(location);
  }

  /** The host of a link is often the upstream under another name. */
  withoutHost(link: string): string {
    const url = URL.parse(link, this.base.href);
    if (!url) return 'an invalid address';
    const isRelative = !/^(?:[a-z][a-z\d+.-]*:|[/\\]{2})/i.test(link);
    // A servlet container may put a new session's id in the path.
    return this.hide((isRelative ? link : url.pathname + url.search).replace(/;jsessionid=[^?#]*/i, ''));
  }
}

function hostPattern(host: string): string {
  const name = host.includes(':') ? `\\[?${echoPattern(host)}\\]?` : echoPattern(host);
  const start = '(?:(?<![a-z\\d])|(?<=%[\\da-f]{2}|\\\\[nrt]))';
  const end = '(?![a-z\\d])';
  // A name without dots, such as `orders`, is also a plain word. It is an address only with a scheme or a port.
  const isPlainWord = /^[\w-]+$/.test(host) && host !== 'localhost';
  return `${SCHEME}${name}${end}${PORT}?|${start}${name}${end}${PORT}${isPlainWord ? '' : '?'}`;
}
