import { print, selector } from "#cel/print";
import { type Node, type NodeOf, pathOf, qualifiedName } from "#cel/tree";
import { isList, numeric } from "#cel/values";
import { quote, series } from "./english.ts";

const FIELD_NOUNS = new Map(
  Object.entries({
    "agent.name": "the agent",
    "agent.team": "the agent's team",
    "agent.owner": "the agent's owner",
    "agent.environment": "the agent's environment",
    "agent.risk_level": "the agent's declared risk",
    "agent.risk": "the agent's risk",
    "agent.risk_score": "the agent's risk score",
    "agent.labels": "the agent's labels",
    "tool.name": "the tool",
    "tool.kind": "the kind of tool",
    "tool.server": "the tool's server",
    "cost.estimated_usd": "the action's estimated cost",
    "cost.spent_today_usd": "the agent's spend today",
    "cost.spent_month_usd": "the agent's spend this month",
    "firewall.injection": "the session's prompt injection score",
    "action.injection": "the action's prompt injection score",
    "action.type": "the action's type",
  }),
);

/** Each typed list, as one of its elements and as all of them. */
export const LIST_NOUNS: ReadonlyMap<string, readonly [one: string, many: string]> = new Map(
  Object.entries<readonly [string, string]>({
    "firewall.secrets": ["secret in the action", "secrets in the action"],
    "firewall.cards": ["card number in the action", "card numbers in the action"],
    "firewall.ibans": ["IBAN in the action", "IBANs in the action"],
    "firewall.emails": ["email address in the action", "email addresses in the action"],
    "firewall.ssns": ["social security number in the action", "social security numbers in the action"],
    "firewall.phones": ["phone number in the action", "phone numbers in the action"],
    "firewall.classes": ["data class in the action", "data classes in the action"],
    "action.commands": ["shell command", "shell commands"],
    "action.paths": ["path", "paths"],
    "action.named_paths": ["named path", "named paths"],
    "action.written_paths": ["written path", "written paths"],
    "action.hosts": ["destination", "destinations"],
    "action.recipients": ["mail recipient", "mail recipients"],
    "session.data_classes": ["data class seen in the session", "data classes seen in the session"],
    "session.tools": ["tool used in the session", "tools used in the session"],
  }),
);

/** `%0` is the receiver or first argument. Keyed by name, and by the number of arguments where that matters. */
const CALL_NOUNS = new Map(
  Object.entries({
    "_+_": "%0 plus %1",
    "_-_": "%0 minus %1",
    "_*_": "%0 times %1",
    "_/_": "%0 divided by %1",
    "_%_": "the remainder of %0 divided by %1",
    "-_": "minus %0",
    "_[_]": "the entry at %1 of %0",
    size: "the size of %0",
    lowerAscii: "%0 in lower case",
    upperAscii: "%0 in upper case",
    trim: "%0 without surrounding spaces",
    "split 2": "%0 split at each %1",
    "join 1": "%0 joined together",
    "join 2": "%0 joined with %1",
    "replace 3": "%0 with each %1 replaced by %2",
    "substring 2": "%0 from position %1",
    "substring 3": "%0 from position %1 up to %2",
    charAt: "the character at %1 of %0",
    "indexOf 2": "the first position of %1 in %0",
    "lastIndexOf 2": "the last position of %1 in %0",
    int: "%0 as a whole number",
    uint: "%0 as a whole number",
    double: "%0 as a number",
    string: "%0 as text",
    bool: "%0 as true or false",
    timestamp: "%0 as a time",
    duration: "%0 as a duration",
    type: "the type of %0",
    dyn: "%0",
    "history.count": "the number of the agent's earlier calls to %0 in the last %1",
    "history.sum": "the total %1 of the agent's earlier calls to %0 in the last %2",
  }),
);

const TIME_PARTS = new Map(
  Object.entries({
    getFullYear: "year",
    getMonth: "month (January is 0)",
    getDate: "day of the month",
    getDayOfMonth: "day of the month (the first is 0)",
    getDayOfWeek: "day of the week (Sunday is 0)",
    getDayOfYear: "day of the year (the first is 0)",
    getHours: "hour",
    getMinutes: "minute",
    getSeconds: "second",
    getMilliseconds: "millisecond",
  }),
);

const UNITS = new Map(Object.entries({ h: "hour", m: "minute", s: "second" }));

/** A longer named list is given by its name alone. */
const MAX_SPELLED_OUT = 8;

/** Says a test as a clause, for the tests inside a value. */
export type Clause = (test: Node) => string;

