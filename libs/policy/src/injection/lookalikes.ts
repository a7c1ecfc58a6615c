import { type InputSchema, isJsonObject, type Json, type JsonObject } from '#contract';
import { BRANCHES_AND_ITEMS, propertiesOf, reach } from '../schema.js';
import { looseSpellingOf } from './spelling.js';

/**
 * Finds a made-up property that is spelt like a declared one. A guard that reads `amount` does not see `Amount`,
 * which the service may well take for it.
 */
export class Lookalikes {
  private readonly children = new Map<string, Lookalikes | undefined>();
  private readonly spellings = new Map<string, string>();
  private readonly variants: JsonObject[];

  private constructor(
    private readonly root: JsonObject,
    schemas: Json[],
    /** By their schemas, so that a recursive one makes a finite number of these. */
    private readonly made: Map<string, Lookalikes>,
  ) {
    this.variants = reach(schemas, root, BRANCHES_AND_ITEMS);
    for (const name of this.variants.flatMap((variant) => Object.keys(propertiesOf(variant)))) {
      this.children.set(name, undefined);
      this.spellings.set(looseSpellingOf(name), name);
    }
  }

  static of(schema: InputSchema): Lookalikes {
    const root = { ...schema } as JsonObject;
    return new Lookalikes(root, [root], new Map());
  }

  /** What to tell the model, if the value has one. */
  problem(value: Json): string | undefined {
    if (this.children.size === 0) return undefined;
    if (Array.isArray(value)) return value.map((item) => this.problem(item)).find(Boolean);
    if (!isJsonObject(value)) return undefined;

    for (const [key, member] of Object.entries(value)) {
      const problem = this.children.has(key) ? this.childAt(key).problem(member) : this.misspelt(key);
      if (problem) return problem;
    }
    return undefined;
  }

  private misspelt(key: string): string | undefined {
    const meant = this.spellings.get(looseSpellingOf(key));
    return meant && `Write "${meant}" exactly as the schema does, and only once.`;
  }

  private childAt(key: string): Lookalikes {
    let child = this.children.get(key);
    if (child) return child;
    const schemas = this.variants.flatMap((variant) => propertiesOf(variant)[key] ?? []);
    const identity = JSON.stringify(schemas);
    child = this.made.get(identity) ?? new Lookalikes(this.root, schemas, this.made);
    this.made.set(identity, child);
    this.children.set(key, child);
    return child;
  }
}
