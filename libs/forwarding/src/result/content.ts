import { isUtf8 } from 'node:buffer';
import { unescape } from 'node:querystring';
import { parse as parseDisposition } from 'content-disposition';
import type { Content } from '#contract';
import { decodeText } from '../charset.js';
import { BYTES_TYPE, type MediaType } from '../media-type.js';
import { headerOf, type HttpResponse } from '../transport/exchange.js';

/** An escaped backslash, or a run of escapes for characters beyond ASCII. */
const ESCAPES = /\\\\|(?:\\u(?!00\d)[\da-fA-F]{4}){1,1000}/g;
const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}]/u;

/** PHP and Python write `\u67e5` for 查, which a model reads worse and at several times the cost. */
function readableJson(text: string): string {
  if (!text.includes('\\u')) return text;
  return text.replace(ESCAPES, (run) => {
    const characters = JSON.parse(`"${run}"`) as string;
    return characters === '\\' || INVISIBLE.test(characters) ? run : characters;
  });
}

/** The body as a model should read it, unless it is a file. */
export function bodyText(response: HttpResponse, type: MediaType, expectsJson: boolean): string | undefined {
  if (!isText(response, type, expectsJson)) return undefined;
  const text = decodeText(response.body, type.charset);
  return type.kind === 'json' ? readableJson(text) : text;
}

/** Whether a body is for reading. Its bytes decide only where its label says nothing. */
function isText(
  { headers, body }: HttpResponse,
  { kind, essence, charset }: MediaType,
  expectsJson: boolean,
): boolean {
  if (kind === 'json' || kind === 'text' || kind === 'html' || body.length === 0) return true;
  // Servlet filters add a charset to every response, spreadsheets included, so a charset alone proves nothing.
  const isVague =
    kind === 'unknown' || (essence === BYTES_TYPE ? expectsJson : kind === 'binary' && charset !== undefined);
  if (!isVague || headers['content-disposition'] !== undefined || essence === 'application/pdf') return false;
  return isUtf8(body) && !body.subarray(0, 1024).some((byte) => byte < 9 || (byte > 13 && byte < 27));
}

export function binaryContent({ headers, body }: HttpResponse, { kind, essence }: MediaType): Content[] {
  const data = body.toString('base64');
  if (kind === 'image' || kind === 'audio') return [{ type: kind, data, mimeType: essence }];

  const mimeType = kind === 'unknown' ? BYTES_TYPE : essence;
  const filename = filenameOf(headerOf(headers, 'content-disposition'));
  const uri = `toolgate://files/${encodeURIComponent(filename ?? 'response')}`;
  // Many clients show a model nothing of a binary resource.
  const text = `The upstream answered with a file: ${filename ? `${filename}, ` : ''}${mimeType}, ${body.length} bytes.`;
  return [
    { type: 'resource', resource: { uri, mimeType, blob: data } },
    { type: 'text', text },
  ];
}

/** Java services commonly put percent escapes or raw UTF-8 in the plain `filename` parameter. */
function filenameOf(header: string | undefined): string | undefined {
  const filename = header && parseDisposition(header).parameters.filename;
  if (!filename) return undefined;
  const bytes = Buffer.from(filename, 'latin1');
  const isRawUtf8 = bytes.toString('latin1') === filename && isUtf8(bytes);
  return unescape(isRawUtf8 ? bytes.toString() : filename)
    .split(/[/\\]/)
    .at(-1);
}
