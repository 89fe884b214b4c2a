import { hash } from "node:crypto";
import type { Change } from "#journal/entry";
import { storedJson } from "#journal/stored";
import type { JsonObject } from "#json/value";
import type { Version } from "./versions.ts";

/** The journal's record of a version. A rule is in it whole; a policy, which can be megabytes, by its hash. */
export function changeOf({ kind, id, revision, removed, source, rule_count }: Version, rulesRevision: number): Change {
  const data = { id, revision, rules_revision: rulesRevision };
  if (removed) return { type: kind === "rule" ? "rule.deleted" : "policy.removed", rule_ids: [id], data };
  return kind === "rule"
    ? { type: "rule.saved", rule_ids: [id], data: { ...data, ...storedJson(JSON.parse(source) as JsonObject) } }
    : { type: "policy.applied", rule_ids: [id], data: { ...data, rule_count, sha256: hash("sha256", source) } };
}
