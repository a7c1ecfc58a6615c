import { BadRequestException, ConflictException } from '@nestjs/common';
import type { CatalogTransaction, GatewayEditor, StoredKey } from '#store';
import { listGroups } from '../groups/groups.js';
import { NewKeyBody } from '../keys/key.dto.js';
import { createKey, patchKey, revokeKey } from '../keys/keys.js';
import type { KeyEntry } from './configuration.dto.js';
import { asFields, partFor } from './fields.js';
import { hashOf, matchKeys } from './key-matches.js';
import type { Progress } from './progress.js';
import { KEY_DEFAULTS, keyTerms } from './state.js';

export class KeyApplier {
  constructor(
    private readonly transaction: CatalogTransaction,
    private readonly editor: GatewayEditor,
    private readonly progress: Progress,
  ) {}

  async apply(entries: KeyEntry[], keys: StoredKey[]): Promise<void> {
    const { editor, progress } = this;
    const matches = matchKeys(entries, keys);
    const groups = new Set((await listGroups(editor)).map(({ name }) => name));
    const seen = new Set<string>();

    for (const [position, entry] of entries.entries()) {
      const key = matches[position];
      await progress.attempt(['keys', String(position)], entry, () => {
        if (entry.secret && entry.hash)
          throw new BadRequestException('hash: give a key its secret or its hash, not both.');
        const marks = [key?.id, entry.id ?? hashOf(entry) ?? `name ${entry.name}`].filter(
          (mark) => mark !== undefined,
        );
        if (marks.some((mark) => seen.has(mark)))
          throw new ConflictException(`The key "${entry.name}" is listed twice.`);
        for (const mark of marks) seen.add(mark);
        return key ? this.update(key, entry) : this.create(entry);
      });
      const unknown = entry.revoked ? [] : entry.groups.filter((group) => !groups.has(group));
      for (const group of unknown) progress.warn('key', entry.name, `There is no group "${group}" yet.`);
    }

    const listed = new Set(matches);
    for (const key of keys) {
      if (!listed.has(key) && !key.revokedAt && progress.removes('key', key.name))
        await revokeKey(editor, key.id);
    }
  }

  private async create(entry: KeyEntry): Promise<void> {
    const identity = { id: entry.id?.toLowerCase(), hash: hashOf(entry) };
    if (await this.transaction.isKeyTaken(identity.id, identity.hash)) {
      throw new ConflictException(
        `The id or the secret of "${entry.name}" is that of another key, perhaps in another gateway.`,
      );
    }
    const { key, secret } = await createKey(this.editor, termsOf(entry), identity);
    if (entry.revoked) await revokeKey(this.editor, key.id);
    else if (!identity.hash) {
      this.progress.report.keys.push({
        gateway: this.progress.gateway,
        id: key.id,
        name: key.name,
        key: secret,
      });
    }
  }

  private async update(key: StoredKey, entry: KeyEntry): Promise<void> {
    const { editor, progress } = this;
    if (entry.revoked) return revokeKey(editor, key.id);
    if (key.revokedAt) {
      return progress.warn(
        'key',
        entry.name,
        'It is revoked, which is final. For a new key, use a new name and secret.',
      );
    }
    // The configuration may be older than a rotation, and its secret the one that leaked.
    if ((hashOf(entry) ?? key.hash) !== key.hash) {
      progress.warn(
        'key',
        entry.name,
        'It keeps its secret, which is not the one given here. Only a rotation changes it.',
      );
    }
    const patch = progress.patchFor('key', entry.name, keyTerms(key), asFields(termsOf(entry)), KEY_DEFAULTS);
    if (Object.keys(patch).length > 0) await patchKey(editor, key.id, patch);
  }
}

function termsOf(entry: KeyEntry): NewKeyBody {
  const { name, groups, expiresAt } = entry;
  const terms = partFor(NewKeyBody, entry);
  return { ...terms, name, groups, ...(expiresAt && { expiresAt: new Date(expiresAt).toISOString() }) };
}
