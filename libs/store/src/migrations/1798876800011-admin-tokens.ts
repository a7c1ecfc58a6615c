import type { QueryRunner } from 'typeorm';

export class AdminTokens1798876800011 {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create table admin_tokens (
        id uuid primary key,
        name text not null,
        role text not null,
        hash text not null unique,
        created_at timestamptz not null default now(),
        expires_at timestamptz,
        revoked_at timestamptz,
        last_used_at timestamptz
      );
      create unique index admin_tokens_by_name on admin_tokens (lower(name)) where revoked_at is null;
    `);
  }
}
