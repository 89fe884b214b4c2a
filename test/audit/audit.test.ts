import { join } from "node:path";
import { fromBinary } from "@bufbuild/protobuf";
import { afterAll, beforeAll, expect, test } from "vitest";
import { keyringOf } from "#audit/checkpoint";
import { verifyExport } from "#audit/verify-export";
import { Database } from "#db/database";
import { run } from "#deploy/programs/run";
import { CheckpointSchema } from "#proto/audit";
import { fillJournal } from "#test/bench/journal-fill";
import type { Client } from "#test/support/client";
import { verifyIndependently } from "#test/support/independent-verifier";
import { type OwnInterlock, startInterlock } from "#test/support/interlock";
import { until } from "#test/support/wait";

let interlock: OwnInterlock;
beforeAll(async () => void (interlock = await startInterlock()), 60_000);
afterAll(() => interlock.stop());

const ACTION = { agent: { name: "bot" }, tool: { name: "pay" }, params: { amount: 900 } };
const decide = (org: Client, more = {}) => org.post("/v1/decisions", { ...ACTION, ...more });

async function verified(org: Client) {
  let step = (await org.get("/v1/journal/verification")).body;
  while (!step.done) step = (await org.get(`/v1/journal/verification?after=${step.through}`)).body;
  return step;
}

/** Two records of its creation, then four decisions, all signed. */
async function smallOrg() {
  const org = await interlock.newOrg();
  for (const name of ["bot", "bot", "other", "bot"]) await decide(org, { agent: { name } });
  expect(await verified(org)).toMatchObject({ ok: true, through: 6, signed_through: 6 });
  return org;
}

test.each([
  ["update journal.records set record = replace(record, 'allow', 'block') where org = $1 and sequence = 4", 4],
  ["update journal.records set verdict = 'block' where org = $1 and sequence = 4", 4],
  ["update journal.records set at = at + interval '1 microsecond' where org = $1 and sequence = 4", 4],
  ["update journal.records set rule_ids = '{x}' where org = $1 and sequence = 4", 4],
  ["update journal.records set params = '{}' where org = $1 and sequence = 4", 4],
  ["update journal.records set params = null, salt = null where org = $1 and sequence = 4", 4],
  ["update journal.records set params = null, salt = null, erased_by = 5 where org = $1 and sequence = 4", 4],
  ["delete from journal.records where org = $1 and sequence = 1", 1],
  ["delete from journal.records where org = $1 and sequence = 4", 4],
  ["delete from journal.records where org = $1 and sequence = 6", 6],
  ["with h as (delete from journal.heads where org = $1) delete from journal.records where org = $1", 1],
])("verification names the place after: %s", async (statement, sequence) => {
  const org = await smallOrg();
  await interlock.sql(statement, [org.org]);
  expect(await verified(org)).toMatchObject({ ok: false, fault: { sequence }, checkpoints_reach: 6 });
});

test("a recomputed chain fails against the outside checkpoints, and is never signed", async () => {
  const org = await smallOrg();
  await decide(org);
  await verified(org);
  await interlock.sql(
    `with forged as (
       update journal.records r set record = replace(record, '"pay"', '"nap"'), tool = 'nap',
         hash = sha256((select hash from journal.records where org = $1 and sequence = 6) || textsend(replace(record, '"pay"', '"nap"')))
       where org = $1 and sequence = 7 returning hash
     ), gone as (delete from journal.checkpoints where org = $1)
     update journal.heads set hash = (select hash from forged) where org = $1`,
    [org.org],
  );
  const { status, stdout } = await org.cli(["audit", "verify"]);
  expect([status, stdout]).toEqual([1, expect.stringMatching(/at record 7: .*rewritten[^]*reach record 7/)]);
  expect((await org.get("/v1/journal/checkpoint")).status).toBe(409);
  expect((await decide(org)).status).toBe(503);
});