/** The elements of a list that is written out or named, as alternatives. */
export function alternatives(list: Node, clause: Clause, or: "or" | "nor" = "or"): string | undefined {
  if (list.kind === "list" && list.items.length > 0) {
    return series(
      list.items.map((item) => noun(item, clause)),
      or,
    );
  }
  if (list.kind !== "field" || !qualifiedName(list)?.startsWith("lists.")) return undefined;
  const entries = isList(list.value) && list.value.length <= MAX_SPELLED_OUT ? (list.value as string[]) : [];
  return `an entry of the list ${list.name}${entries.length > 0 ? ` (${series(entries.map(quote), "or")})` : ""}`;
}

/** A value, as a noun phrase. */
export function noun(node: Node, clause: Clause): string {
  const of = (inner: Node): string => noun(inner, clause);
  switch (node.kind) {
    case "literal":
      return literal(node);
    case "local":
      return node.name;
    case "name":
      return node.name === "now" ? "the current time" : node.name === "params" ? "the parameters" : node.name;
    case "field":
      if (node.type === "bool") break;
      return fieldNoun(node) ?? `the ${keyName(node.name)} of ${of(node.of)}`;
    case "list":
      return node.items.length === 0 ? "an empty list" : `the list of ${series(node.items.map(of), "and")}`;
    case "map":
      return `the map ${print(node)}`;
    case "macro": {
      const each = `${node.variable} in ${of(node.range)}`;
      if (node.name === "map") return `(the list of ${of(node.body)} for each ${each})`;
      if (node.name === "filter") return `(every ${each} for which ${clause(node.body)})`;
      break;
    }
    case "call":
      if (node.type !== "bool" || node.name === "bool" || node.name === "_?_:_") return callNoun(node, clause);
  }
  return `(whether ${clause(node)})`;
}

function literal(node: Node): string {
  const number = numeric(node.value);
  if (number === undefined) return print(node);
  // Fifteen digits or more are an id, which is easier to check as it was written.
  const text = String(number);
  return /^-?\d{1,14}(?:\.|$)/.test(text) ? text.replace(/(?<!\.\d*)\B(?=(?:\d{3})+(?!\d))/g, ",") : text;
}

function keyName(key: string): string {
  return selector(key).startsWith(".") ? key : quote(key);
}

function fieldNoun(field: Node): string | undefined {
  const name = qualifiedName(field) ?? "";
  const many = LIST_NOUNS.get(name)?.[1];
  if (many !== undefined) return `the ${many}`;
  const [variable, ...keys] = pathOf(field) ?? [];
  if (variable === "params") return `the ${keys.map(keyName).join(".")} parameter`;
  if (variable === "lists") return `the list ${keys.join(".")}`;
  if (variable === "agent" && keys[0] === "labels" && keys[1] !== undefined)
    return `the agent's ${keyName(keys[1])} label`;
  return FIELD_NOUNS.get(name) ?? (name === "" ? undefined : name);
}

/** " in Europe/Paris" for a time method's call. */
export function zoneOf({ args: [, zone] }: NodeOf<"call">, clause: Clause): string {
  if (zone === undefined) return "in UTC";
  return typeof zone.value === "string"
    ? `in ${zone.value.replace(/^[+-]/, "UTC$&")}`
    : `in the zone ${noun(zone, clause)}`;
}

function callNoun(call: NodeOf<"call">, clause: Clause): string {
  const [first, second, third] = call.args;
  const of = (inner: Node | undefined): string => {
    const text = inner ? noun(inner, clause) : "";
    // Brackets keep a sum apart from what is done to it.
    const isCompound = inner?.kind === "call" && /^_[-+*/%]_$|^history/.test(inner.name);
    return isCompound && !(inner === first && inner.name === call.name) ? `(${text})` : text;
  };
  if (first === undefined) return print(call);
  if (call.name === "_?_:_") return `(${of(second)} if ${clause(first)}, otherwise ${of(third)})`;
  const [, count, unit = ""] = (call.name === "duration" && /^"(\d+)([hms])"$/.exec(print(first))) || [];
  if (count !== undefined) return `${count} ${UNITS.get(unit)}${count === "1" ? "" : "s"}`;
  if (call.name === "timestamp" && typeof first.value === "string") return print(first).slice(1, -1);
  const part = first.type === "duration" ? undefined : TIME_PARTS.get(call.name);
  if (part !== undefined)
    return `the ${part}${print(first) === "now" ? "" : ` of ${of(first)}`} ${zoneOf(call, clause)}`;
  const many = call.name === "size" ? LIST_NOUNS.get(qualifiedName(first) ?? "")?.[1] : undefined;
  if (many !== undefined) return `the number of ${many}`;
  const template = CALL_NOUNS.get(`${call.name} ${call.args.length}`) ?? CALL_NOUNS.get(call.name);
  if (template === undefined) return `the result of ${call.name} on ${series(call.args.map(of), "and")}`;
  return template
    .replace(/%(\d)/g, (_, index: string) => of(call.args[Number(index)]))
    .replace(/ last 1 (\w+)$/, " last $1");
}
