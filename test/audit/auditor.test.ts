import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { jetstream } from "@nats-io/jetstream";
import type { Msg } from "@nats-io/transport-node";
import { afterAll, beforeAll, expect, test } from "vitest";
import { keyringOf } from "#audit/checkpoint";
import { verifyExport } from "#audit/verify-export";
import { EVENT_STREAM, eventSubject } from "#bus/subjects";
import { Database } from "#db/database";
import { connect } from "#sdk/index";
import { fillJournal } from "#test/bench/journal-fill";
import { spawnCli } from "#test/support/cli";
import { type OwnInterlock, startInterlock } from "#test/support/interlock";
import { card } from "#test/support/sensitive";
import { until } from "#test/support/wait";

let interlock: OwnInterlock;
beforeAll(async () => {
  interlock = await startInterlock({ replicas: { journal: 2 }, env: { INTERLOCK_RETENTION_DAYS: "1" } });
}, 60_000);
afterAll(() => interlock.stop());

const ACTION = { agent: { name: "bot" }, tool: { name: "pay" } };

test("a card in a key, a session id, a URL or a comment is in clear in no table, event or log", async () => {
  const org = await interlock.newOrg();
  const [inKey, inSession, inUrl, inComment] = [1, 2, 3, 4].map((seed) => card(seed));
  const heard: string[] = [];
  const callback = (_: unknown, message: Msg) => void heard.push(message.string());
  const nats = await org.nats();
  nats.subscribe(`interlock.v1.${org.org}.approvals.pending.*`, { callback });
  nats.subscribe(`interlock.v1.${org.org}.approvals.resolved.*`, { callback });
  await nats.flush();

  const upstream = createServer((_, response) => response.end("paid")).listen(0, "127.0.0.1");
  await once(upstream, "listening");
  const client = await connect({ url: org.url, key: org.key });
  const { port } = upstream.address() as AddressInfo;
  await client.guardFetch({ agent: "bot" })(`http://127.0.0.1:${port}/cards/${inUrl}?number=${inUrl}`);
  upstream.close();
  await client.close();

  await org.post("/v1/rules", { condition: "true", verdict: "require_approval" });
  const action = { ...ACTION, session_id: `chat-${inSession}`, params: { [inKey!]: { also: inKey } } };
  const { id } = (await org.post("/v1/decisions", action)).body.approval;
  const approver = await org.newKey({ role: "admin", email: "ana@example.org" });
  await approver.post(`/v1/approvals/${id}/answer`, { answer: "approve", comment: `Charge ${inComment}.` });
  const used = (await org.post("/v1/decisions", { ...action, approval_id: id })).body;
  expect(used.verdict).toBe("allow");

  const asRisk = await interlock.natsAs("risk");
  const consumer = await jetstream(asRisk).consumers.get(EVENT_STREAM, { filter_subjects: eventSubject(org.org, "*") });
  let events = "";
  for await (const message of await consumer.consume()) {
    if ((events += message.string()).includes(used.action_id)) break;
  }
  await until(() => heard.length > 1);
  await Promise.all([nats.close(), asRisk.close()]);

  const tables = await interlock.sql<{ rows: string }>(
    `select query_to_xml(format('select * from %I.%I', schemaname, tablename), true, false, '')::text as rows
     from pg_tables where schemaname not in ('pg_catalog', 'information_schema')`,
  );
  const dump = tables.map(({ rows }) => rows).join();
  const everything = [dump, events, ...heard, ...interlock.logs].join();
  for (const number of [inKey!, inSession!, inUrl!, inComment!]) {
    expect(dump).toContain(`credit_card:${number.slice(-4)}]`);
    expect(everything.includes(number)).toBe(false);
  }
});

