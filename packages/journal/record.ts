import { type ActionType, INJECTED, type RiskLevel, type Verdict } from "#core/vocabulary";
import { isSecret } from "#detectors/classes";
import type { JsonObject } from "#json/value";
import type { Caller } from "#proto/common";

/** The format version that every record carries. */
export const RECORD_VERSION = 1;

/** What every record has. Its sequence and organisation are its place in a chain, which the hashes fix. */
interface RecordHead {
  v: typeof RECORD_VERSION;
  at: string;
  /** See `actorOf`; `interlock` for what the system does by itself. */
  actor: string;
  trace_id?: string;
  /** The span that wrote the record, so that what follows from it joins its trace. Only for a sampled trace. */
  span_id?: string;
  /** sha256(salt + parameters), in hex. The salt and the masked parameters are kept beside the record. */
  params_hash?: string;
}

export interface RecordedMatch {
  rule_id: string;
  policy_id?: string;
  revision?: number;
  verdict: Verdict;
  owasp?: string[];
  error?: string;
}

/** Everything that the rules saw but the parameters, and what they answered. A field that is empty or zero is left out. */
export interface DecisionRecord extends RecordHead {
  type: "decision";
  action_id: string;
  action_type: ActionType;
  session_id?: string;
  cwd?: string;
  /** The approval that the caller presented. */
  approval_id?: string;
  agent: {
    name: string;
    team?: string;
    owner?: string;
    environment?: string;
    risk_level?: string;
    labels?: Readonly<Record<string, string>>;
    /** Both left out when the risk service did not answer. */
    risk?: RiskLevel;
    risk_score?: number;
  };
  tool: { name: string; kind?: string; server?: string };
  cost?: { estimated_usd?: number; spent_today_usd?: number; spent_month_usd?: number };
  findings?: { class: string; path: string }[];
  /** How many values of each class were found; complete even when `findings` is capped. */
  found?: Record<string, number>;
  injection?: number;
  /** With this action in it. `more_tools` says that the session has used more tools than it can list. */
  session?: { data_classes: string[]; untrusted: boolean; tools: string[]; more_tools?: true; injection: number };
  /** By counter key, each value that a rule asked for; null where the history was incomplete. */
  history?: Record<string, number | null>;
  /** A keyed digest of the request, which tells a retry from another action with the same id. */
  digest: string;
  /** The revision of the organisation's rules. */
  revision: number;
  verdict: Verdict;
  reason?: string;
  matched?: RecordedMatch[];
  observed?: RecordedMatch[];
  /** The rules that met an absent field, as `ruleKey` names them. */
  absent?: string[];
  /** The classes that the reply masked. */
  masked?: string[];
  /** The approval that this decision opened. */
  approval?: { id: string; expires_at: string };
  /** The holds that the presented approval passed, as `holdKey` names them. It was used up unless the action was stopped. */
  passed?: string[];
  /** This decision put the agent in quarantine. */
  quarantined?: true;
}

/** Any other change, such as `rule.saved`, `approval.answered` or `agent.released`. */
export interface ChangeRecord extends RecordHead {
  type: `${string}.${string}`;
  /** What queries find it by. */
  agent?: { name: string };
  tool?: { name: string };
  action_id?: string;
  session_id?: string;
  rule_ids?: string[];
  /** Any text in here that a caller supplied has been through `storedText`. */
  data: JsonObject;
}

export type JournalRecord = DecisionRecord | ChangeRecord;

/** Bits that let a consumer skip, unparsed, the records that it has no use for. */
export const TOPICS = {
  /** A decision that may count towards an agent's risk. */
  conduct: 1,
  /** An approval was opened, used or changed. */
  approval: 2,
  /** A decision put an agent in quarantine. */
  quarantine: 4,
  /** Anything but a decision. */
  change: 8,
} as const;

export function topicsOf(record: JournalRecord): number {
  if (record.type !== "decision") return TOPICS.change | (record.type.startsWith("approval.") ? TOPICS.approval : 0);
  const notable =
    record.verdict === "block" ||
    record.verdict === "quarantine" ||
    (record.found !== undefined && Object.keys(record.found).some(isSecret)) ||
    (record.injection ?? 0) >= INJECTED;
  return (
    (notable ? TOPICS.conduct : 0) |
    (record.approval !== undefined || record.passed !== undefined ? TOPICS.approval : 0) |
    (record.quarantined ? TOPICS.quarantine : 0)
  );
}

export const SYSTEM_ACTOR = "interlock";

/** A person's email if the key has one, else the key; `platform` on NATS, which does not say whose key it was. */
export function actorOf({ email, keyId, role }: Caller): string {
  return email ?? (keyId === "" ? role : `key:${keyId}`);
}
