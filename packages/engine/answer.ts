import { isStricter, type Verdict } from "#core/vocabulary";
import type { RecordedMatch } from "#journal/record";

/** What one rule, policy default or built-in check says about an action. */
export interface Answer {
  match: RecordedMatch;
  reason: string;
  /** The classes that it asks to have masked. */
  masks?: (dataClass: string) => boolean;
  approvalGroupId?: string;
  readsSession?: boolean;
}

export type Check = "status" | "registration" | "permissions" | "budget" | "approval" | "cost_limit";

export function checkId(check: Check): string {
  return `interlock:${check}`;
}

export function checkAnswer(check: Check, verdict: Verdict, reason: string): Answer {
  return { match: { rule_id: checkId(check), verdict }, reason };
}

/** Names a rule within its organisation. */
export function ruleKey({ policy_id, rule_id }: Pick<RecordedMatch, "policy_id" | "rule_id">): string {
  return policy_id === undefined ? rule_id : `${policy_id}/${rule_id}`;
}

/** Names a hold. One that has since gone to other people is a new hold, which an earlier approval does not pass. */
export function holdKey({ match, approvalGroupId }: Answer): string {
  return `${ruleKey(match)} ${match.verdict} ${approvalGroupId ?? ""}`.trimEnd();
}

/** Sorts in place. Among equals the built-in checks lead and then ids decide, so the order of saving never shows. */
export function strictestFirst(answers: Answer[]): Answer[] {
  return answers.length < 2 ? answers : answers.sort(compare);
}

function compare({ match: a }: Answer, { match: b }: Answer): number {
  if (a.verdict !== b.verdict) return isStricter(a.verdict, b.verdict) ? -1 : 1;
  return Number(a.revision !== undefined) - Number(b.revision !== undefined) || (ruleKey(a) < ruleKey(b) ? -1 : 1);
}

/** The verdict of answers that are sorted strictest first. `masked` says whether any answer, even a passed hold, masks. */
export function verdictOf(answers: readonly Answer[], masked: boolean): Verdict {
  const verdict = answers[0]?.match.verdict ?? "allow";
  return verdict === "allow" && masked ? "redact" : verdict;
}
