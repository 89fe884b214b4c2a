import { nameMatcher } from "#arguments/match";
import { ACTION_TYPES, type ActionType, letsThrough } from "#core/vocabulary";
import type { RuleDefinition } from "#engine/policy";
import type { Lists } from "./patterns.ts";
import type { ListKey, When } from "./when.ts";

/** Comparisons of patterns for one file. Past it the search ends: these are only warnings, and the check stays quick. */
const MOST_WORK = 5_000_000;
const CALLS = ACTION_TYPES.filter((type) => type !== "tool_result");
const PARSED: ReadonlySet<ListKey> = new Set(["commands", "paths", "hosts", "hosts_not"]);

export interface ReadRule {
  rule: RuleDefinition;
  when: When;
  at: number;
}

interface Expanded extends ReadRule {
  types: readonly ActionType[];
  patterns: Map<ListKey, string[]>;
}

/** Each rule that an earlier one always answers for, with that earlier rule. It errs towards silence. */
export function unreachable(rules: readonly ReadRule[], lists: Lists): [later: ReadRule, earlier: ReadRule][] {
  const found: [ReadRule, ReadRule][] = [];
  const byCondition = new Map<string, Expanded[]>();
  let work = 0;
  const covers = (earlier: Expanded, later: Expanded): boolean => {
    work++;
    if (earlier.when.untrusted !== undefined && earlier.when.untrusted !== later.when.untrusted) return false;
    for (const [key, wide] of earlier.patterns) {
      const narrow = later.patterns.get(key);
      if (narrow === undefined || (work += wide.length * narrow.length) > MOST_WORK) return false;
      if (!(key === "hosts_not" ? includes(key, narrow, wide) : includes(key, wide, narrow))) return false;
      // A rule that needs every command to match leaves the mixed actions to those below.
      if (PARSED.has(key) && letsThrough(earlier.rule.verdict) && !letsThrough(later.rule.verdict)) return false;
    }
    return later.types.every((type) => earlier.types.includes(type));
  };

  for (const read of rules) {
    const patterns = new Map([...read.when.lists].map(([key, listed]) => [key, lists.all(listed)]));
    for (const { length } of patterns.values()) work += length;
    if (work > MOST_WORK) break;
    const later = { ...read, patterns, types: read.when.actionTypes.length > 0 ? read.when.actionTypes : CALLS };
    const condition = read.when.condition?.text.trim().replace(/^true$/, "") ?? "";
    const earlier = [...new Set(["", condition])]
      .map((key) => byCondition.get(key)?.find((one) => covers(one, later)))
      .find((one) => one !== undefined);
    if (earlier !== undefined) found.push([read, earlier]);
    else if (read.rule.mode === "active") {
      const group = byCondition.get(condition) ?? [];
      group.push(later);
      byCondition.set(condition, group);
    }
  }
  return found;
}

function includes(key: ListKey, wide: readonly string[], narrow: readonly string[]): boolean {
  return narrow.every((one) => wide.some((other) => other === one || isWider(key, other, one)));
}

function isWider(key: ListKey, wide: string, narrow: string): boolean {
  if (key === "commands") return narrow.startsWith(`${wide} `);
  if (key === "paths") return wide.endsWith("/**") && narrow.startsWith(wide.slice(0, -2));
  const star = wide.indexOf("*");
  return star >= 0 && narrow.startsWith(wide.slice(0, star)) && nameMatcher([wide])(narrow);
}
