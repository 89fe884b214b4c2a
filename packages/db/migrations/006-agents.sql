-- Teams, agents and incidents. Only the registry service writes here.
create table registry.teams (
  org text collate "C" not null references registry.orgs,
  handle text collate "C" not null,
  name text not null,
  primary key (org, handle)
);

-- What admins have set, as the engine's AgentSettings. Decisions read the copy that each change sends to journal.state.
create table registry.agents (
  org text collate "C" not null references registry.orgs,
  name text collate "C" not null,
  team text collate "C",
  settings json not null,
  primary key (org, name),
  foreign key (org, team) references registry.teams
);

create index agents_by_team on registry.agents (org, team, name) where team is not null;

create table registry.agent_defaults (
  org text collate "C" primary key references registry.orgs,
  defaults json not null
);

create table registry.incidents (
  org text collate "C" not null,
  -- Of the journal record that opened it.
  sequence bigint not null,
  -- Null for a stop of the whole organisation.
  agent text collate "C",
  reason text not null,
  actor text not null,
  opened_at timestamptz not null,
  rule_id text,
  policy_id text,
  action_id text,
  tool text,
  trace_id text,
  released_at timestamptz,
  released_by text,
  release_reason text,
  primary key (org, sequence)
);

create index incidents_by_agent on registry.incidents (org, agent, sequence);
create index open_incidents on registry.incidents (org, sequence) where released_at is null;

-- How far each chain has been turned into incidents.
create table registry.places (
  org text collate "C" primary key,
  sequence bigint not null
);

-- What the registry reads of the journal's state. Each keeps `key`, since only a range of that can use an index.
create view journal.agent_statuses as
select org, key, substr(key, 8) as agent, label, value::json as status
from journal.state where key > 'status/' and key < 'status0';

create view journal.agent_spend as
select org, key, value::json as spend from journal.state where key > 'spend/' and key < 'spend0';

create view journal.org_stops as
select org, value::json as stop from journal.state where key = 'stop';

create view journal.live_sessions as
select org, key, substr(key, 9) as id, value::json as session
from journal.state where key > 'session/' and key < 'session0' and expires_at > now();
