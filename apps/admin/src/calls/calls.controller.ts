import {
  Body,
  ConflictException,
  Controller,
  Get,
  HttpCode,
  NotFoundException,
  Param,
  Post,
  Query,
} from '@nestjs/common';
import { Type } from 'class-transformer';
import { FAILURES, UUID } from '#contract';
import { DecisionRefused, StoredCalls } from '#dispatch';
import {
  type AuditedPayload,
  type Author,
  CALL_STATUSES,
  CallHistory,
  type CallRecord,
  type CallStatus,
  CatalogStore,
  type Decision,
} from '#store';
import { By } from '../changes/author.js';
import { Flag, Like, OneOf, Optional, Text, Time, WholeNumber } from '../http/fields.js';
import { type Page, PageQuery } from '../http/paging.js';
import { OpenTo } from '../http/route-options.js';

export class CallQuery extends PageQuery {
  @Optional()
  @Like(UUID, 'the nextCursor of a page')
  declare cursor?: string;

  @Optional()
  @Text(200)
  tool?: string;

  @Optional()
  @Text(1000)
  caller?: string;

  @Optional()
  @OneOf(...CALL_STATUSES)
  status?: CallStatus;

  @Optional()
  @Like(/^[\da-f]{32}$/i, '32 hex digits')
  traceId?: string;

  @Optional()
  @OneOf(...Object.keys(FAILURES))
  code?: string;

  /** Only calls that began before this time. */
  @Optional()
  @Time()
  until?: string;

  /** How many calls to look through at most. A page may then be short or empty, and still have a `nextCursor`. */
  @Optional()
  @Type(() => Number)
  @WholeNumber(1, 1_000_000)
  searchLimit?: number;
}

export class DecisionBody {
  /** It is kept with the call. Except for an approval's, the agent is shown it. */
  @Optional()
  @Text(2000, 0)
  note?: string;
}

export class SettlementBody extends DecisionBody {
  /** Whether the write took effect, as the operator has found in the service itself. */
  @Flag()
  ran!: boolean;
}

@Controller('api/gateways/:gateway/calls')
export class CallsController {
  constructor(
    private readonly store: CatalogStore,
    private readonly history: CallHistory,
    private readonly storedCalls: StoredCalls,
  ) {}

  @Get()
  async list(@Param('gateway') gateway: string, @Query() query: CallQuery): Promise<Page<CallRecord>> {
    await this.requireGateway(gateway);
    const { until, ...filter } = query;
    return this.history.list(gateway, { ...filter, until: until ? new Date(until) : undefined });
  }

  @Get(':id')
  async read(
    @Param('gateway') gateway: string,
    @Param('id') id: string,
  ): Promise<CallRecord & AuditedPayload> {
    await this.requireGateway(gateway);
    const call = UUID.test(id) ? await this.history.get(gateway, id) : undefined;
    if (!call) throw new NotFoundException(`This gateway has no call "${id}".`);
    return call;
  }

  @Post(':id/approve')
  @OpenTo('approver')
  @HttpCode(200)
  approve(
    @By() author: Author,
    @Param('gateway') gateway: string,
    @Param('id') id: string,
    @Body() body: DecisionBody,
  ): Promise<CallRecord> {
    return this.decide(author, gateway, id, body, (decision) =>
      this.storedCalls.approve(gateway, id, decision),
    );
  }

  @Post(':id/deny')
  @OpenTo('approver')
  @HttpCode(200)
  deny(
    @By() author: Author,
    @Param('gateway') gateway: string,
    @Param('id') id: string,
    @Body() body: DecisionBody,
  ): Promise<CallRecord> {
    return this.decide(author, gateway, id, body, (decision) => this.storedCalls.deny(gateway, id, decision));
  }

  @Post(':id/settle')
  @OpenTo('approver')
  @HttpCode(200)
  settle(
    @By() author: Author,
    @Param('gateway') gateway: string,
    @Param('id') id: string,
    @Body() body: SettlementBody,
  ): Promise<CallRecord> {
    return this.decide(author, gateway, id, body, (decision) =>
      this.storedCalls.settle(gateway, id, body.ran, decision),
    );
  }

  private async decide(
    author: Author,
    gateway: string,
    id: string,
    { note }: DecisionBody,
    apply: (decision: Decision) => Promise<void>,
  ): Promise<CallRecord> {
    await this.read(gateway, id);
    try {
      await apply({ by: author.actor, note: note ?? author.reason });
    } catch (error) {
      throw error instanceof DecisionRefused ? new ConflictException(error.message) : error;
    }
    return this.read(gateway, id);
  }

  private requireGateway(id: string): Promise<void> {
    return this.store.read(id, () => undefined);
  }
}
