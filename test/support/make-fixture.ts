// Writes test/migration/VERSION/: a database and an export made by this version, which every later one must open.
// Usage: node dist/test/support/make-fixture.js   (once for each release; never change a released one)
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PACKAGE_ROOT, VERSION } from "#core/package-root";
import { obtainPostgres } from "#deploy/programs/obtain";
import { run } from "#deploy/programs/run";
import { startInterlock } from "./interlock.ts";

const POLICY = `id: support
default_decision: allow
rules:
  - { id: mask, when: { data_classes_any: [pii.email] }, decision: redact }
  - { id: rogue, when: { targets: [wipe] }, decision: quarantine }
  - { id: twice, when: { condition: 'history.count("send", duration("24h")) >= 2' }, decision: deny }
`;

const folder = join(PACKAGE_ROOT, "test/migration", VERSION);
const interlock = await startInterlock();
try {
  const { admin } = interlock;
  const change = async <Body>(method: string, path: string, body: unknown): Promise<Body> => {
    const answer = await admin.send(method, path, body);
    if (answer.status >= 300) throw new Error(answer.text);
    return answer.body as Body;
  };
  const decide = (
    agent: string,
    name: string,
    params: object,
    more: object = {},
  ): Promise<{ approval?: { id: string } }> =>
    change("POST", "/v1/decisions", { agent: { name: agent }, tool: { name }, params, session_id: agent, ...more });

  const group = await change<{ id: string }>("POST", "/v1/approval-groups", {
    name: "finance",
    members: ["ana@example.org"],
  });
  await change("POST", "/v1/rules", {
    name: "Large",
    condition: "params.amount > 500",
    verdict: "require_approval",
    approval_group_id: group.id,
  });
  await change("POST", "/v1/policies", POLICY);
  await change("PUT", "/v1/agents/clerk", {
    team: "support",
    budget: { daily_usd: 5 },
    permissions: { deny: [{ tool: "shell" }] },
  });
  await decide("clerk", "send", { to: "bo@example.org" }, { cost: { estimated_usd: 0.25 } });
  const id = (await decide("clerk", "refund", { amount: 900 })).approval?.id;
  await change("POST", `/v1/approvals/${id}/answer`, {
    answer: "approve",
    approver: "ana@example.org",
    comment: "Checked.",
  });
  await decide("clerk", "refund", { amount: 900 }, { approval_id: id });
  await decide("rogue", "wipe", { everything: true });
  await change("POST", "/v1/journal/erasures", { agent: "rogue" });
  await admin.get("/v1/incidents");

  mkdirSync(folder, { recursive: true });
  await admin.cli(["audit", "export", "--output", join(folder, "export.jsonl")]);
  writeFileSync(join(folder, "public-key.pem"), (await admin.cli(["audit", "key"])).stdout);
  const { path, env } = await obtainPostgres(console.error);
  const { stdout } = await run(join(dirname(path), "pg_dump"), ["--inserts", "--no-owner", interlock.databaseUrl], {
    env,
  });
  // What is left is plain SQL, which needs no psql to load.
  writeFileSync(
    join(folder, "database.sql"),
    stdout.replace(/^(\\(un)?restrict .*|--( .*)?)\n/gm, "").replace(/\n{3,}/g, "\n\n"),
  );
} finally {
  await interlock.stop();
}
