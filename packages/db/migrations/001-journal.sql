-- The hash chains and the state that commits with them. Only the journal service writes here, through journal.commit;
-- other services add to journal.outbox and read through views.
create schema journal;

create table journal.heads (
  org text collate "C" primary key,
  sequence bigint not null,
  hash bytea not null,
  -- Changes with every write that could make a cache stale, and is the version of the rows written.
  mark text not null,
  turn_writer text,
  turn_until timestamptz
) with (fillfactor = 20);

create table journal.records (
  sequence bigint not null,
  at timestamptz not null,
  topics smallint not null,
  org text collate "C" not null,
  -- For queries. Each repeats a field of the record, and verification checks that it does.
  type text collate "C" not null,
  actor text collate "C" not null,
  agent text collate "C",
  tool text collate "C",
  verdict text collate "C",
  rule_ids text[] collate "C",
  session_id text collate "C",
  action_id text collate "C",
  -- sha256(the hash before || record)
  hash bytea not null,
  record text not null,
  -- The record holds sha256(salt || params), so both can be erased.
  salt text,
  params text,
  primary key (org, sequence)
  -- Inserts leave nothing to clean, and each vacuum writes every new page again: once per doubling keeps freezing in hand.
) with (autovacuum_vacuum_insert_threshold = 10000000, autovacuum_vacuum_insert_scale_factor = 1);

-- Queries reach records by sequence or by action, never by a plan that statistics could improve. Gathering them on a
-- table that grows this fast would take a tenth of a busy machine.
alter table journal.records
  alter sequence set statistics 10, alter org set statistics 10, alter at set statistics 0, alter topics set statistics 0,
  alter type set statistics 1, alter actor set statistics 0, alter agent set statistics 0, alter tool set statistics 0,
  alter verdict set statistics 0, alter rule_ids set statistics 0, alter session_id set statistics 0,
  alter action_id set statistics 1, alter hash set statistics 0, alter record set statistics 0,
  alter salt set statistics 0, alter params set statistics 0;

-- Every decision looks itself up here. No other index fits this expression, so the plan is right whatever the statistics.
create index records_by_action on journal.records ((org || ' ' || action_id), at) where action_id is not null;
alter index journal.records_by_action alter 1 set statistics 10;

create table journal.state (
  org text collate "C" not null,
  key text collate "C" not null,
  version text not null,
  value text not null,
  label text collate "C",
  due_at timestamptz,
  expires_at timestamptz,
  primary key (org, key)
) with (fillfactor = 70);

create index state_by_label on journal.state (org, label, key) where label is not null;
create index state_by_due_at on journal.state (due_at) where due_at is not null;
create index state_by_expiry on journal.state (expires_at) where expires_at is not null;

-- What other services changed, written in their own transactions. Each commit takes these in before it checks anything.
create table journal.outbox (
  id bigint generated always as identity,
  org text collate "C" not null,
  at timestamptz not null,
  columns text[] not null,
  writes json,
  primary key (org, id)
);

-- How far each chain has been published to JetStream.
create table journal.published (
  org text collate "C" primary key,
  sequence bigint not null
);

-- Random, so that no version is ever used twice, not even after a restore.
create function journal.new_mark() returns text language sql volatile
return left(encode(uuid_send(gen_random_uuid()), 'base64'), 16);

create function journal.unpack(packed text) returns text[] language sql immutable
return string_to_array(packed, E'\x1e', '');

-- Writes state and chains records onto the head, which the caller has locked and will store.
create function journal.append(inout head journal.heads, at timestamptz, columns text[], writes json)
language plpgsql as $$
declare
  records text[] := journal.unpack(columns[1]);
  one text;
  hash bytea := head.hash;
  hashes bytea[];
begin
  if writes is not null then
    with given as (
      select * from json_to_recordset(writes) w(key text, value text, label text, "dueAt" float8, "expiresAt" float8)
    ), deleted as (
      delete from journal.state s
      where s.org = head.org and s.key = any (array(select key from given where value is null))
    )
    insert into journal.state
    select head.org, key, head.mark, value, label, to_timestamp("dueAt" / 1000), to_timestamp("expiresAt" / 1000)
    from given where value is not null
    on conflict (org, key) do update
    set (version, value, label, due_at, expires_at) =
      (excluded.version, excluded.value, excluded.label, excluded.due_at, excluded.expires_at);
  end if;

  if coalesce(cardinality(records), 0) = 0 then return; end if;
  foreach one in array records loop
    hash := sha256(hash || textsend(one));
    hashes := array_append(hashes, hash);
  end loop;
  insert into journal.records
    (sequence, at, org, hash, record, topics, type, actor, agent, tool, verdict, rule_ids, session_id, action_id, salt, params)
  select
    head.sequence + generate_series(1, cardinality(records)), append.at, head.org, unnest(hashes), unnest(records),
    unnest(journal.unpack(columns[2]))::smallint, unnest(journal.unpack(columns[3])), unnest(journal.unpack(columns[4])),
    unnest(journal.unpack(columns[5])), unnest(journal.unpack(columns[6])), unnest(journal.unpack(columns[7])),
    string_to_array(unnest(journal.unpack(columns[8])), E'\x1f'), unnest(journal.unpack(columns[9])),
    unnest(journal.unpack(columns[10])), unnest(journal.unpack(columns[11])), unnest(journal.unpack(columns[12]));
  head.sequence := head.sequence + cardinality(records);
  head.hash := hash;
