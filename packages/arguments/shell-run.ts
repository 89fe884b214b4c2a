import { type Known, Unjudged } from "#core/variables";
import { ParsedCommand, type Wrapper, programName } from "./command.ts";
import { LONGEST_PATH, resolvePath } from "./location.ts";
import { outputOf } from "./output.ts";
import type { Scope } from "./scope.ts";
import { ANY_WORDS, BUILT_AT_RUN_TIME, RuntimeWord, type Word, textOf } from "./word.ts";
import { innerOf, isAssignment } from "./wrappers.ts";

/** Wrappers and scripts inside one another. */
export const DEEPEST = 24;
export const TOO_DEEP = new Unjudged(`a shell command has more than ${DEEPEST} wrappers or scripts inside one another`);
/** Variables that change which code a program's name stands for. */
const REDIRECTING = /^(PATH|LD_PRELOAD|LD_LIBRARY_PATH|DYLD_\w+|BASH_ENV)=/;
const SOME_FOLDER = new RuntimeWord("${OLDPWD}", false, false);

/** One program that runs, with only its own words. */
export interface Step {
  command: ParsedCommand;
  folders: readonly Word[];
  /** What it is given on standard input. */
  input: Word | undefined;
}

export interface Redirection {
  target: Word;
  folders: readonly Word[];
  writes: boolean;
}

/** Everything that a shell line would do. */
export interface Shell {
  commands: Known<ParsedCommand>[];
  steps: Step[];
  redirections: Redirection[];
  /** Why some of it is not known, if so. */
  doubt: Unjudged | undefined;
}

/** Where a command stands. */
export interface Setting {
  scope: Scope;
  input: Word | undefined;
  wrappers: readonly Wrapper[];
  depth: number;
}

export interface Outcome {
  /** The shell's state if the command succeeds. */
  scope: Scope;
  output: Word;
}

export type RunScript = (script: string, setting: Setting) => Scope;

export function doubt(shell: Shell, cause: Unjudged): void {
  if (shell.doubt !== cause) shell.commands.push(cause);
  shell.doubt = cause;
}

/** Takes note of one simple command, given as its expanded words, and of all that it runs in its turn. */
export function runWords(shell: Shell, all: readonly Word[], setting: Setting, runScript: RunScript): Outcome {
  const { scope, input, wrappers, depth } = setting;
  const start = all.findIndex((word) => !isAssignment(word));
  const first = all[start];
  if (first === undefined) return { scope, output: "" };
  if (depth > DEEPEST) {
    doubt(shell, TOO_DEEP);
    return { scope, output: ANY_WORDS };
  }
  const program = programOf(first);
  const words = all.slice(start + 1);
  const command = new ParsedCommand(program, words);
  command.wrappers = wrappers;
  command.mayBeImpostor = isOutsideBin(first) || (start > 0 && all.slice(0, start).some(isRedirecting));
  if (program instanceof Unjudged) shell.doubt = program;
  if (textOf(first).includes("/")) shell.redirections.push(...programFile(first, scope));

  for (const word of all.slice(0, start)) {
    const path = /^\w+=((?:\.\.?|~)?\/[^:]*)$/.exec(textOf(word))?.[1];
    if (path !== undefined && typeof word === "string")
      shell.redirections.push({ target: path, folders: scope.folders, writes: false });
  }

  const inner = typeof program === "string" ? innerOf(program, words, command.args) : undefined;
  const scripts = inner?.runsInput === true && input !== undefined ? [input] : (inner?.scripts ?? []);
  if (inner === undefined || inner.commands.length + scripts.length === 0) {
    shell.commands.push(command);
    shell.steps.push({ command, folders: scope.folders, input });
    return { scope: movedBy(command, words, scope), output: outputOf(command, words, input) };
  }

  if (inner.listed || command.mayBeImpostor || inner.own.some(isRedirecting)) shell.commands.push(command);
  shell.steps.push({ command: new ParsedCommand(program, inner.own), folders: scope.folders, input });
  const inside = { scope: inner.folder === undefined ? scope : moved(scope, inner.folder), input, depth: depth + 1 };
  let after = scope;
  for (const wrapped of inner.commands) {
    const vouches = program === "find" ? "never" : inner.listed ? "always" : "by arguments";
    after = runWords(shell, wrapped, { ...inside, wrappers: [...wrappers, { command, vouches }] }, runScript).scope;
  }
  for (const script of scripts) {
    if (typeof script !== "string") doubt(shell, BUILT_AT_RUN_TIME);
    const around = [...wrappers, { command }].map((one): Wrapper => ({ command: one.command, vouches: "never" }));
    // Only a trap is sure to see this shell's variables as they are, exported or not.
    const start = program === "trap" ? scope : { ...inside.scope, variables: new Map<string, Word>() };
    after = runScript(textOf(script), {
      ...inside,
      scope: start,
      input: script === input ? undefined : input,
      wrappers: around,
    });
  }
  const inSameShell = program === "eval" || program === "command" || program === "builtin";
  return { scope: inSameShell ? after : scope, output: ANY_WORDS };
}

function programOf(word: Word): Known<string> {
  if (typeof word !== "string" && word.splits) return word;
  const name = programName(textOf(word));
  return /[*?]|\[.|\$\{/.test(name) ? BUILT_AT_RUN_TIME : name;
}

function isOutsideBin(word: Word): boolean {
  const text = textOf(word);
  return text.includes("/") && !/(^|\/)(s|\.)?bin\/[^/]*$|\.\w+$/.test(text);
}

function isRedirecting(word: Word): boolean {
  return REDIRECTING.test(textOf(word));
}

/** A script run by its path is a file that the action reads; a program in a `bin` folder is not counted. */
function programFile(word: Word, { folders }: Scope): Redirection[] {
  return /(^|\/)(s|\.)?bin\/[^/]*$/.test(textOf(word)) ? [] : [{ target: word, folders, writes: false }];
}

function movedBy({ program, args }: ParsedCommand, words: readonly Word[], scope: Scope): Scope {
  if (program === "popd" || (program === "cd" && words[0] === "-")) return { ...scope, folders: [SOME_FOLDER] };
  return program === "cd" || program === "pushd" ? moved(scope, args[0] ?? "~") : scope;
}

export function moved(scope: Scope, to: Word): Scope {
  const folders = scope.folders.map((folder) => resolvePath(folder, to));
  // A folder that grew past any real path would make each later path cost as much.
  return { ...scope, folders: folders.map((folder) => (textOf(folder).length > LONGEST_PATH ? SOME_FOLDER : folder)) };
}
