import { Button, Radio, Stack, Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '#admin-api';
import { useChange } from '../api/cache.js';
import { api, replyOf } from '../api/client.js';
import { CodeBlock } from '../widgets/code-block.js';
import { useDraft } from '../widgets/draft.js';
import { ExpiryInput } from '../widgets/expiry-input.js';
import { Dialog, Popup } from '../widgets/form.js';
import { fromLocalInput } from '../widgets/wording.js';

type Role = Schemas['NewTokenBody']['role'];

const ROLES: Record<Role, string> = {
  viewer: 'Looks, and changes nothing.',
  approver: 'Also decides the calls in the inbox.',
  admin: 'Does everything.',
};

export function NewToken({ onClose }: { onClose: () => void }): ReactNode {
  const { values, bind } = useDraft({ name: '', role: 'viewer' as Role, expiresAt: '' });
  const body = {
    ...values,
    name: values.name.trim(),
    expiresAt: fromLocalInput(values.expiresAt) ?? undefined,
  };
  const create = useChange(() => replyOf(api.POST('/api/tokens', { body })), { keepsTools: true });

  if (create.data) {
    return (
      <Popup title={`The token of ${create.data.name}`} onClose={onClose}>
        <Stack>
          <Text>Copy it now. It is not stored, and will not be shown again.</Text>
          <CodeBlock label="Token">{create.data.token}</CodeBlock>
          <Button ml="auto" onClick={onClose}>
            Done
          </Button>
        </Stack>
      </Popup>
    );
  }
  return (
    <Dialog title="New admin token" action="Create" change={create} onClose={onClose}>
      <TextInput
        label="Name"
        description="The audit names its holder by this."
        required
        data-autofocus
        {...bind('name')}
      />
      <Radio.Group label="Role" {...bind('role')}>
        <Stack gap="xs" mt={6}>
          {Object.entries(ROLES).map(([role, description]) => (
            <Radio key={role} value={role} label={role} description={description} />
          ))}
        </Stack>
      </Radio.Group>
      <ExpiryInput isNew {...bind('expiresAt')} />
    </Dialog>
  );
}
