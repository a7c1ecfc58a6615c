import { Kbd, TextInput } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { Search } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { useSearchParams } from 'react-router';

type Filters<Name extends string> = Partial<Record<Name, string>>;

/** Filters live in the address, so that a view can be shared and survives going back. */
export function useFilters<Name extends string>(): [
  Filters<Name>,
  (changes: Partial<Record<Name, string | null>>) => void,
] {
  const [parameters, setParameters] = useSearchParams();
  const filters = Object.fromEntries(parameters) as Filters<Name>;
  return [
    filters,
    (changes) => {
      const kept = Object.entries({ ...filters, ...changes }).filter(([, value]) => value);
      setParameters(kept as [string, string][], { replace: true, preventScrollReset: true });
    },
  ];
}

/** The tab that the address names, or else the first. */
export function useTab(tabs: [string, ...string[]]): {
  value: string;
  onChange: (tab: string | null) => void;
} {
  const [{ tab }, setFilters] = useFilters<'tab'>();
  return {
    value: tabs.find((known) => known === tab) ?? tabs[0],
    onChange: (chosen) => setFilters({ tab: chosen }),
  };
}

interface SearchInputProps {
  label: string;
  value?: string;
  error?: ReactNode;
  onChange: (text: string) => void;
}

export function SearchInput({ label, value = '', error, onChange }: SearchInputProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  // The address follows a moment behind the keys, and must not overwrite what is being typed.
  const [typed, setTyped] = useState<string>();
  useHotkeys([['/', () => input.current?.focus()]]);
  return (
    <TextInput
      ref={input}
      role="searchbox"
      aria-label={label}
      placeholder={label}
      leftSection={<Search size={15} />}
      rightSection={<Kbd size="xs">/</Kbd>}
      error={error}
      value={typed ?? value}
      onChange={({ currentTarget }) => {
        setTyped(currentTarget.value);
        onChange(currentTarget.value);
      }}
      onBlur={() => setTyped(undefined)}
      flex="1 1 200px"
    />
  );
}

export function matchesWords(search: string | undefined, ...texts: (string | undefined)[]): boolean {
  if (!search) return true;
  const text = texts.join(' ').toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}
