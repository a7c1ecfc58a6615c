import { Controller, Get, Param, Query } from '@nestjs/common';
import { CatalogStore, DenialLog, type DenialRecord } from '#store';
import { Optional, Text } from '../http/fields.js';
import { LogQuery, type Page, readLogPage } from '../http/paging.js';

export class DenialQuery extends LogQuery {
  @Optional()
  @Text(1000)
  caller?: string;
}

export class DenialReply implements DenialRecord {
  id!: number;
  caller!: string | null;
  status!: number;
  reason!: string;
  count!: number;
  firstAt!: Date;
  lastAt!: Date;
}

@Controller('api/gateways/:gateway/denials')
export class DenialsController {
  constructor(
    private readonly store: CatalogStore,
    private readonly denials: DenialLog,
  ) {}

  @Get()
  async list(@Param('gateway') gateway: string, @Query() query: DenialQuery): Promise<Page<DenialReply>> {
    await this.store.read(gateway, () => undefined);
    return readLogPage(query, (request) => this.denials.list(gateway, { ...request, caller: query.caller }));
  }
}
