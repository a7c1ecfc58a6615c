import { isJsonObject, type Json, type JsonObject } from './json.js';

/** In a listing's `_meta`: the tool may put questions to its client. */
export const ASKS = 'toolgate/asks';

/** How long a question waits for its answer, and a tool that asks may take, unless the tool says otherwise. */
export const DEFAULT_ASKING_MS = 10 * 60_000;
/** For a question and for an answer, as JSON. */
export const MAX_ASKING_BYTES = 2 ** 20;

/** What a client can be asked. Each is the path of one of MCP's client capabilities. */
export const ABILITIES = [
  'elicitation.form',
  'elicitation.url',
  'sampling',
  'sampling.context',
  'sampling.tools',
  'roots',
] as const;
export type Ability = (typeof ABILITIES)[number];

/** From the least severe. */
export const LOG_LEVELS = [
  'debug',
  'info',
  'notice',
  'warning',
  'error',
  'critical',
  'alert',
  'emergency',
] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export interface LogMessage {
  level: LogLevel;
  data: Json;
}

/** The client of a tool that asks. */
export interface AskedClient {
  abilities: Ability[];
  /** Whether it polls a task, and so can still be asked once its request has been answered as pending. */
  tasks: boolean;
}

export interface Question {
  /** No two of a call's open questions have the same. */
  name: string;
  request: { method: string; params: JsonObject };
}

/** What the client sent, as yet unchecked, or why there is nothing. */
export type Answer = { result: Json } | { problem: string; code?: 'TIMEOUT' | 'CANCELLED' | 'DENIED' };

export function abilitiesOf(capabilities: unknown): Ability[] {
  const declares = (ability: Ability): boolean =>
    isJsonObject(
      ability.split('.').reduce((part, name) => (isJsonObject(part) ? part[name] : undefined), capabilities),
    );
  // Before there were modes, the bare capability meant forms.
  const bare = isJsonObject(capabilities) && isJsonObject(capabilities.elicitation);
  return ABILITIES.filter(
    (ability) =>
      declares(ability) || (ability === 'elicitation.form' && bare && !declares('elicitation.url')),
  );
}
