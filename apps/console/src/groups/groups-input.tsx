import { MultiSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { useGroups } from '../api/catalog.js';
import { isDemoRole } from './demo-groups.js';

interface GroupsInputProps {
  label: string;
  description: string;
  except?: string;
  value: string[];
  onChange: (groups: string[]) => void;
}

export function GroupsInput({ except, ...props }: GroupsInputProps): ReactNode {
  const offered = (useGroups().data ?? []).filter((group) => !isDemoRole(group));
  // A group may be named before it exists, and must stay in view so that it can be removed.
  const names = new Set([...offered.map(({ name }) => name), ...props.value]);
  const options = [...names]
    .filter((name) => name !== except)
    .map((name) => ({ value: name, label: name === '*' ? '* (every tool)' : name }));
  return (
    <MultiSelect
      {...props}
      data={options}
      limit={100}
      nothingFoundMessage="No such group"
      searchable
      hidePickedOptions
    />
  );
}
