import { Badge, Button, Group, Text } from '@mantine/core';
import { Pencil, Plus, Trash } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Schemas } from '#admin-api';
import { useChange } from '../api/cache.js';
import { useGatewayId, useGroups, useKeys } from '../api/catalog.js';
import { api } from '../api/client.js';
import { useOperator } from '../sign-in/operator.js';
import { type Column, DataTable } from '../widgets/data-table.js';
import { Dialog } from '../widgets/form.js';
import { IconButton } from '../widgets/icon-button.js';
import { Name, Names } from '../widgets/labels.js';
import { Page } from '../widgets/page.js';
import { Loaded } from '../widgets/states.js';
import { counted } from '../widgets/wording.js';
import { isDemoRole } from './demo-groups.js';
import { GroupEditor } from './group-editor.js';

type ToolGroup = Schemas['GroupReply'];
type Task = { kind: 'edit'; group?: ToolGroup } | { kind: 'delete'; group: ToolGroup };

export function GroupsPage(): ReactNode {
  const { isAdmin } = useOperator();
  const keys = useKeys().data ?? [];
  const [task, setTask] = useState<Task>();
  const close = (): void => setTask(undefined);
  const holdersOf = ({ name }: ToolGroup): number =>
    keys.filter(({ status, groups }) => status === 'active' && groups.includes(name)).length;

  const columns: (Column<ToolGroup> | false)[] = [
    {
      title: 'Group',
      width: '26%',
      cell: (group) => (
        <Group gap="xs" wrap="nowrap" mih={28}>
          <Name>{group.name}</Name>
          {group.builtIn && <Badge color="gray">Built in</Badge>}
          {isDemoRole(group) && <Badge color="gray">Demo</Badge>}
        </Group>
      ),
    },
    {
      title: 'Tools',
      cell: ({ name, tools }) =>
        tools ? <Names names={tools} /> : <Text c="dimmed">{describeBuiltIn(name)}</Text>,
    },
    { title: 'Inherits', width: '20%', cell: ({ inherits }) => inherits && <Names names={inherits} /> },
    { title: 'Keys', width: 80, numeric: true, cell: holdersOf },
    isAdmin && {
      title: 'Actions',
      width: 100,
      numeric: true,
      pinned: true,
      cell: (group) =>
        !group.builtIn &&
        !isDemoRole(group) && (
          <Group gap={4} justify="flex-end">
            <IconButton
              label={`Edit ${group.name}`}
              icon={Pencil}
              onClick={() => setTask({ kind: 'edit', group })}
            />
            <IconButton
              label={`Delete ${group.name}`}
              icon={Trash}
              onClick={() => setTask({ kind: 'delete', group })}
            />
          </Group>
        ),
    },
  ];
  const newGroup = isAdmin && (
    <Button leftSection={<Plus size={16} />} onClick={() => setTask({ kind: 'edit' })}>
      New group
    </Button>
  );

  return (
    <Page title="Groups" description="Sets of tools to give to keys." actions={newGroup}>
      <Loaded query={useGroups()}>
        {(groups) => (
          <DataTable
            label="Groups"
            columns={columns}
            rows={groups.toSorted((one, other) => Number(one.builtIn) - Number(other.builtIn))}
            keyOf={({ name }) => name}
          />
        )}
      </Loaded>
      {task?.kind === 'edit' && <GroupEditor edited={task.group} onClose={close} />}
      {task?.kind === 'delete' && (
        <Deletion name={task.group.name} holders={holdersOf(task.group)} onClose={close} />
      )}
    </Page>
  );
}

function describeBuiltIn(name: string): string {
  const [source, kind] = name.split(':');
  return kind ? `Every ${kind} of ${source}` : 'Every tool';
}

function Deletion({
  name,
  holders,
  onClose,
}: {
  name: string;
  holders: number;
  onClose: () => void;
}): ReactNode {
  const params = { path: { gateway: useGatewayId(), name } };
  const remove = useChange(() => api.DELETE('/api/gateways/{gateway}/groups/{name}', { params }), {
    onSuccess: onClose,
    keepsTools: true,
  });
  return (
    <Dialog title={`Delete ${name}?`} action="Delete" dangerous change={remove} onClose={onClose}>
      <Text>
        It is held by {counted(holders, 'key')}. Its holders lose the tools that no other group gives them.
      </Text>
    </Dialog>
  );
}
