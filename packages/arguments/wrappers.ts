import type { FlagTable } from "./flags.ts";
import { isInterpreter } from "./operands.ts";
import { ANY_WORDS, RuntimeWord, SOME_NAME, type Word, joinWords, sliceWord, textOf, wordSet } from "./word.ts";
import { WRAPPERS } from "./wrapper-syntax.ts";

/** What a command runs in its turn. */
export interface Inner {
  /** The wrapper's own words. */
  own: readonly Word[];
  /** Whether the wrapper matters by itself, as `sudo` and `ssh` do, and so stays among the commands. */
  listed: boolean;
  commands: Word[][];
  scripts: Word[];
  /** Whether it runs its standard input as a script. */
  runsInput?: boolean;
  folder?: Word | undefined;
}

const SHELLS = wordSet("sh bash zsh dash ksh ash fish csh tcsh");
/** A command that inline code hands to a shell as one plain string. */
const SHELL_CALL = /\b(?:system|popen|execSync|subprocess\.\w{1,12})\(\s*(?:"([^"\\]*)"|'([^'\\]*)')\s*[,)]/g;
const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;

/** `args` are the command's arguments without its flags, which tell `docker exec` from `docker ps`. */
export function innerOf(program: string, words: readonly Word[], args: readonly Word[]): Inner | undefined {
  if (SHELLS.has(program) || program === "source" || program === ".") return shell(words);
  if (program === "find") return find(words);
  if (program === "trap") return running(words, args.length > 1 && args[0] !== "-" ? args.slice(0, 1) : []);
  if (program === "alias") return running(words, args.filter(isAssignment).map(assignedValue));
  if (program === "git") return git(words, args);
  if (program === "at" || program === "batch") return { ...running(words, []), runsInput: true };
  if (program === "parallel" && words.some((word) => textOf(word).startsWith(":::"))) return running([], [ANY_WORDS]);
  if (/^(cmd|pwsh|powershell)$/.test(program)) return windowsShell(words);
  if (/^python[\d.]*$/.test(program)) {
    const at = words.findIndex((word) => word === "-m" || !textOf(word).startsWith("-"));
    if (words[at] === "-m") return { own: [], listed: true, commands: [words.slice(at + 1)], scripts: [] };
  }
  if (isInterpreter(program) || program.endsWith("awk")) {
    const calls = words.flatMap((word) =>
      [...textOf(word).matchAll(SHELL_CALL)].map((call) => call[1] ?? call[2] ?? ""),
    );
    if (calls.length > 0) return running(words, calls);
  }
  let name = program;
  for (let depth = 0; depth <= 2; depth++) {
    if (WRAPPERS.has(name)) return unwrap(name, words, depth);
    name += ` ${textOf(args[depth] ?? "")}`;
  }
  return undefined;
}

export function isAssignment(word: Word): boolean {
  return /^\w+=/.test(textOf(word));
}

function assignedValue(word: Word): Word {
  return sliceWord(word, textOf(word).indexOf("=") + 1);
}

function running(own: readonly Word[], scripts: Word[]): Inner {
  return { own, listed: true, commands: [], scripts };
}

function unwrap(name: string, words: readonly Word[], subcommands: number): Inner | undefined {
  const { table, operands = 0, listed = false, script = false, joins = false } = WRAPPERS.get(name) ?? {};
  const values = new Map<string, Word>();
  let skip = subcommands + operands;
  let at = 0;
  for (; at < words.length; at++) {
    const word = words[at] ?? "";
    const text = textOf(word);
    if (operands === Infinity && values.has("-c")) break;
    if (text.startsWith("-")) at += readFlag(word, words[at + 1], table, values);
    // With `-u`, the user is not among its arguments.
    else if (name === "runuser" && values.has("-u")) break;
    else if ((joins || !isAssignment(word)) && skip-- <= 0) break;
  }
  const own = words.slice(0, at);
  const rest = words.slice(at);
  const folder = values.get(name === "env" ? "-C" : "-D");
  const given = script ? values.get("-c") : undefined;
  if (given !== undefined) return { own, listed, commands: [], scripts: [joinWords([given, ...rest], " ")], folder };
  if (name === "command" && /^-p?[vV]/.test(textOf(words[0] ?? ""))) return undefined;
  if (rest.length === 0) {
    const opensShell =
      name === "ssh" || name === "su" || (name === "sudo" && own.some((w) => w === "-s" || w === "-i"));
    return opensShell ? { ...running(own, []), runsInput: true } : undefined;
  }
  if (joins) return { own, listed, commands: [], scripts: [joinWords(rest, " ")] };
  if (name === "xargs" || name === "parallel") return withInput(own, rest, values.get("-I"));
  // A package runner takes a version with the name.
  if (listed && typeof rest[0] === "string") rest[0] = rest[0].replace(/(?<=.)@[^/]*$/, "");
  return { own, listed, commands: [rest], scripts: [], folder };
}

