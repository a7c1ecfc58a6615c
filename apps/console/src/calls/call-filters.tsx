import { Autocomplete, Group, Select, TextInput } from '@mantine/core';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { isCallId } from '#contract/uuid';
import { useTools } from '../api/catalog.js';
import { KeyPicker } from '../keys/key-picker.js';
import { SearchInput, useFilters } from '../widgets/filters.js';
import { useOpenPage } from '../widgets/links.js';
import { fromLocalInput, toLocalInput } from '../widgets/wording.js';
import { STATUSES } from './call-facts.js';
import type { CallQuery } from './use-calls.js';

type FilterName = 'tool' | 'caller' | 'status' | 'id' | 'until';

const TRACE_ID = /^[\da-f]{32}$/i;

export function useCallQuery(): CallQuery {
  const [{ tool, caller, status, id = '', until }] = useFilters<FilterName>();
  return {
    tool,
    caller,
    status: STATUSES.find((known) => known === status),
    traceId: TRACE_ID.test(id) ? id : undefined,
    until,
  };
}

export function CallFilters(): ReactNode {
  const [{ tool = '', caller, status, id, until }, setFilters] = useFilters<FilterName>();
  const { data: tools } = useTools();
  const names = useMemo(() => [...new Set(tools?.map(({ name }) => name))], [tools]);
  const openPage = useOpenPage();
  const [typedTool, setTypedTool] = useState(tool);
  useEffect(() => setTypedTool(tool), [tool]);

  return (
    <Group gap="xs" align="flex-start">
      <SearchInput
        label="Paste a call or trace id"
        value={id}
        error={id && !TRACE_ID.test(id) && 'This is not a whole call or trace id, so it filters nothing.'}
        onChange={(text) =>
          isCallId(text.trim()) ? openPage(`calls/${text.trim()}`) : setFilters({ id: text.trim() })
        }
      />
      <Autocomplete
        aria-label="Tool"
        placeholder="All tools"
        data={names}
        limit={30}
        value={typedTool}
        onChange={setTypedTool}
        onOptionSubmit={(name) => setFilters({ tool: name })}
        onClear={() => setFilters({ tool: null })}
        onBlur={() => typedTool !== tool && setFilters({ tool: typedTool.trim() })}
        onKeyDown={({ key }) => key === 'Enter' && setFilters({ tool: typedTool.trim() })}
        clearable
        w={200}
      />
      <KeyPicker
        aria-label="Caller"
        placeholder="All callers"
        withFormer
        value={caller}
        onChange={(chosen) => setFilters({ caller: chosen })}
        w={180}
      />
      <Select
        aria-label="Status"
        placeholder="Any status"
        data={STATUSES}
        value={status ?? null}
        onChange={(chosen) => setFilters({ status: chosen })}
        clearable
        w={140}
      />
      <TextInput
        type="datetime-local"
        aria-label="Before"
        leftSection="Before"
        leftSectionWidth={62}
        key={until ? 'set' : 'unset'}
        defaultValue={toLocalInput(until)}
        onBlur={({ currentTarget }) => setFilters({ until: fromLocalInput(currentTarget.value) })}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
      />
    </Group>
  );
}
