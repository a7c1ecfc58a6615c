import { type ArgumentMetadata, BadRequestException, type PipeTransform, type Type } from '@nestjs/common';
import { plainToInstance } from 'class-transformer';
import { validateSync } from 'class-validator';
import { isJsonObject } from '#contract';
import { AnyObject, Must } from './fields.js';
import { type Problem, PROBLEMS_SHOWN, refuseAny } from './problems.js';

const NESTED = Symbol('nested');

interface Nesting {
  shape: Type<object>;
  /** The field is an object or a list of these. */
  each?: boolean;
  names?: { pattern: RegExp; rule: string };
}

export function Nested(shape: Type<object>, { each = false } = {}): PropertyDecorator {
  return nesting(AnyObject(), { shape, each });
}

export function ListOf(shape: Type<object>): PropertyDecorator {
  return nesting(Must('be a list', Array.isArray), { shape, each: true });
}

export function ByName(shape: Type<object>, pattern: RegExp, rule: string): PropertyDecorator {
  const check = Must('be an object', isJsonObject, { propertyNames: { pattern: pattern.source } });
  return nesting(check, { shape, each: true, names: { pattern, rule } });
}

function nesting(check: PropertyDecorator, members: Nesting): PropertyDecorator {
  return (target, property) => {
    check(target, property);
    Reflect.defineMetadata(NESTED, members, target, property);
  };
}

/**
 * Checks input against its class. Unlike Nest's `ValidationPipe`, it passes a body on untouched: a deep
 * transformation would break long numbers, and drop a key named `constructor`.
 */
export class InputPipe implements PipeTransform {
  transform(value: unknown, { type, metatype, data }: ArgumentMetadata): unknown {
    if (type === 'param' && String(value).includes('\0')) {
      throw new BadRequestException(`The ${data} in the path holds a NUL.`);
    }
    if (!metatype || (type !== 'body' && type !== 'query')) return value;

    const shape = metatype as Type<object>;
    const input: unknown =
      type === 'query' ? plainToInstance(shape, { ...(value as object) }) : (value ?? {});
    refuseAny(problemsOf(shape, input));
    return input;
  }
}

/** A declared field exists on a new instance even when it has no value. */
export function fieldsOf(shape: Type<object>): string[] {
  return Object.keys(new shape());
}

function problemsOf(shape: Type<object>, value: unknown, path: string[] = []): Problem[] {
  if (!isJsonObject(value)) return [{ path, message: `${dotted(path) || 'The body'} must be an object.` }];

  const instance = new shape();
  const fields = Object.keys(instance);
  const unknown = Object.keys(value).filter((name) => !fields.includes(name));
  if (unknown[0] !== undefined) {
    const names = unknown.slice(0, PROBLEMS_SHOWN).map((name) => `"${dotted([...path, name])}"`);
    const message = `Unknown field ${names.join(', ')}. The fields are: ${fields.join(', ')}.`;
    return [{ path: [...path, unknown[0]], message }];
  }

  const failures = validateSync(Object.assign(instance, value), { stopAtFirstError: true });
  const own = failures.map(({ property, constraints = {} }) => ({
    path: [...path, property],
    message: `${dotted([...path, property])} ${Object.values(constraints).join()}.`,
  }));
  const nested = fields.flatMap((field) => {
    const members = Reflect.getMetadata(NESTED, instance, field) as Nesting | undefined;
    const member = value[field];
    if (!members || !member || failures.some(({ property }) => property === field)) return [];
    return problemsWithin(members, member, [...path, field]);
  });
  return [...own, ...nested];
}

function problemsWithin({ shape, each, names }: Nesting, value: {}, path: string[]): Problem[] {
  if (!each) return problemsOf(shape, value, path);
  return Object.entries(value).flatMap(([name, item]) =>
    names && !names.pattern.test(name)
      ? { path: [...path, name], message: `A name in ${dotted(path)} must be ${names.rule}.` }
      : problemsOf(shape, item, [...path, name]),
  );
}

function dotted(path: string[]): string {
  return path.map((name) => name.slice(0, 100)).join('.');
}
