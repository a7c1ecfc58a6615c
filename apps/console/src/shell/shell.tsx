import { AppShell, Box, Burger, Button, Group, ScrollArea, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { type ReactNode, useRef } from 'react';
import { Outlet, ScrollRestoration } from 'react-router';
import { useGatewayId } from '../api/catalog.js';
import { GatewayPicker } from './gateway-picker.js';
import logo from './logo.svg';
import { Navigation } from './navigation.js';
import { OperatorBar } from './operator-bar.js';

export function Shell(): ReactNode {
  const gateway = useGatewayId();
  const [opened, { toggle, close }] = useDisclosure();
  const main = useRef<HTMLElement>(null);

  return (
    <AppShell
      layout="alt"
      header={{ height: { base: 52, sm: 0 } }}
      navbar={{ width: 228, breakpoint: 'sm', collapsed: { mobile: !opened } }}
      padding={{ base: 'md', md: 'xl' }}
    >
      <Button className="skip-link" onClick={() => main.current?.focus()}>
        Skip to the content
      </Button>
      <AppShell.Header hiddenFrom="sm" px="md">
        <Group h="100%">
          <Burger opened={opened} onClick={toggle} size="sm" aria-label="Menu" />
          <Text fw={650}>Toolgate</Text>
        </Group>
      </AppShell.Header>
      {/* Merely slid out of sight, its links would still take the focus. */}
      <AppShell.Navbar visibleFrom={opened ? undefined : 'sm'} p="sm" style={{ borderColor: 'var(--line)' }}>
        <Group gap="xs" px={6} pt={6} pb="md">
          <img src={logo} alt="" width={26} height={26} />
          <Text fw={650} size="md" flex={1}>
            Toolgate
          </Text>
          <Burger opened onClick={close} hiddenFrom="sm" size="sm" aria-label="Close the menu" />
        </Group>
        <GatewayPicker />
        <AppShell.Section grow component={ScrollArea} onClick={close}>
          <Navigation />
        </AppShell.Section>
        <OperatorBar />
      </AppShell.Navbar>
      <AppShell.Main ref={main} tabIndex={-1}>
        {/* Nothing that was typed for one gateway carries over to another. */}
        <Box key={gateway} maw={1360} mx="auto">
          <Outlet />
        </Box>
      </AppShell.Main>
      <ScrollRestoration getKey={({ pathname }) => pathname} />
    </AppShell>
  );
}
