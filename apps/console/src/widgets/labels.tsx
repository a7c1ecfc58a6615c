import { Badge, Group, Text, type TextProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { fromNow, fullTime } from './wording.js';

const NAMES_SHOWN = 4;
const COLORS: Record<string, string> = {
  active: 'teal',
  healthy: 'teal',
  succeeded: 'teal',
  running: 'blue',
  queued: 'blue',
  awaiting: 'orange',
  degraded: 'orange',
  paused: 'orange',
  unknown: 'grape',
  failed: 'red',
  failing: 'red',
  'no workers': 'red',
};

export function StateBadge({ state }: { state: string }): ReactNode {
  return <Badge color={COLORS[state] ?? 'gray'}>{state.charAt(0).toUpperCase() + state.slice(1)}</Badge>;
}

export function KindBadge({ readOnly }: { readOnly: boolean }): ReactNode {
  return <Badge color={readOnly ? 'gray' : 'orange'}>{readOnly ? 'Read' : 'Write'}</Badge>;
}

export function Operation({ method, path }: { method?: string; path?: string }): ReactNode {
  return (
    <Text className="mono" fz={12.5} c="dimmed" truncate title={path}>
      {method ? (
        <>
          <b>{method}</b> {path}
        </>
      ) : (
        'coded'
      )}
    </Text>
  );
}

/** Somebody's own text in a table. Where it is cut short, pointing at it shows the whole. */
export function Name({ children, ...props }: TextProps & { children: string | null }): ReactNode {
  return (
    <Text fw={500} truncate title={children ?? undefined} {...props}>
      {children}
    </Text>
  );
}

export function Names({ names }: { names: string[] }): ReactNode {
  return (
    <Group gap={4} title={names.join(', ')}>
      {names.slice(0, NAMES_SHOWN).map((name, index) => (
        <Badge key={index} variant="default" fw={500} maw="100%">
          {name}
        </Badge>
      ))}
      <Text size="xs" c="dimmed">
        {names.length === 0 && 'None'}
        {names.length > NAMES_SHOWN && `and ${names.length - NAMES_SHOWN} more`}
      </Text>
    </Group>
  );
}

export function When({ time }: { time: string | null }): ReactNode {
  return (
    <Text span c="dimmed" title={time ? fullTime(time) : undefined}>
      {time ? fromNow(time) : 'never'}
    </Text>
  );
}
