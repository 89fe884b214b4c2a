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
}

export function groupKey(id: string): StateKey<GroupTerms> {
  return { key: `group/${id}` };
}

export function approvalKey(id: string): StateKey<Approval> {
  return {
    key: `approval/${id}`,
    upkeep: ({ state, escalatesAt, expiresAt }) => ({
      label: state,
      dueAt: state === "pending" ? (escalatesAt ?? expiresAt) : state === "approved" ? expiresAt : undefined,
    }),
  };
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
    escalatesAt: now + seconds * 500,
  };
}
