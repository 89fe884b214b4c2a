import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { addGroup, addHoldingRule, announcements, answer, hold, pendingIds, REFUND } from "#test/support/approvals";
import type { Client, Interlock } from "#test/support/client";
import { sharedInterlock } from "#test/support/interlock";
import { card } from "#test/support/sensitive";
import { until } from "#test/support/wait";

const [ANA, BO, MIA] = ["ana@example.org", "bo@example.org", "mia@example.org"];
let interlock: Interlock;
beforeAll(async () => void (interlock = await sharedInterlock()));

async function orgWith(group?: object, rule: object = {}) {
  const admin = await interlock.newOrg();
  const groupId = group && (await addGroup(admin, group));
  const ruleId = await addHoldingRule(admin, { approval_group_id: groupId, ...rule });
  const person = (email: string) => admin.newKey({ role: "approver", email });
  const read = async (id: string, query = "") => (await admin.get(`/v1/approvals/${id}${query}`)).body;
  return { admin, groupId: groupId!, ruleId, person, read };
}

async function listen(client: Client, rest: string) {
  const nats = await client.nats();
  onTestFinished(() => nats.close());
  return announcements(nats, client.org, rest);
}

async function story(org: string, actionId: string) {
  const query = "select record from journal.records where org = $1 and action_id = $2 order by sequence";
  return (await interlock.sql<{ record: string }>(query, [org, actionId])).map(({ record }) => JSON.parse(record));
}

describe("groups", () => {
  test("are made, changed, listed and deleted, but not while a rule names them", async () => {
    const { admin, groupId, ruleId } = await orgWith({ name: "Finance", members: [ANA, "ANA@example.org", BO] });
    const path = `/v1/approval-groups/${groupId}`;
    const { body } = await admin.get(path);
    expect(body).toMatchObject({ name: "Finance", quorum: 1, expires_in: 900, managers: [] });
    expect(body.members).toHaveLength(2);
    expect((await admin.patch(path, { quorum: 2 })).body).toEqual({ ...body, quorum: 2 });
    expect((await admin.get("/v1/approval-groups")).body).toEqual({ data: [{ ...body, quorum: 2 }], has_more: false });

    expect((await admin.delete(path)).body).toMatchObject({ status: 409, detail: expect.stringContaining(ruleId) });
    await admin.delete(`/v1/rules/${ruleId}`);
    expect((await admin.delete(path)).status).toBe(200);
    expect((await admin.get(path)).status).toBe(404);
  });

  test("refuse a quorum that their people cannot reach, and a name that is taken", async () => {
    const { admin, groupId } = await orgWith({ name: "Finance", members: [ANA, BO], quorum: 2 });
    const create = async (group: object) => (await admin.post("/v1/approval-groups", group)).status;
    expect(await create({ name: "a", members: [ANA, ANA.toUpperCase()], quorum: 2 })).toBe(400);
    expect(await create({ name: "b", members: ["ana"] })).toBe(400);
    expect(await create({ name: "FINANCE" })).toBe(409);
    expect((await admin.patch(`/v1/approval-groups/${groupId}`, { members: [ANA] })).status).toBe(400);
  });
});

