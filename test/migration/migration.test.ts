import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runCli } from "#test/support/cli";
import { createDatabase } from "#test/support/database";
import { startInterlock } from "#test/support/interlock";

const versions = readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));

describe.each(versions)("what version %s wrote", (version) => {
  const file = (name) => join(import.meta.dirname, version, name);
  let interlock;
  beforeAll(async () => {
    const { url, database, close } = await createDatabase({ migrated: false });
    await database.query(readFileSync(file("database.sql"), "utf8"));
    await close();
    interlock = await startInterlock({ env: { DATABASE_URL: url } });
  });
  afterAll(() => interlock?.stop());

  test("its export verifies offline", async () => {
    expect(
      await runCli(["audit", "verify", "--file", file("export.jsonl"), "--key", file("public-key.pem")]),
    ).toMatchObject({ status: 0 });
  });

  test("its database opens whole", async () => {
    const read = async (path) => (await interlock.admin.get(`/v1/${path}`)).body;
    const { data } = await read("journal?type=decision");
    expect(data.map(({ verdict, params }) => [verdict, params])).toEqual([
      ["redact", { to: "bo@example.org" }],
      ["require_approval", { amount: 900 }],
      ["allow", { amount: 900 }],
      ["quarantine", undefined],
    ]);
    for (const { hash } of data) expect(readFileSync(file("export.jsonl"), "utf8")).toContain(hash);
    expect(await read(`approvals/${data[1].approval.id}`)).toMatchObject({
      state: "used",
      groups: [{ answers: [{ comment: "Checked." }] }],
    });
    expect(await read("agents/clerk")).toMatchObject({ team: "support", budget: { daily_usd: 5 } });
    expect((await read("incidents")).data).toMatchObject([{ agent: "rogue" }]);
    expect((await read("policies/support")).text).toMatch(/^id: support\n/);
  });

  test("its rules, permissions and quarantines go on deciding, on the same chain", async () => {
    const verdict = async (agent, name, params = {}) =>
      (await interlock.admin.post("/v1/decisions", { agent: { name: agent }, tool: { name }, params })).body.verdict;
    expect(await verdict("clerk", "refund", { amount: 900 })).toBe("require_approval");
    expect(await verdict("clerk", "shell")).toBe("block");
    expect(await verdict("rogue", "read")).toBe("quarantine");
    expect([await verdict("new", "send"), await verdict("new", "send"), await verdict("new", "send")]).toEqual([
      "allow",
      "allow",
      "block",
    ]);
    expect(await interlock.admin.cli(["audit", "verify"])).toMatchObject({ status: 0 });
  });
});
