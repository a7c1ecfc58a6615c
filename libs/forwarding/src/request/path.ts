import type { HttpParameter, JsonObject } from '#contract';
import { invalidArgument, Refusal } from '../refusal.js';
import { escapeComponent, escapeLiteral, escapeReservedPath } from './escaping.js';
import { textOf, valueOf, writeText } from './styles.js';

type Writer = (values: JsonObject) => string;

/** `.` or `..` between separators, which a proxy or a servlet container may find after unescaping. */
const DOT_SEGMENT = /(?:^|%2F|%5C)(?:\.|%2E){1,2}(?:$|;|%2F|%5C|%3B)/i;

/** Fills a template in such a way that the result has the template's segments, and others only for `{*name}`. */
export function compilePath(template: string, parameters: HttpParameter[]): Writer {
  const segments = template.replace(/^\//, '').split('/');
  const writers = segments.map((segment) => {
    const spanning = parameters.find(({ name }) => segment === `{*${name}}`);
    return spanning ? compileSpan(spanning) : compileSegment(segment, parameters);
  });
  return (values) => {
    let path = '';
    for (const write of writers) path += write(values);
    return path || '/';
  };
}

/** Text in which each `{name}` is replaced by its escaped argument. */
export function compileTemplate(template: string, parameters: HttpParameter[]): Writer {
  const writers = template.split(/\{([^{}]+)\}/).flatMap((piece, index): Writer[] => {
    if (index % 2 === 1) return [compilePlaceholder(piece, parameters)];
    const literal = escapeLiteral(piece);
    return literal ? [() => literal] : [];
  });
  return (values) => {
    let text = '';
    for (const write of writers) text += write(values);
    return text;
  };
}

/** The segment with the slash before it. */
function compileSegment(segment: string, parameters: HttpParameter[]): Writer {
  const write = compileTemplate(segment, parameters);
  const parameter = parameters.find(({ name }) => segment.includes(`{${name}}`));
  if (parameter) return (values) => `/${checked(write(values), parameter)}`;
  return (values) => `/${write(values)}`;
}

/** Any number of segments, each with the slash before it. Spring's own value for them starts with a slash. */
function compileSpan(parameter: HttpParameter): Writer {
  return (values) => {
    const value = valueOf(values, parameter.argument) ?? null;
    const text = (Array.isArray(value) ? value.map(textOf).join('/') : textOf(value)).replace(/^\//, '');
    if (/^\/|\/\//.test(text))
      throw invalidArgument(parameter.argument, 'may not have an empty path segment');
    const segments = text === '' ? [] : text.split('/');
    return segments.map((segment) => `/${checked(escapeComponent(segment), parameter)}`).join('');
  };
}

function checked(segment: string, { argument }: HttpParameter): string {
  if (DOT_SEGMENT.test(segment))
    throw invalidArgument(argument, 'may not have "." or ".." as a path segment');
  return segment;
}

function compilePlaceholder(name: string, parameters: HttpParameter[]): Writer {
  const parameter = parameters.find((candidate) => candidate.name === name);
  const escape = parameter?.allowReserved ? escapeReservedPath : escapeComponent;

  return (values) => {
    if (!parameter)
      throw new Refusal('EXECUTION_ERROR', `The tool has no parameter for {${name}} in its path.`);
    const value = valueOf(values, parameter.argument) ?? null;
    if (value === null) throw invalidArgument(parameter.argument, 'is required');
    const text = writeText(name, value, parameter, escape);
    if (text === '') throw invalidArgument(parameter.argument, 'may not be empty');
    return text;
  };
}
