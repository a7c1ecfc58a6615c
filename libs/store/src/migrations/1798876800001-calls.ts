import type { QueryRunner } from 'typeorm';

export class Calls1798876800001 {
  async up(runner: QueryRunner): Promise<void> {
    // Ids sort by time, so the primary key also serves the newest-first listing and the purge.
    await runner.query(`
      CREATE TABLE calls (
        id uuid NOT NULL,
        trace_id uuid NOT NULL,
        started_at timestamptz NOT NULL,
        edge_micros bigint NOT NULL,
        queue_micros bigint,
        worker_micros bigint,
        upstream_micros bigint,
        claim bigint,
        holder uuid,
        http_status smallint,
        write boolean NOT NULL,
        gateway text COLLATE "C" NOT NULL,
        tool text NOT NULL,
        caller text NOT NULL,
        owner text NOT NULL,
        status text NOT NULL,
        code text,
        ran text,
        reason text,
        queue text,
        expires_at timestamptz,
        published_at timestamptz,
        changed_at timestamptz,
        lost_workers smallint,
        cancelled boolean,
        attended boolean,
        announced text,
        announce_at timestamptz,
        announce_failures smallint,
        decided_by text,
        note text,
        PRIMARY KEY (gateway, id)
      );
      CREATE INDEX calls_unsettled ON calls (status) WHERE status NOT IN ('succeeded', 'failed');
      CREATE INDEX calls_failed ON calls (gateway, id) WHERE status = 'failed';
      CREATE INDEX calls_unannounced ON calls (announce_at NULLS FIRST, id)
        WHERE status IN ('awaiting', 'unknown') AND announced IS DISTINCT FROM status;

      CREATE TABLE call_payloads (
        call_id uuid PRIMARY KEY,
        expires_at timestamptz NOT NULL,
        owner text NOT NULL,
        sealed bytea NOT NULL
      );
      ALTER TABLE call_payloads ALTER sealed SET STORAGE EXTERNAL;
      CREATE INDEX call_payloads_expiry ON call_payloads (expires_at);

      CREATE TABLE call_questions (
        id uuid PRIMARY KEY,
        call_id uuid NOT NULL,
        holder uuid NOT NULL,
        expires_at timestamptz NOT NULL,
        place integer NOT NULL,
        answered boolean NOT NULL DEFAULT false,
        owner text NOT NULL,
        sealed bytea NOT NULL
      );
      CREATE INDEX call_questions_call ON call_questions (call_id);

      CREATE TABLE client_sessions (
        hash text COLLATE "C" PRIMARY KEY,
        expires_at timestamptz NOT NULL,
        caller text NOT NULL,
        wishes jsonb NOT NULL
      );
      CREATE INDEX client_sessions_caller ON client_sessions (caller, expires_at);
      CREATE INDEX client_sessions_expiry ON client_sessions (expires_at);

      CREATE TABLE workers (
        id uuid PRIMARY KEY,
        pool text NOT NULL,
        concurrency integer NOT NULL,
        beat_at timestamptz NOT NULL
      );

      CREATE TABLE concurrency_leases (
        queue text COLLATE "C" NOT NULL,
        worker uuid NOT NULL REFERENCES workers ON DELETE CASCADE,
        held integer NOT NULL,
        wanted integer NOT NULL,
        PRIMARY KEY (queue, worker)
      );

      CREATE TABLE idempotency_keys (
        hash text COLLATE "C" PRIMARY KEY,
        fingerprint text NOT NULL,
        gateway text COLLATE "C" NOT NULL,
        call_id uuid NOT NULL,
        created_at timestamptz NOT NULL DEFAULT now(),
        attended_at timestamptz NOT NULL DEFAULT now()
      );
      CREATE INDEX idempotency_keys_age ON idempotency_keys (created_at);

      CREATE TABLE rate_grants (
        subject text COLLATE "C" NOT NULL,
        id uuid NOT NULL,
        calls integer NOT NULL,
        counts_until timestamptz NOT NULL,
        PRIMARY KEY (subject, id)
      )`);
  }
}