describe("who answers", () => {
  test("on first start it is the admin key, which has no email", async () => {
    const { admin, read } = await orgWith();
    const id = await hold(admin);
    const me = `key:${(await admin.get("/v1/me")).body.key_id}`;
    expect(await read(id)).toMatchObject({
      ...REFUND,
      state: "pending",
      reasons: ["Refunds need approval"],
      risk: "low",
      can_answer: true,
      groups: [{ id: "admins", quorum: 1, eligible: [me], answers: [] }],
    });
    expect((await answer(admin, id)).body).toMatchObject({
      state: "approved",
      groups: [{ answers: [{ approver: me }] }],
    });
  });

  test("members do, once each and whatever the case of their email, until the quorum", async () => {
    const { admin, person } = await orgWith({ members: [ANA, BO], managers: [MIA], quorum: 2 });
    const [ana, bo, mia] = await Promise.all([person("Ana@Example.org"), person(BO), person(MIA)]);
    const id = await hold(admin);
    expect([await pendingIds(ana), await pendingIds(mia)]).toEqual([[id], []]);
    expect((await mia.get(`/v1/approvals/${id}`)).status).toBe(404);
    for (const outsider of [mia, admin]) expect((await answer(outsider, id)).status).toBe(403);
    expect((await answer(ana, id, { approver: BO })).status).toBe(403);

    expect((await answer(ana, id)).body).toMatchObject({ state: "pending", can_answer: false });
    expect((await answer(await person(ANA), id)).status).toBe(409);
    expect((await answer(bo, id)).body.state).toBe("approved");
  });

  test("each group of several rules must approve, and one denial denies", async () => {
    const { admin, person } = await orgWith({ members: [ANA] });
    await addHoldingRule(admin, { verdict: "escalate", approval_group_id: await addGroup(admin, { managers: [MIA] }) });
    const [ana, mia, first, second] = await Promise.all([person(ANA), person(MIA), hold(admin), hold(admin)]);
    for (const id of [first, second]) expect((await answer(ana, id)).body.state).toBe("pending");
    expect((await answer(mia, first)).body.state).toBe("approved");
    expect((await answer(mia, second, { answer: "deny" })).body.state).toBe("denied");
    const { body } = await admin.post("/v1/decisions", { ...REFUND, approval_id: second });
    expect(body).toMatchObject({ verdict: "block", reason: "The approval was denied" });
  });

  test("an escalation to a group with no managers goes to the admins, and says so", async () => {
    const { admin, person, read } = await orgWith({ members: [ANA] }, { verdict: "escalate" });
    const heard = await listen(admin, "pending.admins");
    const id = await hold(admin);
    expect((await read(id)).groups[0].note).toBe("The group has no managers, so the admins are asked");
    expect(await pendingIds(admin, "&group=admins")).toEqual([id]);
    expect((await until(() => heard[0])).id).toBe(id);
    expect((await answer(await person(ANA), id)).status).toBe(403);
    expect((await answer(admin, id)).body.state).toBe("approved");
  });

  test("a change of people counts at once for what is pending", async () => {
    const { admin, groupId, person } = await orgWith({ members: [ANA] });
    const [ana, bo, id] = await Promise.all([person(ANA), person(BO), hold(admin)]);
    expect((await answer(bo, id)).status).toBe(403);
    await admin.patch(`/v1/approval-groups/${groupId}`, { members: [BO] });
    expect((await answer(ana, id)).status).toBe(403);
    expect((await answer(bo, id)).body.state).toBe("approved");
  });

  test("a bot answers in its own groups for a member, and the journal names both", async () => {
    const { admin, groupId } = await orgWith({ members: [ANA] });
    const bot = await admin.newKey({ role: "approver", groups: [groupId] });
    const others = [{ groups: [await addGroup(admin, { members: [ANA] })] }, {}];
    const traceId = "ab".repeat(16);
    const traceparent = `00-${traceId}-${"cd".repeat(8)}-01`;
    const { id } = (await admin.post("/v1/decisions", { ...REFUND, action_id: "a-1" }, { traceparent })).body.approval;
    for (const other of await Promise.all(others.map((spec) => admin.newKey({ role: "approver", ...spec })))) {
      expect(await pendingIds(other)).toEqual([]);
      expect((await answer(other, id, { approver: ANA })).status).toBe(403);
    }
    expect((await answer(bot, id)).status).toBe(400);
    expect((await answer(bot, id, { approver: BO })).status).toBe(403);

    const via = `key:${(await bot.get("/v1/me")).body.key_id}`;
    const { body } = await answer(bot, id, { approver: ANA, comment: "fine" });
    expect(body.groups[0].answers).toMatchObject([{ approver: ANA, via, comment: "fine" }]);
    expect(await story(admin.org, "a-1")).toMatchObject([
      { type: "decision" },
      {
        type: "approval.answered",
        actor: via,
        trace_id: traceId,
        agent: { name: "support-bot" },
        tool: { name: "refund" },
        data: { id, state: "approved", answer: "approve", approver: ANA, via },
      },
    ]);
  });

  test("an agent's key never answers, and sees and withdraws only its own", async () => {
    const { admin } = await orgWith();
    const keys = [{ agent: "support-bot" }, { agent: "other" }].map((spec) => admin.newKey({ role: "agent", ...spec }));
    const [own, other] = (await Promise.all(keys)) as [Client, Client];
    const id = await hold(own, { action_id: "a-1" });
    for (const caller of [own, await admin.newKey({ role: "platform" })]) {
      expect((await answer(caller, id)).status).toBe(403);
    }
    for (const stranger of [other, await interlock.newOrg()]) {
      expect((await stranger.get(`/v1/approvals/${id}`)).status).toBe(404);
      expect((await stranger.post(`/v1/approvals/${id}/withdraw`)).status).toBe(404);
    }
    const { body } = await own.post(`/v1/approvals/${id}/withdraw`, { reason: "Asked in the terminal" });
    expect(body).toMatchObject({ state: "withdrawn", withdrawal: { reason: "Asked in the terminal" } });
    expect((await story(admin.org, "a-1"))[1].data).toMatchObject({
      state: "withdrawn",
      reason: "Asked in the terminal",
    });
    expect((await own.post("/v1/decisions", { ...REFUND, approval_id: id })).body.verdict).toBe("block");
    expect((await answer(admin, id)).status).toBe(409);
  });
});

