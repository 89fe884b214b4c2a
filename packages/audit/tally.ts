import { holds, isStricter, letsThrough, type Verdict, VERDICTS } from "#core/vocabulary";
import { ruleKey } from "#engine/answer";
import type { DecisionRecord } from "#journal/record";
import { parseOrNull } from "./export-lines.ts";

/** See `RuleCounts` in audit.proto. */
export const RULE_COUNTS = [
  "matched",
  "stopped",
  "held",
  "observed",
  "wouldHaveStopped",
  "wouldHaveHeld",
  "wouldHaveChanged",
  "absent",
] as const;
type RuleCount = (typeof RULE_COUNTS)[number];

/** Rows of counts by name: in the order of `RULE_COUNTS` for rules, and of `VERDICTS` for everything else. */
export class Counts<Name extends string | number = string> {
  readonly rows = new Map<Name, number[]>();

  add(name: Name, column: number, count: number): void {
    let row = this.rows.get(name);
    if (row === undefined) this.rows.set(name, (row = RULE_COUNTS.map(() => 0)));
    row[column] = (row[column] ?? 0) + count;
  }

  /** As name, column, count, name, and so on, without the zeros. */
  toJSON(): (Name | number)[] {
    const flat: (Name | number)[] = [];
    for (const [name, row] of this.rows) row.forEach((count, column) => count > 0 && flat.push(name, column, count));
    return flat;
  }

  addAll(flat: readonly (Name | number)[], rename: (name: Name) => Name = (name) => name): void {
    for (let at = 0; at < flat.length; at += 3) {
      this.add(rename(flat[at] as Name), flat[at + 1] as number, flat[at + 2] as number);
    }
  }
}

/** Records side by side. Only a decision has a verdict. */
export interface Counted {
  /** In milliseconds. */
  at: readonly number[];
  agent: readonly string[];
  verdict: readonly string[];
  /** The end of each record, from the value of its `digest` on. */
  ruling: readonly string[];
}

type Ruling = Pick<DecisionRecord, "verdict" | "matched" | "observed" | "absent">;

/** What a report is made of. Tallies of parts add up to the tally of the whole. */
export class Tally {
  readonly agents = new Counts();
  readonly rules = new Counts();
  readonly owasp = new Counts();

  addRecords({ agent, verdict, ruling }: Counted): this {
    // Most rulings come again and again, and each is parsed once.
    const rulings = new Map<string, number>();
    verdict.forEach((given, index) => {
      if (given === "") return;
      this.agents.add(agent[index] ?? "", VERDICTS.indexOf(given as Verdict), 1);
      const end = ruling[index] ?? "";
      // What follows the last list is not counted, and would make each held action's ruling unlike any other.
      const members = end.slice(end.indexOf('"') + 2, end.lastIndexOf("]") + 1);
      if (members === "") return;
      rulings.set(members, (rulings.get(members) ?? 0) + 1);
    });
    for (const [members, count] of rulings) this.#addRuling((parseOrNull(`{${members}}`) ?? {}) as Ruling, count);
    return this;
  }

  /** Adds what `JSON.stringify` made of another tally. */
  addStored(text: string): void {
    const stored = JSON.parse(text) as Record<"agents" | "rules" | "owasp", (string | number)[]>;
    for (const part of ["agents", "rules", "owasp"] as const) this[part].addAll(stored[part]);
  }

  #addRuling({ verdict, matched = [], observed = [], absent = [] }: Ruling, count: number): void {
    const add = (rule: string, what: RuleCount): void => this.rules.add(rule, RULE_COUNTS.indexOf(what), count);
    const tags = new Set<string>();
    for (const match of matched) {
      const rule = ruleKey(match);
      add(rule, "matched");
      if (!letsThrough(match.verdict)) add(rule, holds(match.verdict) ? "held" : "stopped");
      for (const tag of match.owasp ?? []) tags.add(tag);
    }
    for (const match of observed) {
      const rule = ruleKey(match);
      add(rule, "observed");
      if (!letsThrough(match.verdict)) add(rule, holds(match.verdict) ? "wouldHaveHeld" : "wouldHaveStopped");
      if (isStricter(match.verdict, verdict)) add(rule, "wouldHaveChanged");
    }
    for (const rule of absent) add(rule, "absent");
    for (const tag of tags) this.owasp.add(tag, VERDICTS.indexOf(verdict), count);
  }
}

/** Verdicts by the second since the epoch in which they were given. */
export function secondsOf({ at, verdict }: Pick<Counted, "at" | "verdict">): Counts<number> {
  const seconds = new Counts<number>();
  verdict.forEach((given, index) => {
    if (given !== "") seconds.add(Math.floor((at[index] ?? 0) / 1000), VERDICTS.indexOf(given as Verdict), 1);
  });
  return seconds;
}
