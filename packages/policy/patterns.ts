import { commandMatcher, hostMatcher, nameMatcher, pathMatcher } from "#arguments/match";
import { InterlockError } from "#core/errors";
import { suggest } from "#core/suggest";
import { DATA_CLASSES } from "#detectors/classes";
import { Fields, hintFor } from "./fields.ts";
import { type Item, type Text, type YamlTree, quote } from "./yaml-tree.ts";

export type PatternKind = "name" | "class" | "command" | "path" | "host";

/** What one key of a `when` lists. */
export interface Patterns {
  own: string[];
  /** The named lists that it refers to. */
  named: string[];
}

const MATCHERS = {
  name: nameMatcher,
  class: nameMatcher,
  command: commandMatcher,
  path: pathMatcher,
  host: hostMatcher,
};
/** Ten keys of this size still leave a condition most of its limit. */
const LONGEST_INLINE_LIST = 400;

/** A policy's named lists, and the long lists of its rules, which conditions read by name too. */
export class Lists {
  readonly values: Record<string, string[]> = {};
  readonly #tree: YamlTree;
  readonly #named = new Map<string, Text[]>();
  readonly #checked = new Set<string>();
  #generated = 0;

  constructor(tree: YamlTree, item: Item | undefined) {
    this.#tree = tree;
    if (item === undefined) return;
    if (item.kind !== "map") {
      tree.report(item.at, "lists must be a map from names to lists", "write approved: [example.com] below it");
      return;
    }
    for (const [name, entry] of item.entries) {
      if (!/^[a-z]\w*$/i.test(name)) {
        tree.report(
          entry.at,
          `a list cannot be named ${quote(name)}`,
          "start with a letter, and use letters, digits and _",
        );
        continue;
      }
      const fields = new Fields(tree, { ...item, entries: new Map([[name, entry]]) }, "lists", [name]);
      const texts = fields.texts(name, true) ?? [];
      this.#named.set(name, texts);
      this.values[name] = texts.map(({ text }) => text.trim());
    }
  }

  read<Key extends string>(fields: Fields<Key>, key: Key, kind: PatternKind): Patterns | undefined {
    const texts = fields.texts(key);
    if (texts === undefined) return undefined;
    const patterns: Patterns = { own: [], named: [] };
    for (const text of texts) {
      const name = /^lists\.(\w+)$/.exec(text.text)?.[1] ?? "";
      const list = this.#named.get(name);
      if (list !== undefined) {
        if (!this.#checked.has(`${kind} ${name}`)) for (const entry of list) this.#check(entry, kind);
        this.#checked.add(`${kind} ${name}`);
        patterns.named.push(name);
      } else if (name !== "" && !(kind === "name" && text.style === "quoted")) {
        const hint =
          suggest(name, [...this.#named.keys()]) ?? "define it under lists, or quote it if it is a tool's name";
        this.#tree.report(text.at, `there is no list ${quote(name)}`, hint);
      } else {
        this.#check(text, kind);
        patterns.own.push(text.text.trim());
      }
    }
    return patterns;
  }

  all({ own, named }: Patterns): string[] {
    return own.concat(...named.map((name) => this.values[name] ?? []));
  }

  /** A CEL expression for the list. */
  expression(patterns: string[]): string {
    const literal = JSON.stringify(patterns);
    if (literal.length <= LONGEST_INLINE_LIST && /^[ -~]*$/.test(literal)) return literal;
    const name = `_${++this.#generated}`;
    this.values[name] = patterns;
    return `lists.${name}`;
  }

  #check({ text, at, style }: Text, kind: PatternKind): void {
    const mistake = mistakeIn(text.trim(), kind, style === "plain");
    if (mistake !== undefined) this.#tree.report(at, ...mistake);
  }
}

/** Why the pattern could never match what its author has in mind, and what to do. */
function mistakeIn(pattern: string, kind: PatternKind, isPlain: boolean): [string, string | undefined] | undefined {
  if (/^[“”„‘’]/.test(pattern)) return ["these are typographic quotes", 'use straight quotes: "'];
  if (/\p{Cf}|\u00A0/u.test(pattern)) return [`${quote(pattern)} holds an invisible character`, "type it again"];
  if (isPlain && /, | - |^-\S/.test(pattern) && !(kind === "command" && pattern.includes(" - "))) {
    return [`${quote(pattern)} is read as one pattern`, "write a list as [a, b], or quote it if it is one"];
  }
  if (kind === "class" && !DATA_CLASSES.some(nameMatcher([pattern]))) {
    const isFamily = pattern === "pii" || pattern === "secret" || pattern === "secrets";
    const hint = isFamily
      ? `did you mean "${pattern.replace(/s$/, "")}.*"?`
      : hintFor(pattern, ["pii.*", "secret.*", ...DATA_CLASSES]);
    return [`there is no data class ${quote(pattern)}`, hint];
  }
  try {
    MATCHERS[kind]([pattern]);
    return undefined;
  } catch (error) {
    if (!(error instanceof InterlockError)) throw error;
    return [error.problems[0]?.message ?? error.message, error.problems[0]?.hint];
  }
}
