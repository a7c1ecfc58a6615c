import { type Answer, parseJson, type Question, stringifyJson } from '#contract';
import type { Runtime, Sealer } from '#runtime';
import { Database } from '../database/database.js';

/** Of a row of `calls`. What a lost worker asked is not open, since nobody would hear the answer. */
export const OPEN_QUESTIONS = `ARRAY(
  SELECT asked.id::text FROM call_questions asked
  WHERE calls.status = 'running' AND asked.call_id = calls.id AND asked.holder = calls.holder
    AND NOT asked.answered AND asked.expires_at > now()
  ORDER BY asked.place)`;

export interface NewQuestion {
  id: string;
  /** How many the call has asked before it. */
  place: number;
  waitMs: number;
  question: Question;
}

/** What running tools ask of their clients. A row holds the question, encrypted, until the answer takes its place. */
export class Questions {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly holder: string,
  ) {}

  static async open(runtime: Runtime): Promise<Questions> {
    return new Questions(await runtime.share(Database), runtime.sealer, runtime.id);
  }

  /** They appear together. False if this worker no longer holds the call, or its client has no way left to see them. */
  async add(
    call: { gateway: string; id: string; tasks: boolean },
    asked: readonly NewQuestion[],
  ): Promise<boolean> {
    const rows = await this.database.query(
      `INSERT INTO call_questions (id, call_id, holder, owner, place, expires_at, sealed)
       SELECT asked.id, calls.id, holder, owner, place, now() + wait_ms * interval '1 millisecond', sealed
       FROM calls, unnest($5::uuid[], $6::int[], $7::int[], $8::bytea[]) asked (id, place, wait_ms, sealed)
       WHERE gateway = $1 AND calls.id = $2 AND status = 'running' AND holder = $3 AND (attended OR $4) RETURNING id`,
      [
        call.gateway,
        call.id,
        this.holder,
        call.tasks,
        asked.map(({ id }) => id),
        asked.map(({ place }) => place),
        asked.map(({ waitMs }) => waitMs),
        asked.map(({ question }) => this.sealer.seal(stringifyJson(question))),
      ],
    );
    return rows.length > 0;
  }

  /** Those that are still unanswered, by id. */
  read(ids: readonly string[]): Promise<Map<string, Question>> {
    return this.unseal<Question>(ids, false);
  }

  answersTo(ids: readonly string[]): Promise<Map<string, Answer>> {
    return this.unseal<Answer>(ids, true);
  }

  /** The first answer wins, and only the owner's counts. Gives the calls that have news. */
  async answer(owner: string, answers: readonly (readonly [id: string, Answer])[]): Promise<string[]> {
    const rows = await this.database.query<{ callId: string }>(
      `UPDATE call_questions SET answered = true, sealed = given.sealed
       FROM unnest($2::uuid[], $3::bytea[]) given (id, sealed)
       WHERE call_questions.id = given.id AND owner = $1 AND NOT answered RETURNING call_id AS "callId"`,
      [
        owner,
        answers.map(([id]) => id),
        answers.map(([, answer]) => this.sealer.seal(stringifyJson(answer))),
      ],
    );
    return [...new Set(rows.map(({ callId }) => callId))];
  }

  async remove(id: string): Promise<void> {
    await this.database.query('DELETE FROM call_questions WHERE id = $1', [id]);
  }

  private async unseal<Value>(ids: readonly string[], answered: boolean): Promise<Map<string, Value>> {
    if (ids.length === 0) return new Map();
    const rows = await this.database.query<{ id: string; sealed: Buffer }>(
      'SELECT id, sealed FROM call_questions WHERE id = ANY($1) AND answered = $2 ORDER BY place',
      [ids, answered],
    );
    return new Map(rows.map(({ id, sealed }) => [id, parseJson(this.sealer.open(sealed)) as Value]));
  }
}
