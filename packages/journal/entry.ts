import { hash, randomBytes } from "node:crypto";
import { pack } from "#core/packed";
import type { Caller } from "#proto/common";
import { traceFieldsOf, type Traces } from "#telemetry/tracing";
import { actorOf, type ChangeRecord, type JournalRecord, RECORD_VERSION, SYSTEM_ACTOR, topicsOf } from "./record.ts";

/** A record on its way into the journal, with what is kept beside it. */
export interface Entry {
  record: JournalRecord;
  salt?: string;
  params?: string;
}

/** The columns of `journal.records` that queries use; each follows from the record. */
export interface QueryColumns {
  topics: number;
  type: string;
  actor: string;
  agent: string | undefined;
  tool: string | undefined;
  verdict: string | undefined;
  ruleIds: string[];
  sessionId: string | undefined;
  actionId: string | undefined;
}

export function queryColumnsOf(record: JournalRecord): QueryColumns {
  const isDecision = record.type === "decision";
  return {
    topics: topicsOf(record),
    type: record.type,
    actor: record.actor,
    agent: record.agent?.name,
    tool: record.tool?.name,
    verdict: isDecision ? record.verdict : undefined,
    ruleIds: isDecision
      ? (record.matched ?? []).concat(record.observed ?? []).map((match) => match.rule_id)
      : (record.rule_ids ?? []),
    sessionId: record.session_id,
    actionId: record.action_id,
  };
}

/** In the order that `journal.append` reads them. The first is the exact text that is hashed and stored. */
export function packEntries(entries: readonly Entry[]): string[] {
  const columns = entries.map(({ record }) => queryColumnsOf(record));
  return [
    entries.map(({ record }) => JSON.stringify(record)),
    columns.map((row) => row.topics),
    columns.map((row) => row.type),
    columns.map((row) => row.actor),
    columns.map((row) => row.agent ?? ""),
    columns.map((row) => row.tool ?? ""),
    columns.map((row) => row.verdict ?? ""),
    columns.map((row) => row.ruleIds.join("\x1f")),
    columns.map((row) => row.sessionId ?? ""),
    columns.map((row) => row.actionId ?? ""),
    entries.map((entry) => entry.salt ?? ""),
    entries.map((entry) => entry.params ?? ""),
  ].map(pack);
}

export function hashParams(salt: string, params: string): string {
  return hash("sha256", salt + params);
}

export const SALT_LENGTH = 24;
/** Asking the system for random bytes costs about as much for a few as for thousands. */
const SALTS_AT_ONCE = 512;
let salts = "";

export function newSalt(): string {
  if (salts === "") salts = randomBytes((SALTS_AT_ONCE * SALT_LENGTH * 3) / 4).toString("base64url");
  const salt = salts.slice(0, SALT_LENGTH);
  salts = salts.slice(SALT_LENGTH);
  return salt;
}

/** Who makes a change, and in which trace. A handler's context is one; without a caller it is Interlock itself. */
export interface Author {
  caller?: Caller;
  traces?: Traces;
}

export type Change = Omit<ChangeRecord, "v" | "at" | "actor" | "trace_id" | "span_id" | "params_hash">;

export function changeEntry({ type, ...change }: Change, { caller, traces = [] }: Author, at: number): Entry {
  const actor = caller === undefined ? SYSTEM_ACTOR : actorOf(caller);
  return {
    record: { v: RECORD_VERSION, type, at: new Date(at).toISOString(), actor, ...traceFieldsOf(traces), ...change },
  };
}