/** Gives how many further words the flag takes. */
function readFlag(word: Word, next: Word | undefined, table: FlagTable | undefined, values: Map<string, Word>): number {
  const text = textOf(word);
  const long = /^--[^=]*/.exec(text)?.[0];
  for (let end = long?.length ?? 2; end <= text.length; end++) {
    const flag = table?.get(long ?? `-${text[end - 1]}`);
    if (flag !== undefined && flag.value !== "none") {
      values.set(flag.name, end < text.length ? sliceWord(word, long === undefined ? end : end + 1) : (next ?? ""));
      return end < text.length ? 0 : 1;
    }
    if (long !== undefined) break;
  }
  return 0;
}

/** `xargs` puts what it reads in place of a mark, or else at the end. */
function withInput(own: readonly Word[], command: readonly Word[], given: Word | undefined): Inner {
  const mark = textOf(given ?? "{}");
  const marked = command.map((word) => fillMark(word, mark, SOME_NAME));
  const words = marked.some((word, at) => word !== command[at]) ? marked : [...command, SOME_NAME];
  return { own, listed: false, commands: [words], scripts: [] };
}

function fillMark(word: Word, mark: string, value: Word): Word {
  if (mark === "" || !textOf(word).includes(mark)) return word;
  return word === mark ? value : new RuntimeWord(textOf(word).split(mark).join("${_}"), false, false);
}

function shell(words: readonly Word[]): Inner | undefined {
  let hasScript = false;
  let readsInput = false;
  let at = 0;
  for (; /^[-+]./.test(textOf(words[at] ?? "")); at++) {
    const flag = textOf(words[at] ?? "");
    hasScript ||= /^-[a-zA-Z]*c|^--command$/.test(flag);
    readsInput ||= /^-[a-zA-Z]*s/.test(flag);
    if (/^[-+][a-zA-Z]*[oO]$|^--(rcfile|init-file)$/.test(flag)) at++;
  }
  const first = words[at];
  const own = words.slice(0, at);
  if (hasScript) return { own, listed: false, commands: [], scripts: [first ?? ANY_WORDS] };
  if (first === undefined || readsInput || STANDARD_INPUT.test(textOf(first))) {
    return { own, listed: false, commands: [], scripts: [], runsInput: true };
  }
  const isBuilt =
    typeof first === "string" ? first.startsWith("/dev/fd/") : first.splits && /^\$\{\w*\}$/.test(first.text);
  return isBuilt ? running(own, [ANY_WORDS]) : undefined;
}

/** Their simple commands read as Bash's do. Any other comes out as a command that no rule knows, or as unjudged. */
function windowsShell(words: readonly Word[]): Inner | undefined {
  const at = words.findIndex((word) => /^[-/](c|k|command|e|ec|enc|encodedcommand)$/i.test(textOf(word)));
  if (at < 0) return undefined;
  return running([], [/^.e/i.test(textOf(words[at] ?? "")) ? ANY_WORDS : joinWords(words.slice(at + 1), " ")]);
}

function find(words: readonly Word[]): Inner | undefined {
  const own: Word[] = [];
  const commands: Word[][] = [];
  let command: Word[] | undefined;
  for (const word of words) {
    if (command === undefined) {
      own.push(word);
      if (/^-(exec|ok)(dir)?$/.test(textOf(word))) commands.push((command = []));
    } else if (word === ";" || word === "+") command = undefined;
    else command.push(fillMark(word, "{}", command[0] === "rm" && own.length < 12 ? foundPath(own) : SOME_NAME));
  }
  return commands.length === 0 ? undefined : { own, listed: true, commands, scripts: [] };
}

/** `find . -name build` finds only paths that end in that name. */
function foundPath([root, ...tests]: readonly Word[]): Word {
  const isOneSearch = tests.every((word) => typeof word === "string" && !/^(-o|-or|-not|!|,)$/.test(word));
  const name = /^(?:-.*\n)?-name\n((?:\*\.)?[\w.-]+)\n/s.exec(tests.map(textOf).join("\n"))?.[1];
  return isOneSearch && typeof root === "string" && name !== undefined ? `${root}/**/${name}` : SOME_NAME;
}

/** Git runs commands for `submodule foreach`, `rebase --exec`, `bisect run`, and some settings given with `-c`. */
function git(words: readonly Word[], args: readonly Word[]): Inner | undefined {
  const scripts: Word[] = [];
  for (const [at, word] of words.entries()) {
    const before = words[at - 1];
    if (before === "-c" && /^(alias\.|core\.(pager|editor|sshcommand|fsmonitor)=)/i.test(textOf(word))) {
      const value = assignedValue(word);
      if (textOf(value).startsWith("!")) scripts.push(sliceWord(value, 1));
      else scripts.push(/^alias/i.test(textOf(word)) ? joinWords(["git", value, ...words.slice(at + 2)], " ") : value);
    } else if (args[0] === "rebase" && (before === "-x" || before === "--exec")) {
      scripts.push(word);
    } else if ((args[0] === "submodule" && before === "foreach") || (args[0] === "bisect" && before === "run")) {
      scripts.push(joinWords(words.slice(textOf(word).startsWith("-") ? at + 1 : at), " "));
    }
    // Each of these reads the rest of the words, so their number is bounded.
    if (scripts.length > 8) return running(words, [ANY_WORDS]);
  }
  return scripts.length === 0 ? undefined : running(words, scripts);
}
