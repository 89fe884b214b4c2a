-- A snapshot of each organisation's conduct, so that a restart reads only the records after it. Only the risk service
-- writes here. Everything in it follows from the journal: with both tables emptied, it is rebuilt.
create schema risk;

create table risk.places (
  org text collate "C" primary key,
  sequence bigint not null
);

create table risk.conduct (
  org text collate "C" not null,
  agent text collate "C" not null,
  conduct json not null,
  faded_at timestamptz not null,
  primary key (org, agent)
) with (fillfactor = 70);
