import { Alert, Badge, Code, Stack, Tabs, Text } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Schemas } from '#admin-api';
import { type Column, DataTable } from '../widgets/data-table.js';
import { KindBadge, Name, Operation } from '../widgets/labels.js';
import { counted } from '../widgets/wording.js';

type Change = Schemas['ToolRoute'] & { kind: keyof typeof CHANGE_COLORS; changes?: string[] };

const CHANGE_COLORS = { Added: 'teal', Changed: 'blue', Removed: 'red' };
const HEIGHT = 'max(280px, 100vh - 440px)';

const TOOL: Column<Schemas['ToolRoute']> = {
  title: 'Tool',
  cell: (tool) => (
    <>
      <Name>{tool.name}</Name>
      <Operation {...tool} />
    </>
  ),
};

const TOOL_COLUMNS: Column<Schemas['ReportedTool']>[] = [
  TOOL,
  { title: 'Kind', width: 90, cell: ({ readOnly }) => <KindBadge readOnly={readOnly} /> },
  {
    title: 'State',
    width: 80,
    cell: ({ enabled }) => <Badge color={enabled ? 'teal' : 'red'}>{enabled ? 'On' : 'Off'}</Badge>,
  },
  { title: 'Notes', cell: ({ holds, notes }) => <Remarks lines={[...holds, ...notes]} /> },
];

const SKIPPED_COLUMNS: Column<Schemas['SkippedOperation']>[] = [
  { title: 'Operation', cell: (skipped) => <Operation {...skipped} /> },
  { title: 'Why it is no tool', cell: ({ reason }) => <Remarks lines={[reason]} /> },
];

const CHANGE_COLUMNS: Column<Change>[] = [
  { title: 'Change', width: 110, cell: ({ kind }) => <Badge color={CHANGE_COLORS[kind]}>{kind}</Badge> },
  TOOL,
  { title: 'Details', cell: ({ changes = [] }) => <Remarks lines={changes} /> },
];

export function Report({
  report,
  withDiff,
}: {
  report: Schemas['ImportReply'];
  withDiff: boolean;
}): ReactNode {
  const { upstream, tools, skipped, warnings, diff } = report;
  const reads = tools.filter(({ readOnly }) => readOnly).length;
  const off = tools.filter(({ enabled }) => !enabled).length;
  const changes = [
    ...diff.removed.map((tool): Change => ({ ...tool, kind: 'Removed' })),
    ...diff.changed.map((tool): Change => ({ ...tool, kind: 'Changed' })),
    ...diff.added.map((tool): Change => ({ ...tool, kind: 'Added' })),
  ];

  return (
    <Stack>
      <Text className="prose">
        <b>{upstream.name}</b> will have {counted(reads, 'read')} and {counted(tools.length - reads, 'write')}
        {off > 0 && `, ${off} of them switched off`}. Calls go to <Code>{upstream.settings.baseUrl}</Code>
      </Text>
      {warnings.length > 0 && (
        <Alert
          color="yellow"
          icon={<TriangleAlert />}
          title={counted(warnings.length, 'warning')}
          mah={220}
          style={{ overflow: 'auto' }}
        >
          {warnings.join('\n')}
        </Alert>
      )}
      <Tabs defaultValue={withDiff ? 'changes' : 'tools'}>
        <Tabs.List mb="md">
          {withDiff && <Tabs.Tab value="changes">Changes ({changes.length})</Tabs.Tab>}
          <Tabs.Tab value="tools">Tools ({tools.length})</Tabs.Tab>
          <Tabs.Tab value="skipped" disabled={skipped.length === 0}>
            Skipped ({skipped.length})
          </Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="changes">
          {changes.length === 0 ? (
            <Text c="dimmed">No tool differs from those that are serving.</Text>
          ) : (
            <DataTable
              label="Changes"
              columns={CHANGE_COLUMNS}
              rows={changes}
              keyOf={({ kind, name }) => kind + name}
              maxHeight={HEIGHT}
              minWidth={560}
            />
          )}
        </Tabs.Panel>
        <Tabs.Panel value="tools">
          <DataTable
            label="Tools"
            columns={TOOL_COLUMNS}
            rows={tools}
            keyOf={({ name }) => name}
            maxHeight={HEIGHT}
            minWidth={560}
          />
        </Tabs.Panel>
        <Tabs.Panel value="skipped">
          <DataTable
            label="Skipped"
            columns={SKIPPED_COLUMNS}
            rows={skipped}
            keyOf={(row) => skipped.indexOf(row)}
            maxHeight={HEIGHT}
            minWidth={560}
          />
        </Tabs.Panel>
      </Tabs>
    </Stack>
  );
}

function Remarks({ lines }: { lines: string[] }): ReactNode {
  return (
    <Text size="xs" className="prose">
      {lines.join('\n')}
    </Text>
  );
}
