import { Controller, Get, Query } from '@nestjs/common';
import { type Json, NAME } from '#contract';
import { type AdminChange, ChangeLog } from '#store';
import { Like, Optional } from '../http/fields.js';
import { LogQuery, type Page, readLogPage } from '../http/paging.js';

export class ChangeQuery extends LogQuery {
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
    return readLogPage(query, (request) => this.changeLog.list({ ...request, gateway: query.gateway }));
  }
}
