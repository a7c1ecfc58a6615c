import { Alert, Stack, Tabs, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { Schemas } from '#admin-api';
import { useGatewayId } from '../api/catalog.js';
import { api, replyOf } from '../api/client.js';
import { useOperator } from '../sign-in/operator.js';
import { Trial } from '../trial/trial.js';
import { CodeBlock } from '../widgets/code-block.js';
import { useTab } from '../widgets/filters.js';
import { indented } from '../widgets/json-text.js';
import { Operation } from '../widgets/labels.js';
import { LinkButton } from '../widgets/links.js';
import { Page, Panel } from '../widgets/page.js';
import { Loaded } from '../widgets/states.js';
import { RulesForm } from './rules-form.js';
import { ToolBadges, ToolSwitch } from './tool-controls.js';

export function ToolPage(): ReactNode {
  const params = { path: { gateway: useGatewayId(), name: useParams().name ?? '' } };
  const query = useQuery({
    queryKey: ['tool', params],
    queryFn: () => replyOf(api.GET('/api/gateways/{gateway}/tools/{name}', { params })),
  });
  return <Loaded query={query}>{(tool) => <Tool key={tool.id} tool={tool} />}</Loaded>;
}

function Tool({ tool }: { tool: Schemas['ToolReply'] }): ReactNode {
  const { isAdmin } = useOperator();
  const tab = useTab(isAdmin ? ['try', 'rules', 'definition'] : ['rules', 'definition']);
  const params = { path: { gateway: useGatewayId(), name: tool.name } };
  const listing = useQuery({
    queryKey: ['listing', params],
    queryFn: () => replyOf(api.GET('/api/gateways/{gateway}/tools/{name}/listing', { params })),
  });

  return (
    <Page
      title={tool.name}
      parent={{ to: 'tools', label: 'Tools' }}
      badges={<ToolBadges tool={tool} />}
      description={
        <Stack gap={4}>
          <Text lineClamp={3} className="prose">
            {tool.description}
          </Text>
          <Operation {...tool} />
        </Stack>
      }
      actions={
        <>
          <ToolSwitch tool={tool} label={tool.enabled ? 'On' : 'Off'} />
          <LinkButton to={`calls?tool=${tool.name}`} variant="default" ml="xs">
            See its calls
          </LinkButton>
        </>
      }
    >
      {tool.holds.length > 0 && (
        <Alert
          color="orange"
          icon={<TriangleAlert />}
          title="An import has switched this tool off. Look it over, then switch it on."
        >
          {tool.holds.join('\n')}
        </Alert>
      )}
      {tool.notes.length > 0 && (
        <Alert color="gray" icon={<Info />}>
          {tool.notes.join('\n')}
        </Alert>
      )}
      <Tabs {...tab} keepMounted>
        <Tabs.List mb="md">
          {isAdmin && <Tabs.Tab value="try">Try</Tabs.Tab>}
          <Tabs.Tab value="rules">Rules</Tabs.Tab>
          <Tabs.Tab value="definition">Definition</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="try">
          {isAdmin && (
            <Loaded query={listing}>{({ inputSchema }) => <Trial tool={tool} schema={inputSchema} />}</Loaded>
          )}
        </Tabs.Panel>
        <Tabs.Panel value="rules">
          <RulesForm tool={tool} />
        </Tabs.Panel>
        <Tabs.Panel value="definition">
          <Panel title="As agents see it" description="Injected arguments are left out.">
            <Loaded query={listing}>
              {(listed) => <CodeBlock label="Definition">{indented(listed)}</CodeBlock>}
            </Loaded>
          </Panel>
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
