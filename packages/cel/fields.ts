import type { Variables } from "#core/variables";
import { ACTION_TYPES, RISK_LEVELS, TOOL_KINDS } from "#core/vocabulary";
import { type Node, pathOf, qualifiedName } from "./tree.ts";
import { listOf, mapOf, type Type } from "./types.ts";
import type { Result } from "./values.ts";

export interface Field {
  type: Type;
  read: (variables: Variables) => Result;
  /** A request may leave it out. */
  optional?: true;
  /** The only values that it can hold. */
  oneOf?: readonly string[];
}

const STRINGS = listOf("string");

/** Every typed field that a condition can read. */
export const FIELDS: ReadonlyMap<string, Field> = new Map(
  Object.entries<Field>({
    "agent.name": { type: "string", read: (v) => v.agent.name },
    "agent.team": { type: "string", read: (v) => v.agent.team, optional: true },
    "agent.owner": { type: "string", read: (v) => v.agent.owner, optional: true },
    "agent.environment": { type: "string", read: (v) => v.agent.environment, optional: true },
    "agent.risk_level": { type: "string", read: (v) => v.agent.risk_level, optional: true, oneOf: RISK_LEVELS },
    "agent.risk": { type: "string", read: (v) => v.agent.risk, oneOf: RISK_LEVELS },
    "agent.risk_score": { type: "int", read: (v) => v.agent.risk_score },
    "agent.labels": { type: mapOf("string", "string"), read: (v) => v.agent.labels, optional: true },
    "tool.name": { type: "string", read: (v) => v.tool.name },
    "tool.kind": { type: "string", read: (v) => v.tool.kind, optional: true, oneOf: TOOL_KINDS },
    "tool.server": { type: "string", read: (v) => v.tool.server, optional: true },
    "cost.estimated_usd": { type: "double", read: (v) => v.cost.estimated_usd, optional: true },
    "cost.spent_today_usd": { type: "double", read: (v) => v.cost.spent_today_usd },
    "cost.spent_month_usd": { type: "double", read: (v) => v.cost.spent_month_usd },
    "firewall.secrets": { type: STRINGS, read: (v) => v.firewall.secrets },
    "firewall.cards": { type: STRINGS, read: (v) => v.firewall.cards },
    "firewall.ibans": { type: STRINGS, read: (v) => v.firewall.ibans },
    "firewall.emails": { type: STRINGS, read: (v) => v.firewall.emails },
    "firewall.ssns": { type: STRINGS, read: (v) => v.firewall.ssns },
    "firewall.phones": { type: STRINGS, read: (v) => v.firewall.phones },
    "firewall.classes": { type: STRINGS, read: (v) => v.firewall.classes },
    "firewall.injection": { type: "double", read: (v) => v.firewall.injection },
    "action.type": { type: "string", read: (v) => v.action.type, oneOf: ACTION_TYPES },
    "action.injection": { type: "double", read: (v) => v.action.injection },
    "action.commands": { type: listOf("command"), read: (v) => v.action.commands },
    "action.paths": { type: STRINGS, read: (v) => v.action.paths },
    "action.named_paths": { type: STRINGS, read: (v) => v.action.named_paths },
    "action.written_paths": { type: STRINGS, read: (v) => v.action.written_paths },
    "action.hosts": { type: STRINGS, read: (v) => v.action.hosts },
    "action.recipients": { type: STRINGS, read: (v) => v.action.recipients },
    "action.outbound": { type: "bool", read: (v) => v.action.outbound },
    "action.sends_data": { type: "bool", read: (v) => v.action.sends_data },
    "action.lookup": { type: "bool", read: (v) => v.action.lookup },
    "session.data_classes": { type: STRINGS, read: (v) => v.session.data_classes },
    "session.untrusted": { type: "bool", read: (v) => v.session.untrusted },
    "session.tools": { type: STRINGS, read: (v) => v.session.tools },
  }),
);

export const COMMAND_FIELDS: ReadonlyMap<string, Type> = new Map(
  Object.entries<Type>({ program: "string", flags: STRINGS, args: STRINGS }),
);

/** The variables that have typed fields, each with the names of those fields. */
export const RECORDS = new Map<string, string[]>();
for (const [record = "", field = ""] of Array.from(FIELDS.keys(), (name) => name.split("."))) {
  RECORDS.set(record, [...(RECORDS.get(record) ?? []), field]);
}

export function typedField(node: Node): Field | undefined {
  return FIELDS.get(qualifiedName(node) ?? "");
}

/** Whether this node reads a field that a request may leave out. */
export function mayBeAbsent(node: Node): boolean {
  const path = node.kind === "field" ? pathOf(node) : undefined;
  return path !== undefined && (path[0] === "params" || FIELDS.get(`${path[0]}.${path[1]}`)?.optional === true);
}
