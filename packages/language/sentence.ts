import { InterlockError, tooLarge } from "#core/errors";
import type { Verdict } from "#core/vocabulary";
import { quote } from "./english.ts";
import { Names, type Tool, type Vocabulary } from "./vocabulary.ts";

/** A rule is one sentence. */
const MAX_LENGTH = 1000;
const MAX_NAME_LENGTH = 100;

/** The longest name, in words, that is looked for. */
const MAX_WORDS = 5;

/** Understood until some agent has an environment. */
const USUAL_ENVIRONMENTS = ["production", "staging", "development"];

const EXAMPLE = "refunds above 500 need approval";

/** CEL for a clause, and for its opposite. The opposite also holds when a field that the clause reads is absent. */
export interface Test {
  yes: string;
  no: string;
}

/** What the rest of the sentence says about the action that a clause describes. */
export interface Scope {
  /** The tools that it names; every known tool if it names none. */
  tools: readonly Tool[];
  named: boolean;
  /** The zone as a CEL argument, or nothing for UTC. */
  zone: string;
}

export type Range = readonly [low: number, high: number];

export interface Clause {
  type: "clause";
  /** Clauses of one kind say the same thing about different values. */
  kind: string;
  /** Set where a list of alternatives joins into one clause: "refunds and transfers". */
  values?: string[];
  test: (scope: Scope, values: string[]) => Test;
  negated?: boolean;
  /** The numbers that it takes in, if it is a comparison. */
  range?: Range;
}

export type Meaning =
  | Clause
  /** A `tail` only completes or qualifies a verdict that was already said: "hold … for approval". */
  | { type: "verdict"; verdict: Verdict; tail?: "agrees" | "overrides" }
  | { type: "zone"; zone: string }
  | { type: "and" | "or" | "comma" | "not" | "if" | "unless" | "except" | "anything" | "filler" };

export type Part = Meaning & { text: string };

/** One way to read the words from some place up to `end`. Of equally long readings the highest `rank` is taken. */
export interface Reading {
  end: number;
  meaning: Meaning | (() => never);
  rank?: number;
}

export type Reader = (sentence: Sentence, at: number) => Reading[];

export function notUnderstood(part: string, why: string, example: string = EXAMPLE): InterlockError {
  const problem = { message: `${quote(part)} ${why}`, hint: `for example: ${example}` };
  return new InterlockError("not_understood", `${problem.message}; ${problem.hint}`, { problems: [problem] });
}

/** The sentence as typed, on one line and with plain quotes. */
export function tidy(text: string): string {
  if (text.length > MAX_LENGTH) throw tooLarge("The sentence", text.length, MAX_LENGTH, "characters");
  const plain = text
    .normalize()
    .replaceAll(/[“”„«»]/g, '"')
    .replaceAll(/[‘’]/g, "'");
  return plain
    .replaceAll(/("[^"\n]*")|[\s\uFEFF]+/g, (_, quoted?: string) => quoted ?? " ")
    .replace(/^([^"'`]*?(?::\d\d|\d ?[ap]m))-(?=\d)/i, "$1–")
    .trim()
    .replace(/ ?[.!]$/, "");
}

export function ruleName(sentence: string): string {
  const [first = "", ...rest] = Array.from(sentence);
  const name = [/^\p{L}+(?: |$)/u.test(sentence) ? first.toUpperCase() : first, ...rest];
  return name.length > MAX_NAME_LENGTH ? `${name.slice(0, MAX_NAME_LENGTH - 1).join("")}…` : name.join("");
}

/** A value in quotes, which are taken off with `unquote`. */
export const QUOTED = "\"[^\"]+\"|'[^']+'|`[^`]+`";

export function unquote(text: string): string {
  return /^["'`]/.test(text) ? text.slice(1, -1) : text;
}

const WORD_END = String.raw`(?:(?<![\p{L}\p{N}])|(?![\p{L}\p{N}_*]|[-.:/'][\p{L}\p{N}*]))`;
const patterns = new Map<string, RegExp>();

export interface Match {
  end: number;
  groups: Record<string, string | undefined>;
}

/** A sentence, and the names that it may use. */
export class Sentence {
  readonly text: string;
  readonly vocabulary: Vocabulary;
  readonly tools: Names;
  readonly fields: Names;
  readonly teams: Names;
  readonly environments: Names;

  constructor(text: string, vocabulary: Vocabulary) {
    this.text = text;
    this.vocabulary = vocabulary;
    this.tools = new Names(vocabulary.tools.map(({ name }) => name));
    this.fields = new Names(vocabulary.tools.flatMap(({ fields }) => Object.keys(fields)));
    this.teams = new Names(vocabulary.teams);
    this.environments = new Names(vocabulary.environments.length > 0 ? vocabulary.environments : USUAL_ENVIRONMENTS);
  }

  /** Matches one of the grammar's own patterns here, in any case, up to the end of a word. */
  match(pattern: string, at: number): Match | undefined {
    const regex = patterns.get(pattern) ?? new RegExp(`(?:${pattern})${WORD_END}`, "iuy");
    patterns.set(pattern, regex);
    regex.lastIndex = at;
    const match = regex.exec(this.text);
    return match === null ? undefined : { end: regex.lastIndex, groups: match.groups ?? {} };
  }

  /** The first word from here, the first two, and so on. */
  words(at: number): { phrase: string; end: number }[] {
    const runs = [];
    for (let end = at; runs.length < MAX_WORDS;) {
      const next = this.match(String.raw` ?[\p{L}\p{N}_*/](?:[\p{L}\p{N}_*./:\-]*[\p{L}\p{N}_*])?`, end);
      if (next === undefined) break;
      end = next.end;
      runs.push({ phrase: this.text.slice(at, end).trim(), end });
    }
    return runs;
  }
}

/** A reader of one pattern. */
export function phrase(pattern: string, meaning: (groups: Match["groups"]) => Meaning, rank: number = 0): Reader {
  return (sentence, at) => {
    const match = sentence.match(pattern, at);
    return match === undefined ? [] : [{ end: match.end, meaning: meaning(match.groups), rank }];
  };
}

/** A test, given the optional field that it reads if there is one. */
export function test(yes: string, optional?: string, opposite: string = `!(${yes})`): Test {
  return { yes, no: optional === undefined ? opposite : `!has(${optional}) || ${opposite}` };
}

export function opposite({ yes, no }: Test): Test {
  return { yes: no, no: yes };
}

export function all(tests: readonly Test[]): Test {
  const needed = tests.filter(({ yes }) => yes !== "true");
  if (needed.length < 2) return needed[0] ?? { yes: "true", no: "false" };
  return { yes: needed.map(({ yes }) => `(${yes})`).join(" && "), no: needed.map(({ no }) => `(${no})`).join(" || ") };
}

export function any(tests: readonly Test[]): Test {
  return opposite(all(tests.map(opposite)));
}

/** That a field equals one of these CEL literals. */
export function oneOf(field: string, literals: readonly string[], optional: boolean = false): Test {
  const [only, ...others] = new Set(literals);
  const guard = optional ? field : undefined;
  if (others.length === 0) return test(`${field} == ${only}`, guard, `${field} != ${only}`);
  return test(`${field} in [${[only, ...others].join(", ")}]`, guard);
}
