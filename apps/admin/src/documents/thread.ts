import { hash } from 'node:crypto';
import { stringifyJson } from '#contract';
import {
  DocumentError,
  importDocument,
  type ImportedApi,
  type ParameterSettings,
  replacesBasePath,
} from '#openapi';
import { pack, type SourceDocument, unpack } from './archive.js';
import { mergeApis, underContextPath } from './merge.js';

export interface ReadingTask {
  /** New documents, or the archive of an earlier import. */
  source: SourceDocument[] | Uint8Array;
  baseUrl?: string;
  parameters: ParameterSettings;
}

export interface ReadingResult {
  api: Omit<ImportedApi, 'tools'>;
  /** As JSON, because a long number would not survive the copy between threads. */
  tools: string[];
  /** Only for new documents. */
  archive?: { bytes: Uint8Array; digest: string };
}

export default function read({
  source,
  baseUrl,
  parameters,
}: ReadingTask): ReadingResult | { problem: string } {
  const documents = Array.isArray(source) ? source : unpack(source);
  try {
    const { tools, ...api } = mergeApis(
      documents.map(({ text, url, contextPath }) => {
        const group = importDocument(text, { documentUrl: url, baseUrl, ...parameters });
        return replacesBasePath(baseUrl) ? group : underContextPath(group, contextPath);
      }),
    );
    const bytes = Array.isArray(source) ? pack(source) : undefined;
    return {
      api,
      tools: tools.map(stringifyJson),
      archive: bytes && { bytes, digest: hash('sha256', bytes) },
    };
  } catch (error) {
    if (error instanceof DocumentError) return { problem: error.message };
    throw error;
  }
}
