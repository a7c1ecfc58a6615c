import type { Schemas } from '#admin-api';

/** The demo's roles have names that no operator could give, so they can be neither edited nor given to a key. */
export function isDemoRole({ name, builtIn }: Schemas['GroupReply']): boolean {
  return !builtIn && name.includes(':');
}
