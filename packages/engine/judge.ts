import type { Condition } from "#cel/condition";
import { ABSENT, type Meter, type Outcome } from "#cel/outcome";
import { LIMITS } from "#core/limits";
import { Unjudged, type Variables } from "#core/variables";
import { type Answer, checkAnswer, ruleKey } from "./answer.ts";
import type { Policy, Rule } from "./rulebook.ts";

/** What the rules say about one action, in no particular order. */
export interface Judgement {
  answers: Answer[];
  observed: Answer[];
  /** The rules that met an absent field, by `ruleKey`. */
  absent: string[];
}

const TOO_COSTLY = checkAnswer(
  "cost_limit",
  "block",
  `The rules together cost more than ${LIMITS.costPerDecision} on this action`,
);

/** Evaluates conditions within the limit for each and the limit for all. */
class Budget implements Meter {
  remaining = 0;
  #left: number = LIMITS.costPerDecision;

  get exceeded(): boolean {
    return this.#left < 0;
  }

  evaluate(condition: Condition, variables: Variables): Outcome {
    if (this.exceeded) return false;
    this.remaining = LIMITS.costPerRule;
    const outcome = condition.evaluate(variables, this);
    this.#left -= LIMITS.costPerRule - Math.max(this.remaining, 0);
    return outcome;
  }
}

/**
 * The one place where rules are judged: live decisions, replays, explanations and policy tests all come here.
 * `watch` is told of every rule that is evaluated.
 */
export function judge(
  policies: Iterable<Policy>,
  variables: Variables,
  watch?: (rule: Rule, outcome: Outcome) => void,
): Judgement {
  const judgement: Judgement = { answers: [], observed: [], absent: [] };
  const active = new Budget();
  // Observe rules have a budget of their own, so that they can never change a verdict.
  const observing = new Budget();

  const judgePolicy = (policy: Policy): void => {
    const budget = policy.observes ? observing : active;
    const answers = policy.observes ? judgement.observed : judgement.answers;
    const inScope = policy.scope === undefined || budget.evaluate(policy.scope, variables);
    if (inScope === false || inScope === ABSENT) return;

    for (const rule of policy.index?.candidates(variables).toSorted(byPosition) ?? policy.rules) {
      if (!rule.actionTypes.includes(variables.action.type)) continue;
      const outcome = (rule.observes ? observing : budget).evaluate(rule.condition, variables);
      watch?.(rule, outcome);
      if (outcome === false) continue;
      if (outcome === ABSENT) {
        judgement.absent.push(ruleKey(rule.answer.match));
        continue;
      }
      give(rule.observes ? judgement.observed : answers, rule.answer, outcome === true ? inScope : outcome);
      // Past an unjudged rule the search goes on, so that it can tighten the policy's answer but never loosen it.
      if (outcome === true && !rule.observes) return;
    }
    if (policy.fallback !== undefined && variables.action.type !== "tool_result")
      give(answers, policy.fallback, inScope);
  };
  for (const policy of policies) judgePolicy(policy);

  // What was found before a budget ran out depends on the order of evaluation, so none of it is kept.
  if (observing.exceeded) judgement.observed = [TOO_COSTLY];
  return active.exceeded ? { answers: [TOO_COSTLY], observed: [], absent: [] } : judgement;
}

function byPosition(a: Rule, b: Rule): number {
  return a.position - b.position;
}

/** In doubt, a rule that restricts applies, at most as `block`, and a rule that allows does not. */
function give(answers: Answer[], answer: Answer, certainty: true | Unjudged): void {
  if (!(certainty instanceof Unjudged)) {
    answers.push(answer);
  } else if (answer.match.verdict !== "allow") {
    const verdict = answer.match.verdict === "quarantine" ? "block" : answer.match.verdict;
    answers.push({
      ...answer,
      match: { ...answer.match, verdict, error: certainty.cause },
      reason: `${answer.reason} (could not be judged: ${certainty.cause})`,
    });
  }
}
