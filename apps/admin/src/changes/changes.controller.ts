import { Controller, Get, Query } from '@nestjs/common';
import { type Json, NAME } from '#contract';
import { type AdminChange, ChangeLog } from '#store';
import { Like, Optional } from '../http/fields.js';
import { type Page, PageQuery, readPage } from '../http/paging.js';

export class ChangeQuery extends PageQuery {
  @Optional()
  @Like(/^\d{1,15}$/, 'the nextCursor of a page')
  declare cursor?: string;

  @Optional()
  @Like(NAME, "a gateway's id")
  gateway?: string;
}

export class ChangeReply implements AdminChange {
  id!: number;
  at!: Date;
  actor!: string;
  reason!: string | null;
  gateway!: string | null;
  action!: string;
  target!: string | null;
  details!: Json;
}

@Controller('api/changes')
export class ChangesController {
  constructor(private readonly changeLog: ChangeLog) {}

  @Get()
  list(@Query() query: ChangeQuery): Promise<Page<ChangeReply>> {
    return readPage(
      query,
      ({ after, limit }) =>
        this.changeLog.list({ gateway: query.gateway, before: after ? Number(after) : undefined, limit }),
      ({ id }) => String(id),
    );
  }
}
