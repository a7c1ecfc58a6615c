import type { QueryRunner } from 'typeorm';

export class Chat1798876800021 {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE chat_turns (
        id uuid PRIMARY KEY,
        position bigint GENERATED ALWAYS AS IDENTITY,
        expires_at timestamptz NOT NULL,
        bytes integer NOT NULL,
        chat bytea NOT NULL,
        sealed bytea NOT NULL
      )`);
    await runner.query('CREATE INDEX chat_turns_by_chat ON chat_turns (chat, position)');
    await runner.query('CREATE INDEX chat_turns_by_expiry ON chat_turns (expires_at)');
  }
}
