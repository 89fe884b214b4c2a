import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { analyse } from "#cel/analyse";
import { compileCondition, type Condition } from "#cel/condition";
import { ABSENT, type Outcome } from "#cel/outcome";
import { print } from "#cel/print";
import { conjuncts } from "#cel/tree";
import { LIMITS } from "#core/limits";
import { Unjudged, type Variables } from "#core/variables";
import { storedText } from "#journal/stored";
import { type Explanation, ExplanationSchema, type RuleExplanationSchema } from "#proto/decision";
import type { World } from "./decide.ts";
import { listedFindings, listedMatches } from "./decision-entry.ts";
import { judge } from "./judge.ts";
import { NO_OBJECTION, toMatch } from "./reply.ts";
import type { Request } from "./request.ts";
import type { Policy, Rule } from "./rulebook.ts";
import { rule as ruleOn } from "./ruling.ts";
import { type Evidence, situationOf } from "./situation.ts";

/** Each listed rule is parsed again to be explained, so an organisation's thousands cannot all be. */
const MAX_LISTED = 300;

/** Judges an action as `decide` would, writes nothing, and says of each rule why it did or did not match. */
export function explain(request: Request, evidence: Evidence, { rulebook, state, now }: World): Explanation {
  const situation = situationOf(request, evidence, state, now);
  const { variables } = situation;
  const outcomes = new Map<Rule, Outcome>();
  const judgement = judge(rulebook.candidates(variables), variables, (rule, outcome) => outcomes.set(rule, outcome));
  const ruling = ruleOn(request, situation, judgement, state);

  const all = [...rulebook.policies].flatMap((policy) => policy.rules.map((rule) => ({ policy, rule })));
  const nearness = (rule: Rule): number => (outcomes.has(rule) ? (outcomes.get(rule) === false ? 1 : 0) : 2);
  const nearest = all.length > MAX_LISTED ? all.toSorted((a, b) => nearness(a.rule) - nearness(b.rule)) : all;
  const listed = nearest.slice(0, MAX_LISTED);

  return create(ExplanationSchema, {
    verdict: ruling.verdict,
    reason: ruling.reason ?? NO_OBJECTION,
    matched: listedMatches(ruling.answers)?.map(toMatch),
    observed: listedMatches(ruling.observed)?.map(toMatch),
    findings: listedFindings(evidence.findings),
    rules: listed.map(({ policy, rule }) => ({
      ...toMatch(rule.answer.match),
      $typeName: undefined,
      mode: policy.observes || rule.observes ? "observe" : "active",
      ...account(policy, rule, outcomes, variables),
    })),
    unlisted: all.length - listed.length,
  });
}

type Account = Pick<MessageInitShape<typeof RuleExplanationSchema>, "outcome" | "why">;

function account(policy: Policy, rule: Rule, outcomes: Map<Rule, Outcome>, variables: Variables): Account {
  const evaluate = (condition: Condition): Outcome => condition.evaluate(variables, { remaining: LIMITS.costPerRule });
  const why = (condition: Condition): string => {
    const parts = conjuncts(analyse(condition.source, policy.lists).tree).map((part) => print(part));
    const results = parts.map((part) => evaluate(compileCondition(part, policy.lists)));
    const untrue = parts[results.indexOf(false)];
    const absent = parts[results.indexOf(ABSENT)] ?? condition.source;
    return storedText(untrue === undefined ? `${absent} reads a field that the action lacks` : `${untrue} is false`);
  };
  if (!outcomes.has(rule)) {
    const inScope = policy.scope === undefined || evaluate(policy.scope);
    if (policy.scope !== undefined && (inScope === false || inScope === ABSENT)) {
      return { outcome: "skipped", why: `outside the policy's scope: ${why(policy.scope)}` };
    }
    const first = policy.rules.slice(0, rule.position).find((other) => !other.observes && outcomes.get(other) === true);
    if (first !== undefined) return { outcome: "skipped", why: `${first.answer.match.rule_id} matched first` };
    if (!rule.actionTypes.includes(variables.action.type)) {
      return { outcome: "skipped", why: `it sees only ${rule.actionTypes.join(", ")}` };
    }
  }
  const outcome = outcomes.get(rule) ?? evaluate(rule.condition);
  if (outcome instanceof Unjudged) return { outcome: "unjudged", why: outcome.cause };
  if (outcome === true) return { outcome: "true", why: rule.answer.reason };
  return { outcome: outcome === ABSENT ? "absent" : "false", why: why(rule.condition) };
}
