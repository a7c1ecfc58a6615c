import { Button, Grid, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Pause, Play, RefreshCw, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { Schemas } from '#admin-api';
import { announceFailure, useChange } from '../api/cache.js';
import { useGatewayId, useUpstreams } from '../api/catalog.js';
import { api, replyOf } from '../api/client.js';
import { useOperator } from '../sign-in/operator.js';
import { Dialog } from '../widgets/form.js';
import { LinkButton, PageLink, useOpenPage } from '../widgets/links.js';
import { Page } from '../widgets/page.js';
import { Empty, Loaded } from '../widgets/states.js';
import { counted } from '../widgets/wording.js';
import { SettingsForm } from './settings-form.js';
import { UpstreamState } from './upstreams-page.js';
import { Versions } from './versions.js';

export function UpstreamPage(): ReactNode {
  const { name } = useParams();
  return (
    <Loaded query={useUpstreams()}>
      {(upstreams) => {
        const upstream = upstreams.find((candidate) => candidate.name === name);
        if (upstream) return <Upstream key={name} upstream={upstream} />;
        return (
          <Empty
            icon={Server}
            title="There is no such upstream"
            action={<LinkButton to="upstreams">See all upstreams</LinkButton>}
          >
            It may have been deleted.
          </Empty>
        );
      }}
    </Loaded>
  );
}

function Upstream({ upstream }: { upstream: Schemas['UpstreamReply'] }): ReactNode {
  const { name, settings, toolCount } = upstream;
  const params = { path: { gateway: useGatewayId(), name } };
  const { isAdmin } = useOperator();
  const openPage = useOpenPage();
  const [deleting, confirmation] = useDisclosure();

  const versions = useQuery({
    queryKey: ['versions', params],
    queryFn: () => replyOf(api.GET('/api/gateways/{gateway}/upstreams/{name}/versions', { params })),
  });
  const pause = useChange(
    () =>
      api.PUT('/api/gateways/{gateway}/upstreams/{name}', {
        params,
        body: { paused: settings.paused ? null : true },
      }),
    { keepsTools: true },
  );
  const remove = useChange(() => api.DELETE('/api/gateways/{gateway}/upstreams/{name}', { params }), {
    done: `Deleted ${name}.`,
    onSuccess: () => openPage('upstreams'),
  });

  const url = versions.data?.items.find(({ serving }) => serving)?.documentUrl ?? '';
  const actions = isAdmin && (
    <>
      <Button variant="subtle" color="red" onClick={confirmation.open}>
        Delete
      </Button>
      {!upstream.demo && (
        <>
          <Button
            variant="default"
            leftSection={settings.paused ? <Play size={15} /> : <Pause size={15} />}
            loading={pause.isPending}
            onClick={() => pause.mutate(undefined, { onError: announceFailure })}
          >
            {settings.paused ? 'Resume' : 'Pause'}
          </Button>
          <LinkButton
            to={`import?${new URLSearchParams({ name, url }).toString()}`}
            leftSection={<RefreshCw size={15} />}
          >
            Re-import
          </LinkButton>
        </>
      )}
    </>
  );

  return (
    <Page
      title={name}
      parent={{ to: 'upstreams', label: 'Upstreams' }}
      badges={<UpstreamState name={name} />}
      description={<PageLink to={`tools?source=${name}`}>{counted(toolCount, 'tool')}</PageLink>}
      actions={actions}
    >
      <Grid>
        <Grid.Col span={{ base: 12, md: 7 }}>
          <SettingsForm upstream={upstream} />
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 5 }}>
          <Loaded query={versions}>{({ items }) => <Versions name={name} versions={items} />}</Loaded>
        </Grid.Col>
      </Grid>
      {deleting && (
        <Dialog
          title={`Delete ${name}?`}
          action="Delete"
          dangerous
          change={remove}
          onClose={confirmation.close}
        >
          <Text>
            Agents lose its {counted(toolCount, 'tool')} at once. Its rules, credentials and versions cannot
            be restored.
          </Text>
        </Dialog>
      )}
    </Page>
  );
}
