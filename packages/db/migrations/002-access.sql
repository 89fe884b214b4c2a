-- Organisations and their keys. Only the registry service writes here.
create schema registry;

create table registry.orgs (
  name text collate "C" primary key,
  created_at timestamptz not null default now()
);

create table registry.keys (
  id text collate "C" primary key,
  position bigint generated always as identity,
  org text collate "C" not null references registry.orgs,
  hash text not null,
  role text not null,
  name text,
  agent text,
  email text,
  groups text[] not null,
  -- Whether it also creates organisations.
  root boolean not null,
  created_at timestamptz not null default now(),
  revoked_at timestamptz
);

create index keys_by_org on registry.keys (org, position);
create index keys_by_revocation on registry.keys (revoked_at) where revoked_at is not null;
