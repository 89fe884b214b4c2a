import { ACTION_TYPES, type ActionType } from "#core/vocabulary";
import { readCondition } from "./condition.ts";
import { Fields, isNothing } from "./fields.ts";
import type { Lists, PatternKind, Patterns } from "./patterns.ts";
import type { Text } from "./yaml-tree.ts";

/** In the order of their tests: the cheap and indexed ones first, those that parse arguments last. */
const KINDS = {
  targets: "name",
  agents: "name",
  teams: "name",
  data_classes_any: "class",
  session_classes: "class",
  commands: "command",
  paths: "path",
  hosts: "host",
  hosts_not: "host",
} as const satisfies Record<string, PatternKind>;

export type ListKey = keyof typeof KINDS;

const LIST_KEYS = [
  "targets",
  "data_classes_any",
  "agents",
  "teams",
  "commands",
  "paths",
  "hosts",
  "hosts_not",
] as const;
export const WHEN_KEYS = ["action_types", ...LIST_KEYS, "session", "condition"] as const;
export const SESSION_KEYS = ["untrusted", "data_classes_any"] as const;

/** What a rule or a scope asks of an action. */
export interface When {
  actionTypes: ActionType[];
  lists: Map<ListKey, Patterns>;
  untrusted: boolean | undefined;
  condition: Text | undefined;
}

export function readWhen<Key extends string>(owner: Fields<Key>, key: Key, lists: Lists): When | undefined {
  if (isNothing(owner.get(key))) {
    const hint = `indent its keys below it, or write ${key}: {} to match every action`;
    return owner.tree.report(owner.where(key), `${key} is empty`, hint);
  }
  const fields = owner.map(key, WHEN_KEYS);
  if (fields === undefined) return undefined;
  const found = new Map<ListKey, Patterns>();
  for (const listKey of LIST_KEYS) {
    const patterns = lists.read(fields, listKey, KINDS[listKey]);
    if (patterns !== undefined) found.set(listKey, patterns);
  }
  const session = fields.map("session", SESSION_KEYS);
  const sessionClasses = session && lists.read(session, "data_classes_any", "class");
  if (sessionClasses !== undefined) found.set("session_classes", sessionClasses);
  const given = fields.get("session");
  if (given?.kind === "map" && given.entries.size === 0) {
    owner.tree.report(
      fields.where("session"),
      "session is empty",
      "give untrusted or data_classes_any, or remove the key",
    );
  }
  const condition = fields.text("condition");
  return {
    actionTypes: [...new Set(fields.words("action_types", ACTION_TYPES))],
    lists: found,
    untrusted: session?.flag("untrusted"),
    condition: condition && readCondition(owner.tree, condition, lists.values),
  };
}

/**
 * The CEL for everything but `action_types`. With `needsAll`, as for a rule that lets an action run, the action must
 * have a command (path, host) and every one must match; otherwise one match is enough.
 */
export function toCondition(when: When, needsAll: boolean, lists: Lists): string {
  const terms = when.untrusted === undefined ? [] : [`${when.untrusted ? "" : "!"}session.untrusted`];
  for (const key of Object.keys(KINDS) as ListKey[]) {
    const patterns = when.lists.get(key);
    if (patterns !== undefined) terms.push(term(key, patterns, needsAll, lists));
  }
  const own = when.condition?.text.trim();
  if (own === undefined) return terms.join(" && ") || "true";
  // A comment in the condition ends at the line break.
  return terms.length === 0 ? own : `${terms.join(" && ")} && (${own}${own.includes("//") ? "\n" : ""})`;
}

function term(key: ListKey, { own, named }: Patterns, needsAll: boolean, lists: Lists): string {
  const expressions = named.map((name) => `lists.${name}`);
  if (own.length > 0) expressions.push(lists.expression(own));
  const any = (subject: string, test: string): string => {
    const isExact = test === "glob" && named.length === 0 && !own.some((pattern) => pattern.includes("*"));
    const tests = expressions.map((list) => (isExact ? `${subject} in ${list}` : `${subject}.${test}(${list})`));
    return tests.length === 1 ? tests.join() : `(${tests.join(" || ")})`;
  };
  const over = (list: string, test: string): string =>
    needsAll ? `size(${list}) > 0 && ${list}.all(x, ${test})` : `${list}.exists(x, ${test})`;
  switch (key) {
    case "targets":
      return `(${any("tool.name", "glob")} || has(tool.server) && ${any("tool.server", "glob")})`;
    case "agents":
      return any("agent.name", "glob");
    case "teams":
      return `has(agent.team) && ${any("agent.team", "glob")}`;
    case "data_classes_any":
      return `firewall.classes.exists(x, ${any("x", "glob")})`;
    case "session_classes":
      return `session.data_classes.exists(x, ${any("x", "glob")})`;
    case "commands":
      return over("action.commands", any("x", "runs"));
    case "paths":
      return over("action.paths", any("x", "pathGlob"));
    case "hosts":
      return over("action.hosts", any("x", "hostGlob"));
    case "hosts_not":
      return over("action.hosts", `!${any("x", "hostGlob")}`);
  }
}
