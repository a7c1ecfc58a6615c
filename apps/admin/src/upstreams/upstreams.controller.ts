import { Body, Controller, Delete, Get, HttpCode, Param, Post, Put, Query } from '@nestjs/common';
import { Runtime } from '#runtime';
import { type Author, CatalogStore, type StoredUpstream } from '#store';
import { By } from '../changes/author.js';
import { Changes } from '../changes/changes.js';
import { DryRunQuery } from '../http/dry-run.dto.js';
import { CarriesDocument } from '../http/json-bodies.js';
import type { Page } from '../http/paging.js';
import { putHandWrittenTool } from '../tools/hand-written.js';
import { HandWrittenBody, ToolReply } from '../tools/tool.dto.js';
import { applyUpstream } from './apply.js';
import { openCredentials } from './credentials.js';
import { type PreparedUpstream, UpstreamPreparer } from './preparer.js';
import { type ImportReply, RollbackBody, UpstreamBody, UpstreamReply, VersionReply } from './upstream.dto.js';
import { deleteUpstream, requireUpstream } from './upstreams.js';

@Controller('api/gateways/:gateway/upstreams')
export class UpstreamsController {
  constructor(
    private readonly store: CatalogStore,
    private readonly changes: Changes,
    private readonly preparer: UpstreamPreparer,
    private readonly runtime: Runtime,
  ) {}

  @Get()
  list(@Param('gateway') gateway: string): Promise<Page<UpstreamReply>> {
    return this.store.read(gateway, async (view) => {
      const counts = await view.toolCounts();
      return { items: (await view.upstreams()).map((upstream) => this.replyOf(upstream, counts)) };
    });
  }

  @Get(':name')
  read(@Param('gateway') gateway: string, @Param('name') name: string): Promise<UpstreamReply> {
    return this.store.read(gateway, async (view) =>
      this.replyOf(await requireUpstream(view, name), await view.toolCounts()),
    );
  }

  @Put(':name')
  @CarriesDocument()
  async put(
    @By() author: Author,
    @Param('gateway') gateway: string,
    @Param('name') name: string,
    @Query() query: DryRunQuery,
    @Body() body: UpstreamBody,
  ): Promise<ImportReply> {
    return this.apply(author, gateway, await this.preparer.prepare(gateway, name, body), query);
  }

  @Delete(':name')
  @HttpCode(204)
  delete(
    @By() author: Author,
    @Param('gateway') gateway: string,
    @Param('name') name: string,
  ): Promise<void> {
    return this.changes.inGateway(author, gateway, (editor) => deleteUpstream(editor, name));
  }

  @Get(':name/versions')
  versions(@Param('gateway') gateway: string, @Param('name') name: string): Promise<Page<VersionReply>> {
    return this.store.read(gateway, async (view) => {
      const upstream = await requireUpstream(view, name);
      const versions = await view.versions(upstream);
      return {
        items: versions.map((version) => new VersionReply(version, version.number === upstream.version)),
      };
    });
  }

  @Post(':name/rollback')
  @HttpCode(200)
  async rollBack(
    @By() author: Author,
    @Param('gateway') gateway: string,
    @Param('name') name: string,
    @Query() query: DryRunQuery,
    @Body() { version }: RollbackBody,
  ): Promise<ImportReply> {
    return this.apply(author, gateway, await this.preparer.prepareRollback(gateway, name, version), query);
  }

  @Put(':name/tools/:tool')
  putTool(
    @By() author: Author,
    @Param('gateway') gateway: string,
    @Param('name') source: string,
    @Param('tool') name: string,
    @Body() body: HandWrittenBody,
  ): Promise<ToolReply> {
    return this.changes.inGateway(
      author,
      gateway,
      async (editor) =>
        new ToolReply(await putHandWrittenTool(editor, this.runtime.sealer, source, name, body)),
    );
  }

  private apply(
    author: Author,
    gateway: string,
    prepared: PreparedUpstream,
    query: DryRunQuery,
  ): Promise<ImportReply> {
    const dryRun = query.dryRun === 'true';
    return this.changes.inGateway(author, gateway, (editor) => applyUpstream(editor, prepared), { dryRun });
  }

  private replyOf(upstream: StoredUpstream, counts: Map<string, number>): UpstreamReply {
    const kinds = Object.keys(openCredentials(this.runtime.sealer, upstream));
    return new UpstreamReply(upstream, kinds, counts.get(upstream.name) ?? 0);
  }
}
