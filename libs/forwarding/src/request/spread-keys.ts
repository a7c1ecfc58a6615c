import type { HttpParameter, JsonObject } from '#contract';
import { invalidArgument } from '../refusal.js';
import { valueOf } from './styles.js';

/** Many frameworks let `_method` replace the request's method. PHP reads a dot in a name as an underscore. */
export function overridesMethod(name: string): boolean {
  return /^\s*[_.]method\s*(?:\[\d*\])?$/i.test(name);
}

/**
 * The keys of an exploded object are chosen by the model and become names on the wire. They must not pose as
 * a credential or as another argument, which the gateway may have injected.
 */
export function checkSpreadKeys(argument: string, value: JsonObject, taken: readonly string[]): void {
  const reserved = new Set(taken.map((name) => name.toLowerCase()));
  for (const key of Object.keys(value)) {
    const name = key.trim().toLowerCase();
    if (overridesMethod(name) || reserved.has(name) || reserved.has(name.replace(/\[\d*\]$/, ''))) {
      throw invalidArgument(
        argument,
        `may not have the property "${key}", which is set elsewhere in the request`,
      );
    }
  }
}

/** The wire names of the parameters that have a value in this call. */
export function givenNames(
  parameters: HttpParameter[],
  values: JsonObject,
  except?: HttpParameter,
): string[] {
  return parameters
    .filter((parameter) => parameter !== except && (valueOf(values, parameter.argument) ?? null) !== null)
    .map((parameter) => parameter.name);
}
