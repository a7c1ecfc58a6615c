import { NumberInput, SimpleGrid, TagsInput, Textarea, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '#admin-api';
import { announceWarnings, useChange } from '../api/cache.js';
import { useGatewayId } from '../api/catalog.js';
import { api, replyOf } from '../api/client.js';
import { GroupsInput } from '../groups/groups-input.js';
import { changesBetween, type NumberField, useDraft } from '../widgets/draft.js';
import { ExpiryInput } from '../widgets/expiry-input.js';
import { Dialog } from '../widgets/form.js';
import { indented, tryParseObject } from '../widgets/json-text.js';
import { fromLocalInput, toLocalInput } from '../widgets/wording.js';

interface Fields {
  name: string;
  groups: string[];
  attributes: string;
  delegates: string[];
  expiresAt: string;
  calls: NumberField;
  perSeconds: NumberField;
}

interface KeyEditorProps {
  /** Absent for a new key. */
  edited?: Schemas['KeyReply'];
  onIssued: (issued: Schemas['IssuedKeyReply']) => void;
  onClose: () => void;
}

export function KeyEditor({ edited, onIssued, onClose }: KeyEditorProps): ReactNode {
  const gateway = useGatewayId();
  const { values, bind } = useDraft(fieldsOf(edited));
  const save = useChange(
    async () => {
      const body = bodyOf(values);
      if (!edited) {
        const issued = await replyOf(
          api.POST('/api/gateways/{gateway}/keys', { params: { path: { gateway } }, body }),
        );
        onIssued(issued);
        return issued;
      }
      const params = { path: { gateway, id: edited.id } };
      const saved = await replyOf(
        api.PATCH('/api/gateways/{gateway}/keys/{id}', {
          params,
          body: changesBetween(bodyOf(fieldsOf(edited)), body),
        }),
      );
      onClose();
      return saved;
    },
    { onSuccess: announceWarnings, keepsTools: true },
  );

  return (
    <Dialog
      title={edited ? `Edit ${edited.name}` : 'New key'}
      action={edited ? 'Save' : 'Create'}
      change={save}
      onClose={onClose}
    >
      <TextInput label="Name" placeholder="support-agent" required data-autofocus {...bind('name')} />
      <GroupsInput
        label="Groups"
        description="The key sees the tools of these groups, and no others."
        {...bind('groups')}
      />
      <Textarea
        label="Attributes"
        description="Rules read them as caller.attributes."
        placeholder='{ "tenant": "acme" }'
        className="mono-input"
        autosize
        maxRows={8}
        {...bind('attributes')}
      />
      <TagsInput
        label="Delegated attributes"
        description="Its holder may set these for each request, to act for an end user."
        placeholder="userId"
        {...bind('delegates')}
      />
      <SimpleGrid cols={2}>
        <NumberInput
          label="Rate limit (calls)"
          placeholder="No limit"
          min={1}
          allowDecimal={false}
          {...bind('calls')}
        />
        <NumberInput
          label="Per (seconds)"
          min={1}
          allowDecimal={false}
          disabled={values.calls === ''}
          {...bind('perSeconds')}
        />
      </SimpleGrid>
      <ExpiryInput isNew={!edited} {...bind('expiresAt')} />
    </Dialog>
  );
}

function fieldsOf(key: Schemas['KeyReply'] | undefined): Fields {
  const { name = '', groups = [], attributes = {}, delegates = [], expiresAt, rateLimit } = key ?? {};
  return {
    name,
    groups,
    attributes: Object.keys(attributes).length > 0 ? indented(attributes) : '',
    delegates,
    expiresAt: toLocalInput(expiresAt),
    calls: rateLimit?.calls ?? '',
    perSeconds: rateLimit?.perSeconds ?? 60,
  };
}

function bodyOf({ name, groups, delegates, calls, perSeconds, ...fields }: Fields): Schemas['NewKeyBody'] {
  const attributes = tryParseObject(fields.attributes);
  if (!attributes) throw new Error('Attributes must be a JSON object.');
  const rateLimit = calls === '' ? null : { calls: Number(calls), perSeconds: Number(perSeconds) };
  return {
    name: name.trim(),
    groups,
    attributes,
    delegates,
    expiresAt: fromLocalInput(fields.expiresAt),
    rateLimit,
  };
}
