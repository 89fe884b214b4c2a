import { create, type MessageInitShape } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ADMINS, type Approval, GRANT_MS, type HeldGroup } from "#engine/approval";
import { CallerSchema } from "#proto/common";
import { answerStep, approvalAt, stepOfClock, withdrawStep } from "./circuit.ts";
import { type Directory, panelOf } from "./panel.ts";

const caller = (fields: MessageInitShape<typeof CallerSchema>) =>
  create(CallerSchema, { keyId: "k", role: "approver", ...fields } as MessageInitShape<typeof CallerSchema>);
const group = (fields: Partial<HeldGroup> = {}): HeldGroup => ({
  id: "g",
  quorum: 1,
  audience: "members",
  answers: [],
  ...fields,
});
const directory = (members: string[], managers: string[] = [], admins = ["root"]): Directory => ({
  admins,
  rosterOf: (id) => (id === ADMINS || id === "deleted" ? undefined : { name: id, members, managers }),
});
const pending = (...groups: HeldGroup[]): Approval => ({
  id: "a",
  state: "pending",
  digest: "",
  holds: [],
  agent: "bot",
  actionId: "a-1",
  reasons: [],
  groups,
  createdAt: 0,
  escalatesAt: 50,
  expiresAt: 100,
});
const approve = (approval: Approval, email: string, people: Directory) =>
  answerStep(approval, caller({ email }), { answer: "approve" }, people, 10).approval;

test.each<[string, Partial<HeldGroup>, Directory, string[], number]>([
  ["members", {}, directory(["ana"], ["mia"]), ["ana"], 1],
  ["managers, for an escalation", { audience: "managers" }, directory(["ana"], ["mia"]), ["mia"], 1],
  ["both, after half time", { audience: "both" }, directory(["ana"], ["mia", "ana"]), ["ana", "mia"], 1],
  ["managers, when there are no members", {}, directory([], ["mia"]), ["mia"], 1],
  ["admins, when there is nobody", {}, directory([]), ["root"], 1],
  ["admins, when the group was deleted", { id: "deleted", quorum: 2 }, directory(["ana"]), ["root"], 1],
  [
    "admins too, when managers are too few",
    { audience: "managers", quorum: 2 },
    directory([], ["mia"]),
    ["mia", "root"],
    2,
  ],
  [
    "everyone, when even that is too few",
    { audience: "managers", quorum: 3 },
    directory([], ["mia"]),
    ["mia", "root"],
    2,
  ],
])("a group asks %s", (_, held, people, eligible, quorum) => {
  expect(panelOf(group(held), people)).toMatchObject({ eligible, quorum });
});

test("whoever leaves a group, those who are asked can still approve, and never fewer than could be found", () => {
  const people = fc.subarray(["ana", "bo", "cy", "di"]);
  const audience = fc.constantFrom("members", "managers", "both");
  const everyone = fc.tuple(people, people, fc.subarray(["ana", "root"], { minLength: 1 }));
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 4 }), audience, everyone, everyone, (quorum, asked, before, after) => {
      let approval = pending(group({ quorum, audience: asked }));
      let now = directory(...before);
      for (let turn = 0; approval.state === "pending"; turn++) {
        if (turn === 1) now = directory(...after);
        const { eligible } = panelOf(approval.groups[0]!, now);
        const answered = approval.groups[0]!.answers.map(({ approver }) => approver);
        approval = approve(approval, eligible.find((one) => !answered.includes(one)) ?? eligible[0]!, now);
      }
      const { eligible } = panelOf(group({ quorum, audience: asked }), now);
      expect(approval.groups[0]!.answers.length).toBeGreaterThanOrEqual(Math.min(quorum, eligible.length));
    }),
  );
});

test("one answer counts in each of a person's groups, but a bot's only in its own", () => {
  const approval = pending(group(), group({ id: "h" }));
  const people = directory(["ana@example.org"]);
  expect(approve(approval, "ana@example.org", people)).toMatchObject({ state: "approved", expiresAt: 10 + GRANT_MS });
  const answering = { answer: "approve", approver: "ana@example.org" } as const;
  const step = answerStep(approval, caller({ groups: ["g"] }), answering, people, 10);
  expect(step).toMatchObject({ approval: { state: "pending" }, data: { groups: ["g"], via: "key:k" } });
});

test("the admins' bot answers for an admin and for nobody else", () => {
  const approval = pending(group({ audience: "managers", quorum: 2 }));
  const answerFor = (approver: string) =>
    answerStep(approval, caller({ groups: [ADMINS] }), { answer: "deny", approver }, directory([], ["mia"]), 10);
  expect(answerFor("root").approval.state).toBe("denied");
  expect(() => answerFor("mia")).toThrow("does not ask");
});

test("half time adds managers only where members have yet to approve", () => {
  const met = group({ id: "met", answers: [{ approver: "ana", answer: "approve", at: 1 }] });
  const approval = pending(group(), met, group({ id: "up", audience: "managers" }), group({ id: ADMINS }));
  expect(stepOfClock(approval, 49)).toBeUndefined();
  const escalated = approvalAt(approval, 50);
  expect(escalated.groups.map(({ audience }) => audience)).toEqual(["both", "members", "managers", "members"]);
  expect(stepOfClock(escalated, 99)).toBeUndefined();
  expect(approvalAt(approval, 100).state).toBe("expired");
});

test("an unused grant expires or is withdrawn, and a used one stays used", () => {
  const granted = approve(pending(group()), "ana", directory(["ana"]));
  expect(stepOfClock(granted, 10 + GRANT_MS)).toMatchObject({ type: "approval.expired", data: { was: "approved" } });
  expect(withdrawStep(granted, caller({}), undefined, 20).approval.state).toBe("withdrawn");
  const used = { ...granted, state: "used" } as const;
  expect(stepOfClock(used, Infinity)).toBeUndefined();
  expect(() => withdrawStep(used, caller({}), undefined, 20)).toThrow("already used");
});
