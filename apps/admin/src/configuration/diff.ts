import { asFields, changedFields, type Fields } from './fields.js';
import type { FieldChange, PlannedChange, Subject } from './report.dto.js';
import { type GatewayState, isDeleted, keyTerms, toolRules } from './state.js';

const HIDDEN = '(secret)';

interface Part extends Pick<Subject, 'kind' | 'name'> {
  fields: Fields;
  secrets?: Fields;
  /** What its definition calls a tool. */
  ownName?: string;
  /** An import or a worker brings it and takes it away, so only its rules are the configuration's. */
  isBrought?: boolean;
}

/** The plan is the difference that applying made, so it cannot say anything but what happens. */
export function diffGateway(gateway: string, before?: GatewayState, after?: GatewayState): PlannedChange[] {
  const [was, is] = [partsOf(before), partsOf(after)];
  const changes: PlannedChange[] = [];

  for (const [id, part] of is) {
    const former = was.get(id);
    const renaming = changedFields({ name: former?.name ?? part.ownName ?? part.name }, { name: part.name });
    const fields = [
      ...(part.kind === 'tool' ? renaming : []),
      ...changedFields(former?.fields ?? {}, part.fields),
      ...changedFields(former?.secrets ?? {}, part.secrets ?? {}).map(hidden),
    ];
    const action = former || part.isBrought ? 'update' : 'create';
    if (action === 'create' || fields.length > 0)
      changes.push({ action, gateway, kind: part.kind, name: part.name, fields });
  }
  for (const [id, { kind, name, isBrought }] of was) {
    if (!is.has(id) && !isBrought) changes.push({ action: 'delete', gateway, kind, name, fields: [] });
  }
  return changes;
}

function hidden({ field, from, to }: FieldChange): FieldChange {
  return { field, from: from === undefined ? from : HIDDEN, to: to === undefined ? to : HIDDEN };
}

/** By an identity that a renaming does not change. */
function partsOf(state: GatewayState | undefined): Map<string, Part> {
  const parts = new Map<string, Part>();
  if (!state) return parts;

  parts.set('gateway', { kind: 'gateway', name: state.id, fields: state.settings });
  for (const { stored, serving, settings, credentials } of state.upstreams) {
    const imported = asFields({ callsGoTo: stored.settings.baseUrl, documentVersion: serving?.number });
    parts.set(stored.id, {
      kind: 'upstream',
      name: stored.name,
      fields: { ...settings, ...imported },
      secrets: credentials,
    });
  }
  for (const tool of state.tools) {
    const { id, name, definition, handWritten } = tool;
    const standing = asFields({
      definition: handWritten ?? undefined,
      deleted: isDeleted(tool) || undefined,
    });
    const fields = { ...standing, ...toolRules(tool) };
    parts.set(id, {
      kind: 'tool',
      name: name ?? definition.name,
      ownName: definition.name,
      fields,
      isBrought: !handWritten,
    });
  }
  for (const [name, fields] of state.groups) parts.set(`group ${name}`, { kind: 'group', name, fields });
  for (const key of state.keys) {
    const fields = { ...keyTerms(key), ...(key.revokedAt && { revoked: true }) };
    parts.set(key.id, { kind: 'key', name: key.name, fields });
  }
  return parts;
}
