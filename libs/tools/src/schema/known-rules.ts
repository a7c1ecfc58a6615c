import { getMetadataStorage } from 'class-validator';
import type { Class } from '../author/decorators.js';

const storage = getMetadataStorage();
const findRules = storage.getTargetValidationMetadatas.bind(storage);
const addRule = storage.addValidationMetadata.bind(storage);

const inputClasses = new WeakSet<object>();
let known = new WeakMap<object, ReturnType<typeof findRules>>();

/**
 * For each object that it checks, class-validator looks for inherited rules among every class of the process. It has
 * no cache and no place for one, so its storage is given one here. A new rule, on whichever class, empties it.
 */
export function rememberRulesOf(type: Class): void {
  inputClasses.add(type);
}

storage.getTargetValidationMetadatas = (type, schema, always, strictGroups, groups) => {
  if (!inputClasses.has(type) || always || strictGroups || groups)
    return findRules(type, schema, always, strictGroups, groups);
  let rules = known.get(type);
  if (!rules) known.set(type, (rules = findRules(type, schema, false, false)));
  return rules;
};

storage.addValidationMetadata = (rule) => {
  known = new WeakMap();
  addRule(rule);
};
