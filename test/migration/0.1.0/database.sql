

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA approvals;

CREATE SCHEMA interlock;

CREATE SCHEMA journal;

CREATE SCHEMA policy;

CREATE SCHEMA registry;

CREATE SCHEMA risk;

CREATE FUNCTION approvals.labelled(p_org text, labels text[], after text, newest boolean, most integer) RETURNS TABLE(label text, key text)
    LANGUAGE sql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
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

CREATE FUNCTION approvals.labels(p_org text, prefix text) RETURNS SETOF text
    LANGUAGE sql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
  with recursive found(label) as (
    (select label from approvals.holds where org = p_org and label >= prefix order by label limit 1)
    union all
    select (select label from approvals.holds where org = p_org and label > found.label order by label limit 1)
    from found where starts_with(found.label, prefix)
  )
  select label from found where starts_with(label, prefix)
$$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE journal.heads (
    org text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    hash bytea NOT NULL,
    mark text NOT NULL,
    turn_writer text,
    turn_until timestamp with time zone
)
WITH (fillfactor='20');

CREATE FUNCTION journal.append(INOUT head journal.heads, at timestamp with time zone, columns text[], writes json) RETURNS journal.heads
    LANGUAGE plpgsql
    AS $$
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

CREATE FUNCTION journal.commit(p_org text, keys text, versions text, verified_at text, writes json, superseded bigint[], deadline timestamp with time zone, writer text, claim_turn boolean, p_at timestamp with time zone, keeps_mark boolean, VARIADIC columns text[], OUT outcome text, OUT first_sequence bigint, OUT mark_before text, OUT mark_after text, OUT moved json, OUT earlier json) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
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

CREATE FUNCTION journal.first_sequence_since(p_org text, since timestamp with time zone) RETURNS bigint
    LANGUAGE plpgsql STABLE
    AS $$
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

CREATE FUNCTION journal.new_mark() RETURNS text
    LANGUAGE sql
    RETURN "left"(encode(uuid_send(gen_random_uuid()), 'base64'::text), 16);

CREATE TABLE journal.records (
    sequence bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    topics smallint NOT NULL,
    org text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    actor text NOT NULL COLLATE pg_catalog."C",
    agent text COLLATE pg_catalog."C",
    tool text COLLATE pg_catalog."C",
    verdict text COLLATE pg_catalog."C",
    rule_ids text[] COLLATE pg_catalog."C",
    session_id text COLLATE pg_catalog."C",
    action_id text COLLATE pg_catalog."C",
    hash bytea NOT NULL,
    record text NOT NULL,
    salt text,
    params text,
    erased_by bigint
)
WITH (autovacuum_vacuum_insert_threshold='10000000', autovacuum_vacuum_insert_scale_factor='1');
ALTER TABLE ONLY journal.records ALTER COLUMN sequence SET STATISTICS 10;
ALTER TABLE ONLY journal.records ALTER COLUMN at SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN topics SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN org SET STATISTICS 10;
ALTER TABLE ONLY journal.records ALTER COLUMN type SET STATISTICS 1;
ALTER TABLE ONLY journal.records ALTER COLUMN actor SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN agent SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN tool SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN verdict SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN rule_ids SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN session_id SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN action_id SET STATISTICS 1;
ALTER TABLE ONLY journal.records ALTER COLUMN hash SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN record SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN salt SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN params SET STATISTICS 0;
ALTER TABLE ONLY journal.records ALTER COLUMN erased_by SET STATISTICS 0;

CREATE FUNCTION journal.stretch(p_org text, above bigint, through bigint) RETURNS SETOF journal.records
    LANGUAGE sql STABLE
    AS $$
  select * from journal.records where org = p_org and sequence > above and sequence <= through order by sequence
$$;

CREATE FUNCTION journal.unpack(packed text) RETURNS text[]
    LANGUAGE sql IMMUTABLE
    RETURN string_to_array(packed, ''::text, ''::text);

CREATE TABLE registry.keys (
    id text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    org text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL,
    role text NOT NULL,
    name text,
    agent text,
    email text,
    groups text[] NOT NULL,
    root boolean NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone
);

CREATE VIEW approvals.admins AS
 SELECT keys.org,
    COALESCE(keys.email, ('key:'::text || keys.id)) AS person
   FROM registry.keys
  WHERE ((keys.role = 'admin'::text) AND (keys.revoked_at IS NULL));

CREATE TABLE approvals.announced (
    org text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL
);

CREATE VIEW approvals.decisions AS
 SELECT ((records.org || ' '::text) || records.action_id) AS action,
    records.at,
    records.record,
    records.params
   FROM journal.records
  WHERE ((records.action_id IS NOT NULL) AND (records.type = 'decision'::text));

