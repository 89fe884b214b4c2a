import { type ReactNode, useMemo, useState } from "react";
import { holds, letsThrough } from "#core/vocabulary";
import { AuditService, type RuleCounts } from "#proto/audit";
import type { Rule } from "#proto/rules";
import { SLOW_MS, useRead } from "../api/queries.ts";
import { number } from "../ui/format.ts";

export const COUNTED_DAYS = 7;
const HOUR_MS = 3_600_000;

/** What each lone rule did lately. Undefined until it is known, which holds up nothing else on the screen. */
export function useRuleCounts(): Map<string, RuleCounts> | undefined {
  // On the hour, so that the list and the sheet over it share one answer.
  const [since] = useState(() =>
    new Date((Math.ceil(Date.now() / HOUR_MS) - COUNTED_DAYS * 24) * HOUR_MS).toISOString(),
  );
  const { data } = useRead(AuditService.method.getReport, { since }, { every: 2 * SLOW_MS });
  return useMemo(
    () => data && new Map(data.rules.filter(({ policyId }) => !policyId).map((each) => [each.ruleId, each])),
    [data],
  );
}

export function Effect({ rule, counts }: { rule: Rule; counts: Map<string, RuleCounts> | undefined }): ReactNode {
  if (counts === undefined) return <span className="muted">…</span>;
  const own = counts.get(rule.id);
  if (own === undefined || own.matched + own.observed === 0n) return <span className="muted">No matches</span>;
  const other =
    rule.verdict === "redact"
      ? "masked"
      : letsThrough(rule.verdict)
        ? "allowed"
        : holds(rule.verdict)
          ? "held"
          : "stopped";
  const lines: [bigint, string][] = [
    [own.stopped, "stopped"],
    [own.held, "held"],
    [own.matched - own.stopped - own.held, other],
    [own.wouldHaveStopped, "would have stopped"],
    [own.wouldHaveHeld, "would have held"],
    [own.observed - own.wouldHaveStopped - own.wouldHaveHeld, `would have ${other}`],
  ];
  return lines.map(
    ([count, verb], index) =>
      count > 0n && (
        <div key={index} className="effect">
          <span className="muted">{verb}</span> <strong>{number(count)}</strong>
        </div>
      ),
  );
}
