import { ActionIcon, Button, Checkbox, Group, Menu, Stack, Text } from '@mantine/core';
import { Ellipsis, KeyRound, Plus, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Schemas } from '#admin-api';
import { useKeys } from '../api/catalog.js';
import { useOperator } from '../sign-in/operator.js';
import { type Column, DataTable } from '../widgets/data-table.js';
import { matchesWords, SearchInput, useFilters } from '../widgets/filters.js';
import { Name, Names, StateBadge, When } from '../widgets/labels.js';
import { useOpenPage } from '../widgets/links.js';
import { Page } from '../widgets/page.js';
import { Empty, Loaded } from '../widgets/states.js';
import { compact, period } from '../widgets/wording.js';
import { KeyDialog, type KeyTask } from './key-dialogs.js';

type Key = Schemas['KeyReply'];

export function KeysPage(): ReactNode {
  const query = useKeys();
  const [task, setTask] = useState<KeyTask>();
  const newKey = useOperator().isAdmin && (
    <Button leftSection={<Plus size={16} />} onClick={() => setTask({ kind: 'create' })}>
      New key
    </Button>
  );
  return (
    <Page
      title="Keys"
      description="Each agent calls with a key, whose groups decide what it sees."
      actions={!!query.data?.length && newKey}
    >
      <Loaded query={query}>
        {(keys) =>
          keys.length > 0 ? (
            <KeyList keys={keys} onTask={setTask} />
          ) : (
            <Empty icon={KeyRound} title="No keys yet" action={newKey}>
              A new key comes with a configuration to paste into Claude Code, Cursor, VS Code or Spring AI.
            </Empty>
          )
        }
      </Loaded>
      {task && <KeyDialog task={task} onChange={setTask} />}
    </Page>
  );
}

function KeyList({ keys, onTask }: { keys: Key[]; onTask: (task: KeyTask) => void }): ReactNode {
  const [{ search, revoked }, setFilters] = useFilters<'search' | 'revoked'>();
  const rows = keys
    .filter(
      ({ status, name, id, groups }) =>
        (revoked || status !== 'revoked') && matchesWords(search, name, id, ...groups),
    )
    .reverse();
  const columns: Column<Key>[] = [
    {
      title: 'Key and groups',
      cell: ({ name, groups }) => (
        <Stack gap={4}>
          <Name>{name}</Name>
          <Names names={groups} />
        </Stack>
      ),
    },
    { title: 'Status', width: 104, cell: ({ status }) => <StateBadge state={status} /> },
    {
      title: 'Rate limit',
      width: 140,
      cell: ({ rateLimit }) => (
        <Text c="dimmed">
          {rateLimit ? `${compact(rateLimit.calls)} in ${period(rateLimit.perSeconds)}` : 'none'}
        </Text>
      ),
    },
    { title: 'Last used', width: 136, cell: ({ lastUsedAt }) => <When time={lastUsedAt} /> },
    { title: 'Expires', width: 130, cell: ({ expiresAt }) => <When time={expiresAt} /> },
    {
      title: 'Actions',
      width: 150,
      numeric: true,
      pinned: true,
      cell: (key) => <Actions subject={key} onTask={onTask} />,
    },
  ];
  return (
    <>
      <Group>
        <SearchInput
          label="Search names and groups"
          value={search}
          onChange={(text) => setFilters({ search: text })}
        />
        <Checkbox
          label="Show revoked keys"
          checked={!!revoked}
          onChange={({ currentTarget }) => setFilters({ revoked: currentTarget.checked ? 'shown' : null })}
        />
      </Group>
      {rows.length > 0 ? (
        <DataTable label="Keys" columns={columns} rows={rows} keyOf={({ id }) => id} minWidth={860} />
      ) : (
        <Empty icon={SearchX} title="No key matches">
          Try fewer words, or show the revoked keys too.
        </Empty>
      )}
    </>
  );
}

function Actions({ subject: key, onTask }: { subject: Key; onTask: (task: KeyTask) => void }): ReactNode {
  const openPage = useOpenPage();
  const isEditable = useOperator().isAdmin && key.status !== 'revoked';
  return (
    <Group gap={4} justify="flex-end" wrap="nowrap">
      {key.status === 'active' && (
        <Button variant="default" size="xs" onClick={() => onTask({ kind: 'connect', key })}>
          Connect
        </Button>
      )}
      <Menu position="bottom-end">
        <Menu.Target>
          <ActionIcon variant="subtle" color="gray" aria-label={`Actions for ${key.name}`}>
            <Ellipsis size={16} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item onClick={() => openPage(`tools?as=${key.id}`)}>View its tools</Menu.Item>
          <Menu.Item onClick={() => openPage(`calls?caller=${key.id}`)}>See its calls</Menu.Item>
          {isEditable && (
            <>
              <Menu.Divider />
              <Menu.Item onClick={() => onTask({ kind: 'edit', key })}>Edit</Menu.Item>
              <Menu.Item onClick={() => onTask({ kind: 'rotate', key })}>Rotate</Menu.Item>
              <Menu.Item color="red" onClick={() => onTask({ kind: 'revoke', key })}>
                Revoke
              </Menu.Item>
            </>
          )}
        </Menu.Dropdown>
      </Menu>
    </Group>
  );
}
