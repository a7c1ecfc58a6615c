import { TagsInput, TextInput } from '@mantine/core';
import { type ReactNode, useMemo } from 'react';
import type { Schemas } from '#admin-api';
import { announceWarnings, useChange } from '../api/cache.js';
import { useGatewayId, useGroups, useTools } from '../api/catalog.js';
import { api, replyOf } from '../api/client.js';
import { useDraft } from '../widgets/draft.js';
import { Dialog } from '../widgets/form.js';
import { GroupsInput } from './groups-input.js';

export function GroupEditor({
  edited,
  onClose,
}: {
  edited?: Schemas['GroupReply'];
  onClose: () => void;
}): ReactNode {
  const gateway = useGatewayId();
  const groups = useGroups().data;
  const { data: tools } = useTools();
  const toolNames = useMemo(() => [...new Set(tools?.map(({ name }) => name))], [tools]);
  const { values, bind } = useDraft({
    name: edited?.name ?? '',
    tools: edited?.tools ?? [],
    inherits: edited?.inherits ?? [],
  });
  const name = values.name.trim();
  const body = { tools: values.tools, inherits: values.inherits };

  const save = useChange(
    async () => {
      if (!edited && groups?.some((group) => group.name === name))
        throw new Error(`A group is already named "${name}".`);
      return replyOf(
        api.PUT('/api/gateways/{gateway}/groups/{name}', { params: { path: { gateway, name } }, body }),
      );
    },
    {
      keepsTools: true,
      onSuccess(saved) {
        announceWarnings(saved);
        onClose();
      },
    },
  );

  return (
    <Dialog title={edited ? `Edit ${name}` : 'New group'} action="Save" change={save} onClose={onClose}>
      {!edited && <TextInput label="Name" placeholder="support" required data-autofocus {...bind('name')} />}
      <TagsInput
        label="Tools"
        description="Names, or patterns such as list*, which also take in tools that come later."
        data={toolNames}
        limit={30}
        {...bind('tools')}
      />
      <GroupsInput
        label="Inherits"
        description="It also has every tool of these groups."
        except={name}
        {...bind('inherits')}
      />
    </Dialog>
  );
}
