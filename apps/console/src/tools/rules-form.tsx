import {
  Button,
  Card,
  Fieldset,
  Group,
  NativeSelect,
  NumberInput,
  SegmentedControl,
  SimpleGrid,
  Stack,
  Text,
  Textarea,
  TextInput,
} from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { type ReactNode, useState } from 'react';
import type { Schemas } from '#admin-api';
import { cache } from '../api/cache.js';
import { useOperator } from '../sign-in/operator.js';
import { changesBetween, type Draft, useDraft } from '../widgets/draft.js';
import { Form } from '../widgets/form.js';
import { useOpenPage } from '../widgets/links.js';
import { Panel } from '../widgets/page.js';
import { Problem } from '../widgets/states.js';
import { UnsavedGuard } from '../widgets/unsaved-guard.js';
import { counted } from '../widgets/wording.js';
import { InjectionInputs } from './injection-inputs.js';
import { usePatchTool } from './patch-tool.js';
import { fieldsOf, patchOf, type RuleFields } from './rule-fields.js';

const EXPRESSION = { className: 'mono-input', spellCheck: false, autoComplete: 'off' };
const WHOLE_NUMBER = { min: 1, allowDecimal: false };
const APPROVALS: { value: RuleFields['approval']; label: string }[] = [
  { value: 'never', label: 'Never' },
  { value: 'always', label: 'Every call' },
  { value: 'when', label: 'On a condition' },
];

export function RulesForm({ tool }: { tool: Schemas['ToolReply'] }): ReactNode {
  const { isAdmin } = useOperator();
  const openPage = useOpenPage();
  const [saved, setSaved] = useState(() => fieldsOf(tool));
  const draft = useDraft(saved);
  const patch = changesBetween(patchOf(saved), patchOf(draft.values));
  const changeCount = Object.keys(patch).length;

  const save = usePatchTool(tool.name, (changed) => {
    notifications.show({ color: 'teal', message: `Saved ${changed.name}.` });
    setSaved(fieldsOf(changed));
    draft.set(fieldsOf(changed));
    if (changed.name === tool.name) return;
    // Reading the former name again would only find it gone.
    for (const kind of ['tool', 'listing']) cache.removeQueries({ queryKey: [kind] });
    openPage(`tools/${changed.name}?tab=rules`);
  });

  return (
    <>
      {/* Saving a new name opens the page of that name. */}
      <UnsavedGuard when={changeCount > 0 && !save.isPending} />
      <Form onSubmit={() => save.mutate(patch)}>
        <Fieldset variant="unstyled" disabled={!isAdmin}>
          <SimpleGrid cols={{ base: 1, md: 2 }}>
            <Stack>
              <Access {...draft} />
              <Approval {...draft} />
              <Panel title="Injection">
                <InjectionInputs {...draft} argumentNames={Object.keys(tool.inputSchema.properties)} />
              </Panel>
            </Stack>
            <Stack>
              <Wording {...draft} />
              <Running {...draft} isForwarded={tool.operation !== null} />
            </Stack>
          </SimpleGrid>
        </Fieldset>
        {changeCount > 0 && (
          <Card pos="sticky" bottom={16} padding="sm" shadow="md" style={{ zIndex: 5 }}>
            <Stack gap="xs">
              <Problem error={save.error} />
              <Group gap="xs">
                <Text flex={1} pl="xs">
                  {counted(changeCount, 'unsaved change')}
                </Text>
                <Button variant="default" onClick={() => draft.set(saved)}>
                  Discard
                </Button>
                <Button type="submit" loading={save.isPending}>
                  Save
                </Button>
              </Group>
            </Stack>
          </Card>
        )}
      </Form>
    </>
  );
}

function Access({ bind }: Draft<RuleFields>): ReactNode {
  return (
    <Panel title="Access" description="These narrow what a key's groups allow.">
      <TextInput
        label="Condition"
        description="Who sees and calls it. CEL over caller."
        placeholder="caller.attributes.tier == 'gold'"
        {...EXPRESSION}
        {...bind('when')}
      />
      <TextInput
        label="Guard"
        description="Which calls are allowed. CEL over caller and args."
        placeholder="args.amount <= 1000"
        {...EXPRESSION}
        {...bind('guard')}
      />
      <NumberInput
        label="Rollout"
        description="The share of users who get it. Raising it only adds users."
        placeholder="100%"
        suffix="%"
        min={0}
        max={100}
        {...bind('rolloutPercent')}
      />
    </Panel>
  );
}

function Approval({ values, bind }: Draft<RuleFields>): ReactNode {
  return (
    <Panel
      title="Approval"
      description="A call that needs it waits in the inbox, and runs once a person approves."
    >
      <SegmentedControl aria-label="Needs approval" data={APPROVALS} {...bind('approval')} />
      {values.approval === 'when' && (
        <TextInput
          label="Needs approval when"
          description="CEL over caller and args."
          placeholder="args.amount > 100"
          required
          {...EXPRESSION}
          {...bind('approvalWhen')}
        />
      )}
      {values.approval !== 'never' && (
        <NumberInput
          label="Expires after (seconds)"
          placeholder="86400"
          {...WHOLE_NUMBER}
          {...bind('approvalSeconds')}
        />
      )}
    </Panel>
  );
}

function Wording({ bind }: Draft<RuleFields>): ReactNode {
  return (
    <Panel title="What the model reads">
      <TextInput label="Name" required {...bind('name')} />
      <Textarea
        label="Description"
        description="Empty it to return to the original."
        autosize
        minRows={3}
        maxRows={12}
        {...bind('description')}
      />
    </Panel>
  );
}

function Running({ bind, isForwarded }: Draft<RuleFields> & { isForwarded: boolean }): ReactNode {
  return (
    <Panel title="Running">
      <SimpleGrid cols={2}>
        <NativeSelect label="Kind" data={overrides('Read', 'Write')} {...bind('readOnly')} />
        <NativeSelect
          label="Answer"
          data={overrides('As pending, at once', 'With the result')}
          {...bind('longRunning')}
        />
        <NumberInput label="Timeout (ms)" placeholder="Inherited" {...WHOLE_NUMBER} {...bind('timeoutMs')} />
        <NumberInput
          label="Cache a read (seconds)"
          placeholder="No cache"
          {...WHOLE_NUMBER}
          {...bind('cacheSeconds')}
        />
      </SimpleGrid>
      <NumberInput
        label="Page results over (bytes)"
        placeholder="Inherited"
        {...WHOLE_NUMBER}
        {...bind('maxResultBytes')}
      />
      {isForwarded && (
        <>
          <TextInput
            label="Success when"
            description="CEL over status, headers and body."
            placeholder="body.code == 0"
            {...EXPRESSION}
            {...bind('successWhen')}
          />
          <TextInput label="Trim the result to" placeholder="body.data" {...EXPRESSION} {...bind('trim')} />
        </>
      )}
    </Panel>
  );
}

function overrides(yes: string, no: string): { value: string; label: string }[] {
  return [
    { value: '', label: 'As defined' },
    { value: 'true', label: yes },
    { value: 'false', label: no },
  ];
}
