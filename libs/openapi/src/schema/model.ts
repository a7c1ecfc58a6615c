import type { Json, JsonObject } from '#contract';

/** Schemas, as the document writes them, that all apply to one value. They are read only when needed. */
export type Sources = readonly Json[];

/** What a value must look like, with references followed and `allOf` merged. Equal shapes are one object. */
export interface Shape {
  /** The name of the component that it came from. */
  name?: string;
  /** Without `null`. Empty means any type. */
  types: string[];
  /** The keywords that hold no other schema. */
  constraints: JsonObject;
  /** About the length of `constraints` as JSON. */
  weight: number;
  isFile: boolean;
  /** Subtypes add properties that this shape does not list. */
  hasSubtypes: boolean;
  properties: Map<string, Sources>;
  required: string[];
  additionalProperties?: boolean | Sources;
  items?: Sources;
  prefixItems: Sources[];
  /** A value matches at least one branch of each choice. */
  choices: Sources[][];
}

/** A shape as it is used in one place. */
export interface Schema {
  shape: Shape;
  description: string;
  default?: Json;
  nullable: boolean;
  readOnly: boolean;
  /** It is text that stands for bytes. The format `byte` does not count, since generators give it to raw ones too. */
  isBase64: boolean;
  /** It was written as `oneOf` or `anyOf`, even if only one branch is left. */
  isChoice: boolean;
}
