import { InterlockError } from "#core/errors";
import { type Approval, approvalStateAt, type GivenAnswer, GRANT_MS, mayEscalate } from "#engine/approval";
import { actorOf } from "#journal/record";
import { storedText } from "#journal/stored";
import type { JsonObject } from "#json/value";
import type { Caller } from "#proto/common";
import { type Directory, hasAnswered, panelOf, spokenFor } from "./panel.ts";
import { samePerson } from "./roster.ts";

/** One change to an approval: what it becomes, and what the journal says of that. */
export interface Step {
  approval: Approval;
  type: `approval.${"answered" | "escalated" | "expired" | "withdrawn"}`;
  data: JsonObject;
}

export interface Answering {
  answer: GivenAnswer["answer"];
  comment?: string | undefined;
  approver?: string | undefined;
}

/** What the clock has done to an approval since it was last written, if anything. */
export function stepOfClock(approval: Approval, now: number): Step | undefined {
  if (approvalStateAt(approval, now) !== approval.state) {
    return { approval: settled(approval, "expired"), type: "approval.expired", data: { was: approval.state } };
  }
  if (approval.state !== "pending" || now < (approval.escalatesAt ?? Infinity)) return undefined;
  const groups = approval.groups.map((group) => (mayEscalate(group) ? { ...group, audience: "both" as const } : group));
  return {
    approval: { ...approval, groups, escalatesAt: undefined },
    type: "approval.escalated",
    data: { groups: approval.groups.filter(mayEscalate).map(({ id }) => id) },
  };
}

/** The approval as it stands, whether or not a sweep has written that down. */
export function approvalAt(approval: Approval, now: number): Approval {
  return stepOfClock(approval, now)?.approval ?? approval;
}

/** One answer counts in every group that asks its person. One denial denies. */
export function answerStep(
  approval: Approval,
  caller: Caller,
  { answer, comment, approver: named }: Answering,
  directory: Directory,
  now: number,
): Step {
  const { approver, via } = whoAnswers(caller, named);
  const asking = approval.groups.filter((group) => spokenFor(caller, group, directory, approver).length > 0);
  if (asking.length === 0) {
    const who = via === undefined ? "this key's holder" : "that approver in any group of this key";
    throw new InterlockError("forbidden", `this approval does not ask ${who}`);
  }
  if (approval.state !== "pending") throw alreadySettled(approval);

  const given: GivenAnswer = { approver, answer, at: now, via, comment: comment ? storedText(comment) : undefined };
  const open = asking.filter((group) => !hasAnswered(group, approver));
  const groups = approval.groups.map((group) =>
    open.includes(group) ? { ...group, answers: [...group.answers, given] } : group,
  );
  const approved =
    answer === "approve" && groups.every((group) => group.answers.length >= panelOf(group, directory).quorum);
  // When everyone else has left a group, the one who approved must still be able to finish it.
  if (open.length === 0 && !approved) throw new InterlockError("conflict", "this person has already answered");

  let next: Approval = {
    ...approval,
    groups,
    escalatesAt: groups.some(mayEscalate) ? approval.escalatesAt : undefined,
  };
  if (answer === "deny") next = settled(next, "denied");
  if (approved) {
    // What was needed then is what the approval shows from now on.
    const met = groups.map((group) => ({ ...group, quorum: Math.min(group.quorum, group.answers.length) }));
    next = { ...settled(next, "approved"), groups: met, expiresAt: now + GRANT_MS };
  }
  const data = { answer, approver, ...present({ via, comment: given.comment }), groups: open.map(({ id }) => id) };
  return { approval: next, type: "approval.answered", data };
}

/** Whatever its reason says, a withdrawal grants nothing. */
export function withdrawStep(approval: Approval, caller: Caller, why: string | undefined, now: number): Step {
  if (approval.state !== "pending" && approval.state !== "approved") throw alreadySettled(approval);
  const reason = why ? storedText(why) : undefined;
  return {
    approval: { ...settled(approval, "withdrawn"), withdrawal: { actor: actorOf(caller), at: now, reason } },
    type: "approval.withdrawn",
    data: { was: approval.state, ...present({ reason }) },
  };
}

/** A key with an email is that person's. A bot names the member, and so may an admin key that is nobody's. */
function whoAnswers(caller: Caller, named: string | undefined): Pick<GivenAnswer, "approver" | "via"> {
  const actor = actorOf(caller);
  if (caller.email !== undefined) {
    if (named === undefined || samePerson(named, actor)) return { approver: actor };
    throw new InterlockError("forbidden", "approver: a person's key answers only for that person");
  }
  if (named !== undefined) return { approver: storedText(named), via: actor };
  if (caller.role === "admin") return { approver: actor };
  throw new InterlockError("invalid", "approver: a bot must name the member that it answers for");
}

function settled(approval: Approval, state: Approval["state"]): Approval {
  return { ...approval, state, escalatesAt: undefined };
}

function alreadySettled({ state }: Approval): InterlockError {
  return new InterlockError("conflict", `the approval is already ${state}`);
}

function present(texts: Record<string, string | undefined>): JsonObject {
  return Object.fromEntries(Object.entries(texts).filter((entry): entry is [string, string] => entry[1] !== undefined));
}
