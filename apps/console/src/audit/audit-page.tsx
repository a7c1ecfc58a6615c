import { Badge, Button, Spoiler, Stack, Tabs, Text } from '@mantine/core';
import { useInfiniteQuery } from '@tanstack/react-query';
import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Schemas } from '#admin-api';
import { stringifyJson } from '#contract/json';
import { type Page as PageOf, useGatewayId, useKeys } from '../api/catalog.js';
import { api, replyOf } from '../api/client.js';
import { type Column, DataTable } from '../widgets/data-table.js';
import { useTab } from '../widgets/filters.js';
import { spelledOut } from '../widgets/json-text.js';
import { Name } from '../widgets/labels.js';
import { Page } from '../widgets/page.js';
import { Empty, Loaded } from '../widgets/states.js';
import { shortTime } from '../widgets/wording.js';

const GATEWAY_COLUMN: Column<Schemas['ChangeReply']> = {
  title: 'Gateway',
  width: 110,
  cell: ({ gateway }) => <Name fw={400}>{gateway ?? '–'}</Name>,
};

export function AuditPage(): ReactNode {
  const gateway = useGatewayId();
  const tab = useTab(['changes', 'everywhere', 'denials']);
  const keys = useKeys().data;
  const named = (id: string | null): string | null => keys?.find((key) => key.id === id)?.name ?? id;

  const changeColumns: Column<Schemas['ChangeReply']>[] = [
    { title: 'Time', width: 146, cell: ({ at }) => <Text c="dimmed">{shortTime(at)}</Text> },
    { title: 'Who', width: '12%', cell: ({ actor }) => <Name fw={400}>{actor}</Name> },
    {
      title: 'Action',
      width: 170,
      cell: ({ action }) => <Badge color={/delete|revoke/.test(action) ? 'red' : 'gray'}>{action}</Badge>,
    },
    {
      title: 'Subject',
      width: '16%',
      cell: ({ target }) => <Name>{named(target)}</Name>,
    },
    {
      title: 'Details',
      cell: ({ reason, details }) => (
        <>
          <Text className="prose">{reason}</Text>
          <Spoiler maxHeight={68} showLabel="Show all" hideLabel="Show less" transitionDuration={0} fz="xs">
            <Text size="xs" ff="monospace" c="dimmed" className="prose">
              {spelledOut(stringifyJson(details)).replace(/^\{}$/, '')}
            </Text>
          </Spoiler>
        </>
      ),
    },
  ];
  const denialColumns: Column<Schemas['DenialReply']>[] = [
    { title: 'Last seen', width: 146, cell: ({ lastAt }) => <Text c="dimmed">{shortTime(lastAt)}</Text> },
    { title: 'Caller', width: '24%', cell: ({ caller }) => named(caller) ?? <Text c="dimmed">Unknown</Text> },
    { title: 'Status', width: 90, cell: ({ status }) => <Badge color="red">{status}</Badge> },
    { title: 'Reason', cell: ({ reason }) => reason },
    { title: 'In that hour', width: 120, numeric: true, cell: ({ count }) => count.toLocaleString('en') },
  ];

  return (
    <Page title="Audit" description="Who changed what, and which requests were turned away.">
      <Tabs {...tab}>
        <Tabs.List mb="md">
          <Tabs.Tab value="changes">Changes</Tabs.Tab>
          <Tabs.Tab value="everywhere">All gateways</Tabs.Tab>
          <Tabs.Tab value="denials">Turned away</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="changes">
          <Log
            label="Changes"
            columns={changeColumns}
            read={(cursor) => replyOf(api.GET('/api/changes', { params: { query: { gateway, cursor } } }))}
          >
            Every import, edit and key will be recorded here.
          </Log>
        </Tabs.Panel>
        <Tabs.Panel value="everywhere">
          <Log
            label="Changes in all gateways"
            columns={changeColumns.toSpliced(2, 0, GATEWAY_COLUMN)}
            read={(cursor) => replyOf(api.GET('/api/changes', { params: { query: { cursor } } }))}
          >
            Changes that belong to no one gateway, such as admin tokens, will be recorded here too.
          </Log>
        </Tabs.Panel>
        <Tabs.Panel value="denials">
          <Log
            label="Turned away"
            columns={denialColumns}
            read={(cursor) =>
              replyOf(
                api.GET('/api/gateways/{gateway}/denials', {
                  params: { path: { gateway }, query: { cursor } },
                }),
              )
            }
          >
            Requests with a missing, wrong or revoked key will be counted here.
          </Log>
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}

interface LogProps<Row> {
  label: string;
  columns: Column<Row>[];
  read: (cursor: string | undefined) => Promise<PageOf<Row>>;
  /** What to say while it is empty. */
  children: string;
}

function Log<Row extends { id: number }>({ label, columns, read, children }: LogProps<Row>): ReactNode {
  const query = useInfiniteQuery({
    queryKey: ['audit', label, useGatewayId()],
    queryFn: ({ pageParam }) => read(pageParam),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
  });
  return (
    <Stack>
      <Loaded query={query}>
        {({ pages }) =>
          pages[0]?.items.length ? (
            <DataTable
              label={label}
              columns={columns}
              rows={pages.flatMap(({ items }) => items)}
              keyOf={({ id }) => id}
              minWidth={940}
            />
          ) : (
            <Empty icon={ScrollText} title="Nothing yet">
              {children}
            </Empty>
          )
        }
      </Loaded>
      {query.hasNextPage && (
        <Button
          variant="default"
          size="xs"
          ml="auto"
          loading={query.isFetchingNextPage}
          onClick={() => void query.fetchNextPage()}
        >
          Look further back
        </Button>
      )}
    </Stack>
  );
}
