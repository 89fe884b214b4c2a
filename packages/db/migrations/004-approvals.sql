-- Approval groups. Only the approvals service writes here. The approvals themselves are rows of journal.state, since
-- they commit with decisions.
create schema approvals;

create table approvals.groups (
  org text collate "C" not null,
  id text collate "C" not null,
  name text not null,
  members text[] not null,
  managers text[] not null,
  quorum integer not null,
  expires_in integer not null,
  created_at timestamptz not null default now(),
  primary key (org, id)
);

create unique index groups_by_name on approvals.groups (org, lower(name));

-- How far each chain's changes to approvals have been announced on NATS.
create table approvals.announced (
  org text collate "C" primary key,
  sequence bigint not null
);

-- For the policy service. Saving a rule and deleting a group both take pg_advisory_xact_lock(2, hashtext(org)).
create view approvals.group_names as select org, id, name from approvals.groups;

-- The views below are what the approvals service reads of other services' tables.

-- '0' follows '/', so this is every key that starts with 'approval/'.
create view approvals.holds as
select org, key, value, label, due_at from journal.state where key > 'approval/' and key < 'approval0';

-- `action` is the expression of the index records_by_action.
create view approvals.decisions as
select org || ' ' || action_id as action, at, record, params
from journal.records where action_id is not null and type = 'decision';

-- Each admin as the journal names an actor.
create index keys_of_admins on registry.keys (org) where role = 'admin' and revoked_at is null;
create view approvals.admins as
select org, coalesce(email, 'key:' || id) as person from registry.keys where role = 'admin' and revoked_at is null;

-- The distinct labels with a prefix, at one index probe each. The settings here and below leave the planner only the
-- index state_by_label, so the time does not depend on statistics, which lag behind a burst of holds.
create function approvals.labels(p_org text, prefix text) returns setof text language sql stable
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
  with recursive found(label) as (
    (select label from approvals.holds where org = p_org and label >= prefix order by label limit 1)
    union all
    select (select label from approvals.holds where org = p_org and label > found.label order by label limit 1)
    from found where starts_with(found.label, prefix)
  )
  select label from found where starts_with(label, prefix)
$$;

-- Up to `most` keys of each label, from the key `after` on. `label = wanted` would let the primary key serve too.
create function approvals.labelled(p_org text, labels text[], after text, newest boolean, most integer)
returns table (label text, key text) language sql stable
set enable_seqscan = off set enable_bitmapscan = off set enable_sort = off set jit = off as $$
  select hold.* from unnest(labels) wanted cross join lateral (
    (select label, key from approvals.holds
     where not newest and org = p_org and (label, key) > (wanted, after) and label <= wanted
     order by label, key limit most)
    union all
    (select label, key from approvals.holds
     where newest and org = p_org and (label, key) < (wanted, after) and label >= wanted
     order by label desc, key desc limit most)
  ) hold
$$;
