import { OperationError } from '../document/errors.js';
import { quote } from '../document/prose.js';
import type { Declaration, Reading } from './declarations.js';
import { withholds } from './parameter-readings.js';

const MAX_PATH_LENGTH = 4000;
/** A variable, whose regular expression may itself hold one level of braces. */
const VARIABLE = /\{((?:[^{}]|\{[^{}]*\})*)\}/g;
const PLAIN_VARIABLE = /\{[^{}]*\}/g;
/** `..` in any spelling that a proxy or a servlet container resolves. */
const PARENT_SEGMENT = /(?:^|[/\\]|%2F|%5C)(?:\.|%2E){2}(?:$|[/\\;]|%2F|%5C|%3B)/i;

export interface PathTemplate {
  /** With each variable as `{name}` or `{*name}`. It may end in a fixed query, or in a fragment that is not sent. */
  path: string;
  /** The variables that path parameters fill. */
  variables: string[];
  /** Those that stand for any number of segments. */
  spanning: string[];
  /** Those that were made for Spring's `*` and `**`, which have no name. */
  wildcards: string[];
}

export function readPathTemplate(reading: Reading, declarations: Declaration[]): PathTemplate {
  const written = reading.route.path.trim();
  if (written.length > MAX_PATH_LENGTH) throw new OperationError('The path is too long.');
  if (/[\p{Cc}\p{Cs}]/u.test(written)) throw new OperationError('The path holds a control character.');
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(written)) throw new OperationError('The path is a whole URL.');

  const namesIn = (place: string): Set<string> =>
    new Set(declarations.filter(({ location }) => location === place).map(({ name }) => name));
  const [inPath, inQuery] = [namesIn('path'), namesIn('query')];
  const spanning: string[] = [];
  const plain = written.replace(VARIABLE, (_, inside: string) => {
    // springfox can append the query parameters as `{?page,size}`. They are declared as well.
    if (/^[?&]/.test(inside)) return '';
    const name = variableName(inside, inPath);
    if (inside.startsWith('*')) spanning.push(name);
    return `{${name}}`;
  });
  if (/[{}]/.test(plain.replace(PLAIN_VARIABLE, '')))
    throw new OperationError('The path has an unmatched brace.');

  const [, segments = '', query = '', fragment = ''] = /^([^?#]*)(?:\?([^#]*))?(.*)$/s.exec(plain) ?? [];
  if (PARENT_SEGMENT.test(segments)) throw new OperationError('The path leaves the base URL through "..".');
  const pairs = query.split('&').filter((pair) => {
    const [name = '', value = ''] = pair.split('=');
    return pair !== '' && !(value.startsWith('{') && withholds(reading, { name, location: 'query' }));
  });
  const fixedQuery = pairs.length > 0 ? `?${pairs.join('&')}` : '';
  const queryVariables = variablesIn(fixedQuery).filter((name) => inPath.has(name) || !inQuery.has(name));
  const variables = [...new Set([...variablesIn(segments), ...queryVariables])];

  const taken = new Set([...variables, ...declarations.map(({ name }) => name)]);
  const route = nameWildcards(segments.replace(/^\//, '').split('/'), spanning, taken);
  return {
    ...route,
    path: route.path + fixedQuery + fragment,
    variables: [...variables, ...route.wildcards],
  };
}

/** Makes a variable of each of Spring's wildcards: `*` and `*.do` for one segment, and `**` for any number. */
function nameWildcards(
  segments: string[],
  starred: string[],
  taken: Set<string>,
): Omit<PathTemplate, 'variables'> {
  const wildcards: string[] = [];
  const invent = (word: string): string => {
    let name = word;
    for (let number = wildcards.length + 1; taken.has(name); number++) name = word + Math.max(number, 2);
    taken.add(name);
    wildcards.push(name);
    return name;
  };

  const spanning: string[] = [];
  const named = segments.map((segment) => {
    const name = segment === '**' ? invent('subpath') : starred.find((one) => segment === `{${one}}`);
    if (name === undefined) return segment.replace(/^\*(?=(?:\.\w+)?$)/, () => `{${invent('segment')}}`);
    spanning.push(name);
    return `{*${name}}`;
  });
  return { path: `/${named.join('/')}`, spanning, wildcards };
}

/** A declared name is trusted over any reading of the braces, such as Spring's `{id:\d+}` and `{*rest}`. */
function variableName(inside: string, declared: Set<string>): string {
  const name = declared.has(inside) ? inside : inside.replace(/^[*+]|[:=].*$|[*+?]$/gs, '').trim();
  if (!name) throw new OperationError('The path has a variable with no name.');
  if (/[/?#&{]/.test(name)) throw new OperationError(`${quote(name)} cannot be the name of a path variable.`);
  return name;
}

function variablesIn(template: string): string[] {
  return (template.match(PLAIN_VARIABLE) ?? []).map((variable) => variable.slice(1, -1));
}
