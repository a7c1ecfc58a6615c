import { isDeepStrictEqual } from 'node:util';
import { BadRequestException, ConflictException } from '@nestjs/common';
import { DEFAULT_GATEWAY, NAME, NAME_RULE } from '#contract';
import { checkOAuth } from '#policy';
import type { CatalogTransaction, GatewayEditor, StoredGateway } from '#store';
import type { GatewayBody } from './gateway.dto.js';

export async function putGateway(
  transaction: CatalogTransaction,
  id: string,
  body: GatewayBody,
): Promise<StoredGateway> {
  if (!NAME.test(id)) throw new BadRequestException(`A gateway's id must be ${NAME_RULE}.`);
  if (body.oauth) checkOAuth(body.oauth);

  const created = await transaction.ensureGateway(id);
  const editor = await transaction.edit(id);
  const { name, version, description, listing, oauth } = editor.gateway;
  const before = { name, version, description, listing, oauth };
  const after = Object.assign({ ...before }, body);
  if (created || !isDeepStrictEqual(before, after)) {
    await editor.saveGateway(after);
    await editor.record(created ? 'gateway.create' : 'gateway.update', id, body);
  }
  return editor.gateway;
}

export async function deleteGateway(editor: GatewayEditor): Promise<void> {
  const { id } = editor.gateway;
  if (id === DEFAULT_GATEWAY) throw new ConflictException(`The gateway "${id}" always exists.`);
  await editor.deleteGateway();
  await editor.record('gateway.delete', id);
}
