import type { QueryRunner } from 'typeorm';

/** An offer outlives its worker's row, because a worker that was taken for dead may beat again. */
export class Offers1798876800005 {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table tool_offers (
        tool_id uuid not null references tools on delete cascade,
        worker uuid not null,
        number bigint generated always as identity,
        version text not null,
        definition text not null,
        primary key (tool_id, worker)
      );
      create index tool_offers_by_worker on tool_offers (worker)`);
  }
}
