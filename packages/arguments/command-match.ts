import { type Command, type Known, Unjudged } from "#core/variables";
import { type Option, ParsedCommand, type Wrapper, programName } from "./command.ts";
import { type Test, badPattern, mayOverlap, nonEmpty, starGlob } from "./glob.ts";
import { ANY_WORDS, type RuntimeWord, type Word, shapeOf, wordSet } from "./word.ts";

const AMBIGUOUS = new Unjudged("a word of a shell command may be an argument or the value of a flag");
const WRAPS = new Unjudged("the program that matches only starts another command");
const IMPOSTOR = new Unjudged("a program is run from an unusual folder, or with a changed search path");
const SKIP = "**";
/** Programs whose arguments are all alike, so that `rm -rf /` also matches `rm -rf out /`. */
const UNORDERED = wordSet("rm rmdir unlink shred cat touch mkdir chmod chown chgrp kill killall pkill dd tee");

interface WordPattern {
  text: string;
  matches: Test;
}

interface Pattern {
  program: WordPattern;
  namesFolder: boolean;
  options: { name: string; value: WordPattern | undefined }[];
  args: (WordPattern & { loose: boolean })[];
}

/**
 * A pattern is a program, flags that must all be there (in any order and spelling), and the arguments that come first.
 * `*` stands for anything inside a word, and `**` for any number of words.
 */
export function commandMatcher(patterns: readonly string[]): (command: Command) => Known<boolean> {
  const compiled = patterns.map(compile);
  const wild = compiled.filter(({ program }) => program.text.includes("*"));
  const byProgram = new Map<string, Pattern[]>();
  for (const pattern of compiled) {
    const group = byProgram.get(pattern.program.text) ?? [...wild];
    if (!pattern.program.text.includes("*")) group.push(pattern);
    byProgram.set(pattern.program.text, group);
  }
  const judge = (command: ParsedCommand, vouches: Wrapper["vouches"]): Known<boolean> => {
    const { program } = command;
    if (program instanceof Unjudged) return compiled.length > 0 && program;
    let outcome: Known<boolean> = false;
    for (const pattern of byProgram.get(program) ?? wild) {
      const result = pattern.program.matches(program) && matches(pattern, command);
      if (result !== true) outcome ||= result;
      else if (command.mayBeImpostor && !pattern.namesFolder) outcome = IMPOSTOR;
      else if (vouches === "always" || (vouches === "by arguments" && pattern.args.length > 0)) return true;
      else outcome = WRAPS;
    }
    return outcome;
  };
  return (given) => {
    const command = parsed(given);
    let outcome = judge(command, "always");
    for (const wrapper of command.wrappers) {
      if (outcome === true) break;
      outcome = judge(wrapper.command, wrapper.vouches) || outcome;
    }
    return outcome;
  };
}

function parsed(command: Command): ParsedCommand {
  if (command instanceof ParsedCommand) return command;
  const words = [...command.args, ...command.flags];
  return new ParsedCommand(
    command.program,
    words.map((word) => (word instanceof Unjudged ? ANY_WORDS : word)),
  );
}

function compile(pattern: string): Pattern {
  const quoted = /"[^"]*"|'[^']*'/g;
  const bare = nonEmpty(pattern).replace(quoted, "");
  if (/["']/.test(bare)) throw badPattern("a command pattern has an unclosed quote", "close it");
  if (/[|&;<>`]|\$\(/.test(bare)) {
    throw badPattern(
      "a command pattern names one command, with no pipe, chain or redirection",
      "list each command by itself",
    );
  }
  const words = pattern.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  const [first = "", ...rest] = words.map((word) => word.replace(quoted, (text) => text.slice(1, -1)));
  const program = programName(first);
  const command = new ParsedCommand(program, rest);
  const args = command.args.map((arg, at) => ({ ...wordPattern(arg), loose: command.loose[at] ?? false }));
  const anyWords = { ...wordPattern(SKIP), loose: false };
  return {
    program: wordPattern(program),
    namesFolder: first.includes("/"),
    options: command.options.map(({ name, value }) => ({
      name,
      value: value === undefined ? value : wordPattern(value),
    })),
    args: UNORDERED.has(program) ? args.flatMap((arg) => [anyWords, arg]) : args,
  };
}

function wordPattern(word: Word): WordPattern {
  const text = shapeOf(word);
  return { text, matches: starGlob(text) };
}

function matches(pattern: Pattern, command: ParsedCommand): Known<boolean> {
  let outcome = matchesArguments(pattern, command);
  for (const option of pattern.options) {
    if (outcome === false) break;
    const found = hasOption(option, command);
    if (found !== true) outcome = found;
  }
  return outcome;
}

function matchesWord(pattern: WordPattern, word: Word): Known<boolean> {
  if (typeof word === "string") return pattern.matches(word);
  return pattern.text === "*" || ((word.splits || mayOverlap(pattern.text, shapeOf(word))) && word);
}

function hasOption({ name, value }: Pattern["options"][number], command: ParsedCommand): Known<boolean> {
  const judge = (option: Option): Known<boolean> =>
    value === undefined || (option.value !== undefined && matchesWord(value, option.value));
  let outcome: Known<boolean> = false;
  // A pattern such as `* --force` was read without knowing the program's other spellings.
  const known = command.nameOf(name);
  for (const option of command.options) {
    const result = (option.name === name || option.name === known) && judge(option);
    if (result === true) return true;
    outcome ||= result;
  }
  return outcome || (hiddenFlag(command) ?? false);
}

/** A word that could turn out to be a flag. A command's only argument, in quotes, is taken for what it acts on. */
function hiddenFlag({ args, beforeDashes }: ParsedCommand): Unjudged | undefined {
  return args.find(
    (word, at): word is RuntimeWord =>
      at < beforeDashes && typeof word !== "string" && word.mayBeFlag && (word.splits || args.length > 1),
  );
}

/** Walks the arguments once, keeping for each count of pattern words whether it is reached surely, perhaps or not. */
function matchesArguments({ args: wanted }: Pattern, command: ParsedCommand): Known<boolean> {
  if (wanted.length === 0) return true;
  let reached: Known<boolean>[] = [true];
  let outcome: Known<boolean> = false;
  for (let at = 0; reached.length > 0; at++) {
    for (const [index, { text }] of wanted.entries())
      if (text === SKIP) raise(reached, index + 1, reached[index] ?? false);
    if (reached[wanted.length] === true) return true;
    outcome ||= reached[wanted.length] ?? false;
    const word = command.args[at];
    if (word === undefined) break;
    const loose = command.loose[at] === true && at + 1 < command.args.length;
    const next: Known<boolean>[] = [];
    for (const [index, pattern] of wanted.entries()) {
      const state = reached[index] ?? false;
      if (state === false) continue;
      if (pattern.text === SKIP) {
        raise(next, index, state);
        continue;
      }
      const same = matchesWord(pattern, word);
      const unsure = same === true && loose && !pattern.loose && !command.isWellKnown;
      raise(next, index + 1, unsure ? AMBIGUOUS : same === true ? state : same);
      if (loose) raise(next, index, AMBIGUOUS);
      if (typeof word === "string" || !word.mayBeFlag) continue;
      if (word.splits) outcome ||= word;
      raise(next, index, word);
    }
    reached = next;
  }
  return outcome;
}

function raise(states: Known<boolean>[], index: number, state: Known<boolean>): void {
  if (state !== false && states[index] !== true) states[index] = state;
}
