import type { Json } from './json.js';

/** The form of a header's or a cookie's name. */
export const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

export type ParameterLocation = 'path' | 'query' | 'header' | 'cookie';

/** OpenAPI's styles, and `tabDelimited` for Swagger's `tsv`. */
export type ParameterStyle =
  | 'simple'
  | 'label'
  | 'matrix'
  | 'form'
  | 'cookie'
  | 'spaceDelimited'
  | 'pipeDelimited'
  | 'tabDelimited'
  | 'deepObject';

export interface Serialization {
  style: ParameterStyle;
  explode: boolean;
  allowReserved?: boolean;
  /** Joins the items of an array inside an array, as Swagger 2.0 allows. Without it, that is JSON. */
  itemStyle?: ParameterStyle;
  /** When set, the value is written in this media type, such as JSON, and the style does not apply. */
  mediaType?: string;
}

export interface HttpParameter extends Serialization {
  /** The name on the wire. */
  name: string;
  /** `querystring` is OpenAPI 3.2's whole query as one value. */
  in: ParameterLocation | 'querystring';
  /** The top-level argument that holds the value. */
  argument: string;
  /** For a `querystring` that is a form: its fields that stray from the default, as in a body. */
  fields?: Record<string, BodyField>;
}

export interface BodyField extends Partial<Serialization> {
  /** The value is `{ filename, mediaType, base64 }`, or an array of those. */
  file?: boolean;
}

export interface HttpBody {
  /** As sent in `Content-Type`. Only a binary body's may be a range, which the file's own type narrows. */
  mediaType: string;
  /** A `binary` body is one `{ filename, mediaType, base64 }`. */
  encoding: 'json' | 'form' | 'multipart' | 'text' | 'binary';
  /** A required object body is sent even when it is empty. */
  required: boolean;
  /** The argument that is the whole body. Without it, the body is every argument that is no parameter. */
  argument?: string;
  /** Wire names of the body properties whose arguments are named otherwise, by argument. */
  wireNames?: Record<string, string>;
  /** Form and multipart fields that stray from the default (`form`, exploded), by wire name. */
  fields?: Record<string, BodyField>;
}

/** All that a worker needs to turn arguments into a request. */
export interface HttpOperation {
  /** As it is sent: upper case, unless an additional operation of OpenAPI 3.2 spells it otherwise. */
  method: string;
  /** A template such as `/books/{id}`, without the base path. `{*name}` stands for any number of segments. */
  path: string;
  /** In place of the upstream's, for an operation whose own server lies outside that. The origin stays. */
  basePath?: string;
  parameters: HttpParameter[];
  body?: HttpBody;
  /** The media types that its successful responses declare, with JSON where only a schema implies it. */
  produces: string[];
}

/** What the gateway put into one call's arguments, which a link in the response may repeat. */
export interface Injected {
  values: Json[];
  /** Who fills the parameter of this name. Nothing if both do, or if the tool has none. */
  fillerOf(name: string): 'gateway' | 'model' | undefined;
}
