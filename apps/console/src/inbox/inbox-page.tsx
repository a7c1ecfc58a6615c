import { Box, Card, Code, Group, Stack, Text, Title } from '@mantine/core';
import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Call, callerOf } from '../calls/call-facts.js';
import { useCall } from '../calls/use-calls.js';
import { CodeBlock } from '../widgets/code-block.js';
import { indented } from '../widgets/json-text.js';
import { StateBadge, When } from '../widgets/labels.js';
import { PageLink } from '../widgets/links.js';
import { Page } from '../widgets/page.js';
import { Empty, Loaded } from '../widgets/states.js';
import { fullTime } from '../widgets/wording.js';
import { Decision } from './decision.js';
import { useOpenCalls } from './open-calls.js';

export function InboxPage(): ReactNode {
  const lists = [useOpenCalls('awaiting'), useOpenCalls('unknown')];
  return (
    <Page title="Inbox" description="Calls that need a person.">
      {lists.every(({ data, error }) => data?.items.length === 0 && !error) ? (
        <Empty icon={Inbox} title="Nothing needs you">
          Calls that await approval appear here, and so do writes whose answer was lost. Ask for approval in{' '}
          <PageLink to="tools">a tool's rules</PageLink>.
        </Empty>
      ) : (
        <Stack maw={860} gap="xl">
          <Section
            status="awaiting"
            title="Awaiting approval"
            advice="These have not run, and will not unless someone approves."
          />
          <Section
            status="unknown"
            title="Outcome unknown"
            advice="These writes may have run. Look in the service itself, then say what you found."
          />
        </Stack>
      )}
    </Page>
  );
}

function Section({
  status,
  title,
  advice,
}: {
  status: 'awaiting' | 'unknown';
  title: string;
  advice: string;
}): ReactNode {
  return (
    <Loaded query={useOpenCalls(status)}>
      {({ items, nextCursor }) =>
        items.length > 0 && (
          <Stack component="section" aria-label={title} gap="sm">
            <Box>
              <Title order={2}>{title}</Title>
              <Text c="dimmed">{advice}</Text>
            </Box>
            {/* Oldest first, so that a new call never pushes another under the pointer. */}
            {items.toReversed().map((call) => (
              <Item key={call.id} call={call} />
            ))}
            {nextCursor && (
              <PageLink to={`calls?status=${status}`}>There are older ones. See them all.</PageLink>
            )}
          </Stack>
        )
      }
    </Loaded>
  );
}

function Item({ call }: { call: Call }): ReactNode {
  const details = useCall(call.id, { follow: false });
  return (
    <Card component="article" aria-label={call.tool}>
      <Stack gap="sm">
        <Group gap="xs">
          <PageLink to={`calls/${call.id}`} fw={600}>
            {call.tool}
          </PageLink>
          <StateBadge state={call.status} />
          <Text c="dimmed" ml="auto" className="prose">
            <bdi>{callerOf(call)}</bdi> · <When time={call.startedAt} />
            {call.expiresAt && (
              <>
                {' '}
                · expires <When time={call.expiresAt} />
              </>
            )}
          </Text>
        </Group>
        {call.reason && <Text className="prose">{call.reason}</Text>}
        {/* Nobody is asked to decide before they can see the arguments. */}
        <Loaded query={details}>
          {({ arguments: args }) => (
            <>
              {args && <CodeBlock label="Arguments">{indented(args)}</CodeBlock>}
              {call.status === 'unknown' && (
                <Text className="prose">
                  It began on {fullTime(call.startedAt)}, with the trace id <Code>{call.traceId}</Code>.
                </Text>
              )}
              <Decision call={call} />
            </>
          )}
        </Loaded>
      </Stack>
    </Card>
  );
}
