import { ExactNumber, isJsonObject, parseNumber, type Json, type JsonObject } from '#contract';
import { COMBINATORS, hasLongFormat, isLongInteger, reach, typesOf } from '../schema.js';
import { mapMembers, MAX_DEPTH, TooDeepError } from './exact-numbers.js';

const DIGITS = /^-?\d+$/;
/** Many clients cannot write such an integer as a number, whether or not the schema names its format. */
const MANY_DIGITS = /^-?[1-9]\d{15,}$/;

/** Gives each 64-bit integer the type that its service expects. Absent if the schema has no place for one. */
export function longIntegerReader(root: JsonObject): ((value: Json) => Json) | undefined {
  if (!/"(?:integer|u?int64)"/.test(JSON.stringify(root))) return undefined;
  const top = new Positions(root).at([root]);
  return top && ((value) => top.read(value, 0));
}

/** Positions with the same schemas are one object, so a recursive schema has finitely many. */
class Positions {
  private readonly known = new Map<string, Position>();
  private readonly numbers = new Map<JsonObject, number>();

  constructor(private readonly root: JsonObject) {}

  at(sources: (Json | undefined)[]): Position | undefined {
    const schemas = reach(sources, this.root, COMBINATORS);
    if (schemas.length === 0) return undefined;
    for (const schema of schemas) if (!this.numbers.has(schema)) this.numbers.set(schema, this.numbers.size);
    const key = schemas.map((schema) => this.numbers.get(schema)).join();
    if (!this.known.has(key)) this.known.set(key, new Position(schemas, this));
    return this.known.get(key);
  }
}

/** One place in the arguments, with every schema that may apply there. */
class Position {
  /** The strings that stand for a number here. */
  private readonly digits: RegExp | undefined;
  /** The service takes its 64-bit integer only as a string. */
  private readonly quotes: boolean;
  /** The members that some schema describes one by one. Their positions are found at first use. */
  private readonly named = new Map<string | number, Position | undefined | null>();
  private otherProperties: Position | undefined | null = null;
  private otherItems: Position | undefined | null = null;

  constructor(
    private readonly schemas: JsonObject[],
    private readonly positions: Positions,
  ) {
    // Where another branch takes text, digits may be meant as text.
    const takesText = schemas.some((schema) => typesOf(schema).includes('string') && !isLongInteger(schema));
    const types = schemas.flatMap(typesOf);
    if (!takesText && types.includes('integer'))
      this.digits = schemas.some(isLongInteger) ? DIGITS : MANY_DIGITS;
    const takesNumbers = types.includes('integer') || types.includes('number');
    this.quotes = takesText && !takesNumbers && schemas.some(hasLongFormat);
    for (const { properties, prefixItems } of schemas) {
      if (isJsonObject(properties)) for (const name of Object.keys(properties)) this.named.set(name, null);
      if (Array.isArray(prefixItems)) for (const index of prefixItems.keys()) this.named.set(index, null);
    }
  }

  read(value: Json, depth: number): Json {
    if (typeof value === 'string') {
      return this.digits?.test(value) ? parseNumber(value.replace(/^(-?)0+(?=\d)/, '$1')) : value;
    }
    if (typeof value === 'number' || value instanceof ExactNumber) {
      return this.quotes && DIGITS.test(String(value)) ? String(value) : value;
    }
    if (typeof value !== 'object' || value === null) return value;
    if (depth > MAX_DEPTH) throw new TooDeepError();
    return mapMembers(value, this.readMember, depth + 1);
  }

  private readonly readMember = (member: Json, depth: number, key: string | number): Json => {
    const position = this.positionOf(key);
    return position ? position.read(member, depth) : member;
  };

  private positionOf(key: string | number): Position | undefined {
    const named = this.named.get(key);
    if (named) return named;
    if (named === null) {
      const position = this.find(key);
      this.named.set(key, position ?? new Position([], this.positions));
      return position;
    }
    if (typeof key === 'number') {
      return this.otherItems === null ? (this.otherItems = this.find(key)) : this.otherItems;
    }
    return this.otherProperties === null ? (this.otherProperties = this.find(key)) : this.otherProperties;
  }

  private find(key: string | number): Position | undefined {
    const sources = this.schemas.map(({ properties, additionalProperties, prefixItems, items }) => {
      if (typeof key === 'number')
        return (Array.isArray(prefixItems) ? prefixItems[key] : undefined) ?? items;
      return isJsonObject(properties) && Object.hasOwn(properties, key)
        ? properties[key]
        : additionalProperties;
    });
    return this.positions.at(sources);
  }
}
