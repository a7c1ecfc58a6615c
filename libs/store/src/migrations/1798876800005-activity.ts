import type { QueryRunner } from 'typeorm';

export class Activity1798876800005 {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE call_tallies (
        at timestamptz NOT NULL,
        calls bigint NOT NULL,
        errors bigint NOT NULL,
        refusals bigint NOT NULL,
        seconds integer NOT NULL,
        gateway text COLLATE "C" NOT NULL,
        source text COLLATE "C" NOT NULL,
        latencies integer[] NOT NULL,
        PRIMARY KEY (gateway, source, seconds, at)
      ) WITH (fillfactor = 70);

      CREATE TABLE queue_loads (
        process uuid PRIMARY KEY,
        reported_at timestamptz NOT NULL,
        loads jsonb NOT NULL
      )`);
  }
}
