import { Controller, Get, NotFoundException, Param } from '@nestjs/common';
import type { InputSchema } from '#contract';
import { Snapshots } from '#dispatch';
import { latestSnapshot } from '../gateways/latest-snapshot.js';

export class ListingReply {
  name!: string;
  description!: string;
  /** Without the injected arguments. */
  inputSchema!: InputSchema;
}

@Controller('api/gateways/:gateway/tools/:name/listing')
export class ListingController {
  constructor(private readonly snapshots: Snapshots) {}

  /** The tool as `tools/list` gives it to those who may use it. */
  @Get()
  async read(@Param('gateway') gateway: string, @Param('name') name: string): Promise<ListingReply> {
    const snapshot = await latestSnapshot(this.snapshots, gateway);
    const tool = snapshot.catalog.named(name);
    if (!tool) throw new NotFoundException(`There is no tool "${name}".`);
    return tool.listing;
  }
}
