import {
  Accordion,
  Alert,
  Badge,
  Button,
  Card,
  Group,
  Loader,
  Paper,
  Stack,
  Text,
  Textarea,
} from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { Wrench } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { CodeBlock } from '../widgets/code-block.js';
import { Form } from '../widgets/form.js';
import { indented, laidOut } from '../widgets/json-text.js';
import { Name } from '../widgets/labels.js';
import { PageLink } from '../widgets/links.js';
import { type Speaker, useConversation } from './conversation.js';
import type { ToolUse, Turn } from './turn.js';

export function Transcript({ speaker }: { speaker: Speaker }): ReactNode {
  const { turns, isAnswering, say, stop } = useConversation(speaker);
  const [message, setMessage] = useInputState('');

  function send(): void {
    if (isAnswering || !message.trim()) return;
    void say(message);
    setMessage('');
  }

  function sendOnEnter(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    send();
  }

  return (
    <Card h="calc(100vh - 150px)" mih={360}>
      {/* A reversed column stays at its end as it grows, unless the reader has scrolled away. */}
      <Stack flex={1} mb="md" style={{ flexDirection: 'column-reverse', overflow: 'auto' }}>
        <Stack
          role="log"
          aria-label="Chat"
          aria-busy={isAnswering}
          gap="lg"
          w="100%"
          maw={760}
          mx="auto"
          mb="auto"
        >
          {turns.length === 0 && (
            <Text c="dimmed" ta="center" mt="xl">
              Ask for something that the tools can answer.
            </Text>
          )}
          {turns.map((turn, index) => (
            <Exchange key={index} turn={turn} />
          ))}
        </Stack>
      </Stack>
      <Form onSubmit={send}>
        <Group gap="xs" align="flex-end" w="100%" maw={760} mx="auto">
          <Textarea
            aria-label="Message"
            placeholder="Write a message"
            autosize
            maxRows={6}
            value={message}
            onChange={setMessage}
            onKeyDown={sendOnEnter}
            flex={1}
            autoFocus
          />
          {isAnswering && (
            <Button variant="default" onClick={stop}>
              Stop
            </Button>
          )}
          <Button type="submit" disabled={isAnswering || !message.trim()}>
            Send
          </Button>
        </Group>
      </Form>
    </Card>
  );
}

function Exchange({ turn: { message, parts, ended, error, traceId } }: { turn: Turn }): ReactNode {
  return (
    <Stack gap="xs">
      <Paper bg="var(--mantine-primary-color-light)" px="md" py="xs" ml="auto" maw="80%" className="prose">
        {message}
      </Paper>
      {parts.map((part, index) =>
        typeof part === 'string' ? (
          <Text key={index} className="prose">
            {part}
          </Text>
        ) : (
          <ToolCall key={index} use={part} ended={ended} />
        ),
      )}
      {!ended && <Loader type="dots" size="sm" />}
      {error && <Alert color="red">{error}</Alert>}
      {ended && parts.some((part) => typeof part !== 'string') && (
        <PageLink to={`calls?id=${traceId}`} size="xs" w="fit-content" newTab>
          See these calls
        </PageLink>
      )}
    </Stack>
  );
}

function ToolCall({
  use: { name, arguments: args, result, failure, pending },
  ended,
}: {
  use: ToolUse;
  ended: boolean;
}): ReactNode {
  const unanswered = ended ? ['gray', 'No answer'] : ['blue', 'Running'];
  const [color, state] =
    result === undefined
      ? unanswered
      : failure
        ? ['red', failure.code]
        : pending
          ? ['orange', 'Pending']
          : ['teal', 'Succeeded'];
  return (
    <Accordion variant="contained">
      <Accordion.Item value="call">
        <Accordion.Control icon={<Wrench size={14} />}>
          <Group gap="xs">
            <Name>{name}</Name>
            <Badge color={color}>{state}</Badge>
          </Group>
        </Accordion.Control>
        <Accordion.Panel>
          <Stack gap="xs">
            <CodeBlock label="Arguments">{indented(args)}</CodeBlock>
            {result !== undefined && <CodeBlock label="Result text">{laidOut(result)}</CodeBlock>}
          </Stack>
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}
