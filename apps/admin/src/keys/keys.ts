import { randomUUID } from 'node:crypto';
import { ConflictException, NotFoundException } from '@nestjs/common';
import { generateKey, hashKey, UUID } from '#contract';
import type { Draft, GatewayEditor, GatewayView, StoredKey } from '#store';
import type { KeyPatch, NewKeyBody, RotationBody } from './key.dto.js';

const DEFAULT_OVERLAP_SECONDS = 3600;

export interface IssuedKey {
  key: Draft<StoredKey>;
  secret: string;
}

export async function requireKey(view: GatewayView, id: string): Promise<StoredKey> {
  const key = UUID.test(id) ? await view.key(id) : null;
  // The path may hold a secret by mistake, so it is not repeated.
  if (!key) throw new NotFoundException('This gateway has no key with that id.');
  return key;
}

/** A key that is given a `hash` has a secret already, and the one that comes back is of no use. */
export async function createKey(
  editor: GatewayEditor,
  body: NewKeyBody,
  { demo = false, id = randomUUID(), hash }: { demo?: boolean; id?: string; hash?: string } = {},
): Promise<IssuedKey> {
  const secret = generateKey();
  const blank: Draft<StoredKey> = {
    id,
    name: body.name,
    hash: hash ?? hashKey(secret),
    previousHash: null,
    previousExpiresAt: null,
    groups: [],
    attributes: {},
    delegates: [],
    rateLimit: null,
    demo,
    createdAt: new Date(),
    expiresAt: null,
    revokedAt: null,
    lastUsedAt: null,
  };
  const key = withTerms(blank, body);
  await editor.saveKey(key);
  await editor.record('key.create', key.id, forTheRecord(body));
  return { key, secret };
}

export async function patchKey(
  editor: GatewayEditor,
  id: string,
  patch: KeyPatch,
): Promise<Draft<StoredKey>> {
  const key = withTerms(await requireUnrevokedKey(editor, id), patch);
  await editor.saveKey(key);
  await editor.record('key.update', key.id, forTheRecord(patch));
  return key;
}

/** The id stays, and with it all that the key owns. A secret from an earlier rotation ends at once. */
export async function rotateKey(
  editor: GatewayEditor,
  id: string,
  { overlapSeconds = DEFAULT_OVERLAP_SECONDS }: RotationBody,
): Promise<IssuedKey> {
  const former = await requireUnrevokedKey(editor, id);
  const secret = generateKey();
  const overlaps = overlapSeconds > 0;
  const key = Object.assign(former, {
    hash: hashKey(secret),
    previousHash: overlaps ? former.hash : null,
    previousExpiresAt: overlaps ? new Date(Date.now() + overlapSeconds * 1000) : null,
  });
  await editor.saveKey(key);
  await editor.record('key.rotate', key.id, { name: key.name, overlapSeconds });
  return { key, secret };
}

export async function revokeKey(editor: GatewayEditor, id: string): Promise<void> {
  const key = await requireKey(editor, id);
  if (key.revokedAt) return;
  key.revokedAt = new Date();
  await editor.saveKey(key);
  await editor.record('key.revoke', key.id, { name: key.name });
}

async function requireUnrevokedKey(view: GatewayView, id: string): Promise<StoredKey> {
  const key = await requireKey(view, id);
  if (key.revokedAt) throw new ConflictException('The key is revoked, which is final. Create another.');
  return key;
}

function withTerms(key: Draft<StoredKey>, { expiresAt, ...terms }: KeyPatch): Draft<StoredKey> {
  if (expiresAt === undefined) return { ...key, ...terms };
  return { ...key, ...terms, expiresAt: expiresAt === null ? null : new Date(expiresAt) };
}

/** An attribute's value may be personal or secret, so only its name is recorded. */
function forTheRecord({ attributes, ...terms }: KeyPatch): object {
  return { ...terms, attributes: attributes && Object.keys(attributes) };
}
