import { Button, Group, Loader, Progress, Switch, Text } from '@mantine/core';
import { Activity, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Outlet, useLocation } from 'react-router';
import { type Column, DataTable } from '../widgets/data-table.js';
import { Name, StateBadge } from '../widgets/labels.js';
import { LinkButton, PageLink, useOpenPage } from '../widgets/links.js';
import { Page } from '../widgets/page.js';
import { Empty, Loaded } from '../widgets/states.js';
import { counted, duration, fullTime, shortTime } from '../widgets/wording.js';
import { type Call, callerOf, isOpen, STAGES, totalMs } from './call-facts.js';
import { CallFilters, useCallQuery } from './call-filters.js';
import { searchLimitOf, useCalls } from './use-calls.js';

export function CallsPage(): ReactNode {
  const filters = useCallQuery();
  const [live, setLive] = useState(true);
  const query = useCalls(filters, live);
  const { hasNextPage, isFetchingNextPage } = query;

  function readOlder(): void {
    setLive(false);
    void query.fetchNextPage();
  }

  return (
    <Page
      title="Calls"
      description="Every call, newest first."
      actions={
        <Switch
          label="Live"
          checked={live}
          onChange={({ currentTarget }) => setLive(currentTarget.checked)}
        />
      }
    >
      <CallFilters />
      <Loaded query={query}>
        {({ pages }) => {
          const calls = pages.flatMap(({ items }) => items);
          if (calls.length === 0 && !hasNextPage)
            return <NoCalls isFiltered={Object.values(filters).some(Boolean)} />;
          return (
            <>
              {calls.length > 0 && <CallTable calls={calls} />}
              <Group gap="xs" mih={30}>
                {isFetchingNextPage && <Loader size={12} />}
                <Text size="xs" c="dimmed" flex={1}>
                  {calls.length > 0
                    ? counted(calls.length, 'call')
                    : `None among the newest ${counted(pages.length * searchLimitOf(filters), 'call')}`}
                </Text>
                {hasNextPage && (
                  <Button variant="default" size="xs" onClick={readOlder} disabled={isFetchingNextPage}>
                    Look further back
                  </Button>
                )}
              </Group>
            </>
          );
        }}
      </Loaded>
      <Outlet />
    </Page>
  );
}

function CallTable({ calls }: { calls: Call[] }): ReactNode {
  const { search } = useLocation();
  const openPage = useOpenPage();
  const columns: Column<Call>[] = [
    {
      title: 'Time',
      width: 140,
      cell: ({ startedAt }) => (
        <Text c="dimmed" title={fullTime(startedAt)}>
          {shortTime(startedAt)}
        </Text>
      ),
    },
    {
      title: 'Tool',
      cell: ({ id, tool }) => (
        <PageLink to={`calls/${id}${search}`} fw={500} display="block" truncate title={tool}>
          {tool || '(no name)'}
        </PageLink>
      ),
    },
    { title: 'Caller', width: '16%', cell: (call) => <Name fw={400}>{callerOf(call)}</Name> },
    {
      title: 'Status',
      width: 260,
      cell: ({ status, code, httpStatus }) => (
        <Group gap="xs" wrap="nowrap">
          <StateBadge state={status} />
          <Text size="xs" c="dimmed" truncate>
            {code} {code && httpStatus}
          </Text>
        </Group>
      ),
    },
    { title: 'Stages', width: 96, cell: (call) => !isOpen(call) && <Stages call={call} /> },
    {
      title: 'Duration',
      width: 100,
      numeric: true,
      cell: (call) => duration(isOpen(call) ? null : totalMs(call)),
    },
  ];
  return (
    <DataTable
      label="Calls"
      columns={columns}
      rows={calls}
      keyOf={({ id }) => id}
      onOpen={({ id }) => openPage(`calls/${id}${search}`)}
      maxHeight="max(360px, 100vh - 250px)"
      minWidth={940}
    />
  );
}

function Stages({ call }: { call: Call }): ReactNode {
  return (
    <Progress.Root size={6} aria-hidden transitionDuration={0}>
      {STAGES.map(({ field, color }) => (
        <Progress.Section
          key={field}
          color={color}
          value={(100 * (call[field] ?? 0)) / (totalMs(call) || 1)}
        />
      ))}
    </Progress.Root>
  );
}

function NoCalls({ isFiltered }: { isFiltered: boolean }): ReactNode {
  return isFiltered ? (
    <Empty
      icon={SearchX}
      title="No call matches"
      action={
        <LinkButton to="calls" variant="default">
          Clear the filters
        </LinkButton>
      }
    >
      A request with a wrong or revoked key never becomes a call.{' '}
      <PageLink to="audit?tab=denials">The audit</PageLink> counts those.
    </Empty>
  ) : (
    <Empty icon={Activity} title="No calls yet" action={<LinkButton to="tools">Try a tool</LinkButton>}>
      They appear here as agents make them.
    </Empty>
  );
}
