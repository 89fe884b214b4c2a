import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "#core/package-root";
import { connect } from "#sdk/index";
import { addGroup, addHoldingRule, answer, hold } from "#test/support/approvals";
import { cleanEnvironment, spawnCli } from "#test/support/cli";
import { sharedInterlock } from "#test/support/interlock";
import { until } from "#test/support/wait";

const [ANA, BO] = ["ana@example.org", "bo@example.org"];
const newOrg = async () => (await sharedInterlock()).newOrg();

test.each(["http", "nats"])(
  "a subscription over %s gives the backlog, then each change, for its person",
  async (way) => {
    const admin = await newOrg();
    await addHoldingRule(admin, { approval_group_id: await addGroup(admin, { members: [ANA, BO], quorum: 2 }) });
    await addHoldingRule(admin, { condition: 'tool.name == "other"' });
    const { url, natsUrl: nats, org, key } = await admin.newKey({ role: "approver", email: ANA });
    const text = "word ".repeat(10_000);
    const waiting = await hold(admin, { params: { text } });
    const interlock = await connect(way === "http" ? { url, key } : { nats, org, key });
    const approvals = interlock.pendingApprovals();
    expect((await approvals.next()).value).toMatchObject({ id: waiting, params: { text } });

    await hold(admin, { tool: { name: "other" } });
    const id = await hold(admin);
    expect((await approvals.next()).value).toMatchObject({ id, groups: [{ answers: [] }] });
    await answer(admin, id, { approver: BO });
    expect((await approvals.next()).value).toMatchObject({ id, groups: [{ answers: [{ approver: BO }] }] });
    const next = approvals.next();
    await interlock.close();
    expect((await next).done).toBe(true);
  },
);

test("the example bot approves small refunds, also one that came while it was away", async () => {
  const admin = await newOrg();
  const group = await addGroup(admin, { members: [ANA] });
  await addHoldingRule(admin, { condition: "params.amount > 500", approval_group_id: group });
  const refund = (amount: number) => hold(admin, { tool: { name: "payments.refund" }, params: { amount } });
  const stateOf = async (id: string, wait = 30) => (await admin.get(`/v1/approvals/${id}?wait=${wait}`)).body.state;
  const early = await refund(900);

  const { key, natsUrl, org } = await admin.newKey({ role: "approver", groups: [group] });
  const env = {
    ...cleanEnvironment(),
    INTERLOCK_NATS_URL: natsUrl,
    INTERLOCK_ORG: org,
    INTERLOCK_KEY: key,
    APPROVER: ANA,
  };
  const bot = spawn(process.execPath, [join(PACKAGE_ROOT, "dist/examples/approval-bot/bot.js")], { env });
  onTestFinished(() => void bot.kill());
  expect(await stateOf(early)).toBe("approved");
  const large = await refund(5000);
  expect([await stateOf(await refund(600)), await stateOf(large, 0)]).toEqual(["approved", "pending"]);
  bot.kill("SIGINT");
  expect(await once(bot, "exit")).toEqual([0, null]);
});

test("a person answers in `approvals watch`, where an agent's text stays text", async () => {
  const admin = await newOrg();
  await addHoldingRule(admin);
  const first = await hold(admin, { params: { note: "\u009b2J\u202eevil" } });
  const watch = await spawnCli(["approvals", "watch"], { env: { INTERLOCK_URL: admin.url, INTERLOCK_KEY: admin.key } });
  onTestFinished(() => void watch.kill());
  let output = "";
  watch.stdout.on("data", (chunk) => (output += chunk));
  const reply = async (question: number, line: string) => {
    await until(() => output.split("[a]pprove").length > question);
    watch.stdin.write(`${line}\n`);
  };
  await reply(1, "maybe");
  await reply(2, "a");
  const second = await hold(admin);
  await reply(3, "D not today");
  await until(() => output.includes("The approval is denied."));
  watch.stdin.end();
  expect(await once(watch, "exit")).toEqual([0, null]);

  expect(output).toContain(String.raw`{"note":"\u009b2J\u202eevil"}`);
  expect(output).toMatch(/owner: +owner@example.org\n[^]*reasons: +Refunds need approval\nrisk: +low/);
  expect((await admin.get("/v1/approvals")).body.data).toMatchObject([
    { id: first, state: "approved" },
    { id: second, state: "denied", groups: [{ answers: [{ comment: "not today" }] }] },
  ]);
});

test("`interlock approvals` manages groups, and lists, shows, answers and withdraws", async () => {
  const admin = await newOrg();
  const json = async (...args: string[]) => JSON.parse((await admin.cli(["approvals", ...args, "--json"])).stdout);
  const group = await json("groups", "create", "Finance", "--member", ANA, "--manager", BO, "--expires-in", "60");
  const [kept, changed] = [
    await json("groups", "update", group.id, "--name", "Money"),
    await json("groups", "update", group.id, "--no-manager"),
  ];
  expect([kept, changed]).toMatchObject([
    { managers: [BO] },
    { name: "Money", members: [ANA], managers: [], expires_in: 60 },
  ]);
  await addHoldingRule(admin, { approval_group_id: group.id });
  const [first, second] = [await hold(admin), await hold(admin)];

  expect((await admin.cli(["approvals", "list"])).stdout).toMatch(/pending +support-bot +refund +low +Money 0\/1/);
  const [answered, withdrawn] = await Promise.all([
    json("answer", first, "approve", "--approver", ANA),
    json("withdraw", second, "--reason", "A mistake"),
  ]);
  expect([answered.state, withdrawn.state]).toEqual(["approved", "withdrawn"]);
  const [shown, late] = await Promise.all([
    admin.cli(["approvals", "show", first]),
    admin.cli(["approvals", "answer", second, "deny", "--approver", ANA]),
  ]);
  expect(shown.stdout).toContain(`approve by ${ANA} through key:`);
  expect(late).toMatchObject({ status: 1, stderr: "error: the approval is already withdrawn\n" });
});
