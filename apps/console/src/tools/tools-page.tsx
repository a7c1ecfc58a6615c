import { Button, Group, Loader, Select, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { Eye, EyeOff, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Schemas } from '#admin-api';
import { useTools } from '../api/catalog.js';
import { FirstImport, ImportButton } from '../import/first-import.js';
import { AttributesInput, KeyPicker } from '../keys/key-picker.js';
import { type Column, DataTable } from '../widgets/data-table.js';
import { matchesWords, SearchInput, useFilters } from '../widgets/filters.js';
import { tryParseObject } from '../widgets/json-text.js';
import { Name, Operation } from '../widgets/labels.js';
import { PageLink, useOpenPage } from '../widgets/links.js';
import { Page } from '../widgets/page.js';
import { Empty, Loaded, Problem } from '../widgets/states.js';
import { counted } from '../widgets/wording.js';
import { ToolBadges, ToolSwitch } from './tool-controls.js';
import { useVerdicts } from './view-as.js';

type Tool = Schemas['ListedTool'];

const KINDS: Record<string, (tool: Tool) => boolean> = {
  Reads: ({ readOnly }) => readOnly,
  Writes: ({ readOnly }) => !readOnly,
  'Switched off': ({ enabled }) => !enabled,
  'Need approval': ({ rules }) => !!rules.approval,
};

export function ToolsPage(): ReactNode {
  const query = useTools();
  return (
    <Page
      title="Tools"
      description="What agents can call, and the rules for each."
      actions={!!query.data?.length && <ImportButton />}
    >
      <Loaded query={query}>
        {(tools) =>
          tools.length === 0 ? <FirstImport /> : <ToolList tools={tools} complete={query.complete} />
        }
      </Loaded>
    </Page>
  );
}

function ToolList({ tools, complete }: { tools: Tool[]; complete: boolean }): ReactNode {
  const [{ search, source, kind, as: keyId }, setFilters] = useFilters<'search' | 'source' | 'kind' | 'as'>();
  const [attributes, setAttributes] = useState('');
  const [settledAttributes] = useDebouncedValue(attributes, 300);
  const { data: verdicts, error } = useVerdicts(keyId, tryParseObject(settledAttributes));
  const openPage = useOpenPage();

  const isAllowed = ({ name }: Tool): boolean => verdicts?.get(name)?.allowed === true;
  const matching = tools.filter(
    (tool) =>
      (!source || tool.source === source) &&
      (KINDS[kind ?? '']?.(tool) ?? true) &&
      matchesWords(search, tool.name, tool.method, tool.path, tool.description),
  );
  const allowed = matching.filter(isAllowed);
  const rows = [...allowed, ...matching.filter((tool) => !isAllowed(tool))];
  const pageOf = ({ name }: Tool): string => `tools/${name}${keyId ? `?as=${keyId}` : ''}`;

  const columns: Column<Tool>[] = [
    { title: 'On', width: 72, cell: (tool) => <ToolSwitch tool={tool} /> },
    {
      title: 'Tool',
      cell: (tool) => (
        <>
          <PageLink to={pageOf(tool)} fw={500} title={tool.name}>
            {tool.name}
          </PageLink>
          <Text size="xs" c="dimmed" truncate>
            {tool.description.slice(0, 300)}
          </Text>
        </>
      ),
    },
    verdicts
      ? { title: 'For this key', width: '36%', cell: ({ name }) => <Verdict verdict={verdicts.get(name)} /> }
      : {
          title: 'Source',
          width: '30%',
          cell: (tool) => (
            <>
              <Name fw={400}>{tool.source}</Name>
              <Operation {...tool} />
            </>
          ),
        },
    { title: 'Kind and rules', width: '22%', cell: (tool) => <ToolBadges tool={tool} /> },
  ];

  return (
    <>
      <Group gap="xs">
        <SearchInput
          label="Search names, paths and descriptions"
          value={search}
          onChange={(text) => setFilters({ search: text })}
        />
        <Select
          aria-label="Source"
          placeholder="All sources"
          data={[...new Set(tools.map((tool) => tool.source))].sort()}
          value={source ?? null}
          onChange={(chosen) => setFilters({ source: chosen })}
          clearable
          w={160}
        />
        <Select
          aria-label="Kind"
          placeholder="All kinds"
          data={Object.keys(KINDS)}
          value={kind ?? null}
          onChange={(chosen) => setFilters({ kind: chosen })}
          clearable
          w={160}
        />
        <KeyPicker
          aria-label="View as"
          placeholder="View as a key"
          leftSection={<Eye size={15} />}
          value={keyId}
          onChange={(chosen) => {
            setAttributes('');
            setFilters({ as: chosen });
          }}
          w={220}
        />
      </Group>
      {keyId && <AttributesInput keyId={keyId} value={attributes} onChange={setAttributes} />}
      <Problem error={error} />
      {rows.length > 0 && (
        <DataTable
          label="Tools"
          columns={columns}
          rows={rows}
          keyOf={({ id }) => id}
          onOpen={(tool) => openPage(pageOf(tool))}
        />
      )}
      {rows.length === 0 && complete && (
        <Empty
          icon={SearchX}
          title="No tool matches"
          action={
            <Button variant="default" onClick={() => setFilters({ search: null, source: null, kind: null })}>
              Clear the filters
            </Button>
          }
        >
          Try fewer words, or another source.
        </Empty>
      )}
      <Group gap="xs" role="status">
        {!complete && <Loader size={12} />}
        <Text size="xs" c="dimmed">
          {rows.length < tools.length && `${rows.length.toLocaleString('en')} of `}
          {counted(tools.length, 'tool')}
          {!complete && ' so far'}
          {verdicts && `. The key sees ${allowed.length.toLocaleString('en')}.`}
        </Text>
      </Group>
    </>
  );
}

function Verdict({ verdict }: { verdict: Schemas['ToolExplanation'] | undefined }): ReactNode {
  if (!verdict) return null;
  const Icon = verdict.allowed ? Eye : EyeOff;
  return (
    <>
      <Group gap={6} c={verdict.allowed ? 'teal.8' : 'dimmed'} fw={500}>
        <Icon size={14} /> {verdict.allowed ? 'Listed' : 'Hidden'}
      </Group>
      <Text size="xs" c="dimmed" className="prose">
        {verdict.allowed ? `Through ${verdict.groups.join(', ')}` : verdict.reason}
      </Text>
    </>
  );
}
