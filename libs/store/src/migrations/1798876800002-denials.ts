import type { QueryRunner } from 'typeorm';

export class Denials1798876800002 {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE denials (
        id bigint GENERATED ALWAYS AS IDENTITY,
        hour timestamptz NOT NULL,
        first_at timestamptz NOT NULL,
        last_at timestamptz NOT NULL,
        count bigint NOT NULL,
        status smallint NOT NULL,
        gateway text COLLATE "C" NOT NULL,
        caller text NOT NULL,
        reason text NOT NULL,
        PRIMARY KEY (gateway, id),
        UNIQUE (hour, gateway, caller, reason)
      )`);
  }
}
