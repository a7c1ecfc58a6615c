import type { Outcome, ToolCall } from '#contract';
import type { Runtime } from '#runtime';
import { Database } from '../database/database.js';
import type { Query } from '../database/query.js';
import { lockAll } from './advisory-locks.js';
import { factsOf, ROW_COLUMNS, ROW_VALUES, toRow } from './call-row.js';
import { Payloads } from './payloads.js';
import { GIVE_UP, TAKE_DUE } from './sweep-statements.js';

const BACKLOG = `
  SELECT count(*) AS all, count(*) FILTER (WHERE caller = $2) AS own FROM calls
  WHERE status IN ('awaiting', 'queued') AND queue = $1`;

/** No slot bounds the calls that wait for an answer in a worker's memory, so they count too, and once for each 128 KiB. */
const ASKING_BACKLOG = `
  SELECT coalesce(sum(weight), 0) AS all, coalesce(sum(weight) FILTER (WHERE caller = $2), 0) AS own
  FROM calls JOIN call_payloads ON call_id = id, LATERAL (SELECT 1 + length(sealed) / ${128 * 2 ** 10}) size (weight)
  WHERE status IN ('awaiting', 'queued', 'running') AND queue = $1`;

/** How many stored calls wait on a queue, and how many of them are one caller's. */
export interface Backlog {
  all: number;
  own: number;
}

export interface DueCall {
  queue: string;
  call: ToolCall;
}

interface DueRow {
  gateway: string;
  id: string;
  queue: string;
  remainingMs: number;
  sealed: Buffer;
}

/** An operator's word on a call. */
export interface Decision {
  by: string;
  note?: string | undefined;
}

/** Calls that are long, approved or ask. Their row is all that they have, so each step is one statement on it. */
export class Outbox {
  constructor(
    private readonly database: Database,
    private readonly payloads: Payloads,
  ) {}

  static async open(runtime: Runtime): Promise<Outbox> {
    return new Outbox(await runtime.share(Database), await runtime.share(Payloads));
  }

  /** If the call has not started in `waitMs`, it is given up. `unknown` means that the commit got no answer. */
  async add(
    call: ToolCall,
    { queue, status, waitMs }: { queue: string; status: 'awaiting' | 'queued'; waitMs: number },
    hasRoom: (backlog: Backlog) => boolean,
  ): Promise<'stored' | 'full' | 'unavailable' | 'unknown'> {
    let committing = false;
    try {
      // Asked first without the lock, so that a flood is turned away without lining up for it.
      if (!hasRoom(await backlogOf(this.database.query, queue, call))) return 'full';

      return await this.database.transaction(async (query) => {
        await lockAll(query, 'outbox', [queue]);
        if (!hasRoom(await backlogOf(query, queue, call))) return 'full';
        await query(
          `WITH added AS (
             INSERT INTO calls (${ROW_COLUMNS}, queue, expires_at, attended)
             SELECT ${ROW_VALUES}, $2, now() + $3 * interval '1 millisecond', $5 FROM (SELECT $1::jsonb AS given) input
             RETURNING id, owner
           ) INSERT INTO call_payloads (call_id, owner, sealed, expires_at) SELECT id, owner, $4, 'infinity' FROM added`,
          [
            JSON.stringify(toRow(factsOf(call), status)),
            queue,
            waitMs,
            this.payloads.seal({ call }),
            call.stored?.attended,
          ],
        );
        committing = true;
        return 'stored';
      });
    } catch {
      return committing ? 'unknown' : 'unavailable';
    }
  }

  /** The envelope of a stored call that has not ended. */
  async find(gateway: string, id: string): Promise<ToolCall | undefined> {
    const [row] = await this.database.query<{ sealed: Buffer }>(
      'SELECT sealed FROM calls JOIN call_payloads ON call_id = id WHERE gateway = $1 AND id = $2',
      [gateway, id],
    );
    const payload = row && this.payloads.unseal(row.sealed);
    return payload && 'call' in payload ? payload.call : undefined;
  }

