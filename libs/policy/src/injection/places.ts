import type { HttpOperation, Json, JsonObject, ToolDefinition } from '#contract';
import { BRANCHES, BRANCHES_AND_ITEMS, propertiesOf, reach, typesOf } from '../schema.js';
import { looseSpellingOf, spellingOf } from './spelling.js';

/** One property on the way to an injected value. */
export interface Step {
  /** Absent when it stands for every property of its object. */
  name?: string;
  /** The JSON types that the schema allows for it. An array on the way stands for each of its items. */
  types: Json[];
  /** The properties that the schema declares beside it, which are never taken for another spelling of it. */
  declared: ReadonlySet<string>;
}

/** Somewhere in the arguments that an injected value goes. */
export interface Place {
  steps: (Step & {
    spelling: string;
    /** Of the rest of the path as one name, as in a form's `customer[id]`. */
    flatSpelling: string;
  })[];
  /**
   * `declared`: the schema has it. `implied`: the rule's own path leads into a free-form object.
   * `watched`: nothing is put there, but if the model sends it anyway, it is overwritten.
   */
  kind: 'declared' | 'implied' | 'watched';
}

const NONE: ReadonlySet<string> = new Set();

/** Finds every place through which the model could set an argument of one tool. */
export class Places {
  private readonly root: JsonObject;
  private readonly wireNames: (readonly [wire: string, argument: string])[];

  constructor(
    private readonly definition: ToolDefinition,
    private readonly operation: HttpOperation | undefined,
  ) {
    this.root = { ...definition.inputSchema } as JsonObject;
    this.wireNames = [
      ...Object.entries(definition.aliases ?? {}),
      ...(operation?.parameters ?? []).map(({ name, argument }) => [name, argument] as const),
    ];
  }

  /** A rule of the tool's own may add an argument where the tool takes any. */
  ofArgument(name: string, own: boolean): Place[] {
    const inContainers = this.containers().flatMap((key) =>
      this.search(this.schemasOf(key), [this.topLevel(key)], name, false),
    );
    const mayAdd = own && Boolean(this.definition.inputSchema.additionalProperties);
    const direct = this.search([this.root], [], name, true, mayAdd);
    return [...direct, ...inContainers, ...this.inFormFields(name)];
  }

  /** The header parameters that an injected header takes the place of. */
  ofHeader(name: string): Place[] {
    return (this.operation?.parameters ?? [])
      .filter((parameter) => parameter.in === 'header' && spellingOf(parameter.name) === spellingOf(name))
      .map(({ argument }) => placeAt([this.topLevel(argument)], 'declared'));
  }

  private search(schemas: Json[], parents: Step[], rest: string, named: boolean, mayAdd = false): Place[] {
    const variants = reach(schemas, this.root, BRANCHES_AND_ITEMS);
    const declared = new Set(variants.flatMap((variant) => Object.keys(propertiesOf(variant))));
    const schemasOf = (key: string): Json[] =>
      variants.flatMap((variant) => propertiesOf(variant)[key] ?? []);
    const stepTo = (key: string): Step => ({ name: key, types: this.typesAt(schemasOf(key)), declared });
    const keysSpelt = (text: string): string[] => {
      const same = (other: string): boolean => spellingOf(other) === spellingOf(text);
      const viaWire =
        parents.length === 0 ? this.wireNames.filter(([wire]) => same(wire)).map(([, key]) => key) : [];
      return [...declared].filter((key) => same(key) || viaWire.includes(key));
    };

    const places = keysSpelt(rest).map((key) => placeAt([...parents, stepTo(key)], 'declared'));
    for (const { index } of rest.matchAll(/\./g)) {
      for (const key of keysSpelt(rest.slice(0, index))) {
        places.push(...this.search(schemasOf(key), [...parents, stepTo(key)], rest.slice(index + 1), named));
      }
    }
    if (places.length > 0) return places;

    const implied = parents.length === 0 ? mayAdd : named && isFreeForm(variants);
    const steps = rest
      .split('.')
      .map((name, index) => ({ name, types: [], declared: index === 0 ? declared : NONE }));
    return [placeAt([...parents, ...steps], implied ? 'implied' : 'watched')];
  }

  /** Arguments whose own properties reach the service as if they were top-level ones. */
  private containers(): string[] {
    const spread = (this.operation?.parameters ?? []).filter(
      ({ in: location, explode, style }) =>
        location === 'querystring' || (explode && (style === 'form' || style === 'cookie')),
    );
    const body = this.operation?.body?.argument;
    return [...spread.map(({ argument }) => argument), ...(body ? [body] : [])];
  }

  /** A form spreads an object in any of its fields, so that object's keys become fields too. */
  private inFormFields(name: string): Place[] {
    const { encoding, fields = {}, argument } = this.operation?.body ?? {};
    const styled = Object.values(fields).some(
      ({ style, explode }) => style !== undefined || explode !== undefined,
    );
    if (encoding !== 'form' && !styled) return [];
    const steps = [
      { types: [], declared: NONE },
      { name, types: [], declared: NONE },
    ];
    return [placeAt(argument ? [this.topLevel(argument), ...steps] : steps, 'watched')];
  }

  private topLevel(name: string): Step {
    const declared = new Set(Object.keys(this.definition.inputSchema.properties));
    return { name, types: this.typesAt(this.schemasOf(name)), declared };
  }

  private typesAt(schemas: Json[]): Json[] {
    return reach(schemas, this.root, BRANCHES).flatMap(typesOf);
  }

  private schemasOf(argument: string): Json[] {
    return [this.definition.inputSchema.properties[argument] ?? {}];
  }
}

function placeAt(steps: Step[], kind: Place['kind']): Place {
  const spellings = steps.map(({ name = '' }) => looseSpellingOf(name));
  return {
    kind,
    steps: steps.map((step, index) => ({
      ...step,
      spelling: spellings[index] ?? '',
      flatSpelling: spellings.slice(index).join(''),
    })),
  };
}

function isFreeForm(variants: JsonObject[]): boolean {
  const types = variants.flatMap(typesOf);
  if (types.length > 0 && !types.includes('object')) return false;
  if (variants.some((variant) => variant.additionalProperties === false)) return false;
  return (
    variants.some((variant) => variant.additionalProperties) ||
    variants.every((variant) => Object.keys(propertiesOf(variant)).length === 0)
  );
}
