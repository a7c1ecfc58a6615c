import { ConflictException } from '@nestjs/common';
import type { ToolRules } from '#contract';
import { checkResultRules } from '#forwarding';
import { checkInjection, checkToolRules } from '#policy';
import type { Sealer } from '#runtime';
import { blankTool, type GatewayEditor, type HandWrittenTool, type Hold } from '#store';
import { patched } from '../http/patch.js';
import { putHandWrittenTool } from '../tools/hand-written.js';
import { explainHold, hasArgument } from '../tools/holds.js';
import { claimName } from '../tools/names.js';
import { abridge, importedShape, type ToolDraft } from '../tools/shape.js';
import { ToolRulesBody } from '../tools/tool.dto.js';
import { deleteTool, patchTool, requireTool } from '../tools/tools.js';
import type { ToolEntry } from './configuration.dto.js';
import { asFields, type Fields, isSame, partFor } from './fields.js';
import type { Progress } from './progress.js';
import { isDeleted, readTools, toolRules } from './state.js';
import { matchTools } from './tool-matches.js';
import { renameTools } from './tool-names.js';

export class ToolApplier {
  constructor(
    private readonly editor: GatewayEditor,
    private readonly sealer: Sealer,
    private readonly progress: Progress,
  ) {}

  async apply(entries: [string, ToolEntry][]): Promise<void> {
    const { editor, progress } = this;
    const tools = await readTools(editor);
    const matches = matchTools(entries, tools, progress);
    const refused = progress.refusedAmong('tools');

    const listed = new Set(matches.values());
    for (const tool of tools) if (!listed.has(tool)) await this.leaveOut(tool);
    await renameTools(editor, matches, progress);

    for (const [name, entry] of entries) {
      if (refused.has(name)) continue;
      await progress.attempt(['tools', name], entry, () => this.applyEntry(name, entry, matches.get(name)));
    }
  }

  private async leaveOut(tool: ToolDraft): Promise<void> {
    const { name, handWritten, retired, operation } = tool;
    if (name === null || (retired && operation)) return;
    if (!handWritten) return this.setRules(name, tool, {});
    if (this.progress.removes('tool', name)) await deleteTool(this.editor, name);
  }

  private async applyEntry(name: string, entry: ToolEntry, match: ToolDraft | undefined): Promise<void> {
    const { upstream, definition, pool, nameInCode = name, deleted } = entry;
    let tool = match;
    if (upstream && definition) tool = await this.define(upstream, name, definition, match);
    if (pool) tool ??= await this.reserve(pool, name, nameInCode);
    if (!tool) return;

    const rules = asFields(partFor(ToolRulesBody, entry));
    await this.setRules(name, tool, deleted ? { ...rules, enabled: false } : rules);
    if (deleted && !tool.retired) await deleteTool(this.editor, name);
    if (!deleted && tool.retired && tool.operation) {
      const cause = isDeleted(tool) ? 'It is deleted or gone' : 'Its operation is gone';
      this.progress.warn('tool', name, `${cause}. Its rules are kept for an import that brings it back.`);
    }
  }

  private async define(
    source: string,
    name: string,
    written: HandWrittenTool,
    match: ToolDraft | undefined,
  ): Promise<ToolDraft> {
    if (match?.handWritten && isSame(asFields(match.handWritten), asFields(written))) return match;
    // The entry takes the place of an imported operation, as it does when it comes before the import.
    if (match && !match.handWritten) await this.editor.saveTools([{ ...match, retired: true }]);

    return putHandWrittenTool(this.editor, this.sealer, source, name, written);
  }

  /** A worker takes this row over with its rules, so the tool is never served without them. */
  private async reserve(pool: string, name: string, nameInCode: string): Promise<ToolDraft> {
    if (await this.editor.upstream(pool)) throw new ConflictException(`pool: "${pool}" is an upstream.`);
    await claimName(this.editor, name);
    const inputSchema = { type: 'object' as const, properties: {} };
    const definition = { name: nameInCode, description: '', readOnly: false, inputSchema };
    const tool = { ...blankTool(pool, definition), name, retired: true };
    await this.editor.saveTools([tool]);
    await this.editor.record('tool.define', name, { pool });
    return tool;
  }

  private async setRules(name: string, tool: ToolDraft, wanted: Fields): Promise<void> {
    const patch = this.progress.patchFor('tool', name, toolRules(tool), wanted);
    const [hold] = tool.holds;
    // A `true` that stood before the hold came is no decision about it.
    if (hold && patch.enabled && tool.rules.enabled) {
      delete patch.enabled;
      this.progress.warn(
        'tool',
        name,
        `It stays off. ${explainHold(hold)} Review it, then run "toolgate tools enable".`,
      );
    }
    const rules = patched<ToolRules>(tool.rules, patch);
    if (isSame(asFields(rules), asFields(tool.rules))) return;

    if (tool.retired) await this.setIdleRules(name, tool, rules, patch);
    // It is read again, since a tool that was defined meanwhile may have put its wildcard on hold.
    else if (rules.enabled === false)
      await this.setIdleRules(name, await requireTool(this.editor, name), rules, patch);
    else await patchTool(this.editor, name, patch);
  }

  /** A tool that is not served may have a rule for an argument that it lacks, as after a re-import. */
  private async setIdleRules(name: string, tool: ToolDraft, rules: ToolRules, patch: Fields): Promise<void> {
    const changed = patched<ToolRules>({}, patch);
    checkInjection(changed);
    checkResultRules(changed);
    checkToolRules({ ...changed, inject: undefined }, tool.definition, tool.operation ?? undefined);

    const missing = tool.retired
      ? []
      : Object.keys(changed.inject ?? {}).filter((argument) => !hasArgument(tool, argument));
    const holds = missing.map((argument): Hold => ({ cause: 'lost-injection', argument }));
    for (const hold of holds) this.progress.warn('tool', name, explainHold(hold));

    const shape = importedShape(tool);
    await this.editor.saveTools([
      { ...tool, ...(shape && abridge(shape, rules)), rules, holds: [...tool.holds, ...holds] },
    ]);
    await this.editor.record('tool.update', name, patch);
  }
}
