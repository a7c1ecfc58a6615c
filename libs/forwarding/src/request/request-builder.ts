import type { HttpOperation, HttpParameter, JsonObject } from '#contract';
import type { Grant } from '../credentials/grant.js';
import { mediaTypeOf } from '../media-type.js';
import { invalidArgument, Refusal } from '../refusal.js';
import type { HttpRequest } from '../transport/exchange.js';
import { compileBody, type Payload } from './body.js';
import { escapeComponent, verbatim } from './escaping.js';
import { HeaderList, isSettableHeader, isToken, toHeaderValue } from './headers.js';
import { compilePath } from './path.js';
import { QueryWriter } from './query.js';
import { checkSpreadKeys, givenNames } from './spread-keys.js';
import { spreadsKeys, valueOf, writePairs, writeText, type Pair } from './styles.js';

export const USER_AGENT = 'toolgate';

export interface RequestInput {
  /** Already validated against the tool's schema. */
  arguments: JsonObject;
  /** Injected by the gateway. They win over arguments, in any letter case. */
  headers?: Record<string, string>;
  traceparent: string;
  tracestate?: string;
}

/** Turns the arguments of one operation into a request, or throws a `Refusal`. */
export class RequestBuilder {
  private readonly basePath: string;
  private readonly writePath: (values: JsonObject) => string;
  private readonly query: QueryWriter;
  private readonly writeBody?: (values: JsonObject) => Payload | undefined;
  private readonly headerParameters: HttpParameter[];
  private readonly cookieParameters: HttpParameter[];
  private readonly accept: string;

  constructor(
    upstreamPath: string,
    private readonly operation: HttpOperation,
  ) {
    const { parameters, body } = operation;
    const located = (place: HttpParameter['in']): HttpParameter[] =>
      parameters.filter((parameter) => parameter.in === place);
    // Documents tell operations on one path apart by a fixed query, which is sent, or a fragment, which is not.
    const [path = '', fixedQuery = ''] = operation.path.replace(/#.*/s, '').split(/\?(.*)/s);

    this.basePath = operation.basePath ?? upstreamPath;
    this.writePath = compilePath(path, located('path'));
    this.query = new QueryWriter(fixedQuery, parameters);
    this.writeBody = body && compileBody(body, parameters);
    this.headerParameters = located('header').filter(({ name }) => isSettableHeader(name));
    this.cookieParameters = located('cookie');
    this.accept = acceptFor(operation.produces);
  }

  build(input: RequestInput, grant: Grant): HttpRequest {
    const path = this.basePath + this.writePath(input.arguments);
    const query = this.query.write(input.arguments, grant);
    const payload = this.writeBody?.(input.arguments);
    return {
      method: this.operation.method,
      path: query ? `${path}?${query}` : path,
      headers: this.writeHeaders(input, grant, payload),
      body: payload?.content,
    };
  }

  /** From the weakest source to the strongest. */
  private writeHeaders(input: RequestInput, grant: Grant, payload: Payload | undefined): string[] {
    const headers = new HeaderList();
    headers.set('accept', this.accept);
    headers.set('user-agent', USER_AGENT);

    for (const parameter of this.headerParameters) {
      const value = valueOf(input.arguments, parameter.argument) ?? null;
      if (value === null) continue;
      headers.set(
        parameter.name,
        argumentHeader(parameter, writeText(parameter.name, value, parameter, verbatim)),
      );
    }
    for (const parameter of this.cookieParameters) {
      const cookies = this.writeCookies(parameter, input.arguments);
      if (cookies) headers.set('cookie', argumentHeader(parameter, cookies));
    }

    if (payload) headers.set('content-type', payload.contentType);
    if (input.traceparent) headers.set('traceparent', input.traceparent);
    const tracestate = input.tracestate && toHeaderValue(input.tracestate);
    if (tracestate) headers.set('tracestate', tracestate);

    for (const name in input.headers) headers.set(name, injectedHeader(name, input.headers[name] ?? ''));
    for (const [name, value] of grant.headers) headers.set(name, value);
    return headers.flat;
  }

  private writeCookies(parameter: HttpParameter, values: JsonObject): string {
    const value = valueOf(values, parameter.argument) ?? null;
    if (value === null) return '';
    if (spreadsKeys(value, parameter)) {
      checkSpreadKeys(parameter.argument, value, givenNames(this.cookieParameters, values, parameter));
    }
    const pairs = writePairs(
      parameter.name,
      value,
      parameter,
      isRawCookie(parameter) ? verbatim : escapeComponent,
    );
    if (!pairs.every(isOneCookie)) throw invalidArgument(parameter.argument, 'cannot be written as a cookie');
    return pairs.map((pair) => pair.join('=')).join('; ');
  }
}

/** `content` of plain text is how a document before OpenAPI 3.2 asks for a cookie with no percent-encoding. */
function isRawCookie({ style, mediaType }: HttpParameter): boolean {
  return style === 'cookie' || mediaTypeOf(mediaType).essence === 'text/plain';
}

function isOneCookie([name, value]: Pair): boolean {
  return isToken(name) && !value.includes(';');
}

function argumentHeader({ argument }: HttpParameter, text: string): string {
  const value = toHeaderValue(text);
  if (value === undefined)
    throw invalidArgument(argument, 'may not hold a line break or a control character');
  return value;
}

function injectedHeader(name: string, text: string): string {
  const value = isSettableHeader(name) ? toHeaderValue(text) : undefined;
  if (value === undefined)
    throw new Refusal('MISSING_CONTEXT', `The gateway has no usable value for the header ${name}.`);
  return value;
}

/** JSON is preferred because models read it best. Anything is accepted, since documents are often wrong. */
function acceptFor(produces: string[]): string {
  const declared = produces.map(mediaTypeOf).filter(({ kind }) => kind !== 'unknown');
  const json = declared.filter(({ kind }) => kind === 'json');
  const preferred = new Set((json.length > 0 ? json : declared).map(({ essence }) => essence));
  return `${[...preferred].join(', ') || 'application/json'}, */*;q=0.8`;
}
