import { stringifyJson } from '#contract';
import type { HttpBody, HttpParameter, Json, JsonObject } from '#contract';
import { encodeText, UTF_8 } from '../charset.js';
import { BYTES_TYPE, mediaTypeOf } from '../media-type.js';
import { escapeIn } from './escaping.js';
import { readFile } from './file.js';
import { fieldsOf, writeForm } from './form.js';
import { partsOf, writeMultipart } from './multipart.js';
import { textOf, valueOf } from './styles.js';

export interface Payload {
  contentType: string;
  content: string | Buffer;
}

type Encoder = (value: Json) => Payload;

const ENCODERS: Record<HttpBody['encoding'], (body: HttpBody) => Encoder> = {
  json: jsonEncoder,
  text: textEncoder,
  binary: binaryEncoder,
  form: formEncoder,
  multipart: multipartEncoder,
};

export function compileBody(
  body: HttpBody,
  parameters: HttpParameter[],
): (values: JsonObject) => Payload | undefined {
  const encode = ENCODERS[body.encoding](body);
  const { argument, required } = body;
  if (argument !== undefined) {
    return (values) => {
      const value = valueOf(values, argument);
      return value === undefined || (value === null && !required) ? undefined : encode(value);
    };
  }

  const elsewhere = new Set(parameters.map((parameter) => parameter.argument));
  const wireNames = new Map(Object.entries(body.wireNames ?? {}));
  return (values) => {
    const members = Object.entries(values).filter(([name]) => !elsewhere.has(name));
    if (members.length === 0 && !required) return undefined;
    return encode(Object.fromEntries(members.map(([name, value]) => [wireNames.get(name) ?? name, value])));
  };
}

function jsonEncoder({ mediaType }: HttpBody): Encoder {
  const { charset = UTF_8 } = mediaTypeOf(mediaType);
  if (charset === UTF_8) return (value) => ({ contentType: mediaType, content: stringifyJson(value) });
  return (value) => ({ contentType: mediaType, content: encodeText(stringifyJson(value), charset) });
}

/** An array is a sequence of JSON values, one to a line. RFC 7464 opens each with a record separator. */
function textEncoder({ mediaType }: HttpBody): Encoder {
  const { charset, essence } = mediaTypeOf(mediaType);
  const opening = essence.endsWith('json-seq') ? '\x1e' : '';
  return (value) => {
    if (Array.isArray(value)) {
      const lines = value.map((item) => `${opening}${stringifyJson(item)}\n`);
      return { contentType: mediaType, content: encodeText(lines.join(''), charset) };
    }
    const text = textOf(value);
    return {
      contentType: labelled(mediaType, /[\u0080-\uffff]/.test(text)),
      content: encodeText(text, charset),
    };
  };
}

/** An operation keeps one of the formats that its document lists, and a JPEG must not be labelled as a PNG. */
function binaryEncoder({ mediaType, argument = 'body' }: HttpBody): Encoder {
  const { essence } = mediaTypeOf(mediaType);
  const family = /^(?:image|audio|video|font)\//.exec(essence)?.[0];
  const declared = essence.includes('*') ? BYTES_TYPE : mediaType;
  return (value) => {
    const file = readFile(argument, value);
    const own = mediaTypeOf(file.mediaType);
    const isOfFamily = family && own.kind !== 'unknown' && own.essence.startsWith(family);
    return { contentType: isOfFamily ? own.essence : declared, content: file.bytes };
  };
}

function formEncoder(body: HttpBody): Encoder {
  const escape = escapeIn(mediaTypeOf(body.mediaType).charset);
  return (value) => {
    const content = writeForm(fieldsOf(body, value, 'form'), escape);
    return { contentType: labelled(body.mediaType, /%[89A-F]/.test(content)), content };
  };
}

function multipartEncoder(body: HttpBody): Encoder {
  const { essence } = mediaTypeOf(body.mediaType);
  return (value) =>
    writeMultipart(
      essence,
      fieldsOf(body, value, 'multipart').flatMap((field) => partsOf(...field)),
    );
}

/** A servlet container reads a body as ISO-8859-1 unless it is told otherwise. */
function labelled(mediaType: string, beyondAscii: boolean): string {
  return beyondAscii && !mediaTypeOf(mediaType).charset ? `${mediaType}; charset=utf-8` : mediaType;
}
