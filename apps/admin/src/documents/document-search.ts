import { MAX_DOCUMENT_BYTES } from '#contract';
import type { Upstream } from '#forwarding';
import { DocumentError } from '#openapi';
import { messageOf } from '#runtime';
import type { SourceDocument } from './archive.js';
import {
  embeddedDocument,
  type Group,
  isPage,
  listedGroups,
  looksLikeDocument,
  namedPlaces,
  settingsScriptOf,
  usualPlaces,
} from './links.js';

const MAX_REDIRECTS = 5;
const MAX_REQUESTS = 200;

interface Fetched {
  url: URL;
  status: number;
  text: string;
}

/** Finds the documents behind one URL, without ever leaving its origin. */
export class DocumentSearch {
  private requests = 0;
  private keptBytes = 0;

  constructor(private readonly upstream: Pick<Upstream, 'fetch'>) {}

  async find(address: string): Promise<SourceDocument[]> {
    const asked = new URL(address);
    const first = requireSuccess(await this.get(asked));
    return isPage(first.text) ? this.behindPage(first, asked) : this.expand(first);
  }

  private async behindPage({ url, text }: Fetched, asked: URL): Promise<SourceDocument[]> {
    const scriptUrl = settingsScriptOf(text, url);
    const script = scriptUrl ? (await this.get(scriptUrl)).text : '';
    const embedded = embeddedDocument(script);
    if (embedded) return [this.keep({ url, text: embedded })];

    // A group that cannot be fetched fails the import, or its tools would be taken for removed.
    const named: SourceDocument[] = [];
    for (const place of namedPlaces(`${script}\n${text}`, url)) {
      named.push(...(await this.recognise(requireSuccess(await this.get(place)))));
    }
    if (named.length > 0) return named;

    const tried: string[] = [];
    for (const place of usualPlaces(url)) {
      const fetched = await this.get(place);
      const found = fetched.status === 200 ? await this.recognise(fetched) : [];
      if (found.length > 0) return found;
      tried.push(`${place.pathname} (${fetched.status})`);
    }
    if (url.pathname !== asked.pathname) {
      throw new DocumentError(
        `${withoutQuery(asked)} redirects to the web page ${url.pathname}, which leads to no document. ` +
          "If that is a login page, give the upstream's credentials. Otherwise give the URL of the document itself.",
      );
    }
    throw new DocumentError(
      `${withoutQuery(url)} is a web page that leads to no document on its own origin. ` +
        `Also tried: ${tried.join(', ')}. Give the URL of the document itself.`,
    );
  }

  private async recognise(fetched: Fetched): Promise<SourceDocument[]> {
    const known = looksLikeDocument(fetched.text) || listedGroups(fetched.text, fetched.url).length > 0;
    return known ? this.expand(fetched) : [];
  }

  private async expand(fetched: Fetched): Promise<SourceDocument[]> {
    const groups = listedGroups(fetched.text, fetched.url);
    if (groups.length === 0) return [this.keep(fetched)];

    const documents: SourceDocument[] = [];
    for (const group of groups) {
      documents.push({ ...this.keep(await this.getGroup(group)), contextPath: group.contextPath });
    }
    return documents;
  }

  private async getGroup({ place, otherPlaces }: Group): Promise<Fetched> {
    const likeliest = await this.get(place);
    if (looksLikeDocument(likeliest.text)) return requireSuccess(likeliest);
    for (const other of otherPlaces) {
      const fetched = await this.get(other);
      if (looksLikeDocument(fetched.text)) return requireSuccess(fetched);
    }
    requireSuccess(likeliest);
    throw new DocumentError(
      `${withoutQuery(place)} is listed as a document, but answered with something else.`,
    );
  }

  private keep({ url, text }: Omit<Fetched, 'status'>): SourceDocument {
    this.keptBytes += Buffer.byteLength(text);
    if (this.keptBytes > MAX_DOCUMENT_BYTES) {
      throw new DocumentError('Together, the documents are larger than the limit of 64 MiB.');
    }
    return { url: withoutQuery(url), text };
  }

  private async get(url: URL, redirects = 0): Promise<Fetched> {
    if (++this.requests > MAX_REQUESTS) {
      throw new DocumentError(
        `The page leads to more than ${MAX_REQUESTS} addresses. Give one document's URL.`,
      );
    }
    const { status, location, text } = await this.upstream
      .fetch(url.href, MAX_DOCUMENT_BYTES)
      .catch((error) => {
        throw new DocumentError(messageOf(error));
      });
    const next = status >= 300 && status < 400 && location ? URL.parse(location, url.href) : null;
    if (!next) return { url, status, text };

    if (next.origin !== url.origin) {
      throw new DocumentError(
        `${withoutQuery(url)} redirects to another origin: ${withoutQuery(next)}. If that is the document, give it as documentUrl.`,
      );
    }
    if (redirects === MAX_REDIRECTS)
      throw new DocumentError(`${withoutQuery(url)} redirects too many times.`);
    return this.get(next, redirects + 1);
  }
}

/** A query may hold a secret, so no message or record has it. */
export function withoutQuery({ origin, pathname }: URL): string {
  return origin + pathname;
}

function requireSuccess(fetched: Fetched): Fetched {
  const { url, status } = fetched;
  if (status >= 200 && status < 300) return fetched;
  const hint = [401, 403].includes(status)
    ? " Check the upstream's credentials, which go only to its own origin."
    : '';
  throw new DocumentError(`${withoutQuery(url)} answered ${status}.${hint}`);
}
