import type { QueryRunner } from 'typeorm';

/** JSON is kept as text: `jsonb` would reorder a tool's arguments, and refuses `\u0000`. */
export class Catalog1798761600000 {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      create sequence revisions;

      create table key_check (
        only_row boolean primary key default true check (only_row),
        sealed bytea not null
      );

      create table gateways (
        id text primary key,
        uid uuid not null,
        revision bigint not null,
        catalog_revision bigint not null,
        name text,
        version text,
        description text,
        listing text not null default 'tools',
        oauth text
      );

      create table upstreams (
        id uuid primary key,
        gateway_id text not null references gateways on delete cascade,
        name text not null,
        revision bigint not null,
        settings text not null,
        given_base_url text,
        sealed_credentials bytea,
        version integer,
        demo boolean not null,
        unique (gateway_id, name)
      );

      create table upstream_versions (
        upstream_id uuid not null references upstreams on delete cascade,
        number integer not null,
        replaced integer,
        imported_at timestamptz not null,
        digest text not null,
        report text not null,
        documents bytea not null,
        primary key (upstream_id, number)
      );
      alter table upstream_versions alter documents set storage external;

      create table tools (
        id uuid primary key,
        gateway_id text not null references gateways on delete cascade,
        revision bigint not null,
        source text not null,
        hand_written text,
        name text collate "C",
        former_names text[] not null,
        retired boolean not null,
        definition text not null,
        operation text,
        unabridged text,
        rules text not null,
        holds text not null,
        notes text not null,
        served_version text,
        served_revision bigint,
        unique (gateway_id, name) deferrable initially deferred,
        check (retired or name is not null)
      );
      create index tools_by_revision on tools (gateway_id, revision);
      create index tools_by_source on tools (gateway_id, source);

      create table tool_groups (
        gateway_id text not null references gateways on delete cascade,
        name text not null,
        tools text[] not null,
        inherits text[] not null,
        primary key (gateway_id, name)
      );

      create table api_keys (
        id uuid primary key,
        gateway_id text not null references gateways on delete cascade,
        revision bigint not null,
        name text not null,
        hash text not null unique,
        previous_hash text,
        previous_expires_at timestamptz,
        groups text[] not null,
        attributes text not null,
        delegates text[] not null,
        rate_limit text,
        demo boolean not null,
        created_at timestamptz not null,
        expires_at timestamptz,
        revoked_at timestamptz,
        last_used_at timestamptz
      );
      create index api_keys_by_revision on api_keys (gateway_id, revision);
      create index api_keys_by_age on api_keys (gateway_id, created_at, id);

      create table admin_changes (
        id bigint primary key generated always as identity,
        at timestamptz not null default now(),
        actor text not null,
        reason text,
        gateway_id text,
        action text not null,
        target text,
        details text not null
      );
      create index admin_changes_by_gateway on admin_changes (gateway_id, id);
      create index admin_changes_by_age on admin_changes (at);
    `);
  }
}
