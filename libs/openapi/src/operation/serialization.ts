import type { BodyField, HttpParameter, JsonObject, ParameterStyle, Serialization } from '#contract';
import { isTrue, objectOf, textOf } from '../document/values.js';
import type { Reading } from './declarations.js';
import { kindOf } from './media-types.js';

type Location = HttpParameter['in'];

/** The first style of each location is its default. */
const STYLES: Record<Location, [ParameterStyle, ...ParameterStyle[]]> = {
  path: ['simple', 'label', 'matrix'],
  query: ['form', 'spaceDelimited', 'pipeDelimited', 'tabDelimited', 'deepObject'],
  header: ['simple'],
  cookie: ['form', 'cookie'],
  querystring: ['form'],
};
const COLLECTION_FORMATS = new Map<string, ParameterStyle>([
  ['ssv', 'spaceDelimited'],
  ['tsv', 'tabDelimited'],
  ['pipes', 'pipeDelimited'],
]);

export function isLocation(location: string): location is Location {
  return Object.hasOwn(STYLES, location);
}

export function serializationOf({ document }: Reading, raw: JsonObject, location: Location): Serialization {
  const styles = STYLES[location];
  const [mediaType] = Object.keys(objectOf(raw.content));
  if (mediaType) return { style: styles[0], explode: false, mediaType };

  if (document.isSwagger && raw.style === undefined) {
    const format = textOf(raw.collectionFormat);
    const isList = (raw.type ?? objectOf(raw.schema).type) === 'array';
    const explode = styles[0] === 'form' && (format === 'multi' || !isList);
    const delimited = isList ? COLLECTION_FORMATS.get(format) : undefined;
    const items = objectOf(raw.items);
    const inner = items.type === 'array' && {
      itemStyle: COLLECTION_FORMATS.get(textOf(items.collectionFormat)) ?? 'form',
    };
    return { style: delimited ?? styles[0], explode, ...inner };
  }
  const style = styles.find((known) => known === raw.style) ?? styles[0];
  const explodesByDefault = style === 'form' || style === 'cookie' || style === 'deepObject';
  const explode = typeof raw.explode === 'boolean' ? raw.explode : explodesByDefault;
  return { style, explode, ...(isTrue(raw.allowReserved) && { allowReserved: true }) };
}

/** The `encoding` of a media type object, by field. */
export function encodingsOf(reading: Reading, media: JsonObject, mediaType: string): Map<string, BodyField> {
  // Before OpenAPI 3.1 the style keywords are ignored in a multipart body.
  const takesStyles = reading.document.version >= 3.1 || kindOf(mediaType) !== 'multipart';
  const encodings = Object.entries(objectOf(media.encoding));
  reading.document.spend(encodings.length * 50);
  return new Map(
    encodings.map(([name, encoding]) => [name, readEncoding(reading, objectOf(encoding), takesStyles)]),
  );
}

/** Any of the style keywords overrides `contentType`. */
function readEncoding(reading: Reading, encoding: JsonObject, takesStyles: boolean): BodyField {
  if (takesStyles && ['style', 'explode', 'allowReserved'].some((keyword) => keyword in encoding)) {
    return serializationOf(reading, encoding, 'query');
  }
  const mediaType = textOf(encoding.contentType).split(',')[0]?.trim() ?? '';
  return kindOf(mediaType) === 'any' ? {} : { mediaType };
}