CREATE TABLE approvals.groups (
    org text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL,
    members text[] NOT NULL,
    managers text[] NOT NULL,
    quorum integer NOT NULL,
    expires_in integer NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE VIEW approvals.group_names AS
 SELECT groups.org,
    groups.id,
    groups.name
   FROM approvals.groups;

CREATE TABLE journal.state (
    org text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    version text NOT NULL,
    value text NOT NULL,
    label text COLLATE pg_catalog."C",
    due_at timestamp with time zone,
    expires_at timestamp with time zone
)
WITH (fillfactor='70');

CREATE VIEW approvals.holds AS
 SELECT state.org,
    state.key,
    state.value,
    state.label,
    state.due_at
   FROM journal.state
  WHERE ((state.key > 'approval/'::text) AND (state.key < 'approval0'::text));

CREATE TABLE interlock.migrations (
    name text NOT NULL
);

CREATE VIEW journal.agent_spend AS
 SELECT state.org,
    state.key,
    (state.value)::json AS spend
   FROM journal.state
  WHERE ((state.key > 'spend/'::text) AND (state.key < 'spend0'::text));

CREATE VIEW journal.agent_statuses AS
 SELECT state.org,
    state.key,
    substr(state.key, 8) AS agent,
    state.label,
    (state.value)::json AS status
   FROM journal.state
  WHERE ((state.key > 'status/'::text) AND (state.key < 'status0'::text));

CREATE TABLE journal.checkpoints (
    org text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    key_id text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL,
    at text NOT NULL,
    signature text NOT NULL
);

CREATE VIEW journal.decisions AS
 SELECT records.org,
    records.sequence,
    records.at,
    records.agent,
    records.tool,
    records.verdict,
    records.record,
    records.params
   FROM journal.records
  WHERE (records.type = 'decision'::text);

CREATE TABLE journal.erasures (
    org text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    clean_before timestamp with time zone
);

CREATE VIEW journal.let_through AS
 SELECT decisions.org,
    decisions.sequence,
    decisions.at,
    decisions.agent,
    decisions.tool,
    decisions.params
   FROM journal.decisions
  WHERE ((decisions.verdict = ANY (ARRAY['allow'::text, 'redact'::text])) AND ("substring"(decisions.record, '"action_type":"([a-z_]+)"'::text) <> 'tool_result'::text));

CREATE VIEW journal.live_sessions AS
 SELECT state.org,
    state.key,
    substr(state.key, 9) AS id,
    (state.value)::json AS session
   FROM journal.state
  WHERE ((state.key > 'session/'::text) AND (state.key < 'session0'::text) AND (state.expires_at > now()));

CREATE VIEW journal.org_stops AS
 SELECT state.org,
    (state.value)::json AS stop
   FROM journal.state
  WHERE (state.key = 'stop'::text);

CREATE TABLE journal.outbox (
    id bigint NOT NULL,
    org text NOT NULL COLLATE pg_catalog."C",
    at timestamp with time zone NOT NULL,
    columns text[] NOT NULL,
    writes json
);

ALTER TABLE journal.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME journal.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE journal.postings (
    org text NOT NULL COLLATE pg_catalog."C",
    bucket smallint NOT NULL,
    segment integer NOT NULL,
    terms jsonb NOT NULL
)
WITH (toast_tuple_target='8160');

CREATE TABLE journal.published (
    org text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL
);

CREATE TABLE journal.restores (
    id text NOT NULL,
    org text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE journal.segments (
    org text NOT NULL COLLATE pg_catalog."C",
    number integer NOT NULL,
    earliest bigint NOT NULL,
    latest bigint NOT NULL,
    seconds text NOT NULL,
    tally text NOT NULL
);
ALTER TABLE ONLY journal.segments ALTER COLUMN seconds SET STORAGE EXTERNAL;
ALTER TABLE ONLY journal.segments ALTER COLUMN tally SET STORAGE EXTERNAL;

CREATE TABLE journal.signing_keys (
    id text NOT NULL COLLATE pg_catalog."C",
    public_key text NOT NULL,
    generation integer NOT NULL,
    endorsed_by text,
    endorsement text
);

CREATE TABLE policy.books (
    org text NOT NULL COLLATE pg_catalog."C",
    revision integer DEFAULT 0 NOT NULL,
    rule_count integer DEFAULT 0 NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL
);

CREATE TABLE policy.versions (
    org text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    revision integer NOT NULL,
    kind text NOT NULL,
    org_revision integer NOT NULL,
    token text NOT NULL,
    latest boolean NOT NULL,
    removed boolean NOT NULL,
    saved_at timestamp with time zone NOT NULL,
    saved_by text NOT NULL,
    source text NOT NULL,
    summary json NOT NULL,
    definition text NOT NULL,
    rule_count integer NOT NULL,
    group_ids text[] NOT NULL,
    counter_keys text[] NOT NULL,
    CONSTRAINT versions_kind_check CHECK ((kind = ANY (ARRAY['rule'::text, 'policy'::text])))
);

CREATE VIEW policy.named_groups AS
 SELECT versions.org,
    unnest(versions.group_ids) AS group_id,
    versions.id AS policy_id
   FROM policy.versions
  WHERE (versions.latest AND (NOT versions.removed) AND (versions.group_ids <> '{}'::text[]));

CREATE TABLE registry.agent_defaults (
    org text NOT NULL COLLATE pg_catalog."C",
    defaults json NOT NULL
);

CREATE TABLE registry.agents (
    org text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    team text COLLATE pg_catalog."C",
    settings json NOT NULL
);

CREATE TABLE registry.incidents (
    org text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    agent text COLLATE pg_catalog."C",
    reason text NOT NULL,
    actor text NOT NULL,
    opened_at timestamp with time zone NOT NULL,
    rule_id text,
    policy_id text,
    action_id text,
    tool text,
    trace_id text,
    released_at timestamp with time zone,
    released_by text,
    release_reason text
);

ALTER TABLE registry.keys ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME registry.keys_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE registry.orgs (
    name text NOT NULL COLLATE pg_catalog."C",
    created_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE registry.places (
    org text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL
);

CREATE TABLE registry.sign_in_codes (
    hash text NOT NULL COLLATE pg_catalog."C",
    key_id text NOT NULL COLLATE pg_catalog."C",
    sealed_key bytea NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE TABLE registry.teams (
    org text NOT NULL COLLATE pg_catalog."C",
    handle text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL
);

CREATE TABLE risk.conduct (
    org text NOT NULL COLLATE pg_catalog."C",
    agent text NOT NULL COLLATE pg_catalog."C",
    conduct json NOT NULL,
    faded_at timestamp with time zone NOT NULL
)
WITH (fillfactor='70');

CREATE TABLE risk.places (
    org text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL
);

INSERT INTO approvals.announced VALUES ('default', 10);

INSERT INTO approvals.groups VALUES ('default', '01a2d728-e09b-7000-ae1d-5803ba88228a', 'finance', '{ana@example.org}', '{}', 1, 900, '2027-01-02 16:08:30.107059+00');

INSERT INTO interlock.migrations VALUES ('001-journal.sql');
INSERT INTO interlock.migrations VALUES ('002-access.sql');
INSERT INTO interlock.migrations VALUES ('003-policy.sql');
INSERT INTO interlock.migrations VALUES ('004-approvals.sql');
INSERT INTO interlock.migrations VALUES ('005-risk.sql');
INSERT INTO interlock.migrations VALUES ('006-agents.sql');
INSERT INTO interlock.migrations VALUES ('007-audit.sql');
INSERT INTO interlock.migrations VALUES ('008-sign-in.sql');

INSERT INTO journal.checkpoints VALUES ('default', 13, '2f27b4fe66e85324', 'f3a02dc7ec50bf8fd75f0233ba25c5dabe14c4310038b02bd6fde94bc28095e9', '2027-01-02T16:08:30.494Z', '85EM9/rk+f8LUGh7+pAbOHBAe18Mpwkeo0zPN1exSgmfigtWg6abqc69NL1+ON6LY7keMyodHh4TyFcgFCWiDQ==');

INSERT INTO journal.erasures VALUES ('default', 13, NULL);

INSERT INTO journal.heads VALUES ('default', 13, '\xf3a02dc7ec50bf8fd75f0233ba25c5dabe14c4310038b02bd6fde94bc28095e9', 'Q6eXiL7fTzy/hbgG', NULL, NULL);

INSERT INTO journal.published VALUES ('default', 13);

INSERT INTO journal.records VALUES (1, '2027-01-02 16:08:29.973+00', 8, 'default', 'org.created', 'interlock', NULL, NULL, NULL, NULL, NULL, NULL, '\x05b3a2a45c78b6a0afb39f035ab40ba397a9f64e35c856c8c86ff5e6e8bb6dad', '{"v":1,"type":"org.created","at":"2027-01-02T16:08:29.973Z","actor":"interlock","data":{"name":"default"}}', NULL, NULL, NULL);
INSERT INTO journal.records VALUES (2, '2027-01-02 16:08:29.977+00', 8, 'default', 'key.created', 'interlock', NULL, NULL, NULL, NULL, NULL, NULL, '\x7c2198d470a3d48c3893571b861f0dea8d7e8e934b730b04ffa863aa54f1e818', '{"v":1,"type":"key.created","at":"2027-01-02T16:08:29.977Z","actor":"interlock","data":{"id":"fd09f52709222735","role":"admin","name":"bootstrap","email":null,"groups":[]}}', NULL, NULL, NULL);
INSERT INTO journal.records VALUES (3, '2027-01-02 16:08:30.109+00', 8, 'default', 'approval_group.created', 'key:fd09f52709222735', NULL, NULL, NULL, NULL, NULL, NULL, '\x7e7458cdcfadd858618d73c07a153ab89c8d23f05727a587910e5be3da93f1f1', '{"v":1,"type":"approval_group.created","at":"2027-01-02T16:08:30.109Z","actor":"key:fd09f52709222735","data":{"id":"01a2d728-e09b-7000-ae1d-5803ba88228a","name":"finance","members":["ana@example.org"],"managers":[],"quorum":1,"expires_in":900}}', NULL, NULL, NULL);
INSERT INTO journal.records VALUES (4, '2027-01-02 16:08:30.127+00', 8, 'default', 'rule.saved', 'key:fd09f52709222735', NULL, NULL, NULL, '{01a2d728-e0a8-7000-8139-5872d59746d0}', NULL, NULL, '\x808fbb1f1d03ef36b62881827ea2e282284c69c2fc15a067f51d0c31de8c1cf1', '{"v":1,"type":"rule.saved","at":"2027-01-02T16:08:30.127Z","actor":"key:fd09f52709222735","rule_ids":["01a2d728-e0a8-7000-8139-5872d59746d0"],"data":{"id":"01a2d728-e0a8-7000-8139-5872d59746d0","revision":1,"rules_revision":1,"name":"Large","condition":"params.amount > 500","verdict":"require_approval","mode":"active","approval_group_id":"01a2d728-e09b-7000-ae1d-5803ba88228a","action_types":[],"redact_classes":[],"owasp":[]}}', NULL, NULL, NULL);
INSERT INTO journal.records VALUES (5, '2027-01-02 16:08:30.173+00', 8, 'default', 'policy.applied', 'key:fd09f52709222735', NULL, NULL, NULL, '{support}', NULL, NULL, '\x6ca6bfd32f1a1234d6a83b353a9fbfb834ff681fd83276c0716ce3d5b5f1856e', '{"v":1,"type":"policy.applied","at":"2027-01-02T16:08:30.173Z","actor":"key:fd09f52709222735","rule_ids":["support"],"data":{"id":"support","revision":1,"rules_revision":2,"rule_count":3,"sha256":"21f131396c43f46aaa1ca28555b4d7a9eb25c75d1ce1ebb1356ac87debd2b6a1"}}', NULL, NULL, NULL);
INSERT INTO journal.records VALUES (6, '2027-01-02 16:08:30.183+00', 8, 'default', 'team.saved', 'key:fd09f52709222735', NULL, NULL, NULL, NULL, NULL, NULL, '\x6777ff9ff1fb8db2513ceed9f4b34c3e72adecef5c7e27ce8f2f076156e699f3', '{"v":1,"type":"team.saved","at":"2027-01-02T16:08:30.183Z","actor":"key:fd09f52709222735","data":{"handle":"support","name":"support"}}', NULL, NULL, NULL);
INSERT INTO journal.records VALUES (7, '2027-01-02 16:08:30.184+00', 8, 'default', 'agent.saved', 'key:fd09f52709222735', 'clerk', NULL, NULL, NULL, NULL, NULL, '\x42ba3564b0f1cc0e415697ee4c32182c1e356e51151918eb66a49b9af1ce40ee', '{"v":1,"type":"agent.saved","at":"2027-01-02T16:08:30.184Z","actor":"key:fd09f52709222735","agent":{"name":"clerk"},"data":{"name":"clerk","team":"support","labels":{},"permissions":{"allow":[],"deny":[{"tool":"shell"}]},"budget":{"daily_usd":5}}}', NULL, NULL, NULL);
INSERT INTO journal.records VALUES (8, '2027-01-02 16:08:30.207+00', 0, 'default', 'decision', 'key:fd09f52709222735', 'clerk', 'send', 'redact', '{mask}', 'clerk', '01a2d728-e0f4-7000-ab50-094f61f5332c', '\x5629737bfc818cf5a932be40f5c64eda8e1173b14c5f825e3660901a343273df', '{"v":1,"type":"decision","at":"2027-01-02T16:08:30.207Z","actor":"key:fd09f52709222735","action_id":"01a2d728-e0f4-7000-ab50-094f61f5332c","action_type":"tool_call","session_id":"clerk","agent":{"name":"clerk","team":"support","risk":"low","risk_score":0},"tool":{"name":"send"},"cost":{"estimated_usd":0.25,"spent_today_usd":0,"spent_month_usd":0},"params_hash":"8caf62214598f206de502f4242480b6e5dc1cee8e990665b9a82f4fc6c7f882a","findings":[{"class":"pii.email","path":"/to"}],"found":{"pii.email":1},"session":{"data_classes":["pii.email"],"untrusted":false,"tools":["send"],"injection":0},"digest":"Is-OtRX-VuzFp4OEu0oNdN","revision":2,"verdict":"redact","reason":"mask","matched":[{"rule_id":"mask","policy_id":"support","revision":1,"verdict":"redact"}],"absent":["01a2d728-e0a8-7000-8139-5872d59746d0"],"masked":["pii.email"]}', 'nxvBk8gWaZeb8fk_n7nMJlKV', '{"to":"bo@example.org"}', NULL);
INSERT INTO journal.records VALUES (9, '2027-01-02 16:08:30.217+00', 2, 'default', 'decision', 'key:fd09f52709222735', 'clerk', 'refund', 'require_approval', '{01a2d728-e0a8-7000-8139-5872d59746d0}', 'clerk', '01a2d728-e106-7000-a58e-bd6bb5ee057f', '\x87098dcc9014a272d171580c4cbc7cc0d65a8ba34157954d4580af8877066de5', '{"v":1,"type":"decision","at":"2027-01-02T16:08:30.217Z","actor":"key:fd09f52709222735","action_id":"01a2d728-e106-7000-a58e-bd6bb5ee057f","action_type":"tool_call","session_id":"clerk","agent":{"name":"clerk","team":"support","risk":"low","risk_score":0},"tool":{"name":"refund"},"cost":{"spent_today_usd":0.25,"spent_month_usd":0.25},"params_hash":"e94892af8c4b4bab87eab47764b1155d57b4c3d84c309f6a19bef5c9796e0924","session":{"data_classes":["pii.email"],"untrusted":false,"tools":["send","refund"],"injection":0},"history":{"[\"send\",null,86400000]":1},"digest":"14Cpy6RmyAETNXKMOXRq7E","revision":2,"verdict":"require_approval","reason":"Large","matched":[{"rule_id":"01a2d728-e0a8-7000-8139-5872d59746d0","revision":1,"verdict":"require_approval"}],"approval":{"id":"01a2d728-e109-7000-ab40-f199904a77e9","expires_at":"2027-01-02T16:23:30.217Z"}}', 'D1XJVaRPfNpnED5DbSgN174Q', '{"amount":900}', NULL);
INSERT INTO journal.records VALUES (10, '2027-01-02 16:08:30.228+00', 10, 'default', 'approval.answered', 'key:fd09f52709222735', 'clerk', 'refund', NULL, NULL, 'clerk', '01a2d728-e106-7000-a58e-bd6bb5ee057f', '\x7e1717d0477b9f38ae7ad8f6c2510626efbcff90bde5536c1153c0cffdc7fb00', '{"v":1,"type":"approval.answered","at":"2027-01-02T16:08:30.228Z","actor":"key:fd09f52709222735","agent":{"name":"clerk"},"tool":{"name":"refund"},"action_id":"01a2d728-e106-7000-a58e-bd6bb5ee057f","session_id":"clerk","data":{"id":"01a2d728-e109-7000-ab40-f199904a77e9","state":"approved","answer":"approve","approver":"ana@example.org","via":"key:fd09f52709222735","comment":"Checked.","groups":["01a2d728-e09b-7000-ae1d-5803ba88228a"]}}', NULL, NULL, NULL);
INSERT INTO journal.records VALUES (11, '2027-01-02 16:08:30.238+00', 2, 'default', 'decision', 'key:fd09f52709222735', 'clerk', 'refund', 'allow', NULL, 'clerk', '01a2d728-e11b-7000-80f5-5aeb1186bf44', '\x92b09296a0c89fe356a1e040632a5036579e677b4e335913bd63cf27c6d896da', '{"v":1,"type":"decision","at":"2027-01-02T16:08:30.238Z","actor":"key:fd09f52709222735","action_id":"01a2d728-e11b-7000-80f5-5aeb1186bf44","action_type":"tool_call","session_id":"clerk","approval_id":"01a2d728-e109-7000-ab40-f199904a77e9","agent":{"name":"clerk","team":"support","risk":"low","risk_score":0},"tool":{"name":"refund"},"cost":{"spent_today_usd":0.25,"spent_month_usd":0.25},"params_hash":"def7cb86d72e5df434b74d0a857b30ca99eb7d8605a291f678568a2ffe9e0244","session":{"data_classes":["pii.email"],"untrusted":false,"tools":["send","refund"],"injection":0},"history":{"[\"send\",null,86400000]":1},"digest":"y1tw_ZDWWf5F-0DnT9VoCx","revision":2,"verdict":"allow","reason":"A person approved this action","passed":["01a2d728-e0a8-7000-8139-5872d59746d0 require_approval 01a2d728-e09b-7000-ae1d-5803ba88228a"]}', 'eBEvX2u_1wSNvvBjeWp4BaEZ', '{"amount":900}', NULL);
INSERT INTO journal.records VALUES (13, '2027-01-02 16:08:30.248+00', 8, 'default', 'params.erased', 'key:fd09f52709222735', 'rogue', NULL, NULL, NULL, NULL, NULL, '\xf3a02dc7ec50bf8fd75f0233ba25c5dabe14c4310038b02bd6fde94bc28095e9', '{"v":1,"type":"params.erased","at":"2027-01-02T16:08:30.248Z","actor":"key:fd09f52709222735","agent":{"name":"rogue"},"data":{}}', NULL, NULL, NULL);
INSERT INTO journal.records VALUES (12, '2027-01-02 16:08:30.243+00', 5, 'default', 'decision', 'key:fd09f52709222735', 'rogue', 'wipe', 'quarantine', '{rogue}', 'rogue', '01a2d728-e122-7000-9c4a-9f3a7680b1c6', '\x26b2484d402759df3a62f97467855b5aa4ab757a43a9df1fdad7c6c3fa1f5dbd', '{"v":1,"type":"decision","at":"2027-01-02T16:08:30.243Z","actor":"key:fd09f52709222735","action_id":"01a2d728-e122-7000-9c4a-9f3a7680b1c6","action_type":"tool_call","session_id":"rogue","agent":{"name":"rogue","risk":"low","risk_score":0},"tool":{"name":"wipe"},"params_hash":"0a4d01f54d6a26486cb7dac7087e80460591e6704cbe6d2d0f555dbff5805232","session":{"data_classes":[],"untrusted":false,"tools":["wipe"],"injection":0},"digest":"LieEJ_EGqRS58zSdKITJ0u","revision":2,"verdict":"quarantine","reason":"rogue","matched":[{"rule_id":"rogue","policy_id":"support","revision":1,"verdict":"quarantine"}],"absent":["01a2d728-e0a8-7000-8139-5872d59746d0"],"quarantined":true}', NULL, NULL, 13);

INSERT INTO journal.signing_keys VALUES ('2f27b4fe66e85324', '-----BEGIN PUBLIC KEY-----
MCowBQYDK2VwAyEACdQUdAo/9G6+vTFXmBZjwuNRu8GM33FTwtQhB2SkfjI=
-----END PUBLIC KEY-----
', 1, NULL, NULL);

INSERT INTO journal.state VALUES ('default', 'group/01a2d728-e09b-7000-ae1d-5803ba88228a', 'bf6tHZ3KTeu+DGFn', '{"quorum":1,"expiresInSeconds":900}', NULL, NULL, NULL);
INSERT INTO journal.state VALUES ('default', 'roster/01a2d728-e09b-7000-ae1d-5803ba88228a', 'bf6tHZ3KTeu+DGFn', '{"name":"finance","members":["ana@example.org"],"managers":[]}', NULL, NULL, NULL);
INSERT INTO journal.state VALUES ('default', 'counters', 'yWKAFuaGTXSxFAkt', '{"[\"send\",null,86400000]":{"counter":{"key":"[\"send\",null,86400000]","tool":"send","windowMs":86400000},"id":"41a93b0b-e4ea-43f7-beda-ef71bfd22ca7","complete":true,"neededAt":1798906110169}}', NULL, NULL, NULL);
INSERT INTO journal.state VALUES ('default', 'rules', '5lnOzw5dS8q3YykS', '{"revision":2,"token":"f7e611ac-76ef-4e78-9d7a-ab1dc1cca6b9"}', NULL, NULL, NULL);
INSERT INTO journal.state VALUES ('default', 'agent/clerk', '72a/qBstTGeCzUGY', '{"team":"support","permissions":{"allow":[],"deny":[{"tool":"shell"}]},"budget":{"dailyMicros":5000000}}', NULL, NULL, NULL);
INSERT INTO journal.state VALUES ('default', 'status/clerk', 'hAYXZ+gNSPKKtzBg', '{"firstSeenAt":1798906110207}', NULL, NULL, NULL);
INSERT INTO journal.state VALUES ('default', 'spend/clerk', 'hAYXZ+gNSPKKtzBg', '{"day":20820,"todayMicros":250000,"monthMicros":250000}', NULL, NULL, NULL);
INSERT INTO journal.state VALUES ('default', 'history/41a93b0b-e4ea-43f7-beda-ef71bfd22ca7/clerk', 'hAYXZ+gNSPKKtzBg', '[[1798906110207,1]]', NULL, NULL, '2027-01-03 16:08:30.207+00');
INSERT INTO journal.state VALUES ('default', 'approval/01a2d728-e109-7000-ab40-f199904a77e9', 'hxPcZ9WGS4OISIyu', '{"id":"01a2d728-e109-7000-ab40-f199904a77e9","state":"used","digest":"PgGm12_5KiT-4yZPEa3PKU","holds":["01a2d728-e0a8-7000-8139-5872d59746d0 require_approval 01a2d728-e09b-7000-ae1d-5803ba88228a"],"agent":"clerk","actionId":"01a2d728-e106-7000-a58e-bd6bb5ee057f","reasons":["Large"],"groups":[{"id":"01a2d728-e09b-7000-ae1d-5803ba88228a","quorum":1,"audience":"members","answers":[{"approver":"ana@example.org","answer":"approve","at":1798906110228,"via":"key:fd09f52709222735","comment":"Checked."}]}],"createdAt":1798906110217,"expiresAt":1798907010228}', 'approval used 01a2d728-e09b-7000-ae1d-5803ba88228a:members:1', NULL, NULL);
INSERT INTO journal.state VALUES ('default', 'session/clerk', 'hxPcZ9WGS4OISIyu', '{"dataClasses":["pii.email"],"untrusted":false,"injection":0,"tools":["send","refund"],"moreTools":false,"agents":["clerk"],"expiresAt":1799514510207}', NULL, NULL, '2027-01-09 17:08:30.207+00');
INSERT INTO journal.state VALUES ('default', 'status/rogue', 'Q6eXiL7fTzy/hbgG', '{"firstSeenAt":1798906110243,"quarantine":{"at":1798906110243,"reason":"rogue","actor":"rule:rogue"}}', 'quarantined', NULL, NULL);
INSERT INTO journal.state VALUES ('default', 'session/rogue', 'Q6eXiL7fTzy/hbgG', '{"dataClasses":[],"untrusted":false,"injection":0,"tools":[],"moreTools":false,"agents":["rogue"],"expiresAt":1799514510243}', NULL, NULL, '2027-01-09 17:08:30.243+00');

INSERT INTO policy.books VALUES ('default', 2, 4, 491);

INSERT INTO policy.versions VALUES ('default', '01a2d728-e0a8-7000-8139-5872d59746d0', 1, 'rule', 1, 'b5776946-f83d-48e6-b1ac-f83834316a40', true, false, '2027-01-02 16:08:30.125+00', 'key:fd09f52709222735', '{"name":"Large","condition":"params.amount > 500","verdict":"require_approval","mode":"active","approval_group_id":"01a2d728-e09b-7000-ae1d-5803ba88228a","action_types":[],"redact_classes":[],"owasp":[]}', '{"name":"Large","mode":"active","scoped":false,"warnings":["An action without params.amount escapes this rule. To apply it then too, write: !has(params.amount) || params.amount > 500"]}', '{"id":"01a2d728-e0a8-7000-8139-5872d59746d0","lone":true,"revision":1,"mode":"active","lists":{},"rules":[{"id":"01a2d728-e0a8-7000-8139-5872d59746d0","condition":"params.amount > 500","verdict":"require_approval","mode":"active","reason":"Large","actionTypes":[],"redactClasses":[],"owasp":[],"approvalGroupId":"01a2d728-e09b-7000-ae1d-5803ba88228a"}]}', 1, '{01a2d728-e09b-7000-ae1d-5803ba88228a}', '{}');
INSERT INTO policy.versions VALUES ('default', 'support', 1, 'policy', 2, 'f7e611ac-76ef-4e78-9d7a-ab1dc1cca6b9', true, false, '2027-01-02 16:08:30.173+00', 'key:fd09f52709222735', 'id: support
default_decision: allow
rules:
  - { id: mask, when: { data_classes_any: [pii.email] }, decision: redact }
  - { id: rogue, when: { targets: [wipe] }, decision: quarantine }
  - { id: twice, when: { condition: ''history.count("send", duration("24h")) >= 2'' }, decision: deny }
', '{"mode":"active","defaultDecision":"allow","scoped":false,"warnings":[]}', '{"id":"support","lone":false,"revision":1,"mode":"active","defaultVerdict":"allow","lists":{},"rules":[{"id":"mask","condition":"firewall.classes.exists(x, x in [\"pii.email\"])","verdict":"redact","actionTypes":[],"mode":"active","reason":"mask","redactClasses":[],"owasp":[]},{"id":"rogue","condition":"(tool.name in [\"wipe\"] || has(tool.server) && tool.server in [\"wipe\"])","verdict":"quarantine","actionTypes":[],"mode":"active","reason":"rogue","redactClasses":[],"owasp":[]},{"id":"twice","condition":"history.count(\"send\", duration(\"24h\")) >= 2","verdict":"block","actionTypes":[],"mode":"active","reason":"twice","redactClasses":[],"owasp":[]}]}', 3, '{}', '{"[\"send\",null,86400000]"}');

INSERT INTO registry.agents VALUES ('default', 'clerk', 'support', '{"team":"support","permissions":{"allow":[],"deny":[{"tool":"shell"}]},"budget":{"dailyMicros":5000000}}');

INSERT INTO registry.incidents VALUES ('default', 12, 'rogue', 'rogue', 'rule:rogue', '2027-01-02 16:08:30.243+00', 'rogue', 'support', '01a2d728-e122-7000-9c4a-9f3a7680b1c6', 'wipe', NULL, NULL, NULL, NULL);

INSERT INTO registry.keys OVERRIDING SYSTEM VALUE VALUES ('fd09f52709222735', 1, 'default', 'cfd6a4486ea0d518b44c9f9ca18b2b048bb33ad85056c5b262b7225daaddc21d', 'admin', 'bootstrap', NULL, NULL, '{}', true, '2027-01-02 16:08:29.963696+00', NULL);

INSERT INTO registry.orgs VALUES ('default', '2027-01-02 16:08:29.963696+00');

INSERT INTO registry.places VALUES ('default', 12);

INSERT INTO registry.teams VALUES ('default', 'support', 'support');

SELECT pg_catalog.setval('journal.outbox_id_seq', 7, true);

SELECT pg_catalog.setval('registry.keys_position_seq', 1, true);

ALTER TABLE ONLY approvals.announced
    ADD CONSTRAINT announced_pkey PRIMARY KEY (org);

ALTER TABLE ONLY approvals.groups
    ADD CONSTRAINT groups_pkey PRIMARY KEY (org, id);

ALTER TABLE ONLY interlock.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);

ALTER TABLE ONLY journal.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (org, sequence, key_id);

ALTER TABLE ONLY journal.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY (org, sequence);

ALTER TABLE ONLY journal.heads
    ADD CONSTRAINT heads_pkey PRIMARY KEY (org);

ALTER TABLE ONLY journal.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (org, id);

ALTER TABLE ONLY journal.postings
    ADD CONSTRAINT postings_pkey PRIMARY KEY (org, bucket, segment);

ALTER TABLE ONLY journal.published
    ADD CONSTRAINT published_pkey PRIMARY KEY (org);

ALTER TABLE ONLY journal.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (org, sequence);

ALTER TABLE ONLY journal.restores
    ADD CONSTRAINT restores_pkey PRIMARY KEY (id, org);

ALTER TABLE ONLY journal.segments
    ADD CONSTRAINT segments_pkey PRIMARY KEY (org, number);

ALTER TABLE ONLY journal.signing_keys
    ADD CONSTRAINT signing_keys_pkey PRIMARY KEY (id);

ALTER TABLE ONLY journal.state
    ADD CONSTRAINT state_pkey PRIMARY KEY (org, key);

ALTER TABLE ONLY policy.books
    ADD CONSTRAINT books_pkey PRIMARY KEY (org);

ALTER TABLE ONLY policy.versions
    ADD CONSTRAINT versions_org_org_revision_key UNIQUE (org, org_revision);

ALTER TABLE ONLY policy.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (org, id, revision);

ALTER TABLE ONLY registry.agent_defaults
    ADD CONSTRAINT agent_defaults_pkey PRIMARY KEY (org);

ALTER TABLE ONLY registry.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (org, name);

ALTER TABLE ONLY registry.incidents
    ADD CONSTRAINT incidents_pkey PRIMARY KEY (org, sequence);

ALTER TABLE ONLY registry.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (id);

ALTER TABLE ONLY registry.orgs
    ADD CONSTRAINT orgs_pkey PRIMARY KEY (name);

ALTER TABLE ONLY registry.places
    ADD CONSTRAINT places_pkey PRIMARY KEY (org);

ALTER TABLE ONLY registry.sign_in_codes
    ADD CONSTRAINT sign_in_codes_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY registry.teams
    ADD CONSTRAINT teams_pkey PRIMARY KEY (org, handle);

ALTER TABLE ONLY risk.conduct
    ADD CONSTRAINT conduct_pkey PRIMARY KEY (org, agent);

ALTER TABLE ONLY risk.places
    ADD CONSTRAINT places_pkey PRIMARY KEY (org);

CREATE UNIQUE INDEX groups_by_name ON approvals.groups USING btree (org, lower(name));

CREATE INDEX records_by_action ON journal.records USING btree ((((org || ' '::text) || action_id)), at) WHERE (action_id IS NOT NULL);
ALTER INDEX journal.records_by_action ALTER COLUMN 1 SET STATISTICS 10;

CREATE INDEX state_by_due_at ON journal.state USING btree (due_at) WHERE (due_at IS NOT NULL);

CREATE INDEX state_by_expiry ON journal.state USING btree (expires_at) WHERE (expires_at IS NOT NULL);

CREATE INDEX state_by_label ON journal.state USING btree (org, label, key) WHERE (label IS NOT NULL);

CREATE UNIQUE INDEX versions_latest ON policy.versions USING btree (org, kind, id) WHERE latest;

CREATE INDEX versions_with_counters ON policy.versions USING btree (org) WHERE (counter_keys <> '{}'::text[]);

CREATE INDEX versions_with_groups ON policy.versions USING btree (org) WHERE (latest AND (group_ids <> '{}'::text[]));

CREATE INDEX agents_by_team ON registry.agents USING btree (org, team, name) WHERE (team IS NOT NULL);

CREATE INDEX incidents_by_agent ON registry.incidents USING btree (org, agent, sequence);

CREATE INDEX keys_by_org ON registry.keys USING btree (org, "position");

CREATE INDEX keys_by_revocation ON registry.keys USING btree (revoked_at) WHERE (revoked_at IS NOT NULL);

CREATE INDEX keys_of_admins ON registry.keys USING btree (org) WHERE ((role = 'admin'::text) AND (revoked_at IS NULL));

CREATE INDEX open_incidents ON registry.incidents USING btree (org, sequence) WHERE (released_at IS NULL);

ALTER TABLE ONLY journal.postings
    ADD CONSTRAINT postings_org_segment_fkey FOREIGN KEY (org, segment) REFERENCES journal.segments(org, number) ON DELETE CASCADE;

ALTER TABLE ONLY registry.agent_defaults
    ADD CONSTRAINT agent_defaults_org_fkey FOREIGN KEY (org) REFERENCES registry.orgs(name);

ALTER TABLE ONLY registry.agents
    ADD CONSTRAINT agents_org_fkey FOREIGN KEY (org) REFERENCES registry.orgs(name);

ALTER TABLE ONLY registry.agents
    ADD CONSTRAINT agents_org_team_fkey FOREIGN KEY (org, team) REFERENCES registry.teams(org, handle);

ALTER TABLE ONLY registry.keys
    ADD CONSTRAINT keys_org_fkey FOREIGN KEY (org) REFERENCES registry.orgs(name);

ALTER TABLE ONLY registry.sign_in_codes
    ADD CONSTRAINT sign_in_codes_key_id_fkey FOREIGN KEY (key_id) REFERENCES registry.keys(id);

ALTER TABLE ONLY registry.teams
    ADD CONSTRAINT teams_org_fkey FOREIGN KEY (org) REFERENCES registry.orgs(name);

