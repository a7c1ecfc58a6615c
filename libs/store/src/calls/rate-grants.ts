import type { Runtime } from '#runtime';
import { Database } from '../database/database.js';
import { lockAll } from './advisory-locks.js';

export interface GrantRequest {
  id: string;
  /** Whose limit it is. */
  subject: string;
  limit: number;
  /** Calls that wait for this grant. They get all that is left. */
  needed: number;
  /** Calls to keep in hand. They get only a part of what is left, so that little lies idle at one edge. */
  wanted: number;
  /** How long the granted calls count against the limit. */
  countsMs: number;
}

export interface Grant {
  id: string;
  calls: number;
  /** When the oldest calls that are counted stop counting. */
  freedInMs: number;
}

/** The end of a grant. */
export interface Settlement {
  id: string;
  subject: string;
  used: number;
  /** How long before its lease ran out it was last used. Its calls stop counting that much sooner. */
  earlyMs: number;
}

/** Shares of rate limits, lent to edges. Grants that count at any one moment never add up to more than the limit. */
export class RateGrants {
  constructor(private readonly database: Database) {}

  static async open(runtime: Runtime): Promise<RateGrants> {
    return new RateGrants(await runtime.share(Database));
  }

  /** Takes back the unused parts of earlier grants, then grants. There is at most one request for a subject. */
  exchange(requests: GrantRequest[], settled: Settlement[]): Promise<Grant[]> {
    const subjects = [...requests, ...settled].map(({ subject }) => subject);
    return this.database.transaction(async (query) => {
      await lockAll(query, 'rate', subjects);
      return query<Grant>(
        {
          name: 'rate-grant',
          text: `
            WITH settled AS (
              SELECT id, subject, used, "earlyMs" * interval '1 millisecond' AS early
              FROM json_to_recordset($2) AS given (id uuid, subject text, used int, "earlyMs" float8)
            ),
            returned AS (
              UPDATE rate_grants SET calls = used, counts_until = counts_until - early FROM settled
              WHERE (rate_grants.subject, rate_grants.id) = (settled.subject, settled.id) AND counts_until > statement_timestamp()
            ),
            expired AS (DELETE FROM rate_grants WHERE subject = ANY($3) AND counts_until <= statement_timestamp()),
            granted AS (
              SELECT asked.id, subject, "countsMs", freed,
                     greatest(0, least(needed, "limit" - counted), least(wanted, ("limit" - counted) / 4))::int AS calls
              FROM json_to_recordset($1) AS asked (id uuid, subject text, "limit" bigint, needed int, wanted int, "countsMs" float8),
              LATERAL (
                SELECT coalesce(sum(coalesce(used, calls)), 0) AS counted,
                       min(counts_until - coalesce(early, '0')) FILTER (WHERE coalesce(used, calls) > 0) AS freed
                FROM rate_grants LEFT JOIN settled USING (id, subject)
                WHERE subject = asked.subject AND counts_until - coalesce(early, '0') > statement_timestamp()
              ) counting
            ),
            recorded AS (
              INSERT INTO rate_grants (subject, id, calls, counts_until)
              SELECT subject, id, calls, statement_timestamp() + "countsMs" * interval '1 millisecond' FROM granted WHERE calls > 0
            )
            SELECT id, calls, coalesce(extract(epoch FROM freed - statement_timestamp())::float8 * 1000, "countsMs") AS "freedInMs"
            FROM granted`,
        },
        [JSON.stringify(requests), JSON.stringify(settled), subjects],
      );
    });
  }
}
