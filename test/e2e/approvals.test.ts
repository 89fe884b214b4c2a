import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { connect, type Hold } from "#sdk/index";
import { addGroup, addHoldingRule, announcements, answer, hold, pendingIds, REFUND } from "#test/support/approvals";
import type { Client } from "#test/support/client";
import { type OwnInterlock, type ProcessName, startInterlock } from "#test/support/interlock";
import { until } from "#test/support/wait";

const [ANA, BO] = ["ana@example.org", "bo@example.org"];
let interlock: OwnInterlock;
beforeAll(async () => {
  interlock = await startInterlock({ replicas: { decision: 2, journal: 2, approvals: 2 } });
});
afterAll(() => interlock.stop());

async function newOrg(group?: object) {
  const admin = await interlock.newOrg();
  const groupId = group && (await addGroup(admin, group));
  await addHoldingRule(admin, { approval_group_id: groupId });
  return { admin, groupId: groupId! };
}

async function overNats({ natsUrl: nats, org, key }: Client) {
  const client = await connect({ nats, org, key });
  onTestFinished(() => client.close());
  return client;
}

const times = <Item>(count: number, make: () => Promise<Item>) => Promise.all(Array.from({ length: count }, make));
const both = (act: (replica: number) => Promise<void>) => Promise.all([act(0), act(1)]);
const use = async (client: Client, id: string, action: object = {}) =>
  (await client.post("/v1/decisions", { ...REFUND, approval_id: id, ...action })).body.verdict;
const read = async (client: Client, id: string) => (await client.get(`/v1/approvals/${id}`)).body;

test("of an approval and a denial at once, one wins and is announced once", async () => {
  const { admin, groupId } = await newOrg({ members: [ANA, BO] });
  const bot = await admin.newKey({ role: "approver", groups: [groupId] });
  const { connection } = (await overNats(bot)).nats!;
  const pending = await announcements(connection, admin.org, `pending.${groupId}`);
  const resolved = await announcements(connection, admin.org, "resolved.*");
  const ids = await times(20, () => hold(admin));
  await until(() => pending.length >= ids.length);

  const winners = await Promise.all(
    ids.map(async (id) => {
      const answers = await Promise.all([
        answer(bot, id, { approver: ANA }),
        answer(bot, id, { approver: BO, answer: "deny" }),
      ]);
      expect(answers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409]);
      const { state } = answers.find(({ status }) => status === 200)!.body;
      expect(await read(admin, id)).toMatchObject({ state, groups: [{ answers: [{}] }] });
      return `${id} ${state}`;
    }),
  );
  // Announcements keep their order, so by the time that this one is heard any repeat has come too.
  const last = await hold(admin);
  await until(() => pending.at(-1)?.id === last);
  expect(resolved.map(({ id, state }) => `${id} ${state}`).sort()).toEqual(winners.sort());
  expect(resolved.filter(({ params }) => params !== undefined)).toEqual([]);
  expect(pending).toHaveLength(2 * ids.length + 1);
});

test("ten uses at once give one run, and a use and a withdrawal never both succeed", async () => {
  const { admin } = await newOrg();
  const [first, ...others] = await times(10, async () => (await answer(admin, await hold(admin))).body.id as string);
  expect((await times(10, () => use(admin, first!))).sort((a, b) => a.localeCompare(b))).toEqual([
    "allow",
    ...Array(9).fill("block"),
  ]);
  expect((await read(admin, first!)).state).toBe("used");
  for (const id of others) {
    const [verdict, { status }] = await Promise.all([use(admin, id), admin.post(`/v1/approvals/${id}/withdraw`)]);
    expect(["allow 409", "block 200"]).toContain(`${verdict} ${status}`);
  }
});

test("a grant is for the exact action, and a refused use spends nothing", async () => {
  const { admin } = await newOrg();
  const id = await hold(admin);
  await answer(admin, id);
  expect(await use(admin, id, { params: { order: "B-7", amount: 6000 } })).toBe("block");
  expect(await use(admin, id, { agent: { name: "other" } })).toBe("block");
  await admin.post("/v1/agents/support-bot/quarantine", { reason: "checking" });
  expect(await use(admin, id)).toBe("quarantine");
  await admin.post("/v1/agents/support-bot/release", { reason: "checked" });
  expect(await use(admin, id, { params: { amount: 600, order: "B-7" } })).toBe("allow");
});

test("past its deadline it is expired before any sweep, and neither a read nor a late answer changes it", async () => {
  const { admin } = await newOrg({ expires_in: 1 });
  const id = await hold(admin);
  const row = "journal.state where org = $1 and key = $2";
  const key = [admin.org, `approval/${id}`];
  // The sweep commits through the journal, so it cannot while that is down.
  await both((replica) => interlock.halt("journal", replica));
  const written = await interlock.sql(`select value from ${row}`, key);
  expect((await admin.get(`/v1/approvals/${id}?wait=30`)).body.state).toBe("expired");
  expect(await pendingIds(admin)).toEqual([]);
  expect((await admin.get("/v1/approvals?state=expired")).body.data).toMatchObject([{ id }]);

  await interlock.sql("update journal.state set due_at = null where org = $1 and key = $2", key);
  await both((replica) => interlock.resume("journal", replica));
  expect((await answer(admin, id)).body).toMatchObject({ status: 409, detail: "the approval is already expired" });
  expect(await use(admin, id)).toBe("block");
  expect(await interlock.sql(`select value from ${row}`, key)).toEqual(written);
});

test("a stopping service ends its waits, and announces on its return what it missed", async () => {
  const { admin } = await newOrg();
  const client = await overNats(admin);
  const heard = await announcements(client.nats!.connection, admin.org, "pending.admins");
  const id = await hold(admin);
  const waiting = client.api.getApproval({ id, wait: 60 });
  await client.api.getApproval({ id });
  await both((replica) => interlock.halt("approvals", replica, "SIGTERM"));
  expect((await waiting).state).toBe("pending");

  const missed = await hold(admin);
  await both((replica) => interlock.resume("approvals", replica));
  await until(() => heard.some((approval) => approval.id === missed));
});

test("an approval, a guard's wait and a bot's subscription outlive a restart of everything", async () => {
  const { admin, groupId } = await newOrg({ members: [ANA] });
  const bot = await overNats(await admin.newKey({ role: "approver", groups: [groupId] }));
  const platform = await connect({ url: admin.url, key: admin.key });
  const onHold = vi.fn<(held: Hold) => void>();
  const refunding = platform.guard({ agent: "support-bot", tool: "refund", onHold }, () => "refunded")({});
  const { id, expiresAt } = await until(() => onHold.mock.calls[0]?.[0]);
  const approvals = bot.pendingApprovals();
  expect((await approvals.next()).value?.id).toBe(id);

  const [single, doubled]: ProcessName[][] = [
    ["nats", "postgres", "gateway", "registry"],
    ["decision", "journal", "approvals"],
  ];
  await Promise.all([
    ...single!.map((name) => interlock.kill(name)),
    ...doubled!.map((name) => both((replica) => interlock.kill(name, replica))),
  ]);
  await interlock.ready();
  const found = await until(async () => (await admin.get("/v1/approvals")).body.data[0]);
  expect(found).toMatchObject({ id, state: "pending", expires_at: expiresAt });
  const later = await until(() => hold(admin, { action_id: "later" }));
  expect((await approvals.next()).value?.id).toBe(later);

  await bot.api.answerApproval({ id, answer: "approve", approver: ANA });
  expect(await refunding).toBe("refunded");
});
