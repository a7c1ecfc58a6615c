import {
  BadRequestException,
  Body,
  ConflictException,
  Controller,
  HttpCode,
  NotFoundException,
  Param,
  Post,
  Query,
  Res,
} from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { type CallerContext, Cancellation, type JsonObject, stringifyJson } from '#contract';
import { type CallRequest, Dispatcher, Snapshots } from '#dispatch';
import { ownerOf, type Snapshot } from '#policy';
import { newCallId, newTraceContext, Runtime } from '#runtime';
import { type Author, ChangeLog } from '#store';
import { By } from '../changes/author.js';
import { latestSnapshot } from '../gateways/latest-snapshot.js';
import { DryRunQuery } from '../http/dry-run.dto.js';
import { rehearse, type TrialRequest } from './rehearsal.js';
import { TrialBody, type TrialReply } from './trial.dto.js';

@Controller('api/gateways/:gateway/tools/:name/try')
export class TrialsController {
  constructor(
    private readonly snapshots: Snapshots,
    private readonly dispatcher: Dispatcher,
    private readonly changeLog: ChangeLog,
    private readonly runtime: Runtime,
  ) {}

  /** Makes a real call, under every rule that an agent's would meet. A dry run only builds its request. */
  @Post()
  @HttpCode(200)
  async run(
    @By() author: Author,
    @Param('gateway') gateway: string,
    @Param('name') name: string,
    @Query() { dryRun }: DryRunQuery,
    @Body() { arguments: args = {}, keyId, attributes = {} }: TrialBody,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<TrialReply> {
    const cancellation = new Cancellation();
    reply.raw.once('close', () => reply.raw.writableEnded || cancellation.cancel('cancelled'));

    const snapshot = await latestSnapshot(this.snapshots, gateway);

    const call: TrialRequest = {
      ...(keyId ? asKey(snapshot, keyId, attributes) : { context: asOperator(gateway, author, attributes) }),
      snapshot,
      name,
      arguments: args,
      cancellation,
      callId: newCallId(Date.now()),
      trace: newTraceContext(),
      receivedAt: performance.now(),
      bytes: stringifyJson(args).length,
    };
    const rehearsal = await rehearse(call, this.runtime.sealer);
    if (dryRun === 'true') return { callId: null, ...rehearsal };

    // The call's own row names the key, so this is the only record of who was behind it.
    const { callId } = call;
    await this.changeLog.record({
      ...author,
      gateway,
      action: 'tool.try',
      target: name,
      details: { callId, keyId },
    });
    const { outcome } = await this.dispatcher.call({ ...call, receivedAt: performance.now() });
    const refusedAsRehearsed = outcome.failure?.code === rehearsal.result?.failure?.code;
    return { ...rehearsal, callId, result: outcome, reason: refusedAsRehearsed ? rehearsal.reason : null };
  }
}

function asKey(
  { keys }: Snapshot,
  keyId: string,
  attributes: JsonObject,
): Pick<CallRequest, 'context' | 'rateLimit'> {
  const key = keys.byId(keyId.toLowerCase());
  if (!key) throw new NotFoundException(`This gateway has no key "${keyId}".`);
  const denial = key.denial(Date.now());
  if (denial) throw new ConflictException(denial);

  const context = key.context(attributes);
  if (context) return { context, rateLimit: key.record.rateLimit };
  throw new BadRequestException(
    `attributes may hold only what the key delegates: ${key.record.delegates.join(', ') || 'nothing'}.`,
  );
}

function asOperator(gateway: string, { actor }: Author, attributes: JsonObject): CallerContext {
  const id = `${gateway}|operator|${actor}`;
  return { caller: { id, groups: ['*'], attributes }, owner: ownerOf(gateway, id, attributes) };
}
