-- What the journal service keeps beside the chains, all of it written off the commit path.

-- The sequence of the `params.erased` record that accounts for missing parameters.
alter table journal.records add column erased_by bigint, alter erased_by set statistics 0;

create table journal.signing_keys (
  id text collate "C" primary key,
  public_key text not null,
  generation integer not null,
  endorsed_by text,
  endorsement text
);

-- The copy that counts is in the journal's folder. This one goes into exports.
create table journal.checkpoints (
  org text collate "C" not null,
  sequence bigint not null,
  key_id text collate "C" not null,
  hash text not null,
  at text not null,
  signature text not null,
  primary key (org, sequence, key_id)
);

-- Counts for each full run of 8,192 records. They follow from the records: emptied, these two tables are rebuilt.
create table journal.segments (
  org text collate "C" not null,
  number integer not null,
  -- In milliseconds since the epoch.
  earliest bigint not null,
  latest bigint not null,
  seconds text not null,
  tally text not null,
  primary key (org, number)
);
alter table journal.segments alter seconds set storage external, alter tally set storage external;

-- Where in a segment each value of each filter occurs. A row for each value would cost more than the records do.
create table journal.postings (
  org text collate "C" not null,
  bucket smallint not null,
  segment integer not null,
  terms jsonb not null,
  primary key (org, bucket, segment),
  foreign key (org, segment) references journal.segments on delete cascade
) with (toast_tuple_target = 8160);

-- The erasures that have been carried out to their end.
create table journal.erasures (
  org text collate "C" not null,
  sequence bigint not null,
  -- No record older than this has parameters left.
  clean_before timestamptz,
  primary key (org, sequence)
);

-- So that replicas which share a folder carry out one restore once.
create table journal.restores (
  id text not null,
  org text collate "C" not null,
  primary key (id, org)
);

-- A range of one chain, in order. The planner inlines it.
create function journal.stretch(p_org text, above bigint, through bigint) returns setof journal.records
language sql stable as $$
  select * from journal.records where org = p_org and sequence > above and sequence <= through order by sequence
$$;
