-- Rules and policies with all their versions. Only the policy service writes here.
create schema policy;

-- One row for each organisation that has ever saved anything. Saves take turns on it.
create table policy.books (
  org text collate "C" primary key,
  revision integer not null default 0,
  -- Of what is in force, for the limits.
  rule_count integer not null default 0,
  bytes bigint not null default 0
);

create table policy.versions (
  org text collate "C" not null,
  id text collate "C" not null,
  revision integer not null,
  kind text not null check (kind in ('rule', 'policy')),
  -- The organisation's revision that this version made, and its token.
  org_revision integer not null,
  token text not null,
  latest boolean not null,
  removed boolean not null,
  saved_at timestamptz not null,
  saved_by text not null,
  -- As its author wrote it: a policy's YAML, or a rule's fields as JSON.
  source text not null,
  -- What lists show of it.
  summary json not null,
  -- What the engine runs.
  definition text not null,
  rule_count integer not null,
  group_ids text[] not null,
  counter_keys text[] not null,
  primary key (org, id, revision),
  unique (org, org_revision)
);

create unique index versions_latest on policy.versions (org, kind, id) where latest;
create index versions_with_groups on policy.versions (org) where latest and group_ids <> '{}';
create index versions_with_counters on policy.versions (org) where counter_keys <> '{}';

create view policy.named_groups as
select org, unnest(group_ids) as group_id, id as policy_id from policy.versions
where latest and not removed and group_ids <> '{}';

-- What replays read.
create view journal.decisions as
select org, sequence, at, agent, tool, verdict, record, params from journal.records where type = 'decision';

-- The calls that were let through, which a new history counter starts from. `action_type` is the first of that name in
-- a record, and is found by pattern because PostgreSQL's JSON functions refuse some valid JSON.
create view journal.let_through as
select org, sequence, at, agent, tool, params from journal.decisions
where verdict in ('allow', 'redact')
  and substring(record from '"action_type":"([a-z_]+)"') <> 'tool_result';

-- A sequence that no record at or after the time comes before, found by bisection. Records are in the order of their
-- times only to within a commit's deadline and the clocks' skew, which the minute's margin covers.
create function journal.first_sequence_since(p_org text, since timestamptz) returns bigint
language plpgsql stable as $$
declare
  low bigint := 1;
  high bigint := coalesce((select sequence from journal.heads where org = p_org), 0) + 1;
  middle bigint;
begin
  while low < high loop
    middle := (low + high) / 2;
    if (select at from journal.records where org = p_org and sequence = middle) < since - interval '1 minute' then
      low := middle + 1;
    else
      high := middle;
    end if;
  end loop;
  return low;
end $$;
