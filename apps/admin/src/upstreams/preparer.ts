import { BadRequestException, ConflictException, Injectable, NotFoundException } from '@nestjs/common';
import { NAME, NAME_RULE, type UpstreamCredentials, type UpstreamSettings } from '#contract';
import { Upstream } from '#forwarding';
import type { ParameterSettings } from '#openapi';
import { Runtime } from '#runtime';
import { CatalogStore, type StoredUpstream, type StoredVersion } from '#store';
import type { SourceDocument } from '../documents/archive.js';
import { DocumentReader, type Reading } from '../documents/document-reader.js';
import { DocumentSearch, withoutQuery } from '../documents/document-search.js';
import { differ } from '../tools/diff.js';
import { CredentialChoice, openCredentials, parameterSettings, sealCredentials } from './credentials.js';
import { readRequest, type UpstreamRequest } from './request.js';
import type { UpstreamBody } from './upstream.dto.js';
import { unknownUpstream } from './upstreams.js';

/** A change to an upstream with all its slow work done, so that applying it holds no lock for long. */
export interface PreparedUpstream {
  name: string;
  /** What it was prepared against. */
  stored: StoredUpstream | null;
  settings: UpstreamSettings;
  givenBaseUrl: string | null;
  sealedCredentials: Buffer | null;
  credentialKinds: string[];
  parameters: ParameterSettings;
  /** Absent when the imported tools stay as they are. */
  reading?: Reading & { documentUrl?: string };
  /** The version to serve, unless the reading is of new documents. */
  version?: StoredVersion;
  warnings: string[];
  summary: object;
}

export interface PrepareOptions {
  /** In place of the body's document: texts that were fetched earlier, with their addresses. */
  documents?: SourceDocument[];
  /** The gateway will be made in the transaction that applies this. */
  isNewGateway?: boolean;
}

interface State {
  gateway: string;
  name: string;
  stored: StoredUpstream | null;
  versions: StoredVersion[];
  serving?: StoredVersion;
}

@Injectable()
export class UpstreamPreparer {
  constructor(
    private readonly store: CatalogStore,
    private readonly reader: DocumentReader,
    private readonly runtime: Runtime,
  ) {}

  async prepare(
    gateway: string,
    name: string,
    body: UpstreamBody,
    { documents, isNewGateway }: PrepareOptions = {},
  ): Promise<PreparedUpstream> {
    if (!NAME.test(name)) throw new BadRequestException(`An upstream's name must be ${NAME_RULE}.`);
    const state: State = isNewGateway
      ? { gateway, name, stored: null, versions: [] }
      : await this.load(gateway, name);
    return this.resolve(state, { ...readRequest(body, state.stored), documents }, state.serving);
  }

  /** Returns to an earlier version's documents. Settings, credentials and rules stay as they are now. */
  async prepareRollback(gateway: string, name: string, number?: number): Promise<PreparedUpstream> {
    const state = await this.load(gateway, name);
    if (!state.stored) throw unknownUpstream(name);

    const wanted = number ?? state.serving?.replaced;
    if (!wanted) throw new ConflictException(`"${name}" has no earlier version to return to.`);
    const version = state.versions.find((candidate) => candidate.number === wanted);
    if (!version) {
      const kept = state.versions.map((candidate) => candidate.number).join(', ') || 'none';
      throw new NotFoundException(`"${name}" has no version ${wanted}. The kept ones are: ${kept}.`);
    }
    return this.resolve(state, readRequest({}, state.stored), version);
  }

  private load(gateway: string, name: string): Promise<State> {
    return this.store.read(gateway, async (view) => {
      const stored = await view.upstream(name);
      if (stored?.demo) {
        throw new ConflictException(
          `"${name}" is the demo, which cannot be changed and ends with this process. An import needs another name.`,
        );
      }
      const versions = stored ? await view.versions(stored) : [];
      return {
        gateway,
        name,
        stored,
        versions,
        serving: versions.find(({ number }) => number === stored?.version),
      };
    });
  }

