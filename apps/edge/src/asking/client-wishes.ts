import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  CLIENT_CAPABILITIES_META_KEY,
  isInitializeRequest,
  LOG_LEVEL_META_KEY,
} from '@modelcontextprotocol/server';
import { Injectable } from '@nestjs/common';
import { ABILITIES, type Ability, abilitiesOf, type AskedClient, type Json, type LogLevel } from '#contract';
import { ClientSessions, type SessionWishes } from '#store';
import { missingCapabilities, TASKS } from '../protocol/capabilities.js';
import type { Exchange } from '../protocol/exchange.js';
import type { OpenCall } from '../protocol/open-call.js';
import { FollowUps, TOO_MANY } from './follow-ups.js';

/** Neither a handshake nor a read waits longer than this for a database that has gone silent. */
const PATIENCE_MS = 1000;

/** A Streamable HTTP session's id is made at `initialize`, so it can carry what the client declared there. */
export function newSessionId(initialize: Json | undefined): string {
  return [randomUUID(), ...declaredIn(initialize)].join('+');
}

/** What a client can be asked, and what it wants logged. It says so with each request, or once for its session. */
@Injectable()
export class ClientWishes {
  constructor(
    private readonly sessions: ClientSessions,
    private readonly followUps: FollowUps,
  ) {}

  /** For HTTP+SSE, where the session's id is older than its handshake. */
  async noteHandshake(exchange: Exchange, message: Json): Promise<void> {
    const abilities = declaredIn(message);
    if (abilities.length > 0) await this.note(exchange, { abilities });
  }

  /** It succeeds without the database, since a client does this as it connects, and reads go on meanwhile. */
  async note({ access, session }: Exchange, wishes: SessionWishes): Promise<void> {
    if (!session) return;
    if (!this.followUps.admit(access)) throw TOO_MANY;
    await briefly(this.sessions.amend(access.context.caller.id, session, wishes));
  }

  /** It throws if the database is away. */
  async clientOf({ exchange, message, notify }: OpenCall): Promise<AskedClient> {
    if (message.stateless) {
      const abilities = abilitiesOf(message.meta[CLIENT_CAPABILITIES_META_KEY]);
      return { abilities, tasks: !missingCapabilities(TASKS, message.meta) };
    }
    // A question needs an event stream to travel on.
    if (!notify) return { abilities: [], tasks: false };
    const inId = ABILITIES.filter((ability) => exchange.session?.split('+').includes(ability));
    return {
      abilities: inId.length > 0 ? inId : ((await this.find(exchange)).abilities ?? []),
      tasks: false,
    };
  }

  async logLevelOf({ exchange, message }: OpenCall): Promise<LogLevel | undefined> {
    // The SDK has checked the level.
    if (message.stateless) return message.meta[LOG_LEVEL_META_KEY] as LogLevel | undefined;
    return (await briefly(this.find(exchange)))?.logLevel;
  }

  private async find({ access, session }: Exchange): Promise<SessionWishes> {
    return session ? this.sessions.find(access.context.caller.id, session) : {};
  }
}

function declaredIn(message: Json | undefined): Ability[] {
  return isInitializeRequest(message) ? abilitiesOf(message.params.capabilities) : [];
}

function briefly<Value>(query: Promise<Value>): Promise<Value | undefined> {
  return Promise.race([query.catch(() => undefined), sleep(PATIENCE_MS, undefined, { ref: false })]);
}
