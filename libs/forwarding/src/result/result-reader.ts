import { STATUS_CODES } from 'node:http';
import { ExpressionError, fail, stringifyJson, succeed, withHeadersNote } from '#contract';
import type { Expression, HttpOperation, Injected, Outcome } from '#contract';
import type { Secrets } from '../credentials/secrets.js';
import { mediaTypeOf, type MediaType } from '../media-type.js';
import { headerOf, type HttpResponse } from '../transport/exchange.js';
import type { AddressMask } from './address.js';
import { binaryContent, bodyText } from './content.js';
import { failingEnvelope } from './envelope.js';
import { answeredFailure } from './failures.js';
import { withoutInjected } from './injected.js';
import { describeContinuation, type LinkFilter } from './paging.js';
import { variablesOf, type CompiledRules, type ResponseVariables } from './rules.js';

const LONGEST_ERROR_BODY = 16_000;
const HTML_PAGE = /^\s*(?:<(?:!--|\?xml)[^>]*>\s*){0,8}<(?:!doctype\s+html|html|head|body)[\s>]/i;
const PASSWORD_FIELD = /\stype\s*=\s*["']?password/i;
const LOGIN_PATH = /log[io]n|sign[_-]?in|\b(?:sso|cas|auth)\b/i;
const CONDITION_HEADER = /^if-(?:none-match|modified-since)$/i;
const HEAD_HEADERS = ['content-type', 'content-length', 'last-modified', 'etag', 'allow'];

export interface Reading {
  outcome: Outcome;
  /** The upstream did not accept the credential, in any of the ways in which old services say so. */
  signedOut: boolean;
}

/** Why a response is a failure. */
interface Fault {
  remark: string;
  /** The status that it amounts to. */
  status: number;
}

/** Judges the responses of one operation, and turns them into results. */
export class ResultReader {
  private readonly expectsJson: boolean;
  private readonly expectsHtml: boolean;
  /** A 304 is then the answer that was asked for. */
  private readonly isConditional: boolean;

  constructor(
    private readonly operation: HttpOperation,
    private readonly rules: CompiledRules,
    private readonly readOnly: boolean,
    private readonly address: AddressMask,
  ) {
    const kinds = operation.produces.map((type) => mediaTypeOf(type).kind);
    this.expectsJson = kinds.includes('json');
    this.expectsHtml = kinds.includes('html');
    this.isConditional = operation.parameters.some(({ name }) => CONDITION_HEADER.test(name));
  }

  read(response: HttpResponse, secrets: Secrets, injected?: Injected): Reading {
    const filter: LinkFilter = (link) => withoutInjected(link, this.operation.path, injected);
    const type = mediaTypeOf(headerOf(response.headers, 'content-type'));
    const text = bodyText(response, type, this.expectsJson);
    const { successWhen, trim } = this.rules;
    const variables = (successWhen ?? trim) && ruleVariables(response, text);

    const fault =
      successWhen && variables
        ? faultByRule(successWhen, variables)
        : this.faultByDefault(response, type, text);
    if (fault) {
      // A rule decides whether the call failed, but an envelope's code still tells how.
      const { status } = this.faultByDefault(response, type, text) ?? fault;
      const detail = this.describeFault(fault, response, text, secrets, filter);
      return {
        outcome: answeredFailure(detail, status, this.readOnly),
        signedOut: isSignedOut(status, response),
      };
    }

    let outcome: Outcome;
    if (text === undefined) outcome = { content: binaryContent(response, type) };
    else if (!/\S/.test(text)) outcome = succeed(this.describeEmpty(response, secrets, filter));
    else if (trim && variables) outcome = trimmed(trim, variables, secrets);
    else outcome = succeed(secrets.redactResult(text));

    // A trim sees the headers, and decides by itself what a model is told of them.
    const more = trim ? '' : describeContinuation(response, this.address, filter);
    if (more) outcome = withHeadersNote(outcome, secrets.redactLinks(more));
    return { outcome, signedOut: false };
  }

  private faultByDefault({ status }: HttpResponse, type: MediaType, text = ''): Fault | undefined {
    if (status === 304 && this.isConditional) return undefined;
    if (status >= 300) return { remark: '', status };
    const envelope = failingEnvelope(text);
    if (envelope) return { remark: ', but its body reports a failure', status: envelope.code ?? status };

    const isPage = HTML_PAGE.test(text) || (type.kind === 'html' && /^\s*</.test(text));
    if (!isPage || this.expectsHtml) return undefined;
    // A login page is recognised even where JSON is not promised.
    if (PASSWORD_FIELD.test(text)) return { remark: ', but with an HTML login page', status: 401 };
    return this.expectsJson
      ? { remark: ', but with an HTML page where JSON was declared', status }
      : undefined;
  }

  private describeFault(
    { remark }: Fault,
    response: HttpResponse,
    text: string | undefined,
    secrets: Secrets,
    filter: LinkFilter,
  ): string {
    const { status, headers, body } = response;
    const location = headerOf(headers, 'location');
    const retryAfter = headerOf(headers, 'retry-after');

    let detail = `The upstream answered ${statusLine(status)}${remark}.`;
    if (location && status >= 300 && status < 400) {
      detail += ` It redirects to ${filter(this.address.describeLocation(location))}, and redirects are not followed.`;
    }
    if (retryAfter) detail += ` Retry-After: ${retryAfter}.`;
    if (text === undefined) detail += ` Its body is ${body.length} bytes of binary data.`;
    else if (text) detail += `\n${text}`;

    // Cutting comes last, so that it cannot leave half of a secret behind.
    const safe = this.address.hide(secrets.redactError(detail));
    if (safe.length <= LONGEST_ERROR_BODY) return safe;
    return `${safe.slice(0, LONGEST_ERROR_BODY).replace(/[\ud800-\udbff]$/, '')}\n[The rest of the body is left out.]`;
  }

  private describeEmpty({ status, headers }: HttpResponse, secrets: Secrets, filter: LinkFilter): string {
    const lines = [`The upstream answered ${statusLine(status)} with no body.`];
    const location = headerOf(headers, 'location');
    if (location && status !== 202)
      lines.push(`location: ${filter(this.address.describeLocation(location))}`);
    for (const name of this.operation.method === 'HEAD' || this.operation.method === 'OPTIONS'
      ? HEAD_HEADERS
      : []) {
      if (headers[name]) lines.push(`${name}: ${headerOf(headers, name)}`);
    }
    return secrets.redactLinks(lines.join('\n'));
  }
}

function statusLine(status: number): string {
  return `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trimEnd();
}

/** A session cookie is a credential, so no rule can pass it on to a model. */
function ruleVariables(response: HttpResponse, text = ''): ResponseVariables {
  const variables = variablesOf(response, text);
  delete variables.headers['set-cookie'];
  return variables;
}

function faultByRule(successWhen: Expression, variables: ResponseVariables): Fault | undefined {
  const { status } = variables;
  try {
    return successWhen(variables)
      ? undefined
      : { remark: ', which counts as a failure for this tool', status };
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return { remark: `, which counts as a failure for this tool because ${error.message}`, status };
  }
}

/** A trim may be there to withhold fields, so the whole body is never its fallback. */
function trimmed(trim: Expression, variables: ResponseVariables, secrets: Secrets): Outcome {
  try {
    const value = trim(variables);
    return succeed(
      secrets.redactResult(typeof value === 'string' && /\S/.test(value) ? value : stringifyJson(value)),
    );
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    const detail = `The call succeeded with ${statusLine(variables.status)}, but its result could not be trimmed`;
    return fail('EXECUTION_ERROR', `${detail}: ${error.message}. Do not repeat it.`, 'yes');
  }
}

function isSignedOut(status: number, { headers }: HttpResponse): boolean {
  return (
    status === 401 || (status >= 300 && status < 400 && LOGIN_PATH.test(headerOf(headers, 'location') ?? ''))
  );
}
