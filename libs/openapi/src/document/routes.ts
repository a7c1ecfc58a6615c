import { isJsonObject, type Json, type JsonObject } from '#contract';
import type { ApiDocument } from './api-document.js';
import { DocumentError, OperationError } from './errors.js';
import { objectOf } from './values.js';

const METHODS = new Set(['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query']);

/** One operation, where the document puts it. */
export interface Route {
  /** As it is sent. */
  method: string;
  path: string;
  pathItem: JsonObject;
  operation: JsonObject;
}

export interface SkippedOperation {
  /** `*` when a whole path could not be read. */
  method: string;
  path: string;
  reason: string;
}

export function listRoutes(document: ApiDocument): { routes: Route[]; skipped: SkippedOperation[] } {
  const { paths = null, webhooks, 'x-ms-paths': azurePaths } = document.root;
  if (paths !== null && !isJsonObject(paths))
    throw new DocumentError('"paths" in the document is not an object.');
  if (Object.keys(objectOf(webhooks)).length > 0) {
    document.warn('Webhooks are requests that the service sends, so they do not become tools.');
  }

  const routes: Route[] = [];
  const skipped: SkippedOperation[] = [];
  for (const [path, value] of Object.entries({ ...paths, ...objectOf(azurePaths) })) {
    if (path.startsWith('x-')) continue;
    try {
      if (value !== null && !isJsonObject(value)) throw new OperationError('The path item is not an object.');
      const pathItem = document.follow(value);
      for (const [method, operation] of operationsOf(pathItem)) {
        if (isJsonObject(operation)) routes.push({ method, path, pathItem, operation });
        else skipped.push({ method, path, reason: 'The operation is not an object.' });
      }
      document.spend(Object.keys(pathItem).length * 100);
    } catch (error) {
      if (!(error instanceof OperationError)) throw error;
      skipped.push({ method: '*', path, reason: error.message });
    }
  }
  return { routes, skipped };
}

function operationsOf(pathItem: JsonObject): [string, Json][] {
  const standard = Object.entries(pathItem).filter(([key]) => METHODS.has(key.toLowerCase()));
  return [
    ...standard.map(([method, operation]): [string, Json] => [method.toUpperCase(), operation]),
    // Methods are case-sensitive, and these are named as they are to be sent.
    ...Object.entries(objectOf(pathItem.additionalOperations)),
  ];
}
