import { Group, Select, TextInput } from '@mantine/core';
import { useDisclosure, useInputState } from '@mantine/hooks';
import { Layers, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { useChange } from '../api/cache.js';
import { useGatewayId, useGateways } from '../api/catalog.js';
import { api } from '../api/client.js';
import { useOperator } from '../sign-in/operator.js';
import { Dialog } from '../widgets/form.js';
import { IconButton } from '../widgets/icon-button.js';

export function GatewayPicker(): ReactNode {
  const gateway = useGatewayId();
  const navigate = useNavigate();
  const { isAdmin } = useOperator();
  const ids = [...new Set([...(useGateways().data ?? []).map(({ id }) => id), gateway])];
  const [creating, { open, close }] = useDisclosure();
  return (
    <Group gap={4} wrap="nowrap">
      <Select
        aria-label="Gateway"
        leftSection={<Layers size={15} />}
        data={ids}
        value={gateway}
        onChange={(id) => id && void navigate(`/${id}/overview`)}
        searchable={ids.length > 8}
        limit={100}
        flex={1}
      />
      {isAdmin && <IconButton label="New gateway" icon={Plus} onClick={open} />}
      {creating && <NewGateway onClose={close} />}
    </Group>
  );
}

function NewGateway({ onClose }: { onClose: () => void }): ReactNode {
  const [typed, setTyped] = useInputState('');
  const gateway = typed.trim();
  const gateways = useGateways().data;
  const navigate = useNavigate();
  const create = useChange(
    async () => {
      if (gateways?.some(({ id }) => id === gateway))
        throw new Error(`A gateway already has the id "${gateway}".`);
      await api.PUT('/api/gateways/{gateway}', { params: { path: { gateway } }, body: {} });
    },
    {
      onSuccess() {
        onClose();
        void navigate(`/${gateway}/overview`);
      },
    },
  );
  return (
    <Dialog title="New gateway" action="Create" change={create} onClose={onClose}>
      <TextInput
        label="Id"
        description="A gateway has its own tools, keys and calls. The id becomes part of its MCP address."
        value={typed}
        onChange={setTyped}
        required
        data-autofocus
      />
    </Dialog>
  );
}
