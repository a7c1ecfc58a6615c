import { isJsonObject, type Json, type JsonObject } from '#contract';
import { DocumentError, OperationError } from './errors.js';
import { quote } from './prose.js';
import { objectOf, textOf } from './values.js';

const MAX_WARNINGS = 200;
const MAX_REFERENCE_HOPS = 32;
/**
 * References let a small document describe an enormous catalog. Work is counted in about the characters
 * it produces, and may reach this floor plus a multiple of the document's own size.
 */
const WORK_FLOOR = 64_000_000;
const WORK_PER_CHARACTER = 8;

/** springfox's operation ids, springdoc's default server, and the default tags of both. */
const JAVA_GENERATOR = /Using(?:GET|POST|PUT|DELETE)|Generated server url|\w-controller"/;

/** A parsed document: its references, what was noticed in it, and how much work it may still cause. */
export class ApiDocument {
  /** 2, 3, 3.1 or 3.2. */
  readonly version: number;
  readonly isSwagger: boolean;
  readonly isFromJava: boolean;
  readonly allowedWork: number;
  private readonly noticed = new Set<string>();
  private readonly targets = new Map<string, Json | undefined>();
  private identified: Map<string, JsonObject> | undefined;
  private remainingWork: number;

  constructor(
    readonly root: JsonObject,
    text: string,
  ) {
    const version = textOf(root.openapi ?? root.swagger).trim();
    if (!/^[23](?:\.|$)/.test(version)) {
      throw new DocumentError(`Version ${quote(version)} is not supported. Use Swagger 2.0 or OpenAPI 3.`);
    }
    this.version = Number.parseFloat(version);
    this.isSwagger = this.version < 3;
    this.isFromJava = JAVA_GENERATOR.test(text);
    this.allowedWork = WORK_FLOOR + WORK_PER_CHARACTER * text.length;
    this.remainingWork = this.allowedWork;
  }

  get warnings(): string[] {
    const warnings = [...this.noticed];
    const omitted = warnings.splice(MAX_WARNINGS).length;
    return omitted ? [...warnings, `${omitted} more warnings are not shown.`] : warnings;
  }

  warn(message: string): void {
    this.noticed.add(message);
  }

  spend(work: number): void {
    this.remainingWork -= work;
    if (this.remainingWork < 0) {
      throw new DocumentError('The references in the document expand too far. Import it in smaller parts.');
    }
  }

  /** What a `$ref` names in this document. Nothing outside it is ever read. */
  lookUp(reference: string): Json | undefined {
    if (!this.targets.has(reference)) {
      this.targets.set(reference, this.find(reference) ?? this.find(percentDecoded(reference)));
    }
    return this.targets.get(reference);
  }

  /** Follows references to a path item, parameter, body or response. Members beside a `$ref` win. */
  follow(value: Json | undefined): JsonObject {
    let current = objectOf(value);
    for (let hops = 0; typeof current.$ref === 'string'; hops++) {
      const { $ref: reference, ...siblings } = current;
      const target = this.lookUp(reference);
      if (!isJsonObject(target)) throw new OperationError(describeUnresolved(reference));
      if (hops === MAX_REFERENCE_HOPS)
        throw new OperationError(`The reference ${quote(reference)} is circular.`);
      current = Object.keys(siblings).length > 0 ? { ...target, ...siblings } : target;
    }
    return current;
  }

  private find(reference: string): Json | undefined {
    const self = textOf(this.root.$self);
    const local = self && reference.startsWith(`${self}#`) ? reference.slice(self.length) : reference;
    const pointed = local.startsWith('#/') ? walk(this.root, local.slice(2).split('/')) : undefined;
    // springfox leaves a slash in a model's name unescaped, and sometimes gives the name alone.
    return (
      pointed ?? this.schemasByName().get(local.replace(/^#\/(?:definitions|components\/schemas)\//, ''))
    );
  }

  private schemasByName(): Map<string, JsonObject> {
    if (this.identified) return this.identified;
    this.identified = new Map();
    const schemas = {
      ...objectOf(this.root.definitions),
      ...objectOf(objectOf(this.root.components).schemas),
    };
    for (const [name, schema] of Object.entries(schemas)) {
      if (!isJsonObject(schema)) continue;
      this.identified.set(name, schema);
      if (typeof schema.$id === 'string') this.identified.set(schema.$id, schema);
      if (typeof schema.$anchor === 'string') this.identified.set(`#${schema.$anchor}`, schema);
    }
    return this.identified;
  }
}

export function describeUnresolved(reference: string): string {
  return reference.startsWith('#')
    ? `The reference ${quote(reference)} leads nowhere.`
    : `The reference ${quote(reference)} is outside the document, and is never fetched.`;
}

function walk(root: Json, segments: string[]): Json | undefined {
  let current: Json | undefined = root;
  for (const segment of segments) {
    const key = segment.replaceAll('~1', '/').replaceAll('~0', '~');
    if (Array.isArray(current)) current = current[Number(key)];
    else if (isJsonObject(current) && Object.hasOwn(current, key)) current = current[key];
    else return undefined;
  }
  return current;
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
