import { holds, type Verdict } from "#core/vocabulary";
import type { State } from "#journal/state";
import { AGENT_DEFAULTS, permissionAnswer, statusAnswer, UNREGISTERED } from "./agent.ts";
import { type Answer, holdKey, strictestFirst, verdictOf } from "./answer.ts";
import { type Approval, claimGrant } from "./approval.ts";
import type { Judgement } from "./judge.ts";
import type { Request } from "./request.ts";
import { howToClear, NEW_SESSION } from "./session.ts";
import type { Situation } from "./situation.ts";
import { budgetAnswer, toMicros } from "./spend.ts";

/** The verdict on an action and what led to it. */
export interface Ruling {
  verdict: Verdict;
  reason: string | undefined;
  /** Strictest first, without the holds that were passed. */
  answers: Answer[];
  observed: Answer[];
  absent: string[];
  /** The classes to mask, of those found. Undefined when no answer asks for masking. */
  masked: string[] | undefined;
  /** The valid approval that the caller presented. */
  grant: Approval | undefined;
}

/** Puts the rules' answers together with those of the agent's status, permissions, budget and approval. */
export function rule(request: Request, situation: Situation, judgement: Judgement, state: State): Ruling {
  const { approvalId, stored } = request;
  const claim = approvalId === undefined ? undefined : claimGrant(approvalId, request, state, situation.variables.now);
  const grant = claim !== undefined && "digest" in claim ? claim : undefined;
  const all = judgement.answers;
  for (const answer of [...checks(request, situation, state), claim]) {
    if (answer !== undefined && "match" in answer) all.push(answer);
  }

  const { verdict, answers, masks } = settle(all, grant?.holds);
  const deciding = answers[0];
  const fromSession = deciding?.readsSession && verdict !== "allow" && situation.sessionBefore !== NEW_SESSION;
  let reason = deciding?.reason ?? (grant && "A person approved this action");
  if (fromSession && stored.sessionId !== undefined)
    reason = `${reason?.replace(/\.?$/, ".")} ${howToClear(stored.sessionId)}`;

  return {
    verdict,
    reason,
    answers,
    observed: strictestFirst(judgement.observed),
    absent: judgement.absent.sort(),
    masked: masks && situation.sighting.dataClasses.filter(masks),
    grant,
  };
}

export interface Settled {
  verdict: Verdict;
  answers: Answer[];
  masks: ((dataClass: string) => boolean) | undefined;
}

/** The strictest answer wins. An approval passes its own holds, but the masking that they ask for is still owed. */
export function settle(all: Answer[], passed: readonly string[] | undefined): Settled {
  const masking = all.filter((answer) => answer.masks !== undefined);
  const standing = passed && all.filter((answer) => !(holds(answer.match.verdict) && passed.includes(holdKey(answer))));
  const answers = strictestFirst(standing ?? all);
  return {
    verdict: verdictOf(answers, masking.length > 0),
    answers,
    masks: masking.length > 0 ? (dataClass) => masking.some((answer) => answer.masks?.(dataClass)) : undefined,
  };
}

function checks(request: Request, { settings, spend }: Situation, state: State): (Answer | undefined)[] {
  const defaults = state.get(AGENT_DEFAULTS);
  const isCall = request.type !== "tool_result";
  const permissions = settings?.permissions ?? defaults?.permissions;
  const budget = settings?.budget ?? defaults?.budget;
  return [
    statusAnswer(state, request.stored.agent),
    settings === undefined && defaults?.block ? UNREGISTERED : undefined,
    isCall && permissions ? permissionAnswer(permissions, request.tool) : undefined,
    isCall && budget ? budgetAnswer(budget, spend, toMicros(request.estimatedUsd ?? 0)) : undefined,
  ];
}
