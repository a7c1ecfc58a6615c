import { BadRequestException, UnsupportedMediaTypeException } from '@nestjs/common';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { MAX_DOCUMENT_BYTES, nestsDeeperThan, parseJson, stringifyJson } from '#contract';
import { withOptions } from './route-options.js';

export const MAX_BODY_BYTES = 4 * 1024 * 1024;
const MAX_DEPTH = 64;

/** Written as a JSON string, a document can double in size. */
const MAX_DOCUMENT_BODY_BYTES = 2 * MAX_DOCUMENT_BYTES + MAX_BODY_BYTES;

export function CarriesDocument(): MethodDecorator {
  return withOptions({ carriesDocument: true });
}

export function useJsonBodies(fastify: FastifyInstance): void {
  fastify.addHook('onRoute', (route) => {
    if (carriesDocument(route.config)) route.bodyLimit = MAX_DOCUMENT_BODY_BYTES;
  });
  fastify.addContentTypeParser(
    ['application/json', 'application/merge-patch+json'],
    { parseAs: 'buffer' },
    async (request: FastifyRequest, body: Buffer) => readBody(request, decode(body)),
  );
  fastify.addContentTypeParser('*', async () => {
    throw new UnsupportedMediaTypeException('Send the body as JSON, with "Content-Type: application/json".');
  });
  fastify.setReplySerializer(stringifyJson);
}

function carriesDocument(config: object | undefined): boolean {
  return config !== undefined && 'carriesDocument' in config;
}

/** Drops a byte order mark. Text in another encoding is refused, since it would be stored with its letters lost. */
function decode(body: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(body);
  } catch {
    throw new BadRequestException('The body is not UTF-8 text. Convert it, and send it again.');
  }
}

function readBody(request: FastifyRequest, text: string): unknown {
  if (text === '') return undefined;

  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the text, which may hold a secret.
    const [place = ''] = / at position \d+/.exec(String(error)) ?? [];
    throw new BadRequestException(`The body is not valid JSON${place}.`);
  }
  if (nestsDeeperThan(body, MAX_DEPTH)) {
    throw new BadRequestException(`The body nests more than ${MAX_DEPTH} levels deep.`);
  }
  // The exact parser would hold up calls for seconds over a document, whose numbers are inside a string anyway.
  return carriesDocument(request.routeOptions.config) && !mayBeRounded(body) ? body : parseJson(text);
}

function mayBeRounded(value: unknown): boolean {
  if (typeof value === 'number') return !/^-?[\d.]{1,15}$/.test(String(value));
  return typeof value === 'object' && value !== null && Object.values(value).some(mayBeRounded);
}
