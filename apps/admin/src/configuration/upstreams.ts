import { BadRequestException } from '@nestjs/common';
import { DocumentError } from '#openapi';
import type { SourceDocument } from '../documents/archive.js';
import type { PreparedUpstream, UpstreamPreparer } from '../upstreams/preparer.js';
import { readRequest } from '../upstreams/request.js';
import type { UpstreamEntry } from './configuration.dto.js';
import { asFields, type Fields, isSame } from './fields.js';
import type { Progress } from './progress.js';
import { unfilledSecrets } from './secrets.js';
import { UPSTREAM_DEFAULTS, type UpstreamState } from './state.js';

const DOCUMENT_FIELDS = ['document', 'documentUrl', 'documents'] as const;

/** Fetches and reads an entry's documents, which is slow and so happens before any lock is taken. */
export class UpstreamPlanner {
  constructor(
    private readonly preparer: UpstreamPreparer,
    private readonly progress: Progress,
    /** Absent for a gateway that does not exist yet. */
    private readonly current: UpstreamState[] | undefined,
  ) {}

  prepare(name: string, entry: UpstreamEntry): Promise<PreparedUpstream | undefined> {
    const { progress } = this;
    const path = ['upstreams', name];
    const [source, another] = DOCUMENT_FIELDS.filter((field) => entry[field] !== undefined);

    return progress.attempt(path, entry, async () => {
      if (another)
        return progress.refuse([...path, another], 'Give an upstream its document in one way only.');
      if (entry.documents?.some(({ document }) => document === undefined)) {
        return progress.refuse(
          [...path, 'documents'],
          'Each of the documents needs a document or a documentFile.',
        );
      }
      const [unfilled] = unfilledSecrets(asFields(readRequest(withoutDocuments(entry), null).credentials));
      if (unfilled) {
        return progress.refuse(
          [...path, ...unfilled],
          `${unfilled.join('.')} still names a variable. Put the secret there.`,
        );
      }

      return this.read(name, entry).catch((error: unknown) => {
        if (source && error instanceof DocumentError)
          return progress.refuse([...path, source], error.message);
        throw error;
      });
    });
  }

  private async read(name: string, entry: UpstreamEntry): Promise<PreparedUpstream> {
    const { gateway } = this.progress;
    const { document, documentUrl } = entry;
    const documents = entry.documents?.map(({ url, contextPath, document: text = '' }): SourceDocument => ({
      text,
      url,
      contextPath,
    }));
    const body = this.bodyOf(name, asFields(withoutDocuments(entry)));

    const options = { documents, isNewGateway: !this.current };
    const prepared = await this.preparer.prepare(gateway, name, { ...body, document, documentUrl }, options);
    refuseUnnamedMove(entry, prepared);
    // Importing the serving document again would bring back the tools that were deleted since.
    const isServing = prepared.version && prepared.reading?.archive?.digest === prepared.version.digest;
    return isServing ? this.preparer.prepare(gateway, name, body) : prepared;
  }

  private bodyOf(name: string, wanted: Fields): Fields {
    const { settings = {}, credentials = {} } =
      this.current?.find(({ stored }) => stored.name === name) ?? {};
    const patch = this.progress.patchFor(
      'upstream',
      name,
      { ...settings, ...credentials },
      wanted,
      UPSTREAM_DEFAULTS,
    );
    // Credentials that are not given again are dropped when the origin changes.
    const repeated = Object.entries(credentials).filter(([kind, value]) => isSame(value, wanted[kind]));
    return { ...Object.fromEntries(repeated), ...patch };
  }
}

/** A file gives its credentials on every run, so they would follow a document to any server that it came to name. */
function refuseUnnamedMove(
  { documentUrl, documents = [] }: UpstreamEntry,
  { stored, settings, givenBaseUrl, credentialKinds }: PreparedUpstream,
): void {
  if (!stored || credentialKinds.every((kind) => kind === 'ca')) return;
  const { origin } = new URL(settings.baseUrl);
  const named = [stored.settings.baseUrl, givenBaseUrl, documentUrl, ...documents.map(({ url }) => url)];
  if (named.some((url) => url && new URL(url).origin === origin)) return;
  throw new BadRequestException(
    `The document would move calls and their credentials from ${stored.settings.baseUrl} to ${origin}. ` +
      'Give the baseUrl that you mean.',
  );
}

function withoutDocuments(entry: UpstreamEntry): UpstreamEntry {
  const settings = Object.entries(entry).filter(
    ([field]) => !DOCUMENT_FIELDS.some((source) => source === field),
  );
  return Object.fromEntries(settings);
}
