import type { ParsedCommand } from "./command.ts";
import { ANY_WORDS, RuntimeWord, SOME_NAME, type Word, joinWords, textOf, wordSet } from "./word.ts";

/** Programs that print names or numbers, which will not be taken for flags. */
const PRINT_NAMES = wordSet("pwd date whoami id hostname uname nproc basename dirname realpath which seq pgrep find");
const SET_UP = wordSet("pyenv rbenv nodenv fnm mise direnv brew conda opam");
const GIT_PRINTS_NAMES = wordSet("rev-parse branch describe symbolic-ref merge-base ls-files");

/** What a command prints, as far as its words and its input tell. */
export function outputOf(command: ParsedCommand, words: readonly Word[], input: Word | undefined): Word {
  const { program, args } = command;
  const first = textOf(args[0] ?? "");
  // Evaluating what these print is like sourcing a file that is already on the machine.
  if (
    program === "ssh-agent" ||
    (SET_UP.has(program as string) && /^(init|env|hook|shellenv|activate|shell\.\w+)$/.test(first))
  )
    return "";
  if ((program === "which" || program === "command") && args.length === 1 && /^[\w.-]+$/.test(first)) {
    return new RuntimeWord(`\${_}/bin/${first}`, false, false);
  }
  if (program === "cat" && words.length === 0) return input ?? ANY_WORDS;
  if (program === "echo" || program === "printf") return printed(program, words);
  // The name is random, so any stand-in for it is judged as the real one would be.
  if (program === "mktemp") return words.every((word) => word === "-d") ? "/tmp/tmp.XXXXXX" : SOME_NAME;
  const printsNames = program === "git" ? GIT_PRINTS_NAMES.has(first) : PRINT_NAMES.has(program as string);
  return printsNames && !words.some((word) => /^(\+-|--format|-printf)/.test(textOf(word))) ? SOME_NAME : ANY_WORDS;
}

function printed(program: string, words: readonly Word[]): Word {
  const format = textOf(words[0] ?? "");
  const skipsFirst = program === "echo" ? /^-[neE]+$/.test(format) : /^%s(\\n)?$/.test(format);
  const whole = joinWords(words.slice(skipsFirst ? 1 : 0), program === "echo" ? " " : "\n");
  if (typeof whole !== "string") return whole;
  const text = whole.replaceAll("\\n", "\n");
  return text.includes("\\") || (program === "printf" && text.includes("%")) ? ANY_WORDS : text;
}