test("`audit log --follow` prints each record once, through the loss of a replica; the replicas' chain verifies", async () => {
  const org = await interlock.newOrg();
  const decide = (id: string) =>
    until(async () => (await org.post("/v1/decisions", { ...ACTION, action_id: id })).status === 200);
  await decide("a-0");
  const env = { INTERLOCK_URL: org.url, INTERLOCK_KEY: org.key };
  const follower = await spawnCli(["audit", "log", "--follow", "--json", "--type", "decision"], { env });
  const printed: string[] = [];
  createInterface({ input: follower.stdout }).on("line", (line) => printed.push(JSON.parse(line).action_id));
  const ids = Array.from({ length: 12 }, (_, n) => `a-${n}`);
  try {
    await until(() => printed.length > 0);
    for (const [n, id] of ids.entries()) {
      if (n === 6) await interlock.kill("journal", 1, "SIGTERM");
      await decide(id);
      await org.get("/v1/journal/checkpoint");
    }
    await until(() => printed.includes("a-11"));
  } finally {
    follower.kill();
  }
  expect(printed).toEqual(ids);

  await interlock.ready();
  const keys = keyringOf((await org.cli(["audit", "key"])).stdout);
  await interlock.admin.post("/v1/journal/keys", {});
  await decide("rotated");
  const exported = Buffer.from((await org.cli(["audit", "export"])).stdout);
  expect(await verifyExport([exported], keys)).toMatchObject({ ok: true, signedThrough: 15 });
  expect((await org.get("/v1/journal/verification")).body).toMatchObject({ ok: true, signed_through: 15 });
}, 60_000);

test("`audit rules --at` gives a rule as it stood then, and who had saved it", async () => {
  const org = await interlock.newOrg();
  const ana = await org.newKey({ role: "admin", email: "ana@example.org" });
  const first = (await ana.post("/v1/rules", { condition: "params.amount > 1", verdict: "block" })).body;
  await until(() => Date.now() > Date.parse(first.updated_at) + 1);
  await org.patch(`/v1/rules/${first.id}`, { condition: "params.amount > 2" });
  await org.delete(`/v1/rules/${first.id}`);
  const at = async (...args: string[]) => (await org.cli(["audit", "rules", ...args])).stdout;
  const [before, then, now] = await Promise.all([at("--at", "1d"), at("--at", first.updated_at), at()]);
  expect([before, now]).toEqual(["None.\n", "None.\n"]);
  expect(then).toMatch(/ana@example\.org +block when params\.amount > 1\n/);
});

test("retention erases what is past its age and nothing else; a long `--limit` still gives the latest", async () => {
  const org = await interlock.newOrg();
  const database = new Database(interlock.databaseUrl, "test", 1);
  // In batches of 256, 6.6 hours apart: the first two are over a day old.
  await fillJournal(database, org.org, 1280, 33 * 3_600_000).finally(() => database.close());
  const rows = (await org.cli(["audit", "log", "--limit", "1100", "--type", "decision"])).stdout.match(/fill-\d+/g);
  expect([rows?.length, rows?.at(0), rows?.at(-1)]).toEqual([1100, "fill-180", "fill-1279"]);

  await interlock.kill("journal", 0, "SIGTERM");
  await until(async () => (await interlock.sql("select from journal.erasures where org = $1", [org.org])).length > 0);
  const erased = await interlock.sql("select from journal.records where org = $1 and erased_by > 0", [org.org]);
  expect(erased).toHaveLength(512);
  expect((await org.cli(["audit", "verify"])).status).toBe(0);
}, 60_000);

test("no name starts a formula in CSV, whether the spreadsheet splits at commas or at semicolons", async () => {
  const org = await interlock.newOrg();
  for (const name of ["=A1", "+A1", "-A1", "@A1", "a;=A1;", 'a;"=A1', 'a",=A1', "Zürich"]) {
    expect((await org.post("/v1/decisions", { ...ACTION, agent: { name } })).status).toBe(200);
  }
  const { stdout } = await org.cli(["audit", "report", "--csv"]);
  expect(stdout).not.toMatch(/(,"|;"*)[=+@-]/);
  expect(stdout).toContain('"agent","Zürich",,1,1,');
});
