import { Alert, Code, Grid, Text } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Schemas } from '#admin-api';
import { type Column, DataTable } from '../widgets/data-table.js';
import { Name, StateBadge } from '../widgets/labels.js';
import { PageLink, useOpenPage } from '../widgets/links.js';
import { compact, duration } from '../widgets/wording.js';

const UPSTREAM_COLUMNS: Column<Schemas['UpstreamState']>[] = [
  {
    title: 'Upstream',
    cell: ({ name }) => (
      <PageLink to={`upstreams/${name}`} fw={500} display="block" truncate title={name}>
        {name}
      </PageLink>
    ),
  },
  { title: 'Last 5 minutes', width: 130, cell: ({ state }) => <StateBadge state={state} /> },
  { title: 'Calls', width: 80, numeric: true, cell: ({ recent }) => compact(recent.calls) },
  { title: 'Errors', width: 76, numeric: true, cell: ({ recent }) => compact(recent.errors) },
  { title: 'p95', width: 96, numeric: true, cell: ({ recent }) => duration(recent.p95Ms) },
  { title: 'Waiting', width: 84, numeric: true, cell: ({ waiting }) => compact(waiting) },
];

const POOL_COLUMNS: Column<Schemas['PoolState']>[] = [
  {
    title: 'Pool',
    cell: ({ name }) => <Name>{name}</Name>,
  },
  {
    title: 'Workers',
    width: 84,
    numeric: true,
    cell: ({ workers }) => <Text c={workers === 0 ? 'red' : undefined}>{workers}</Text>,
  },
  { title: 'Running', width: 84, numeric: true, cell: ({ running }) => compact(running) },
  { title: 'Waiting', width: 84, numeric: true, cell: ({ waiting }) => compact(waiting) },
];

export function Capacity({
  overview: { upstreams, pools },
}: {
  overview: Schemas['OverviewReply'];
}): ReactNode {
  const openPage = useOpenPage();
  return (
    <>
      <Grid>
        {upstreams.length > 0 && (
          <Grid.Col span={{ base: 12, lg: 7.5 }}>
            <DataTable
              label="Upstreams"
              columns={UPSTREAM_COLUMNS}
              rows={upstreams}
              keyOf={({ name }) => name}
              onOpen={({ name }) => openPage(`upstreams/${name}`)}
              minWidth={580}
            />
          </Grid.Col>
        )}
        <Grid.Col span={{ base: 12, lg: upstreams.length > 0 ? 4.5 : 12 }}>
          <DataTable
            label="Pools"
            columns={POOL_COLUMNS}
            rows={pools}
            keyOf={({ name }) => name}
            minWidth={330}
          />
        </Grid.Col>
      </Grid>
      {pools
        .filter(({ workers }) => workers === 0)
        .map(({ name }) => (
          <Alert key={name} color="red" icon={<TriangleAlert />} title={`No worker serves the pool ${name}`}>
            Its calls cannot run until one does. Start one with <Code>toolgate worker --pool {name}</Code>
            {upstreams.some(({ pool }) => pool === name) ? (
              '.'
            ) : (
              <>
                , and its module in <Code>--tools</Code>.
              </>
            )}
          </Alert>
        ))}
    </>
  );
}
