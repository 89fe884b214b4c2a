import { Checker, type Lists } from "#cel/check";
import { guard } from "#cel/guards";
import { parseCondition } from "#cel/parse";
import { print } from "#cel/print";
import { children, type Node, type NodeOf, qualifiedName } from "#cel/tree";
import { numeric } from "#cel/values";
import { DAYS, series } from "./english.ts";
import { alternatives, LIST_NOUNS, noun as nounOf, zoneOf } from "./nouns.ts";

/** Said when it holds, and when it does not. */
type Wording = readonly [yes: string, no: string];

const FLAGS = new Map(
  Object.entries<Wording>({
    "action.outbound": ["the action is outbound", "the action is not outbound"],
    "action.sends_data": ["the action sends data out", "the action sends no data out"],
    "action.lookup": ["the action is a look-up", "the action is not a look-up"],
    "session.untrusted": ["the session has seen untrusted content", "the session has seen no untrusted content"],
  }),
);

const VERBS = new Map(
  Object.entries<Wording>({
    "_==_": ["is", "is not"],
    "_!=_": ["is not", "is"],
    "_>_": ["is more than", "is at most"],
    "_>=_": ["is at least", "is less than"],
    "_<_": ["is less than", "is at least"],
    "_<=_": ["is at most", "is more than"],
    contains: ["contains", "does not contain"],
    startsWith: ["starts with", "does not start with"],
    endsWith: ["ends with", "does not end with"],
    matches: ["has a match for the regular expression", "has no match for the regular expression"],
    glob: ["matches", "does not match"],
    pathGlob: ["matches", "does not match"],
    hostGlob: ["matches", "does not match"],
    runs: ["runs", "does not run"],
  }),
);

const TIME_VERBS = new Map(
  Object.entries({
    "is more than": "is after",
    "is at least": "is not before",
    "is less than": "is before",
    "is at most": "is not after",
  }),
);

/** What a condition does, in English, from its syntax tree alone. It runs in a browser too. */
export function readback(source: string, lists: Lists = {}): string {
  const tree = parseCondition(source);
  new Checker(lists, () => {}).check(tree);
  if (tree.kind === "literal") return tree.value === true ? "Applies to every action." : "Applies to no action.";
  const missing = guard(tree).fields.map(noun);
  const gap = missing.length === 0 ? "" : ` If ${series(missing, "or")} is missing, that test does not apply.`;
  return `Applies when ${clause(tree)}.${gap}`;
}

function noun(node: Node): string {
  return nounOf(node, clause);
}

function isCall(node: Node | undefined, name: string): node is NodeOf<"call"> {
  return node?.kind === "call" && node.name === name;
}

/** Takes off any `!`, and turns `holds` round for each. */
function unwrap(test: Node, holds: boolean): [Node, boolean] {
  const inner = isCall(test, "!_") ? test.args[0] : undefined;
  return inner === undefined ? [test, holds] : unwrap(inner, !holds);
}

/** Says that a test holds, or that it does not. */
function clause(wrapped: Node, wanted: boolean = true): string {
  const [test, holds] = unwrap(wrapped, wanted);
  const choose = ([yes, no]: Wording): string => (holds ? yes : no);
  switch (test.kind) {
    case "and":
    case "or":
      return test.items.map((item) => part(item, holds)).join((test.kind === "and") === holds ? " and " : " or ");
    case "has":
      return `${noun({ ...test, kind: "field", type: "dyn" })} is ${choose(["present", "missing"])}`;
    case "literal":
      return (test.value === true) === holds ? "anything happens" : "nothing can match";
    case "macro":
      return quantified(test, holds);
    case "call": {
      const said = counted(test, holds) ?? clock(test, holds) ?? relation(test, holds);
      if (said !== undefined) return said;
    }
  }
  const flag = FLAGS.get(qualifiedName(test) ?? "");
  return flag ? choose(flag) : `${noun({ ...test, type: "dyn" })} is ${choose(["true", "false"])}`;
}

/** A clause among others: in brackets if it has parts of its own. */
function part(wrapped: Node, wanted: boolean): string {
  const [test, holds] = unwrap(wrapped, wanted);
  const text = clause(test, holds);
  return test.kind === "and" || test.kind === "or" || text.startsWith("for ") ? `(${text})` : text;
}

