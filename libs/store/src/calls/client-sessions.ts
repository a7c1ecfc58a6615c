import { hash } from 'node:crypto';
import type { Ability, LogLevel } from '#contract';
import type { Runtime } from '#runtime';
import { Database } from '../database/database.js';

const KEPT_DAYS = 30;
/** A client chooses its own session ids, and never says that it has done with one. */
const KEPT_FOR_A_CALLER = 10_000;

export interface SessionWishes {
  abilities?: Ability[];
  logLevel?: LogLevel;
}

/** What a client from before 2026-07-28 says once for its whole session. It is read only for a tool that asks or logs. */
export class ClientSessions {
  constructor(private readonly database: Database) {}

  static async open(runtime: Runtime): Promise<ClientSessions> {
    return new ClientSessions(await runtime.share(Database));
  }

  async amend(callerId: string, session: string, wishes: SessionWishes): Promise<void> {
    await this.database.query(
      `WITH oldest AS (
         DELETE FROM client_sessions WHERE hash IN (
           SELECT hash FROM client_sessions WHERE caller = $3 AND hash <> $1
           ORDER BY expires_at DESC OFFSET ${KEPT_FOR_A_CALLER - 1}
         )
       )
       INSERT INTO client_sessions (hash, wishes, caller, expires_at) VALUES ($1, $2, $3, now() + interval '${KEPT_DAYS} days')
       ON CONFLICT (hash) DO UPDATE SET wishes = client_sessions.wishes || excluded.wishes, expires_at = excluded.expires_at`,
      [hashOf(callerId, session), JSON.stringify(wishes), callerId],
    );
  }

  async find(callerId: string, session: string): Promise<SessionWishes> {
    const [row] = await this.database.query<{ wishes: SessionWishes }>(
      'SELECT wishes FROM client_sessions WHERE hash = $1',
      [hashOf(callerId, session)],
    );
    return row?.wishes ?? {};
  }
}

function hashOf(callerId: string, session: string): string {
  return hash('sha256', JSON.stringify([callerId, session]), 'base64url');
}
