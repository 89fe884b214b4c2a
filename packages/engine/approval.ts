import type { State, StateKey } from "#journal/state";
import { type Answer, checkAnswer, holdKey } from "./answer.ts";
import type { Request } from "./request.ts";

/** The group that answers when a rule names none. */
export const ADMINS = "admins";
export const DEFAULT_EXPIRY_SECONDS = 900;
/** How long after it is approved a grant can be used. */
export const GRANT_MS = 900_000;

export type ApprovalState = "pending" | "approved" | "denied" | "expired" | "withdrawn" | "used";

/** What a decision needs to know of a group. */
export interface GroupTerms {
  quorum: number;
  expiresInSeconds: number;
}

export interface GivenAnswer {
  approver: string;
  answer: "approve" | "deny";
  at: number;
  comment?: string;
  /** The key of the bot that answered for the approver. */
  via?: string;
}

export interface HeldGroup {
  id: string;
  quorum: number;
  /** `members` for `require_approval`, `managers` for `escalate`, `both` once half the time has passed unanswered. */
  audience: "members" | "managers" | "both";
  answers: readonly GivenAnswer[];
}

/** A single-use grant for one exact action. The action itself is in the decision's record. */
export interface Approval {
  id: string;
  /** As last written; see `approvalStateAt`. */
  state: ApprovalState;
  digest: string;
  /** The holds that it passes, by `holdKey`. */
  holds: readonly string[];
  agent: string;
  actionId: string;
  reasons: readonly string[];
  groups: readonly HeldGroup[];
  createdAt: number;
  /** The deadline to answer; once approved, the deadline to use it. */
  expiresAt: number;
  /** When the managers are to be asked too; gone once they have been. */
  escalatesAt?: number;
  withdrawal?: { actor: string; at: number; reason?: string };
}

export function groupKey(id: string): StateKey<GroupTerms> {
  return { key: `group/${id}` };
}

/** What the key of every approval starts with. */
export const APPROVAL_KEYS = "approval/";

export function approvalKey(id: string): StateKey<Approval> {
  return {
    key: APPROVAL_KEYS + id,
    unguessable: true,
    upkeep: ({ state, groups, escalatesAt, expiresAt }) => ({
      label: labelOf(state, groups),
      dueAt: state === "pending" ? (escalatesAt ?? expiresAt) : state === "approved" ? expiresAt : undefined,
    }),
  };
}

/** An index entry holds about 2,700 bytes. */
const MAX_LABELLED_GROUPS = 40;

/** What the labels of the approvals in one state, or in any, start with. */
export function labelPrefix(state?: string): string {
  return state === undefined ? "approval " : `approval ${state} `;
}

/** Approvals that ask the same people share a label, so a list reads only the labels that concern its reader. */
function labelOf(state: ApprovalState, groups: readonly HeldGroup[]): string {
  const listed = groups.length > MAX_LABELLED_GROUPS ? [] : groups;
  return labelPrefix(state) + listed.map(({ id, audience, quorum }) => `${id}:${audience}:${quorum}`).join(" ");
}

/** The groups that a label names, without their answers. Undefined when they were too many to name. */
export function groupsOfLabel(label: string): HeldGroup[] | undefined {
  const groups = [...label.matchAll(/(\S+):(members|managers|both):(\d+)/g)].map(([, id = "", audience, quorum]) => ({
    id,
    audience: audience as HeldGroup["audience"],
    quorum: Number(quorum),
    answers: [],
  }));
  return groups.length === 0 ? undefined : groups;
}

/** Whether the group's managers are still to be asked at half time. */
export function mayEscalate({ id, audience, answers, quorum }: HeldGroup): boolean {
  return id !== ADMINS && audience === "members" && answers.length < quorum;
}

/** An approval expires at its deadline, whether or not anything has written that down yet. */
export function approvalStateAt({ state, expiresAt }: Approval, now: number): ApprovalState {
  return (state === "pending" || state === "approved") && now >= expiresAt ? "expired" : state;
}

const APPROVAL_ID = /^[0-9a-f-]{36}$/;

const NO_GRANT: Record<Exclude<ApprovalState, "approved">, string> = {
  pending: "has not been answered yet",
  denied: "was denied",
  expired: "has expired",
  withdrawn: "was withdrawn",
  used: "has already been used",
};

/** The approval that lets this action pass, or the answer that says why the presented one does not. */
export function claimGrant(id: string, request: Request, state: State, now: number): Approval | Answer {
  const refuse = (why: string): Answer => checkAnswer("approval", "block", `The approval ${why}`);
  const approval = APPROVAL_ID.test(id) ? state.get(approvalKey(id)) : undefined;
  if (approval === undefined) return refuse("does not exist");
  if (approval.digest !== request.grantDigest()) return refuse("is for another action");
  const current = approvalStateAt(approval, now);
  return current === "approved" ? approval : refuse(NO_GRANT[current]);
}

const MAX_REASONS = 20;

/** Asks each group that holds the action. `passed` are holds already approved, which the new approval carries on. */
export function openApproval(
  id: string,
  request: Request,
  holds: readonly Answer[],
  passed: readonly string[],
  state: State,
  now: number,
): Approval {
  const groups = new Map<string, HeldGroup>();
  let seconds = Infinity;
  for (const { match, approvalGroupId } of holds) {
    const terms = approvalGroupId === undefined ? undefined : state.get(groupKey(approvalGroupId));
    const groupId = terms === undefined || approvalGroupId === undefined ? ADMINS : approvalGroupId;
    const escalated = match.verdict === "escalate" || groups.get(groupId)?.audience === "managers";
    groups.set(groupId, {
      id: groupId,
      quorum: terms?.quorum ?? 1,
      audience: escalated ? "managers" : "members",
      answers: [],
    });
    seconds = Math.min(seconds, terms?.expiresInSeconds ?? DEFAULT_EXPIRY_SECONDS);
  }
  return {
    id,
    state: "pending",
    digest: request.grantDigest(),
    holds: [...passed, ...holds.map(holdKey)],
    agent: request.stored.agent,
    actionId: request.stored.actionId,
    reasons: [...new Set(holds.map((hold) => hold.reason))].slice(0, MAX_REASONS),
    groups: [...groups.values()],
    createdAt: now,
    expiresAt: now + seconds * 1000,
    escalatesAt: [...groups.values()].some(mayEscalate) ? now + seconds * 500 : undefined,
  };
}
