import { randomUUID } from 'node:crypto';
import { ConflictException } from '@nestjs/common';
import { type Draft, type GatewayEditor, namesOf, type StoredUpstream } from '#store';
import { yieldDemoNames } from '../demo/names.js';
import { differ, ToolDiff } from '../tools/diff.js';
import { rereadHandWritten } from '../tools/hand-written.js';
import { hasArgument, holdCatchAlls } from '../tools/holds.js';
import { type Plan, planImport } from '../tools/plan.js';
import type { ToolDraft } from '../tools/shape.js';
import { ReportedTool } from '../tools/tool.dto.js';
import type { PreparedUpstream } from './preparer.js';
import { type ImportReply, UpstreamReply } from './upstream.dto.js';

/** Writes only what differs, so applying the same thing twice changes nothing and records nothing. */
export async function applyUpstream(
  editor: GatewayEditor,
  prepared: PreparedUpstream,
  { demo = false } = {},
): Promise<ImportReply> {
  const { name, stored, reading } = prepared;
  const current = await editor.upstream(name);
  if (current?.revision !== stored?.revision) {
    throw new ConflictException(`"${name}" was changed by another request meanwhile. Send this one again.`);
  }

  if (!current && (await editor.pools()).includes(name)) {
    throw new ConflictException(
      `"${name}" is a pool of coded tools, whose groups an upstream of that name would share.`,
    );
  }

  const upstream = await saveUpstream(editor, prepared, demo);
  const known = (await editor.toolsOf(name)).filter(({ operation }) => operation);
  const { tools: planned, shadowed } = await planTools(editor, prepared, known);
  const tools = holdCatchAlls(planned, upstream.settings.baseUrl);
  const changedTools = tools.filter((tool, position) => differ(tool, known[position]));
  await editor.saveTools(changedTools);
  await yieldDemoNames(editor, changedTools);

  const diff = new ToolDiff(known, tools);
  if (upstream !== stored || changedTools.length > 0) {
    await editor.record(actionOf(prepared, upstream), name, {
      ...prepared.summary,
      baseUrl: upstream.settings.baseUrl,
      version: upstream.version,
      tools: { added: diff.added.length, removed: diff.removed.length, changed: diff.changed.length },
    });
  }

  const serving = tools.filter(({ retired }) => !retired);
  const { skipped = [], warnings = [] } = reading?.api ?? prepared.version?.report ?? {};
  const reason = 'A hand-written tool has this method and path.';
  return {
    upstream: new UpstreamReply(upstream, prepared.credentialKinds, serving.length),
    tools: serving.map((tool) => new ReportedTool(tool)),
    skipped: [...skipped, ...shadowed.map(({ operation: { method, path } }) => ({ method, path, reason }))],
    warnings: [...prepared.warnings, ...warnOfIdleInjections(upstream, serving), ...warnings],
    diff,
  };
}

/** Gives back the stored upstream itself when nothing about it changes. */
async function saveUpstream(
  editor: GatewayEditor,
  { name, stored, settings, givenBaseUrl, sealedCredentials, reading, version }: PreparedUpstream,
  demo: boolean,
): Promise<Draft<StoredUpstream>> {
  const archive = reading?.archive?.digest === version?.digest ? undefined : reading?.archive;
  const [latest] = stored && archive ? await editor.versions(stored) : [];
  const number = archive ? (latest?.number ?? 0) + 1 : (version?.number ?? null);

  const id = stored?.id ?? randomUUID();
  const upstream = { id, name, settings, givenBaseUrl, sealedCredentials, version: number, demo };
  const fields = Object.keys(upstream) as (keyof typeof upstream)[];
  if (stored && !fields.some((field) => differ(stored[field], upstream[field]))) return stored;
  await editor.saveUpstream(upstream);

  if (reading && archive && number) {
    const { title, tools, skipped, warnings } = reading.api;
    await editor.addVersion({
      upstreamId: id,
      number,
      replaced: stored?.version ?? null,
      importedAt: new Date(),
      digest: archive.digest,
      report: { title, documentUrl: reading.documentUrl, toolCount: tools.length, skipped, warnings },
      documents: Buffer.from(archive.bytes),
    });
  }
  return upstream;
}

async function planTools(
  editor: GatewayEditor,
  { name: source, stored, settings, parameters, reading }: PreparedUpstream,
  storedTools: ToolDraft[],
): Promise<Plan> {
  const known = storedTools.map((tool) => rereadHandWritten(tool, { rules: settings, parameters }));
  if (!reading) return { tools: known, shadowed: [] };

  const demos = (await editor.upstreams()).filter(({ demo }) => demo).map(({ name }) => name);
  const others = (await editor.toolNames()).filter(
    (tool) => tool.source !== source && !demos.includes(tool.source),
  );
  const isFirst = !stored?.version && known.length === 0;
  return planImport({
    source,
    kind: isFirst ? 'first' : reading.archive ? 'update' : 'restore',
    known,
    imported: reading.api.tools,
    upstreamRules: settings,
    namesElsewhere: others.flatMap(namesOf),
  });
}

function actionOf({ stored, reading }: PreparedUpstream, { version }: Draft<StoredUpstream>): string {
  if (!stored) return 'upstream.create';
  if (stored.version === version) return 'upstream.update';
  return reading?.archive ? 'upstream.import' : 'upstream.rollback';
}

/** An upstream's rule applies only where a tool has the argument, so a misspelt one would go unnoticed. */
function warnOfIdleInjections({ settings }: Draft<StoredUpstream>, tools: ToolDraft[]): string[] {
  return Object.keys(settings.inject ?? {})
    .filter((argument) => !tools.some((tool) => hasArgument(tool, argument)))
    .map((argument) => `inject: no tool of this upstream has the argument "${argument}".`);
}
