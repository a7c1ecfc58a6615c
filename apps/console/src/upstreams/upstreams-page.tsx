import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Schemas } from '#admin-api';
import { useUpstreams } from '../api/catalog.js';
import { FirstImport, ImportButton } from '../import/first-import.js';
import { useOverview } from '../overview/use-overview.js';
import { type Column, DataTable } from '../widgets/data-table.js';
import { Name, Names, StateBadge } from '../widgets/labels.js';
import { PageLink, useOpenPage } from '../widgets/links.js';
import { Page } from '../widgets/page.js';
import { Loaded } from '../widgets/states.js';
import { nameOfKind } from './credentials.js';

const COLUMNS: Column<Schemas['UpstreamReply']>[] = [
  {
    title: 'Upstream',
    cell: ({ name, settings }) => (
      <>
        <PageLink to={`upstreams/${name}`} fw={500} title={name}>
          {name}
        </PageLink>
        <Text className="mono" fz={12.5} c="dimmed" truncate title={settings.baseUrl}>
          {settings.baseUrl}
        </Text>
      </>
    ),
  },
  { title: 'State', width: 130, cell: ({ name }) => <UpstreamState name={name} /> },
  {
    title: 'Credentials',
    width: 200,
    cell: ({ credentials }) => <Names names={credentials.map(nameOfKind)} />,
  },
  { title: 'Pool', width: 120, cell: ({ settings }) => <Name fw={400}>{settings.pool}</Name> },
  { title: 'Version', width: 90, numeric: true, cell: ({ version }) => version ?? '–' },
  { title: 'Tools', width: 90, numeric: true, cell: ({ toolCount }) => toolCount.toLocaleString('en') },
];

export function UpstreamsPage(): ReactNode {
  const query = useUpstreams();
  const openPage = useOpenPage();
  return (
    <Page
      title="Upstreams"
      description="The REST services behind this gateway."
      actions={!!query.data?.length && <ImportButton />}
    >
      <Loaded query={query}>
        {(upstreams) =>
          upstreams.length === 0 ? (
            <FirstImport />
          ) : (
            <DataTable
              label="Upstreams"
              columns={COLUMNS}
              rows={upstreams}
              keyOf={({ name }) => name}
              onOpen={({ name }) => openPage(`upstreams/${name}`)}
              minWidth={840}
            />
          )
        }
      </Loaded>
    </Page>
  );
}

export function UpstreamState({ name }: { name: string }): ReactNode {
  const state = useOverview().data?.upstreams.find((upstream) => upstream.name === name)?.state;
  return state && <StateBadge state={state} />;
}