  private async resolve(
    state: State,
    request: UpstreamRequest,
    version?: StoredVersion,
  ): Promise<PreparedUpstream> {
    const { name, stored } = state;
    const { sealer } = this.runtime;
    const choice = new CredentialChoice(
      openCredentials(sealer, stored),
      stored?.settings.baseUrl,
      request.credentials,
    );

    const reading = await this.read(state, request, choice, version);
    const baseUrl = reading?.api.baseUrl ?? (version && stored?.settings.baseUrl) ?? request.givenBaseUrl;
    if (!baseUrl) {
      throw new BadRequestException('Give a document, a documentUrl, or a baseUrl for hand-written tools.');
    }

    const credentials = choice.at(baseUrl);
    const dropped = choice.droppedAt(baseUrl);
    return {
      name,
      stored,
      settings: { ...request.settings, baseUrl: baseUrl.replace(/\/+$/, '') },
      givenBaseUrl: request.givenBaseUrl ?? null,
      sealedCredentials: differ(credentials, choice.stored)
        ? sealCredentials(sealer, credentials)
        : (stored?.sealedCredentials ?? null),
      credentialKinds: Object.keys(credentials),
      parameters: parameterSettings(credentials, request.settings),
      reading,
      version,
      warnings: dropped.map((kind) => `The origin changed, so the stored ${kind} is dropped. Give it again.`),
      summary: { ...request.summary, droppedCredentials: dropped },
    };
  }

  /** Stored documents are read again only when something that shapes their tools has changed. */
  private async read(
    state: State,
    request: UpstreamRequest,
    choice: CredentialChoice,
    version?: StoredVersion,
  ): Promise<PreparedUpstream['reading']> {
    const { gateway, stored, serving } = state;
    const { givenBaseUrl: baseUrl, settings } = request;
    const expectedAt = baseUrl ?? request.documentUrl;
    const parametersAt = (url?: string): ParameterSettings => parameterSettings(choice.at(url), settings);

    const documents = await this.newDocuments(
      state,
      request,
      choice.at(expectedAt),
      choice.movesTo(expectedAt),
    );
    const isUnaffected =
      version === serving &&
      baseUrl === (stored?.givenBaseUrl ?? undefined) &&
      !differ(parametersAt(expectedAt), parameterSettings(choice.stored, stored?.settings ?? {}));
    const source =
      documents ??
      (version && !isUnaffected && (await this.store.read(gateway, (view) => view.documents(version))));
    if (!source) return undefined;

    let reading = await this.reader.read({ source, baseUrl, parameters: parametersAt(expectedAt) });
    // Only now is it certain where calls will go, and so which credentials are kept.
    const parameters = parametersAt(reading.api.baseUrl);
    if (differ(parameters, parametersAt(expectedAt))) {
      reading = await this.reader.read({ source, baseUrl, parameters });
    }
    const documentUrl = request.documentUrl
      ? withoutQuery(new URL(request.documentUrl))
      : documents?.[0]?.url;
    return { ...reading, documentUrl };
  }

  private async newDocuments(
    { stored, serving }: State,
    { document, documents, documentUrl, givenBaseUrl, settings }: UpstreamRequest,
    credentials: UpstreamCredentials,
    moves: boolean,
  ): Promise<SourceDocument[] | undefined> {
    if (documents) return documents;
    // Text takes the place of what was fetched, so calls go on to the same origin.
    if (document !== undefined) return [{ text: document, url: serving?.report.documentUrl }];
    if (documentUrl === undefined) return undefined;

    const keepsBase = stored && !moves && givenBaseUrl === (stored.givenBaseUrl ?? undefined);
    const baseUrl = keepsBase ? stored.settings.baseUrl : (givenBaseUrl ?? new URL(documentUrl).origin);
    const upstream = new Upstream({ ...settings, baseUrl }, credentials);
    try {
      return await new DocumentSearch(upstream).find(documentUrl);
    } finally {
      await upstream.close();
    }
  }
}
