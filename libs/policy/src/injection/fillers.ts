import type { HttpOperation, Injected, InputSchema, Json, JsonObject } from '#contract';
import { BRANCHES, propertiesOf, reach } from '../schema.js';
import type { Place } from './places.js';
import { looseSpellingOf } from './spelling.js';

/** Tells an injected parameter from one of the model's, by any name under which a service may write it. */
export function compileFillers(
  visible: InputSchema,
  operation: HttpOperation | undefined,
  rules: { name: string; places: Place[] }[],
): Injected['fillerOf'] {
  const root = { ...visible } as JsonObject;
  const spellingsOf = (argument: string): string[] =>
    [
      argument,
      ...(operation?.parameters ?? []).flatMap((one) => (one.argument === argument ? one.name : [])),
    ].map(looseSpellingOf);
  const membersOf = (schema: Json): string[] =>
    reach([schema], root, BRANCHES).flatMap((variant) =>
      Object.keys(propertiesOf(variant)).map(looseSpellingOf),
    );

  const fillers = new Map<string, 'gateway' | 'model'>();
  for (const [argument, schema] of Object.entries(visible.properties)) {
    // An object's members travel as `page[size]`, or as `size` alone.
    for (const parent of ['', ...spellingsOf(argument)]) {
      for (const member of ['', ...membersOf(schema)]) fillers.set(parent + member, 'model');
    }
  }

  const places = rules.flatMap((rule) => rule.places);
  // A parameter that holds an injected value among the model's own belongs to neither.
  for (const { name = '', types } of places.flatMap(({ steps }) => steps)) {
    if (types.length > 0 && !types.includes('object') && !types.includes('array')) continue;
    for (const spelling of spellingsOf(name)) fillers.delete(spelling);
  }
  for (const { name } of rules) fillers.set(looseSpellingOf(name), 'gateway');
  for (const {
    steps: [first, ...rest],
  } of places) {
    const members = rest.map(({ spelling }) => spelling).join('');
    for (const spelling of spellingsOf(first?.name ?? '')) fillers.set(spelling + members, 'gateway');
  }
  return (name) => fillers.get(looseSpellingOf(name));
}