test("at half time the managers are asked too, and at the deadline it expires", async () => {
  const { admin, groupId, person, read } = await orgWith({ members: [ANA], managers: [MIA], expires_in: 4 });
  const [mia, pending, resolved] = await Promise.all([
    person(MIA),
    listen(admin, `pending.${groupId}`),
    listen(admin, "resolved.*"),
  ]);
  const [left, taken] = [await hold(admin, { action_id: "a-1" }), await hold(admin)];
  await until(async () => (await answer(mia, taken)).status === 200);
  expect((await read(left, "?wait=30")).state).toBe("expired");

  await until(() => resolved.length === 2);
  expect(resolved.map(({ id, state }) => [id, state])).toEqual([
    [taken, "approved"],
    [left, "expired"],
  ]);
  expect(pending.filter(({ id }) => id === left).map(({ groups }) => groups[0]!.eligible)).toEqual([[ANA], [ANA, MIA]]);
  const types = (await story(admin.org, "a-1")).map(({ type }) => type);
  expect(types).toEqual(["decision", "approval.escalated", "approval.expired"]);
  expect((await admin.get("/v1/approvals?state=expired")).body.data).toMatchObject([{ id: left }]);
});

test("sensitive values reach neither approvers, announcements nor the database", async () => {
  const { admin, read } = await orgWith(undefined, { redact_classes: ["pii.email"] });
  const heard = await listen(admin, "pending.*");
  const number = card(1);
  const id = await hold(admin, { params: { number, to: ANA } });
  await answer(admin, id, { comment: `the card ${number} is fine` });
  await admin.post(`/v1/approvals/${id}/withdraw`, { reason: `not ${number}` });

  const approval = await read(id);
  expect(approval.params).toEqual({
    number: `[REDACTED:pii.credit_card:${number.slice(-4)}]`,
    to: "[REDACTED:pii.email]",
  });
  const stored = await interlock.sql(
    "select value from journal.state where org = $1 union all select record || coalesce(params, '') from journal.records where org = $1",
    [admin.org],
  );
  await until(() => heard.length > 0);
  expect(JSON.stringify([approval, stored, heard])).not.toContain(number);
});

test("lists page in either order, and leave the largest parameters to a read by id", async () => {
  const { admin, read } = await orgWith();
  const text = "word ".repeat(800_000);
  const ids = [await hold(admin), await hold(admin, { params: { text } }), await hold(admin)];
  const list = async (query: string) => (await admin.get(`/v1/approvals?${query}`)).body;
  await answer(admin, ids[2]!);

  const first = await list("limit=2");
  expect(first).toMatchObject({ data: [{ id: ids[0], params: REFUND.params }, { id: ids[1] }], has_more: true });
  expect(first.data[1]).not.toHaveProperty("params");
  expect(first.data[1].params_bytes).toBeGreaterThan(text.length);
  expect((await read(ids[1]!)).params.text).toHaveLength(text.length);
  expect(await list(`after=${ids[1]}`)).toMatchObject({ data: [{ id: ids[2], state: "approved" }], has_more: false });
  expect(await pendingIds(admin, "&order=newest")).toEqual([ids[1], ids[0]]);
  expect(await pendingIds(admin, `&order=newest&after=${ids[1]}`)).toEqual([ids[0]]);
});

test("an action held by more groups than a label names is listed for their people alone", async () => {
  const admin = await interlock.newOrg();
  const members = (index: number) => [index === 40 ? ANA : MIA];
  const groups = await Promise.all(
    Array.from({ length: 41 }, (_, index) => addGroup(admin, { members: members(index) })),
  );
  await Promise.all(groups.map((group) => addHoldingRule(admin, { approval_group_id: group })));
  const id = await hold(admin);
  expect(await pendingIds(await admin.newKey({ role: "approver", email: ANA }))).toEqual([id]);
  expect(await pendingIds(await admin.newKey({ role: "approver", email: BO }))).toEqual([]);
});

test("pages merge the approvals of many groups in order, however unevenly they fall", async () => {
  const admin = await interlock.newOrg();
  const tools = ["t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7"];
  for (const tool of tools) {
    await addHoldingRule(admin, { condition: `tool.name == "${tool}"`, approval_group_id: await addGroup(admin, {}) });
  }
  const sent = [...Array(12).fill("t0"), ...tools, ...Array(12).fill("t1"), ...tools];
  const ids: string[] = [];
  for (const name of sent) ids.push(await hold(admin, { tool: { name } }));

  for (const order of ["oldest", "newest"]) {
    const listed: string[] = [];
    for (let page = await pendingIds(admin, `&order=${order}&limit=7`); page.length > 0;) {
      listed.push(...page);
      page = await pendingIds(admin, `&order=${order}&limit=7&after=${page.at(-1)}`);
    }
    expect(listed).toEqual(order === "oldest" ? ids.toSorted() : ids.toSorted().reverse());
  }
});
