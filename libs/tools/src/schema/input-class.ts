import type { plainToInstance, TargetMap } from 'class-transformer';
import { IsDate, validate, ValidateNested, type ValidationError, ValidationTypes } from 'class-validator';
import type { JsonObject } from '#contract';
import type { Class, ParamType } from '../author/decorators.js';
import { Rejection } from '../host/coded-tool.js';
import { Derivation } from './derive.js';
import { disguiseNames, hasInheritedName, restoreNames } from './inherited-names.js';
import { isInputClass, propertiesOf, type Property } from './properties.js';

/** The copy of class-transformer that holds what the class's decorators said. */
export interface Transformer {
  plainToInstance: typeof plainToInstance;
}

const MAX_PROBLEMS = 20;

/** A tool's input class: its schema, and the way from JSON to a valid instance. */
export class InputClass {
  readonly schema: JsonObject;
  readonly inject: Record<string, string>;
  private readonly properties = new Map<Class, Property[]>();
  private readonly targetMaps: TargetMap[] = [];

  constructor(
    private readonly type: Class,
    private readonly transformer: Transformer,
  ) {
    ({ schema: this.schema, inject: this.inject } = new Derivation(type, (owner) => this.read(owner)));
  }

  /** The gateway has checked all that the schema says. This adds the rules that no schema can state. */
  async instantiate(args: Record<string, unknown>): Promise<object> {
    const instance = hasInheritedName(args)
      ? restoreNames(this.convert(disguiseNames(args)))
      : this.convert(args);
    const errors = await validate(instance, { forbidUnknownValues: false });
    if (errors.length === 0) return instance;
    throw new Rejection('INVALID_ARGUMENTS', problemsIn(errors, '').slice(0, MAX_PROBLEMS).join('\n'));
  }

  private convert(args: Record<string, unknown>): object {
    return this.transformer.plainToInstance(this.type, args, { targetMaps: this.targetMaps });
  }

  private read(owner: Class): Property[] {
    const known = this.properties.get(owner);
    if (known) return known;

    const properties = propertiesOf(owner, this.transformer);
    this.properties.set(owner, properties);
    for (const property of properties) this.prepareConversion(property);
    return properties;
  }

  /** A nested class or a date is converted and checked whether or not it has `@Type` and a rule that says so. */
  private prepareConversion({ owner, name, type, rules }: Property): void {
    const target = innermost(type);
    const prototype = owner.prototype as object;
    if (target === Date) {
      if (!rules.some((rule) => rule.name === 'isDate'))
        IsDate({ each: Array.isArray(type) })(prototype, name);
    } else if (isInputClass(target)) {
      if (!rules.some((rule) => rule.type === ValidationTypes.NESTED_VALIDATION))
        ValidateNested()(prototype, name);
    } else return;
    this.targetMaps.push({ target: owner, properties: { [name]: target } });
  }
}

function innermost(type: ParamType | undefined): Class | undefined {
  return Array.isArray(type) ? innermost(type[0]) : type;
}

function problemsIn(errors: ValidationError[], parentPath: string): string[] {
  return errors.flatMap(({ property, constraints = {}, children = [] }) => [
    ...Object.values(constraints).map((message) =>
      message.startsWith(property) ? parentPath + message : `${parentPath}${property}: ${message}`,
    ),
    ...problemsIn(children, `${parentPath}${property}.`),
  ]);
}
