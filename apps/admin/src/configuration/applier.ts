import { Injectable } from '@nestjs/common';
import { DEFAULT_GATEWAY } from '#contract';
import { Runtime } from '#runtime';
import { type Author, CatalogStore, type CatalogTransaction, type GatewayEditor } from '#store';
import { Changes } from '../changes/changes.js';
import { deleteGateway, putGateway } from '../gateways/gateways.js';
import { refuseAny } from '../http/problems.js';
import type { ToolDiff } from '../tools/diff.js';
import { applyUpstream } from '../upstreams/apply.js';
import { type PreparedUpstream, UpstreamPreparer } from '../upstreams/preparer.js';
import { deleteUpstream } from '../upstreams/upstreams.js';
import type { Configuration, GatewayEntry } from './configuration.dto.js';
import { diffGateway } from './diff.js';
import { asFields } from './fields.js';
import { applyGroups } from './groups.js';
import { KeyApplier } from './keys.js';
import { type Application, Progress } from './progress.js';
import { ApplyReply } from './report.dto.js';
import { GATEWAY_DEFAULTS, gatewayIds, readState, readUpstreams } from './state.js';
import { ToolApplier } from './tools.js';
import { UpstreamPlanner } from './upstreams.js';

export interface ApplyOptions {
  dryRun: boolean;
  prune: boolean;
  pruneGateways: boolean;
}

interface PreparedGateway {
  entry: GatewayEntry;
  upstreams: PreparedUpstream[];
  progress: Progress;
}

/** Applies a whole configuration in one transaction, by the same steps as the single routes. */
@Injectable()
export class ConfigurationApplier {
  constructor(
    private readonly store: CatalogStore,
    private readonly changes: Changes,
    private readonly preparer: UpstreamPreparer,
    private readonly runtime: Runtime,
  ) {}

  async apply(author: Author, { gateways }: Configuration, options: ApplyOptions): Promise<ApplyReply> {
    const { dryRun, prune, pruneGateways } = options;
    const report = new ApplyReply();
    const application: Application = { prune, report, problems: [] };

    const existing = await gatewayIds(this.store);
    const prepared = new Map<string, PreparedGateway>();
    for (const [id, entry] of Object.entries(gateways)) {
      prepared.set(id, await this.prepare(entry, new Progress(id, application), existing.includes(id)));
    }
    refuseAny(application.problems);

    const work = async (transaction: CatalogTransaction): Promise<void> => {
      // Locks are taken in order of id, so two of these cannot wait for each other.
      for (const id of [...new Set([...existing, ...prepared.keys()])].sort()) {
        const gateway = prepared.get(id);
        if (gateway) await this.applyGateway(transaction, gateway);
        else if (id === DEFAULT_GATEWAY) continue;
        else if (pruneGateways) await this.remove(await transaction.edit(id), report);
        else report.unlisted.push({ gateway: id, kind: 'gateway', name: id });
      }
      refuseAny(application.problems);
      if (report.changes.length === 0) return;
      await transaction.record('configuration.apply', {
        changes: report.changes.length,
        prune,
        pruneGateways,
      });
    };
    await this.changes.commit(author, work, { dryRun });
    return dryRun ? Object.assign(report, { keys: [] }) : report;
  }

  private async prepare(entry: GatewayEntry, progress: Progress, exists: boolean): Promise<PreparedGateway> {
    const current = exists
      ? await this.store.read(progress.gateway, (view) => readUpstreams(view, this.runtime.sealer))
      : undefined;
    const planner = new UpstreamPlanner(this.preparer, progress, current);
    const upstreams: PreparedUpstream[] = [];
    for (const [name, upstream] of Object.entries(entry.upstreams ?? {})) {
      const prepared = await planner.prepare(name, upstream);
      if (prepared) upstreams.push(prepared);
    }
    return { entry, upstreams, progress };
  }

  private async applyGateway(transaction: CatalogTransaction, gateway: PreparedGateway): Promise<void> {
    const { entry, progress } = gateway;
    const { gateway: id } = progress;
    const { upstreams = {}, tools = {}, groups = {}, keys = [], ...settings } = entry;
    const { sealer } = this.runtime;

    const isNew = await transaction.ensureGateway(id);
    const editor = await transaction.edit(id);
    const before = await readState(editor, sealer);
    if (isNew) await editor.record('gateway.create', id);

    const patch = progress.patchFor('gateway', id, before.settings, asFields(settings), GATEWAY_DEFAULTS);
    await progress.attempt([], entry, () => putGateway(transaction, id, patch));
    // Those that go are first, so that their tools' names are free for those that come.
    for (const { name } of before.upstreams.map(({ stored }) => stored)) {
      if (!Object.hasOwn(upstreams, name) && progress.removes('upstream', name))
        await deleteUpstream(editor, name);
    }
    const imports = await this.applyUpstreams(editor, gateway);
    await new ToolApplier(editor, sealer, progress).apply(Object.entries(tools));
    await applyGroups(editor, new Map(Object.entries(groups)), progress);
    await new KeyApplier(transaction, editor, progress).apply(keys, before.keys);

    const isUntouched = !isNew && editor.gateway.revision === before.revision;
    if (isUntouched) return;
    for (const change of diffGateway(id, isNew ? undefined : before, await readState(editor, sealer))) {
      if (change.kind === 'upstream') change.tools = imports.get(change.name);
      progress.report.changes.push(change);
    }
  }

  private async applyUpstreams(
    editor: GatewayEditor,
    { upstreams, progress }: PreparedGateway,
  ): Promise<Map<string, ToolDiff>> {
    const imports = new Map<string, ToolDiff>();
    for (const upstream of upstreams) {
      const { name, reading } = upstream;
      const reply = await progress.attempt(['upstreams', name], {}, () => applyUpstream(editor, upstream));
      if (!reply) continue;
      imports.set(name, reply.diff);

      // What a document gave rise to was said when it was read, and is not repeated by every later run.
      const old = new Set(reading ? [] : upstream.version?.report.warnings);
      const skipped = reading
        ? reply.skipped.map(({ method, path, reason }) => `Skipped ${method} ${path}: ${reason}`)
        : [];
      for (const warning of [...reply.warnings, ...skipped])
        if (!old.has(warning)) progress.warn('upstream', name, warning);
    }
    return imports;
  }

  private async remove(editor: GatewayEditor, report: ApplyReply): Promise<void> {
    const before = await readState(editor, this.runtime.sealer);
    await deleteGateway(editor);
    for (const change of diffGateway(before.id, before, undefined)) report.changes.push(change);
  }
}
