import {
  BadRequestException,
  Body,
  Controller,
  HttpCode,
  NotFoundException,
  Param,
  Post,
} from '@nestjs/common';
import type { CallerContext } from '#contract';
import { Snapshots } from '#dispatch';
import { explain, ownerOf, type Snapshot, tokenCallerId } from '#policy';
import { latestSnapshot } from '../gateways/latest-snapshot.js';
import { OpenTo } from '../http/route-options.js';
import { ExplanationBody, type ExplanationReply } from './explanation.dto.js';

const IMAGINED_CALLER = 'example';

/** Answers "why can this caller (not) use this tool?" from the same snapshot as an edge. Nothing is run or counted. */
@Controller('api/gateways/:gateway/explain')
export class ExplanationController {
  constructor(private readonly snapshots: Snapshots) {}

  @Post()
  @OpenTo('viewer')
  @HttpCode(200)
  async explain(@Param('gateway') gateway: string, @Body() body: ExplanationBody): Promise<ExplanationReply> {
    checkQuestion(body);
    const snapshot = await latestSnapshot(this.snapshots, gateway);

    const context = narrowed(contextOf(body, snapshot), body.toolGroup, snapshot);
    const names = body.tool === undefined ? snapshot.catalog.tools.map(({ name }) => name) : [body.tool];
    if (typeof context === 'string') {
      return {
        caller: null,
        tools: names.map((name) => ({ name, allowed: false, reason: context, groups: [] })),
      };
    }
    return {
      caller: context.caller,
      tools: names.map((name) => explain(snapshot, context, name, body.arguments)),
    };
  }
}

function checkQuestion(body: ExplanationBody): void {
  if ([body.keyId, body.claims, body.groups].filter(Boolean).length !== 1) {
    throw new BadRequestException('Give exactly one of keyId, claims and groups.');
  }
  const companions = [
    ['delegated', 'keyId'],
    ['attributes', 'groups'],
    ['arguments', 'tool'],
  ] as const;
  for (const [field, needed] of companions) {
    if (body[field] && !body[needed])
      throw new BadRequestException(`${field} can be given only with ${needed}.`);
  }
}

/** The caller, or why the request would be turned away. */
function contextOf(body: ExplanationBody, { gateway, keys, oauth }: Snapshot): CallerContext | string {
  const { keyId, claims, groups = [], attributes = {} } = body;
  if (keyId) {
    const key = keys.byId(keyId.toLowerCase());
    if (!key) throw new NotFoundException(`This gateway has no key "${keyId}".`);
    return (
      key.denial(Date.now()) ??
      key.context(body.delegated) ??
      "An attribute is not among the key's delegates."
    );
  }
  if (claims) {
    if (!oauth) return 'The gateway takes no tokens.';
    const callerId = tokenCallerId(gateway.id, { iss: oauth.settings.issuer, sub: claims.sub });
    if (!callerId) return 'The token has no usable subject.';
    return oauth.context(callerId, claims) ?? 'The token lacks a scope that the gateway requires.';
  }
  return { caller: { id: IMAGINED_CALLER, groups, attributes }, owner: ownerOf(gateway.id, IMAGINED_CALLER) };
}

function narrowed(
  context: CallerContext | string,
  group: string | undefined,
  { catalog }: Snapshot,
): CallerContext | string {
  if (typeof context === 'string' || group === undefined) return context;
  return catalog.narrow(context, group) ?? `The caller does not hold the group ${group}.`;
}
