import { fail, type FailureCode, type Outcome, type Ran } from '#contract';
import type { Runtime } from '#runtime';
import { Database } from '../database/database.js';
import { type CallFacts, type CallStatus, OPEN_STATUSES } from './call-row.js';
import { Payloads } from './payloads.js';
import { OPEN_QUESTIONS } from './questions.js';

/** For the endings that the database itself brings about, which leave no payload. */
const DETAILS: Partial<Record<FailureCode, string>> = {
  OUTCOME_UNKNOWN: 'The call was started, and nothing is known of its end.',
  APPROVAL_EXPIRED: 'Nobody approved the call in time.',
  NOT_STARTED: 'No worker took the call in time.',
  TIMEOUT: 'No worker finished the call in time.',
  CANCELLED: 'The call was cancelled.',
};

export interface CallState {
  owner: string;
  status: CallStatus;
  startedAt: Date;
  changedAt: Date;
  /** Whether its client's request is to wait for it, instead of being answered as pending. */
  attended: boolean;
  /** The ids of those that wait for an answer. */
  questions: string[];
  /** Absent until the call has ended. */
  outcome?: Outcome;
}

interface StateRow extends Omit<CallState, 'outcome'> {
  id: string;
  code: FailureCode | null;
  ran: Ran | null;
  sealed: Buffer | null;
}

/** What the ledger says of calls, for those who wait for them. */
export class CallStates {
  constructor(
    private readonly database: Database,
    private readonly payloads: Payloads,
  ) {}

  static async open(runtime: Runtime): Promise<CallStates> {
    return new CallStates(await runtime.share(Database), await runtime.share(Payloads));
  }

  async find(gateway: string, id: string): Promise<CallState | undefined> {
    const [state] = (await this.read([{ gateway, id }])).values();
    return state;
  }

  /** By id. A call that nobody has claimed or given up has no state. */
  async read(calls: readonly Pick<CallFacts, 'gateway' | 'id'>[]): Promise<Map<string, CallState>> {
    const rows = await this.database.query<StateRow>(
      `SELECT id, calls.owner, status, started_at AS "startedAt",
              coalesce(changed_at, started_at) AS "changedAt", code, ran, sealed,
              attended IS TRUE AS attended, ${OPEN_QUESTIONS} AS questions
       FROM unnest($1::text[], $2::uuid[]) AS asked (gateway, id) JOIN calls USING (gateway, id)
       LEFT JOIN call_payloads ON call_id = id AND status <> ALL($3) AND call_payloads.expires_at > now()`,
      [calls.map(({ gateway }) => gateway), calls.map(({ id }) => id), OPEN_STATUSES],
    );
    return new Map(
      rows.map((row) => {
        const { id, owner, status, startedAt, changedAt, attended, questions } = row;
        return [
          id,
          { owner, status, startedAt, changedAt, attended, questions, outcome: this.outcomeOf(row) },
        ];
      }),
    );
  }

  private outcomeOf({ status, code, ran, sealed }: StateRow): Outcome | undefined {
    if (OPEN_STATUSES.some((open) => open === status)) return undefined;

    const payload = sealed && this.payloads.unseal(sealed);
    if (payload && 'outcome' in payload) return payload.outcome;
    return code && ran
      ? fail(code, DETAILS[code] ?? 'The call failed.', ran)
      : fail('RESULT_NOT_FOUND', 'The call succeeded, but its result is not kept.', 'yes');
  }
}