  /** The queued calls whose turn it is and that have no copy under way. Each is handed to one process at a time. */
  async takeDue(): Promise<DueCall[]> {
    const due: DueCall[] = [];
    for (const { gateway, id, queue, remainingMs, sealed } of await this.database.query<DueRow>(TAKE_DUE)) {
      const payload = this.payloads.unseal(sealed);
      const sentAt = Date.now();
      if (payload && 'call' in payload) {
        due.push({ queue, call: { ...payload.call, deadline: sentAt + remainingMs, sentAt } });
      } else await this.expireUnreadable(gateway, id);
    }
    return due;
  }

  /** Ends the calls that were cancelled or ran out of time unstarted. Gives the cancelled ones that still run. */
  async giveUp(): Promise<string[]> {
    return (await this.database.query<{ id: string }>(GIVE_UP)).map(({ id }) => id);
  }

  /** From now on no worker can claim the call, and `giveUp` ends it or has it stopped. */
  async cancel(gateway: string, id: string, owner: string): Promise<void> {
    await this.database.query(
      `UPDATE calls SET cancelled = true
       WHERE gateway = $1 AND id = $2 AND owner = $3 AND queue IS NOT NULL AND status IN ('awaiting', 'queued', 'running')`,
      [gateway, id, owner],
    );
  }

  /** From now on the call's client is told that it is pending. */
  async detach(gateway: string, id: string): Promise<void> {
    await this.database.query('UPDATE calls SET attended = NULL WHERE gateway = $1 AND id = $2', [
      gateway,
      id,
    ]);
  }

  /** It works once, and the call's time starts now. False if the call no longer awaits approval. */
  async approve(gateway: string, id: string, { by, note }: Decision, timeoutMs: number): Promise<boolean> {
    const rows = await this.database.query(
      `UPDATE calls SET status = 'queued', decided_by = $3, note = $4, changed_at = now(),
                        expires_at = now() + $5 * interval '1 millisecond'
       WHERE gateway = $1 AND id = $2 AND status = 'awaiting' AND expires_at > now() AND cancelled IS NULL RETURNING id`,
      [gateway, id, by, note, timeoutMs],
    );
    return rows.length > 0;
  }

  /** Ends a call on an operator's word. False if its status is no longer `from`. */
  async conclude(
    gateway: string,
    id: string,
    from: 'awaiting' | 'unknown',
    { by, note }: Decision,
    outcome: Outcome,
  ): Promise<boolean> {
    const { failure } = outcome;
    const payload = { outcome };
    const rows = await this.database.query(
      `WITH ended AS (
         UPDATE calls SET status = $4, code = $5, ran = $6, decided_by = $7, note = $8, changed_at = now()
         WHERE gateway = $1 AND id = $2 AND status = $3 RETURNING id, owner
       )
       INSERT INTO call_payloads (call_id, owner, sealed, expires_at)
       SELECT id, owner, $9, now() + make_interval(hours => $10) FROM ended
       ON CONFLICT (call_id) DO UPDATE SET sealed = excluded.sealed, expires_at = excluded.expires_at RETURNING call_id`,
      [
        gateway,
        id,
        from,
        failure ? 'failed' : 'succeeded',
        failure?.code,
        failure?.ran,
        by,
        note,
        this.payloads.seal(payload),
        this.payloads.hoursFor(payload),
      ],
    );
    return rows.length > 0;
  }

  /** It could never run, and would keep its place from a call that can. */
  private async expireUnreadable(gateway: string, id: string): Promise<void> {
    await this.database.query(
      `UPDATE calls SET expires_at = now(), reason = 'Its stored arguments cannot be decrypted.'
       WHERE gateway = $1 AND id = $2 AND status = 'queued'`,
      [gateway, id],
    );
  }
}

async function backlogOf(query: Query, queue: string, { context, stored }: ToolCall): Promise<Backlog> {
  const [counts] = await query<Backlog>(stored?.client ? ASKING_BACKLOG : BACKLOG, [
    queue,
    context.caller.id,
  ]);
  return counts!;
}
