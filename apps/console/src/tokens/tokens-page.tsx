import { Button, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Plus, ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Schemas } from '#admin-api';
import { useChange } from '../api/cache.js';
import { api, replyOf } from '../api/client.js';
import { type Column, DataTable } from '../widgets/data-table.js';
import { Dialog } from '../widgets/form.js';
import { Name, StateBadge, When } from '../widgets/labels.js';
import { Page } from '../widgets/page.js';
import { Empty, Loaded } from '../widgets/states.js';
import { NewToken } from './new-token.js';

type Token = Schemas['AdminToken'];

export function TokensPage(): ReactNode {
  const query = useQuery({ queryKey: ['tokens'], queryFn: () => replyOf(api.GET('/api/tokens')) });
  const [creating, creation] = useDisclosure();
  const [doomed, setDoomed] = useState<Token>();

  const columns: Column<Token>[] = [
    {
      title: 'Name',
      cell: ({ name }) => <Name>{name}</Name>,
    },
    { title: 'Role', width: 120, cell: ({ role }) => role },
    { title: 'Status', width: 120, cell: ({ status }) => <StateBadge state={status} /> },
    { title: 'Last used', width: 150, cell: ({ lastUsedAt }) => <When time={lastUsedAt} /> },
    { title: 'Expires', width: 150, cell: ({ expiresAt }) => <When time={expiresAt} /> },
    {
      title: 'Actions',
      width: 110,
      numeric: true,
      pinned: true,
      cell: (token) =>
        token.status !== 'revoked' && (
          <Button
            variant="default"
            size="xs"
            aria-label={`Revoke ${token.name}`}
            onClick={() => setDoomed(token)}
          >
            Revoke
          </Button>
        ),
    },
  ];
  const newToken = (
    <Button leftSection={<Plus size={16} />} onClick={creation.open}>
      New token
    </Button>
  );

  return (
    <Page
      title="Admin tokens"
      description="For this console, the command line and the admin API, across all gateways."
      actions={!!query.data?.items.length && newToken}
    >
      <Loaded query={query}>
        {({ items }) =>
          items.length > 0 ? (
            <DataTable
              label="Admin tokens"
              columns={columns}
              rows={items}
              keyOf={({ id }) => id}
              minWidth={800}
            />
          ) : (
            <Empty icon={ShieldCheck} title="Only the first token exists" action={newToken}>
              Give each person their own, so that the audit says who acted.
            </Empty>
          )
        }
      </Loaded>
      {creating && <NewToken onClose={creation.close} />}
      {doomed && <Revocation token={doomed} onClose={() => setDoomed(undefined)} />}
    </Page>
  );
}

function Revocation({ token: { id, name }, onClose }: { token: Token; onClose: () => void }): ReactNode {
  const revoke = useChange(() => api.DELETE('/api/tokens/{id}', { params: { path: { id } } }), {
    onSuccess: onClose,
    keepsTools: true,
  });
  return (
    <Dialog title={`Revoke ${name}?`} action="Revoke" dangerous change={revoke} onClose={onClose}>
      <Text>Whoever uses it is signed out. This cannot be undone.</Text>
    </Dialog>
  );
}
