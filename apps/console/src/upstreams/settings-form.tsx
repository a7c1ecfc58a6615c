import { Button, Fieldset, NumberInput, SimpleGrid, Stack, Switch, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Schemas } from '#admin-api';
import { announceWarnings, useChange } from '../api/cache.js';
import { useGatewayId } from '../api/catalog.js';
import { api, replyOf } from '../api/client.js';
import { useOperator } from '../sign-in/operator.js';
import { InjectionInputs } from '../tools/injection-inputs.js';
import { changesBetween, type NumberField, numberOrNull, useDraft } from '../widgets/draft.js';
import { Form } from '../widgets/form.js';
import { Panel } from '../widgets/page.js';
import { objectOrNull, type Pairs } from '../widgets/pairs-input.js';
import { Problem } from '../widgets/states.js';
import { UnsavedGuard } from '../widgets/unsaved-guard.js';
import { CredentialInputs } from './credential-inputs.js';
import { type CredentialFields, credentialsOf, NO_CREDENTIALS } from './credentials.js';

interface Fields extends CredentialFields {
  baseUrl: string;
  pool: string;
  timeoutMs: NumberField;
  maxConcurrency: NumberField;
  maxWaiting: NumberField;
  auditPayloads: boolean;
  inject: Pairs;
  injectHeaders: Pairs;
}

export function SettingsForm({ upstream }: { upstream: Schemas['UpstreamReply'] }): ReactNode {
  const params = { path: { gateway: useGatewayId(), name: upstream.name } };
  const isEditable = useOperator().isAdmin && !upstream.demo;
  const [saved, setSaved] = useState(() => fieldsOf(upstream.settings));
  const { values, set, bind } = useDraft(saved);
  const body = changesBetween(bodyOf(saved), bodyOf(values));
  const isChanged = Object.keys(body).length > 0;
  const save = useChange(
    () => replyOf(api.PUT('/api/gateways/{gateway}/upstreams/{name}', { params, body })),
    {
      done: 'Saved the settings.',
      onSuccess(report) {
        announceWarnings(report);
        setSaved(fieldsOf(report.upstream.settings));
        set(fieldsOf(report.upstream.settings));
      },
    },
  );

  return (
    <Panel
      title="Settings"
      description={upstream.demo && "The demo's are fixed. The rules of its tools can be changed."}
    >
      <UnsavedGuard when={isChanged} />
      <Form onSubmit={() => save.mutate()}>
        <Fieldset variant="unstyled" disabled={!isEditable}>
          <Stack>
            <TextInput
              label="Base URL"
              description="Stored credentials are dropped if it moves to another origin."
              type="url"
              {...bind('baseUrl')}
            />
            <SimpleGrid cols={2}>
              <TextInput label="Pool" placeholder="http" {...bind('pool')} />
              <NumberInput
                label="Timeout (ms)"
                placeholder="30000"
                min={1}
                allowDecimal={false}
                {...bind('timeoutMs')}
              />
              <NumberInput
                label="Calls at once"
                placeholder="No cap"
                min={1}
                allowDecimal={false}
                {...bind('maxConcurrency')}
              />
              <NumberInput
                label="Calls that may wait"
                placeholder="1000"
                min={1}
                allowDecimal={false}
                {...bind('maxWaiting')}
              />
            </SimpleGrid>
            <CredentialInputs values={values} set={set} stored={upstream.credentials} />
            <InjectionInputs values={values} set={set} />
            <Switch
              label="Keep arguments and results"
              description="They are stored encrypted, and shown with each call."
              checked={values.auditPayloads}
              onChange={({ currentTarget }) => set({ auditPayloads: currentTarget.checked })}
            />
          </Stack>
        </Fieldset>
        <Problem error={save.error} />
        {isEditable && (
          <Button type="submit" ml="auto" loading={save.isPending} disabled={!isChanged}>
            Save
          </Button>
        )}
      </Form>
    </Panel>
  );
}

function fieldsOf(settings: Schemas['UpstreamSettings']): Fields {
  const {
    baseUrl,
    pool,
    timeoutMs = '',
    maxConcurrency = '',
    maxWaiting = '',
    auditPayloads = false,
  } = settings;
  const inject = Object.entries(settings.inject ?? {});
  const injectHeaders = Object.entries(settings.injectHeaders ?? {});
  return {
    ...NO_CREDENTIALS,
    baseUrl,
    pool,
    timeoutMs,
    maxConcurrency,
    maxWaiting,
    auditPayloads,
    inject,
    injectHeaders,
  };
}

function bodyOf(fields: Fields): Schemas['UpstreamBody'] {
  return {
    baseUrl: fields.baseUrl.trim() || null,
    pool: fields.pool.trim() || null,
    timeoutMs: numberOrNull(fields.timeoutMs),
    maxConcurrency: numberOrNull(fields.maxConcurrency),
    maxWaiting: numberOrNull(fields.maxWaiting),
    auditPayloads: fields.auditPayloads,
    inject: objectOrNull(fields.inject),
    injectHeaders: objectOrNull(fields.injectHeaders),
    ...credentialsOf(fields),
  };
}
