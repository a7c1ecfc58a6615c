import { hashKey } from '#contract';
import type { StoredKey } from '#store';
import type { KeyEntry } from './configuration.dto.js';

type KnownKey = Pick<StoredKey, 'id' | 'name' | 'hash' | 'previousHash' | 'revokedAt'>;

export function hashOf({ secret, hash }: KeyEntry): string | undefined {
  return secret ? hashKey(secret) : hash;
}

/**
 * The key that each entry speaks of: by id, then by secret, then by name. A revoked key still answers to its
 * name, because an entry that matched nothing would be made anew, perhaps with a secret that has leaked.
 */
export function matchKeys<Key extends KnownKey>(entries: KeyEntry[], keys: Key[]): (Key | undefined)[] {
  const byId = new Map(keys.map((key) => [key.id, key]));
  const byHash = new Map(
    keys.flatMap((key) => [key.hash, key.previousHash].map((hash) => [hash, key] as const)),
  );
  const exact = entries.map(
    (entry) => byId.get(entry.id?.toLowerCase() ?? '') ?? byHash.get(hashOf(entry) ?? ''),
  );

  const claimed = new Set(exact);
  const unclaimed = new Map<string, Key[]>();
  for (const key of keys.filter((candidate) => !claimed.has(candidate))) {
    const namesakes = unclaimed.get(key.name);
    if (namesakes) namesakes.push(key);
    else unclaimed.set(key.name, [key]);
  }

  return entries.map(({ name, revoked = false }, position) => {
    if (exact[position]) return exact[position];
    const namesakes = unclaimed.get(name) ?? [];
    const alike = namesakes.findIndex(({ revokedAt }) => (revokedAt !== null) === revoked);
    return namesakes.splice(Math.max(alike, 0), 1)[0];
  });
}
