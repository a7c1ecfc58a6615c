import { Box, Group, Text, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { LogOut, Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { signOut } from '../api/cache.js';
import { useOperator } from '../sign-in/operator.js';
import { IconButton } from '../widgets/icon-button.js';
import { Name } from '../widgets/labels.js';

export function OperatorBar(): ReactNode {
  const { name, role } = useOperator();
  const { setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const other = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  return (
    <Group gap={4} wrap="nowrap" pl="sm" pt="sm">
      <Box flex={1} miw={0}>
        <Name>{name}</Name>
        <Text size="xs" c="dimmed">
          Role: {role}
        </Text>
      </Box>
      <IconButton
        label={`Use the ${other} theme`}
        icon={other === 'dark' ? Moon : Sun}
        onClick={() => setColorScheme(other)}
      />
      <IconButton label="Sign out" icon={LogOut} onClick={signOut} />
    </Group>
  );
}
