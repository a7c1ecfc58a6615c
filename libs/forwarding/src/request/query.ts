import { unescape } from 'node:querystring';
import { isJsonObject } from '#contract';
import type { HttpParameter, Json, JsonObject } from '#contract';
import type { Grant } from '../credentials/grant.js';
import { mediaTypeOf } from '../media-type.js';
import { escapeComponent, escapeReservedQuery } from './escaping.js';
import { fieldsOf, writeForm } from './form.js';
import { compileTemplate } from './path.js';
import { checkSpreadKeys, givenNames } from './spread-keys.js';
import { joinPairs, spreadsKeys, textIn, valueOf, writePairs } from './styles.js';

/** A pair that the document wrote into the path, as in `/jobs?op=list` or `/find?q={term}`. */
interface FixedPair {
  name: string;
  write: (values: JsonObject) => string;
  /** The query parameters that fill it. Without them it is left out. */
  fillers: HttpParameter[];
  /** The parameter that is part of its name, as in `/find?{field}={term}`. */
  namedBy: HttpParameter | undefined;
}

/** Writes a query: the document's fixed pairs, then the arguments, then the credential. */
export class QueryWriter {
  private readonly fixed: FixedPair[];
  private readonly parameters: HttpParameter[];

  constructor(template: string, all: HttpParameter[]) {
    const inQuery = all.filter((parameter) => parameter.in === 'query' || parameter.in === 'querystring');
    const inUrl = [...all.filter((parameter) => parameter.in === 'path'), ...inQuery];
    // `?id`, `?id=` and `?id={id}` merely announce a parameter, which is then written in its own style.
    const announcements = new Set([
      '',
      ...inQuery.flatMap(({ name }) => [name, `${name}=`, `${name}={${name}}`]),
    ]);

    // The parameter of a pair may have been withheld as a credential, or moved to the body as a file.
    const isFillable = (pair: string): boolean =>
      [...pair.matchAll(/\{([^{}]+)\}/g)].every(([, name]) => inUrl.some((one) => one.name === name));

    this.fixed = template
      .split('&')
      .filter((pair) => !announcements.has(pair) && isFillable(pair))
      .map((pair) => {
        const name = pair.replace(/=.*/s, '');
        return {
          name,
          write: compileTemplate(pair, inUrl),
          fillers: inQuery.filter((parameter) => pair.includes(`{${parameter.name}}`)),
          namedBy: inUrl.find((parameter) => name.includes(`{${parameter.name}}`)),
        };
      });
    this.parameters = inQuery.filter(
      (parameter) =>
        !this.fixed.some(({ name, fillers }) => name === parameter.name || fillers.includes(parameter)),
    );
  }

  write(values: JsonObject, grant: Grant): string {
    let query = '';
    for (const { name, write, fillers, namedBy } of this.fixed) {
      if (givenNames(fillers, values).length < fillers.length || grant.fillsQuery(name)) continue;
      const pair = write(values);
      if (namedBy) {
        const chosen = unescape(pair.replace(/=.*/s, ''));
        checkSpreadKeys(namedBy.argument, { [chosen]: null }, this.takenNames(values, grant, namedBy));
      }
      query = append(query, pair);
    }
    for (const parameter of this.parameters) {
      const value = valueOf(values, parameter.argument) ?? null;
      if (value === null || grant.fillsQuery(parameter.name)) continue;
      if (spreadsKeys(value, parameter) || (isWholeForm(parameter) && isJsonObject(value))) {
        const taken = this.takenNames(values, grant, parameter);
        checkSpreadKeys(parameter.argument, value, taken);
        // A field of a whole form may spread its own keys in turn.
        for (const member of isWholeForm(parameter) ? Object.values(value) : []) {
          if (isJsonObject(member)) checkSpreadKeys(parameter.argument, member, taken);
        }
      }
      query = append(query, writeParameter(parameter, value));
    }
    return append(query, grant.query);
  }

  private takenNames(values: JsonObject, grant: Grant, except: HttpParameter): string[] {
    return [
      ...givenNames(this.parameters, values, except),
      ...this.fixed.map(({ name }) => name),
      ...grant.queryNames,
    ];
  }
}

function append(query: string, more: string): string {
  return query && more ? `${query}&${more}` : query || more;
}

function isWholeForm({ in: location, mediaType }: HttpParameter): boolean {
  return location === 'querystring' && (!mediaType || mediaTypeOf(mediaType).essence.endsWith('urlencoded'));
}

function writeParameter(parameter: HttpParameter, value: Json): string {
  const { name, mediaType = '', allowReserved } = parameter;
  if (parameter.in === 'query') {
    return joinPairs(
      writePairs(name, value, parameter, allowReserved ? escapeReservedQuery : escapeComponent),
    );
  }
  if (!isWholeForm(parameter)) return escapeComponent(textIn(mediaType, value));
  return writeForm(fieldsOf(parameter, value, 'form'), escapeComponent);
}
