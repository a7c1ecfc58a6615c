import 'reflect-metadata';
import { isISO8601, IsOptional, isRFC3339, ValidateBy, ValidateIf } from 'class-validator';
import { isJsonObject, type JsonObject } from '#contract';

export const MAX_EXPRESSION_LENGTH = 10_000;
const MAX_ITEMS = 10_000;

const KEYWORDS = Symbol('keywords');

/**
 * The message never quotes the value, which may be a secret. `keywords` say as much of the requirement as
 * JSON Schema can, beyond the field's type, for the published descriptions.
 */
export function Must(
  requirement: string | ((value: unknown) => string),
  validate: (value: unknown) => boolean,
  keywords: JsonObject = {},
): PropertyDecorator {
  const describe = typeof requirement === 'string' ? (): string => requirement : requirement;
  const check = ValidateBy(
    { name: describe(undefined), validator: { validate } },
    { message: ({ value }) => `must ${describe(value)}` },
  );
  return (target, field) => {
    check(target, field);
    Reflect.defineMetadata(KEYWORDS, { ...keywordsOf(target, field), ...keywords }, target, field);
  };
}

export function keywordsOf(prototype: object, field: string | symbol): JsonObject | undefined {
  return Reflect.getMetadata(KEYWORDS, prototype, field) as JsonObject | undefined;
}

/** A JSON Schema pattern has no flags. */
function patternKeywords({ source, flags }: RegExp): JsonObject {
  return flags ? {} : { pattern: source };
}

/** May be left out, but not null. */
export function Optional(): PropertyDecorator {
  return ValidateIf((_body, value) => value !== undefined);
}

/** Left out, it stays as it is. Null clears it. */
export function Clearable(): PropertyDecorator {
  return IsOptional();
}

export function isText(value: unknown, most: number, least = 1): boolean {
  return typeof value === 'string' && value.length >= least && value.length <= most && !value.includes('\0');
}

export function Text(most: number, least = 1): PropertyDecorator {
  return Must(
    `be text of ${least} to ${most} characters, none of them NUL`,
    (value) => isText(value, most, least),
    { minLength: least, maxLength: most },
  );
}

/** Only its length. Whether it compiles depends on the rule that it is for. */
export function Expression(): PropertyDecorator {
  return Text(MAX_EXPRESSION_LENGTH);
}

export function Like(pattern: RegExp, description: string): PropertyDecorator {
  return Must(
    `be ${description}`,
    (value) => typeof value === 'string' && pattern.test(value),
    patternKeywords(pattern),
  );
}

export function ListLike(pattern: RegExp, description: string): PropertyDecorator {
  const isWrong = (item: unknown): boolean => typeof item !== 'string' || !pattern.test(item);
  const faultOf = (value: unknown): string => {
    if (!Array.isArray(value)) return '';
    return value.length > MAX_ITEMS
      ? `, and hold at most ${MAX_ITEMS}`
      : `, which item ${value.findIndex(isWrong) + 1} is not`;
  };
  return Must(
    (value) => `be a list of ${description}${faultOf(value)}`,
    (value) => Array.isArray(value) && value.length <= MAX_ITEMS && !value.some(isWrong),
    { items: { type: 'string', ...patternKeywords(pattern) }, maxItems: MAX_ITEMS },
  );
}

export function OneOf(...choices: string[]): PropertyDecorator {
  return Must(`be one of ${choices.join(', ')}`, (value) => choices.some((choice) => choice === value));
}

export function Flag(): PropertyDecorator {
  return Must('be true or false', (value) => typeof value === 'boolean');
}

export function WholeNumber(least: number, most: number): PropertyDecorator {
  return Must(
    `be a whole number from ${least} to ${most}`,
    (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
    { type: 'integer', minimum: least, maximum: most },
  );
}

export function Time(): PropertyDecorator {
  return Must(
    'be a time with its zone, such as 2030-01-31T12:00:00Z',
    (value) =>
      isRFC3339(value) && isISO8601(value, { strict: true }) && !Number.isNaN(Date.parse(String(value))),
    { format: 'date-time' },
  );
}

export function AnyObject(): PropertyDecorator {
  return Must('be an object', isJsonObject);
}

export function TextMap(): PropertyDecorator {
  return Must(
    'be an object whose values are text',
    (value) =>
      isJsonObject(value) &&
      Object.entries(value).every(([name, member]) => name && typeof member === 'string'),
  );
}

export function HttpUrl(): PropertyDecorator {
  return Must('be a whole http or https URL, without a user or a password', (value) => {
    const url = typeof value === 'string' && value.length <= 4096 ? URL.parse(value) : null;
    return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password;
  });
}
