import type { ParsedCommand } from "./command.ts";
import { type Word, textOf, wordSet } from "./word.ts";

/** Programs whose arguments are only text: neither files nor destinations. */
const TEXT_ONLY =
  wordSet(`echo printf export unset set local readonly declare read alias trap sleep kill pkill pgrep killall
  which type command basename dirname date seq expr tr true false : exit return wait env printenv man timeout nice`);
/** Programs whose first argument is a pattern or a program, unless a flag gave it. */
const PATTERN_FIRST = wordSet("grep egrep fgrep rg ag sed awk gawk jq yq fd");
const MODE_FIRST = wordSet("chmod chown chgrp");
const INTERPRETER = /^(python[\d.]*|node|deno|bun|tsx|ruby|perl|php|sh|bash|zsh|dash)$/;

/** The arguments that may name a file or a destination. */
export function operandsOf(command: ParsedCommand): readonly Word[] {
  const { program, args } = command;
  if (typeof program !== "string") return args;
  if (TEXT_ONLY.has(program)) return [];
  if (program === "git") return args[0] === "config" ? [] : args.slice(args[0] === "grep" ? 2 : 1);
  if (program === "find") return args.filter((arg) => arg !== "!" && arg !== "(" && arg !== ")");
  if (program === "[") return args.slice(0, -1);
  if (MODE_FIRST.has(program)) return args.length > 1 && !/[./]./.test(textOf(args[0] ?? "")) ? args.slice(1) : args;
  const patternIsGiven = command.has("-f", "--files") || (command.has("-e") && !program.endsWith("q"));
  return PATTERN_FIRST.has(program) && !patternIsGiven ? args.slice(1) : args;
}

export function isInterpreter(program: string): boolean {
  return INTERPRETER.test(program);
}

/** The program text in `python -c …`, `node -e …` or a here-document to either. It is searched, not understood. */
export function inlineCode(command: ParsedCommand, input: Word | undefined): string {
  if (typeof command.program !== "string" || !isInterpreter(command.program) || command.program.endsWith("sh"))
    return "";
  return [...command.values("-c", "-e", "-p", "-r"), input ?? ""].map(textOf).join("\n");
}

/** `user@host:path`, as scp, rsync and git write it. */
export function isRemote(text: string): boolean {
  return /^[\w.-]+@[\w.-]+:/.test(text);
}