function relation(test: NodeOf<"call">, holds: boolean, subject?: string): string | undefined {
  const [left, right] = test.args;
  if (left === undefined || right === undefined) return undefined;
  const options = alternatives(right, clause);
  if (test.name === "@in") {
    if (!holds && right.kind === "list" && right.items.length > 1) {
      return `${subject ?? noun(left)} is neither ${alternatives(right, clause, "nor")}`;
    }
    const object = options ?? `${LIST_NOUNS.has(qualifiedName(right) ?? "") ? "among" : "in"} ${noun(right)}`;
    return `${subject ?? noun(left)} ${holds ? "is" : "is not"} ${object}`;
  }
  const verb = VERBS.get(test.name)?.[holds ? 0 : 1];
  if (verb === undefined) return undefined;
  const isTime = left.type === "timestamp" || right.type === "timestamp";
  const isMoney = qualifiedName(left)?.startsWith("cost.") && numeric(right.value) !== undefined;
  const object =
    (test.method ? options : undefined) ?? (isMoney ? `$${noun(right).replace(/\.\d$/, "$&0")}` : noun(right));
  return `${subject ?? noun(left)} ${(isTime ? TIME_VERBS.get(verb) : undefined) ?? verb} ${object}`;
}

/** A comparison of a whole number with a constant, as the least value that passes or the least that fails. */
function threshold(
  { name, args: [, limit] }: NodeOf<"call">,
  holds: boolean,
): { from: number; above: boolean } | undefined {
  if (typeof limit?.value !== "bigint" || !/^_[<>]=?_$/.test(name)) return undefined;
  return {
    from: Number(limit.value) + (name === "_>_" || name === "_<=_" ? 1 : 0),
    above: name.includes(">") === holds,
  };
}

/** "there is at least one secret in the action". */
function counted(test: NodeOf<"call">, holds: boolean): string | undefined {
  const [size] = test.args;
  const one = isCall(size, "size") && size.args[0] ? LIST_NOUNS.get(qualifiedName(size.args[0]) ?? "")?.[0] : undefined;
  const limit = threshold(test, holds);
  return one !== undefined && limit?.from === 1 ? `there is ${limit.above ? "at least one" : "no"} ${one}` : undefined;
}

/** "it is 22:00 or later in Europe/Paris", "it is Saturday or Sunday in UTC". */
function clock(test: NodeOf<"call">, holds: boolean): string | undefined {
  const [time, other] = test.args;
  if (time?.kind !== "call" || other === undefined) return undefined;
  const text = print(time);
  if (text.startsWith("now.getDayOfWeek(") && time.name === "getDayOfWeek" && /^(?:_==_|_!=_|@in)$/.test(test.name)) {
    const days = (other.kind === "list" ? other.items : [other]).map(({ value }) => DAYS[Number(numeric(value))]);
    if (days.length === 0 || !days.every((day) => day !== undefined)) return undefined;
    return `it is ${holds === (test.name === "_!=_") ? "not " : ""}${series(days, "or")} ${zoneOf(time, clause)}`;
  }
  const inMinutes = /^now\.getHours(\((?:"[^"]*")?\)) \* 60 \+ now\.getMinutes\1$/.test(text);
  const method = inMinutes ? time.args[1] : /^now\.getHours\((?:"[^"]*")?\)$/.test(text) ? time : undefined;
  const limit = threshold(test, holds);
  if (method?.kind !== "call" || limit === undefined) return undefined;
  const minutes = limit.from * (inMinutes ? 1 : 60);
  if (minutes < 0 || minutes >= 24 * 60) return undefined;
  const shown = new Date(minutes * 60_000).toISOString().slice(11, 16);
  return `it is ${limit.above ? `${shown} or later` : `before ${shown}`} ${zoneOf(method, clause)}`;
}

function quantified({ name, range, variable, body }: NodeOf<"macro">, holds: boolean): string {
  const isMap = typeof range.type !== "string" && range.type.kind === "map";
  const element = LIST_NOUNS.get(qualifiedName(range) ?? "")?.[0] ?? `${isMap ? "key" : "entry"} in ${noun(range)}`;
  if (name !== "exists" && name !== "all") {
    return `for ${holds ? "exactly one" : "no or more than one"} ${element}, called ${variable}, ${part(body, true)}`;
  }
  // "Not all" is "at least one not", and "not any" is "all not".
  const some = (name === "exists") === holds;
  const [test, bodyHolds] = unwrap(body, holds);
  const [subject, ...rest] = test.kind === "call" ? test.args : [];
  const isSimple =
    subject?.kind === "local" && subject.name === variable && rest.every((arg) => !mentions(arg, variable));
  if (test.kind === "call" && isSimple && (some || test.name !== "_!=_")) {
    const quantifier = some ? "at least one" : bodyHolds ? "every" : "no";
    const said = relation(
      test,
      bodyHolds || !some,
      `${quantifier} ${element}${quantifier === "every" ? ", if there is any," : ""}`,
    );
    if (said !== undefined) return said;
  }
  return `for ${some ? "at least one" : "every"} ${element}, called ${variable}, ${part(body, holds)}`;
}

function mentions(tree: Node, variable: string): boolean {
  return tree.kind === "local" ? tree.name === variable : children(tree).some((child) => mentions(child, variable));
}
