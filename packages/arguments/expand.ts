import { expand as expandBraces } from "brace-expansion";
import type { ParsedScript, SyntaxNode, Word as Syntax, WordPart } from "unbash";
import { ANY_WORDS, RuntimeWord, SOME_NAME, type Word, textOf } from "./word.ts";

const MOST_BRACE_WORDS = 64;
const LONGEST_BRACE_WORD = 1024;

/** What expansion needs of the shell around it. */
export interface Surroundings {
  variable(name: string): Word | undefined;
  /** Takes note of the script's commands, and gives what it prints. */
  substitute(script: ParsedScript | undefined): Word;
  /** Takes note of any commands inside the node. */
  search(node: SyntaxNode): void;
}

/** The words that the shell makes of one: quotes removed, braces expanded, known values put in and split. */
export function expandWord(word: Syntax, around: Surroundings): Word[] {
  const { parts } = word;
  if (parts === undefined) return [word.value];
  if (parts.some(({ type }) => type === "BraceExpansion")) return braceWords(parts, around);
  const fields = new Fields();
  for (const part of parts) addPart(fields, part, around, false);
  return fields.finish();
}

/** Expansion without splitting, as in an assignment or a here-document. */
export function expandText(parts: readonly WordPart[], around: Surroundings): Word {
  const fields = new Fields();
  for (const part of parts) addPart(fields, part, around, true);
  return fields.finish()[0] ?? "";
}

function braceWords(parts: readonly WordPart[], around: Surroundings): Word[] {
  const whole = expandText(parts, around);
  const text = textOf(whole);
  if (text.length > LONGEST_BRACE_WORD || /["'\\]/.test(text)) return [ANY_WORDS];
  const words = expandBraces(text, { max: MOST_BRACE_WORDS + 1 });
  if (words.length > MOST_BRACE_WORDS) return [/^\{\d+\.\.\d+\}$/.test(text) ? SOME_NAME : ANY_WORDS];
  return words.map((one) => (one.includes("$") || one.includes("`") ? new RuntimeWord(one, true, true) : one));
}

function addPart(fields: Fields, part: WordPart, around: Surroundings, quoted: boolean): void {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return fields.add(part.value, true);
    case "DoubleQuoted":
    case "LocaleString":
      fields.add("", true);
      for (const child of part.parts) addPart(fields, child, around, true);
      return;
    case "SimpleExpansion":
      return addVariable(fields, part.text.slice(1), around, quoted);
    case "CommandExpansion":
      return fields.add(around.substitute(part.script), quoted);
    case "ParameterExpansion":
      if (part.text === `\${${part.parameter}}`) return addVariable(fields, part.parameter, around, quoted);
      around.search(part);
      if (part.prefix === "#") return fields.add(SOME_NAME, true);
      return fields.add(unknownVariable(part.parameter), quoted && !part.text.includes("@"));
    case "ArithmeticExpansion":
      around.search(part);
      return fields.add(SOME_NAME, true);
    case "ProcessSubstitution":
      around.search(part);
      return fields.add("/dev/fd/63", true);
    case "ExtendedGlob":
      around.search(part);
      return fields.add("*", true);
    case "Glob":
    case "BraceExpansion":
      around.search(part);
      return fields.add(part.text, true);
  }
}

function addVariable(fields: Fields, name: string, around: Surroundings, quoted: boolean): void {
  // Any process id is judged as the real one would be.
  if (name === "$") return fields.add("1000", true);
  fields.add(around.variable(name) ?? unknownVariable(name), quoted && name !== "@");
}

function unknownVariable(name: string): RuntimeWord {
  const isName = /^([!?#]|USER|UID|RANDOM|TMPDIR|PWD|OLDPWD)$/.test(name);
  return new RuntimeWord(`\${${/^\w+$/.test(name) ? name : "_"}}`, false, !isName);
}

/** Gathers the parts of a word into the words that result. */
class Fields {
  readonly #done: Word[] = [];
  #text: string | undefined;
  #known = true;
  #splits = false;
  #mayBeFlag = false;

  add(value: Word, quoted: boolean): void {
    if (typeof value !== "string") {
      const splits = !quoted && value.mayBeFlag;
      this.#mayBeFlag ||= splits || (value.mayBeFlag && /^(-|$)/.test(this.#text ?? ""));
      this.#splits ||= splits;
      this.#known = false;
      this.#text = (this.#text ?? "") + value.text;
      return;
    }
    for (const [index, piece] of (quoted ? [value] : value.split(/\s+/)).entries()) {
      if (index > 0) this.finish();
      if (quoted || piece !== "") this.#text = (this.#text ?? "") + piece;
    }
  }

  finish(): Word[] {
    if (this.#text !== undefined) {
      this.#done.push(this.#known ? this.#text : new RuntimeWord(this.#text, this.#splits, this.#mayBeFlag));
    }
    this.#text = undefined;
    this.#known = true;
    this.#splits = this.#mayBeFlag = false;
    return this.#done;
  }
}
