import { nameMatcher } from "#arguments/match";
import {
  all,
  any,
  type Clause,
  notUnderstood,
  opposite,
  type Part,
  type Range,
  type Scope,
  type Test,
} from "./sentence.ts";
import type { Tool } from "./vocabulary.ts";

type Joint = "and" | "or" | "comma" | "none";

/** A clause, and the word that joins it to the one before. */
type Term = Clause & { text: string; joint: Joint };

/** What stands between two of: the verdict, "if", "unless" and "except". All of a sentence's segments must hold. */
interface Segment {
  opener: "main" | "if" | "unless" | "except";
  terms: Term[];
}

const ANYTHING: Clause = { type: "clause", kind: "anything", test: () => all([]) };

/** An action has one of each, so "refunds and transfers" can only mean either. */
const LISTABLE = new Set(["tool", "server", "kind", "team", "environment", "name", "risk", "days", "findings"]);

function isSubject({ kind, negated }: Clause): boolean {
  return !negated && (kind === "tool" || kind === "counted tool" || kind === "anything");
}

function segmentsOf(parts: readonly Part[]): Segment[] {
  const segments: Segment[] = [];
  let current: Segment = { opener: "main", terms: [] };
  let joint: Joint = "none";
  let not: Part | undefined;
  let verdictSaid = false;
  const open = (opener: Segment["opener"]): void => {
    const loose = not?.text ?? (joint === "and" || joint === "or" ? joint : undefined);
    if (loose !== undefined) throw notUnderstood(loose, "is not followed by a condition; a rule has one verdict");
    if (current.terms.length > 0) segments.push(current);
    else if (current.opener !== "main") throw notUnderstood(current.opener, "is not followed by a condition");
    current = { opener, terms: [] };
    joint = "none";
  };
  for (const part of parts) {
    if (part.type === "verdict") {
      if (not !== undefined)
        throw notUnderstood(`${not.text} ${part.text}`, "says what does not happen; say what does");
      open("main");
      verdictSaid = true;
    } else if (part.type === "if" || part.type === "unless" || part.type === "except") {
      if (current.opener === "unless" && joint !== "comma")
        throw notUnderstood(
          part.text,
          "may or may not belong to the unless before it",
          "block refunds if the amount is above 500, unless the team is finance",
        );
      open(part.type);
    } else if (part.type === "and" || part.type === "or" || part.type === "comma") {
      if (current.terms.length > 0) joint = part.type === "comma" && joint !== "none" ? joint : part.type;
      else if (part.type !== "comma")
        throw notUnderstood(part.text, "does not follow a condition; a rule has one verdict");
    } else if (part.type === "not") {
      if (not !== undefined) throw notUnderstood(`${not.text} ${part.text}`, "is a double negative");
      not = part;
    } else if (part.type === "clause" || part.type === "anything") {
      // In "unless …, refunds need approval" the comma ends the exception.
      if (joint === "comma" && !verdictSaid && current.opener !== "main" && (part.type !== "clause" || isSubject(part)))
        open("main");
      const startsGroup = current.opener === "main" && !not && (joint === "and" || joint === "or");
      if (part.type === "anything" && !startsGroup) continue;
      const clause = part.type === "clause" ? part : ANYTHING;
      append(current.terms, { ...clause, text: part.text, joint, negated: Boolean(clause.negated) !== Boolean(not) });
      joint = "none";
      not = undefined;
    }
  }
  open("main");
  return segments;
}

/** Joins "finance, sales or support" into one clause. A "not" before the first covers them all. */
function append(terms: Term[], term: Term): void {
  const last = terms.at(-1);
  if (last?.kind !== term.kind || !LISTABLE.has(term.kind)) terms.push(term);
  else if (term.joint === "none" && term.kind === "tool" && String(last.values) === String(term.values)) return;
  else if (term.joint === "none" && !term.negated)
    throw notUnderstood(`${last.text} … ${term.text}`, 'needs an "or" or an "and"');
  else if (term.negated) terms.push(term);
  else terms[terms.length - 1] = { ...last, values: [...(last.values ?? []), ...(term.values ?? [])] };
}

/** "Refunds above 500 and transfers above 900" describes two kinds of action. */
function groupsOf({ terms }: Segment): Term[][] {
  const groups: Term[][] = [];
  for (const term of terms) {
    const group = groups.at(-1);
    const starts = isSubject(term) && term.joint !== "none" && (term.kind === "anything" || group?.some(isSubject));
    if (group === undefined || starts) groups.push([{ ...term, joint: "none" }]);
    else group.push(term);
  }
  const last = groups.at(-1) ?? [];
  const kinds = (group: readonly Term[]): string =>
    String(
      group
        .filter(isContext)
        .map(({ kind }) => kind)
        .sort(),
    );
  const shared = [...(groups[0] ?? []), ...(last[0]?.kind === "anything" ? [] : last)].find(isContext);
  if (
    shared !== undefined &&
    groups.some((group) => group[0]?.kind !== "anything" && kinds(group) !== kinds(groups[0] ?? []))
  ) {
    throw notUnderstood(
      shared.text,
      "could be about one of these tools or all",
      "block refunds above 500 and transfers above 900 when in production",
    );
  }
  return groups;
}