test("an export verifies offline, also with odd text, the largest parameters and an erasure; no damaged one does", async () => {
  const org = await smallOrg();
  const odd = '{"zeta":1,\n"b":1.50,"10":1e21,"é":-0,"n":"\\u0000"}';
  await org.post("/v1/decisions", `{"agent":{"name":"x"},"tool":{"name":"y"},"params":${odd}}`);
  expect((await org.get("/v1/journal?agent=x")).text).toContain(odd);
  expect((await org.post("/v1/journal/erasures", { agent: "bot" })).body).toEqual({
    sequence: 8,
    erased: 3,
    done: true,
  });
  const key = (await org.cli(["audit", "key"])).stdout;
  const text = (await org.cli(["audit", "export"])).stdout;
  expect(verifyIndependently(text, key)).toBe(8);
  const resaved = `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  expect((await org.cli(["audit", "verify", "--file", "-", "--key", key], { input: resaved })).status).toBe(0);

  const lines = text.trim().split("\n");
  const damaged = [
    ...lines.map((_, count) => lines.slice(0, count || 1).join("\n")),
    text.slice(0, -40),
    text.replace('"allow"', '"block"'),
    text.replace('\\"amount\\":900', '\\"amount\\":1'),
    text.replace(/,"salt":"[^"]*","params":"[^}]*}"/, ',"erased_by":8'),
    lines.slice(0, -1).join("\n").replaceAll('{"checkpoint"', '{"seal"'),
    [lines[0], lines[2], lines[1], ...lines.slice(3)].join("\n"),
  ];
  const outcomes = await Promise.all(damaged.map((each) => verifyExport([Buffer.from(each)], keyringOf(key))));
  expect(outcomes.map(({ ok }) => ok)).not.toContain(true);
  await expect(verifyExport([Buffer.from(resaved, "utf16le")], keyringOf(key))).rejects.toThrow("not UTF-8");

  for (let n = 0; n < 5; n++) await decide(org, { params: { text: '"'.repeat(2_000_000) } });
  expect((await org.get("/v1/journal")).body.has_more).toBe(true);
  expect((await org.post("/v1/journal/keys", {})).status).toBe(403);
  expect((await interlock.admin.post("/v1/journal/keys", {})).body.generation).toBe(2);
  const rotated = Buffer.from((await org.cli(["audit", "export"])).stdout);
  expect(await verifyExport([rotated], keyringOf(key))).toMatchObject({ ok: true, signedThrough: 13 });
}, 30_000);

test("a story reads in order from either end; new records and checkpoints can be followed", async () => {
  const org = await interlock.newOrg();
  const nats = await org.nats();
  const heard = nats.subscribe(`interlock.v1.${org.org}.journal.checkpoints`, { max: 1 });
  await nats.flush();
  const followed = org.get("/v1/journal?type=decision&wait=20");
  await org.post("/v1/rules", { condition: "true", verdict: "require_approval", name: "=1+1" });
  const { id } = (await decide(org, { action_id: "first" })).body.approval;
  const approver = await org.newKey({ role: "admin", email: "ana@example.org" });
  await approver.post(`/v1/approvals/${id}/answer`, { answer: "approve" });
  await decide(org, { action_id: "second", approval_id: id });
  for (const action of ["first", "second"]) {
    expect((await org.get(`/v1/journal/actions/${action}`)).body.data).toMatchObject([
      { verdict: "require_approval" },
      { type: "approval.answered", actor: "ana@example.org" },
      { verdict: "allow", action_id: "second" },
    ]);
  }
  expect((await followed).body.data[0].action_id).toBe("first");
  for await (const { data } of heard) expect(fromBinary(CheckpointSchema, data).org).toBe(org.org);
  await nats.close();
  expect((await org.cli(["audit", "report", "--csv"])).stdout).toContain(`"'=1+1"`);
});

test("indexed pages and counts agree with a plain scan, and a changed index fails verification", async () => {
  const org = await interlock.newOrg();
  const database = new Database(interlock.databaseUrl, "test", 1);
  await fillJournal(database, org.org, 17_000).finally(() => database.close());
  await until(async () => (await interlock.sql("select from journal.segments where org = $1", [org.org])).length === 2);
  const since = new Date(Date.now() - 3_000_000).toISOString();
  const scan = (where: string, rest = "") =>
    interlock.sql(`select sequence from journal.records where org = $1 and ${where} ${rest}`, [org.org]);
  for (const [query, where] of [
    ["agent=agent-7", "agent = 'agent-7'"],
    ["verdict=allow&tool=tool-3", "verdict = 'allow' and tool = 'tool-3'"],
    ["rule_id=rule-3", "'rule-3' = any (rule_ids)"],
    ["session_id=session-409", "session_id = 'session-409'"],
    [`since=${since}`, `at >= '${since}'`],
    [`type=decision&until=${since}`, `type = 'decision' and at < '${since}'`],
  ] as const) {
    for (const order of ["asc", "desc"]) {
      const first = (await org.get(`/v1/journal?${query}&order=${order}&limit=3`)).body.data;
      const rest = (await org.get(`/v1/journal?${query}&order=${order}&after=${first[2].sequence}`)).body.data;
      expect([...first, ...rest]).toMatchObject(await scan(where, `order by sequence ${order} limit 103`));
    }
  }
  const { verdicts, rules } = (await org.get(`/v1/journal/report?since=${since}`)).body;
  const count = async (where: string) => (await scan(`at >= '${since}' and ${where}`)).length;
  const rule = (id: string) => rules.find((row: { rule_id: string }) => row.rule_id === id);
  expect(verdicts).toMatchObject({ total: await count("type = 'decision'"), block: await count("verdict = 'block'") });
  expect(rule("rule-2").would_have_stopped).toBe(await count("'rule-2' = any (rule_ids)"));
  expect(rule("rule-4").absent).toBe(await count(`record like '%"absent":["rule-4"]%'`));
  const { steps } = (await org.get("/v1/journal/timeline?step=7200&since=2020-01-01&until=2020-01-02")).body;
  expect(steps).toHaveLength(12);
  const from = new Date(Date.now() - 7_200_000).toISOString();
  const totals = (await org.get(`/v1/journal/timeline?since=${from}`)).body.steps as { total: number }[];
  expect(totals.reduce((sum, { total }) => sum + total, 0)).toBe(17_000);

  expect((await org.post("/v1/journal/erasures", { before: since })).body.erased).toBeGreaterThan(2000);
  expect(await verified(org)).toMatchObject({ ok: true, through: 17_003 });
  const fromMidSegment = async () => (await org.get("/v1/journal/verification?after=12000")).body;
  expect((await fromMidSegment()).ok).toBe(true);
  await interlock.sql("update journal.postings set terms = terms - 'aagent-7' where org = $1 and segment = 1", [
    org.org,
  ]);
  expect(await verified(org)).toMatchObject({ ok: false, fault: { sequence: 8193 } });
  expect((await fromMidSegment()).fault.sequence).toBe(8193);
}, 60_000);

test("a restored database is refused until a restore is ordered, which journals the gap and expires approvals", async () => {
  // Its own, since the other tests leave chains that are behind.
  await interlock.stop();
  interlock = await startInterlock();
  const org = await interlock.newOrg();
  await org.post("/v1/rules", { condition: "true", verdict: "require_approval" });
  const { approval, sequence } = (await decide(org)).body;
  const [data, backup] = ["postgres", "backup"].map((name) => join(interlock.dataFolder, name)) as [string, string];
  const copy = async (from: string, to: string) => {
    await interlock.halt("postgres", 0, "SIGINT");
    await run("rm", ["-rf", to]);
    await run("cp", ["-Rp", from, to]);
    await interlock.resume("postgres");
  };
  await copy(data, backup);
  await until(async () => (await decide(org, { action_id: "lost" })).status === 200);
  await interlock.halt("journal", 0, "SIGTERM");
  await copy(backup, data);
  void interlock.resume("journal").catch(() => {});
  await until(() => interlock.logs.some((line) => line.includes("behind its own checkpoints")));
  await interlock.halt("journal");
  expect((await org.cli(["audit", "restore", "--data-dir", interlock.dataFolder])).status).toBe(0);
  await interlock.resume("journal");

  const gap = await until(async () => (await org.get("/v1/journal?type=journal.restored")).body.data?.[0]);
  expect(gap.data).toMatchObject({ restored_through: sequence, lost_at_least: 1, approvals_expired: 1 });
  expect((await org.get(`/v1/approvals/${approval.id}`)).body.state).toBe("expired");
  expect((await decide(org)).status).toBe(200);
  expect(await verified(org)).toMatchObject({ ok: true });
}, 60_000);
