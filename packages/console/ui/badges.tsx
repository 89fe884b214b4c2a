import { Ban, Check, ChevronsUp, EyeOff, Hand, Lock, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Verdict } from "#core/vocabulary";
import { words } from "./format.ts";

export type Tone = "green" | "blue" | "amber" | "orange" | "red" | "purple" | "grey";

/** Each verdict has an icon as well as a colour, so that colour is never the only sign. */
export const VERDICT_LOOKS: Record<Verdict, { tone: Tone; icon: LucideIcon; meaning: string }> = {
  allow: { tone: "green", icon: Check, meaning: "The action runs." },
  redact: { tone: "blue", icon: EyeOff, meaning: "The action runs with sensitive values masked." },
  require_approval: { tone: "amber", icon: Hand, meaning: "The action waits for a person." },
  escalate: { tone: "orange", icon: ChevronsUp, meaning: "The action waits for a manager." },
  block: { tone: "red", icon: Ban, meaning: "The action never runs." },
  quarantine: { tone: "purple", icon: Lock, meaning: "The action never runs, and the agent is stopped." },
};

const RISK_TONES: Record<string, Tone> = { low: "green", medium: "amber", high: "orange", critical: "red" };

export function Badge({ tone = "grey", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export function VerdictBadge({ verdict }: { verdict: string }): ReactNode {
  const look = VERDICT_LOOKS[verdict as Verdict] as (typeof VERDICT_LOOKS)[Verdict] | undefined;
  return (
    <Badge tone={look?.tone}>
      {look && <look.icon />}
      {words(verdict)}
    </Badge>
  );
}

export function Risk({ level, score }: { level: string | undefined; score?: number }): ReactNode {
  if (level === undefined) return <span className="muted">Risk unknown</span>;
  return (
    <span className="risk" data-tone={RISK_TONES[level]}>
      {words(level)} risk {score !== undefined && <span className="muted">{Math.round(score)}</span>}
    </span>
  );
}

export function Meter({
  label,
  value,
  max,
  tone,
}: {
  label: string;
  value: number;
  max: number;
  tone?: Tone;
}): ReactNode {
  const share = max === 0 ? 1 : Math.min(1, value / max);
  const byShare = share >= 1 ? "red" : share >= 0.8 ? "amber" : "blue";
  return (
    <span className="meter" data-tone={tone ?? byShare} role="img" aria-label={`${label}: ${Math.round(share * 100)}%`}>
      <span style={{ width: `${share * 100}%` }} />
    </span>
  );
}
