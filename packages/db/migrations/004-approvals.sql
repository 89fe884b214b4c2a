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