/** Whether a clause is about the circumstances, and not one tool's parameters. */
function isContext(term: Term): boolean {
  return !isSubject(term) && !/^(?:field |text|total|count)/.test(term.kind);
}

function scopeOf(terms: readonly Term[], outer: Scope): Scope {
  const values = (...kinds: string[]): string[] =>
    terms.flatMap((term) => (kinds.includes(term.kind) && !term.negated ? (term.values ?? []) : []));
  const [names, servers] = [values("tool", "counted tool"), values("server")];
  const isNamed = names.length > 0 ? nameMatcher(names) : () => true;
  const tools = outer.tools.filter(
    ({ name, server }) => isNamed(name) && (servers.length === 0 || servers.includes(server ?? "")),
  );
  return { ...outer, tools, named: outer.named || names.length > 0 };
}

function groupTest(terms: readonly Term[], opener: Segment["opener"], outer: Scope): Test {
  const scope = scopeOf(terms, outer);
  const testOf = (term: Term): Test => {
    const positive = term.test(scope, term.values ?? []);
    return term.negated ? opposite(positive) : positive;
  };
  // Each run is one clause, or several joined by "or".
  const runs: Term[][] = [];
  for (const [index, term] of terms.entries()) {
    const before = terms[index - 1];
    if (before !== undefined && couldMeanEither(before, term, opener)) {
      throw notUnderstood(
        `${before.text} … ${term.text}`,
        "could mean both at once or either",
        "block refunds when it is Sunday or the agent is high risk",
      );
    }
    if (term.joint === "or") runs.at(-1)?.push(term);
    else runs.push([term]);
  }
  const others = runs.filter((run) => run.length > 1 || !run.every(isSubject));
  const unclear = runs.find((run) => {
    const mixed = run.some(({ kind }) => kind !== run[0]?.kind);
    return (
      (mixed && (others.length > 1 || (runs.length > 1 && run.some(isSubject)))) ||
      (run.length > 1 && run[0]?.negated && !run[1]?.negated)
    );
  });
  if (unclear !== undefined) {
    throw notUnderstood(
      unclear.map(({ text }) => text).join(" or "),
      "could be grouped in more than one way",
      "block refunds in production when the amount is above 500 or the agent is high risk",
    );
  }
  return all([...runs.filter((run) => !others.includes(run)), ...others].map((run) => any(run.map(testOf))));
}

/** In "block refunds and secrets" or "except on Sundays and in staging", "and" lists cases. */
function couldMeanEither(before: Term, term: Term, opener: Segment["opener"]): boolean {
  if (term.joint !== "or" && !term.negated && !before.negated && before.kind === term.kind) {
    // "Above 500 and below 100" holds for no amount.
    if (term.kind === "hours" || (before.range && term.range && !overlap(before.range, term.range))) return true;
  }
  if (opener === "except")
    return term.joint !== "or" && !(isSubject(before) && !isContext(term) && term.joint === "none");
  if (term.joint !== "and" || term.negated) return false;
  const kinds = [before.kind, term.kind];
  if (kinds.includes("days") && kinds.includes("hours")) return opener === "main";
  return (
    opener === "main" &&
    (isSubject(before) || isSubject(term) || kinds.every((kind) => /findings|injection|command|path/.test(kind)))
  );
}

function overlap([low, high]: Range, [otherLow, otherHigh]: Range): boolean {
  return low <= otherHigh && otherLow <= high;
}

/** The condition that a sentence's clauses make together. */
export function assemble(parts: readonly Part[], tools: readonly Tool[], zone: string): Test {
  const segments = segmentsOf(parts);
  const positive = segments.filter(({ opener }) => opener === "main" || opener === "if");
  const [subjects, second] = positive.map(({ terms }) => terms.filter(isSubject)).filter((terms) => terms.length > 0);
  if (second?.[0] !== undefined)
    throw notUnderstood(second[0].text, "is a second tool, apart from the first", "block refunds and transfers");
  const everything: Scope = { tools, named: false, zone };
  const servers = positive.flatMap(({ terms }) => terms.filter(({ kind }) => kind === "server"));
  const named = subjects?.some(({ kind }) => kind === "anything")
    ? everything
    : scopeOf([...(subjects ?? []), ...servers], everything);
  const tests = segments.map((segment) => {
    const { opener, terms } = segment;
    const scope = terms.some(isSubject) ? everything : named;
    const test = any(groupsOf(segment).map((group) => groupTest(group, opener, scope)));
    return {
      test: positive.includes(segment) ? test : opposite(test),
      leads: positive.includes(segment) && terms.some(isSubject),
    };
  });
  return all(tests.sort((a, b) => Number(b.leads) - Number(a.leads)).map(({ test }) => test));
}
