import { LIMITS } from "#core/limits";
import { type Counter, type Known, Unjudged } from "#core/variables";
import { holds, isStricter, letsThrough, type Verdict } from "#core/vocabulary";
import { nameMatcher } from "#arguments/match";
import type { Outcome } from "#cel/outcome";
import { type Answer, holdKey } from "#engine/answer";
import { amountOf, type Series, totalOf, withPoints } from "#engine/history";
import { judge } from "#engine/judge";
import type { PolicyDefinition } from "#engine/policy";
import { countersOf, readsOf, Rulebook } from "#engine/rulebook";
import { settle } from "#engine/ruling";
import type { DecisionRecord, RecordedMatch } from "#journal/record";
import { NOT_KEPT, Recorded } from "./recorded.ts";

export interface Sample {
  sequence: number;
  record: DecisionRecord;
  reason: string | undefined;
}

export interface Change {
  from: Verdict;
  to: Verdict;
  count: number;
  samples: Sample[];
}

interface Tally {
  counter: Counter;
  counts: (tool: string) => boolean;
  byAgent: Map<string, Series>;
}

/**
 * Runs a draft over recorded decisions, in their order. Each keeps the answers that it was given by everything else,
 * and loses those of the rule or policy that the draft replaces. Knock-on effects are not followed: an action that the
 * draft would have blocked still counts in the spend and history that later ones saw.
 */
export class Replay {
  evaluated = 0;
  unjudged = 0;
  observed = 0;
  readonly changes = new Map<string, Change>();
  /** How far before the first replayed decision the history must be fed from. */
  readonly lookBackMs: number;
  /** Whether the draft can read anything that comes from the parameters. */
  readonly needsParams: boolean;
  readonly #id: string;
  readonly #rulebook: Rulebook;
  readonly #tallies = new Map<string, Tally>();
  #doubted = false;

  constructor(draft: PolicyDefinition) {
    this.#id = draft.id;
    this.#rulebook = Rulebook.of([draft]);
    const policies = [...this.#rulebook.policies];
    const counters = policies.flatMap(countersOf);
    for (const counter of counters)
      this.#tallies.set(counter.key, { counter, counts: nameMatcher([counter.tool]), byAgent: new Map() });
    this.lookBackMs = Math.max(0, ...counters.map((counter) => counter.windowMs));
    this.needsParams = policies.flatMap(readsOf).some((field) => !/^(agent|tool|cost|now)\b/.test(field));
  }

  /** Takes a decision from before the replay's start, which only feeds the history. */
  remember(record: DecisionRecord, params: string | undefined): void {
    this.#count(new Recorded(record, params, this.#countEarlier));
  }

  take(sequence: number, record: DecisionRecord, params: string | undefined): void {
    const recorded = new Recorded(record, params, this.#countEarlier);
    this.evaluated++;
    this.#doubted = false;
    const { answers, observed } = judge(this.#rulebook.candidates(recorded), recorded, this.#watch);
    if (this.#doubted || answers.some(({ match }) => match.error === NOT_KEPT.cause)) this.unjudged++;
    else if (answers.length + observed.length > 0 || record.verdict !== "allow")
      this.#compare(sequence, record, answers, observed);
    this.#count(recorded);
  }

  #compare(sequence: number, record: DecisionRecord, answers: Answer[], observed: Answer[]): void {
    const matched = record.matched ?? [];
    const kept = matched.filter((match) => !this.#replaces(match));
    // A person approved this very action, so the draft's holds count at the decision that asked, not at this one.
    const passed = record.passed && answers.filter(({ match }) => holds(match.verdict)).map(holdKey);
    const settled = settle([...kept.map((match) => ({ match, reason: "" })), ...answers], passed);
    // The record does not say which answer asked for masking. It can only have been the replaced one if no other spoke.
    const spoke = kept.length < matched.length || record.passed?.some(this.#holdsFor);
    const maskedByOthers =
      record.verdict === "redact" && (!spoke || record.passed?.some((hold) => !this.#holdsFor(hold)));
    const to = settled.verdict === "allow" && maskedByOthers ? "redact" : settled.verdict;

    if (observed.some(({ match }) => isStricter(match.verdict, to))) this.observed++;
    if (to === record.verdict) return;
    const key = `${record.verdict} ${to}`;
    const change = this.changes.get(key) ?? { from: record.verdict, to, count: 0, samples: [] };
    this.changes.set(key, change);
    if (change.count++ < LIMITS.replaySamples)
      change.samples.push({ sequence, record, reason: settled.answers[0]?.reason || undefined });
  }

  #replaces({ policy_id, rule_id }: RecordedMatch): boolean {
    return (policy_id ?? rule_id) === this.#id;
  }

  readonly #holdsFor = (hold: string): boolean => hold.split(/[/ ]/, 1)[0] === this.#id;

  readonly #watch = (rule: { observes: boolean }, outcome: Outcome): void => {
    this.#doubted ||= !rule.observes && outcome instanceof Unjudged && outcome.cause === NOT_KEPT.cause;
  };

  readonly #countEarlier = (counter: Counter, { agent, now }: Recorded): Known<number> => {
    const total = totalOf(this.#tallies.get(counter.key)?.byAgent.get(agent.name) ?? [], counter, now);
    return total instanceof Unjudged ? NOT_KEPT : total;
  };

  #count(recorded: Recorded): void {
    const { verdict, action_type, agent, tool } = recorded.record;
    if (this.#tallies.size === 0 || !letsThrough(verdict) || action_type === "tool_result") return;
    for (const { counter, counts, byAgent } of this.#tallies.values()) {
      const amount = counts(tool.name) ? amountOf(counter, () => recorded.storedParams) : 0;
      if (amount === 0) continue;
      const { now } = recorded;
      byAgent.set(agent.name, withPoints(byAgent.get(agent.name) ?? [], [[now, amount]], counter, now));
    }
  }
}