end $$;

-- One statement, so that a frozen caller holds no lock. See CommitRequest and CommitResponse in journal.proto.
create function journal.commit(
  p_org text, keys text, versions text, verified_at text, writes json, superseded bigint[],
  deadline timestamptz, writer text, claim_turn boolean, p_at timestamptz, keeps_mark boolean, variadic columns text[],
  out outcome text, out first_sequence bigint, out mark_before text, out mark_after text, out moved json, out earlier json
) language plpgsql set enable_seqscan = off set enable_bitmapscan = off set plan_cache_mode = force_generic_plan
set jit = off as $$
declare
  head journal.heads;
  stored journal.heads;
  change journal.outbox;
  turn_is_taken boolean;
begin
  perform pg_advisory_xact_lock(1, hashtext(p_org));
  select * into stored from journal.heads h where h.org = p_org;
  if not found then
    insert into journal.heads values (p_org, 0, sha256(textsend('interlock/v1/' || p_org)), journal.new_mark())
    returning * into stored;
  end if;
  head := stored;

  for change in select * from journal.outbox o where o.org = p_org order by o.id loop
    if change.writes is not null then head.mark := journal.new_mark(); end if;
    head := journal.append(head, change.at, change.columns, change.writes);
    delete from journal.outbox o where o.org = p_org and o.id = change.id;
  end loop;
  mark_before := head.mark;

  if verified_at <> head.mark then
    select json_agg(json_build_object('key', r.key, 'version', coalesce(s.version, ''), 'value', s.value)) into moved
    from unnest(journal.unpack(keys), journal.unpack(versions)) r(key, version)
    left join lateral (select * from journal.state s where s.org = p_org and s.key = r.key offset 0) s on true
    where s.version is distinct from r.version;
  end if;

  select json_agg(json_build_object('sequence', e.sequence, 'record', e.record)) into earlier
  from unnest(journal.unpack(columns[3]), journal.unpack(columns[5]), journal.unpack(columns[10])) n(type, agent, action_id)
  cross join lateral (
    select * from (
      select r.sequence, r.record, r.agent, r.type from journal.records r
      where r.org || ' ' || r.action_id = p_org || ' ' || n.action_id and r.action_id is not null
        and r.at > p_at - interval '10 minutes'
      offset 0
    ) same where same.agent = n.agent and same.type = 'decision' and same.sequence <> all (superseded)
  ) e where n.type = 'decision';

  turn_is_taken := coalesce(head.turn_writer <> writer and head.turn_until > clock_timestamp(), false);
  if clock_timestamp() > deadline then
    outcome := 'late';
  elsif moved is not null or earlier is not null then
    outcome := 'moved';
    if claim_turn and not turn_is_taken then
      -- Long enough to decide again and come back; all that the others lose if this writer dies.
      head.turn_writer := writer;
      head.turn_until := clock_timestamp() + interval '100 milliseconds';
    end if;
  elsif turn_is_taken and writes is not null and not keeps_mark then
    outcome := 'busy';
  else
    outcome := 'committed';
    first_sequence := head.sequence + 1;
    if writes is not null and not keeps_mark then head.mark := journal.new_mark(); end if;
    head := journal.append(head, p_at, columns, writes);
    if not turn_is_taken then
      head.turn_writer := null;
      head.turn_until := null;
    end if;
  end if;
  mark_after := head.mark;

  if head is distinct from stored then
    update journal.heads h
    set (sequence, hash, mark, turn_writer, turn_until) =
      (head.sequence, head.hash, head.mark, head.turn_writer, head.turn_until)
    where h.org = p_org;
    -- A turn is only a courtesy, and not worth a wait for the disk.
    if head.sequence = stored.sequence and head.mark = stored.mark then set local synchronous_commit = off; end if;
  end if;
end $$;
