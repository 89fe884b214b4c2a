import type { Command, Known } from "#core/variables";
import { type Flag, type FlagTable, flagsOf, usesOneDash } from "./flags.ts";
import { type Word, sliceWord, textOf, wordSet } from "./word.ts";

export interface Option {
  /** The same for every spelling of a well-known flag. */
  name: string;
  value: Word | undefined;
  /** Whether the value is known not to be a path, as a commit message is. */
  isText: boolean;
}

/** Programs that accept the start of a long flag, as in `rm --rec`. */
const ABBREVIATES = wordSet("rm cp mv chmod chown git sed");

/** A command through which another is run. */
export interface Wrapper {
  command: ParsedCommand;
  /** Which patterns on the wrapper speak for what it runs: any (`npx`), those with arguments (`xargs`), or none (`bash`). */
  vouches: "always" | "by arguments" | "never";
}

/** A command's words sorted into flags and arguments, by what is known of its program. */
export class ParsedCommand implements Command {
  readonly program: Known<string>;
  /** As written, without values, and with `-rf` as `-r` and `-f`. */
  readonly flags: string[] = [];
  readonly args: Word[] = [];
  readonly options: Option[] = [];
  /** For each argument, whether it follows a flag that we do not know, and so may be that flag's value. */
  readonly loose: boolean[] = [];
  /** How many arguments stand before `--`. */
  beforeDashes: number = Infinity;
  wrappers: readonly Wrapper[] = [];
  /** Whether another program may be running under this name, as with `./ls` or `PATH=. ls`. */
  mayBeImpostor: boolean = false;
  #table: FlagTable | undefined;
  readonly #name: string;

  constructor(program: Known<string>, words: readonly Word[]) {
    this.program = program;
    this.#name = typeof program === "string" ? program : "";
    this.#table = flagsOf(this.#name);
    let loose = false;
    for (let at = 0; at < words.length; at++) {
      const word = words[at] ?? "";
      if (this.beforeDashes !== Infinity || !isFlag(word)) {
        this.#addArgument(word, loose);
        loose = false;
      } else if (word === "--") {
        this.beforeDashes = this.args.length;
        loose = false;
      } else {
        const wants = this.#addFlags(word);
        const option = this.options.at(-1);
        if (wants === "value" && option !== undefined) option.value = words[++at];
        loose = wants === "unknown";
      }
    }
  }

  get isWellKnown(): boolean {
    return this.#table !== undefined;
  }

  /** The name under which this command's options hold a flag. */
  nameOf(spelling: string): string {
    return this.#table?.get(spelling)?.name ?? spelling;
  }

  has(...names: string[]): boolean {
    return this.options.some(({ name }) => names.includes(name));
  }

  values(...names: string[]): Word[] {
    return this.options.flatMap(({ name, value }) => (value !== undefined && names.includes(name) ? [value] : []));
  }

  #addArgument(word: Word, loose: boolean): void {
    if (this.args.length === 0 && typeof word === "string") this.#table = flagsOf(this.#name, word) ?? this.#table;
    // Git spells a forced push `+main` and a deletion `:main` too.
    if (this.#name === "git" && this.args[0] === "push") {
      const implied = textOf(word).startsWith("+") ? "-f" : /^:./.test(textOf(word)) ? "-d" : undefined;
      if (implied !== undefined) this.options.push({ name: implied, value: undefined, isText: true });
    }
    this.args.push(word);
    this.loose.push(loose);
  }

  /** Says what the next word is to the last flag of this one. */
  #addFlags(word: Word): "value" | "nothing" | "unknown" {
    const text = textOf(word);
    const oneDash = usesOneDash(this.#name);
    if (oneDash || text.startsWith("--")) {
      const equals = text.indexOf("=");
      const spelling = equals < 0 ? text : text.slice(0, equals);
      const key = oneDash ? spelling.replace(/^--/, "-") : spelling;
      const flag = this.#lookUp(key);
      this.#add(spelling, flag, equals < 0 ? undefined : sliceWord(word, equals + 1), key);
      if (equals >= 0 || flag?.value === "none") return "nothing";
      return flag === undefined ? "unknown" : "value";
    }
    for (let at = 1; at < text.length; at++) {
      const spelling = `-${text[at]}`;
      const flag = this.#table?.get(spelling);
      const takesValue = flag !== undefined && flag.value !== "none";
      if (at + 1 === text.length) {
        this.#add(spelling, flag, undefined);
        return takesValue ? "value" : flag === undefined ? "unknown" : "nothing";
      }
      if (takesValue || !/\w/.test(text.charAt(at + 1))) {
        this.#add(spelling, flag, sliceWord(word, at + (text[at + 1] === "=" ? 2 : 1)));
        break;
      }
      this.#add(spelling, flag, undefined);
    }
    return "nothing";
  }

  #lookUp(spelling: string): Flag | undefined {
    const flag = this.#table?.get(spelling);
    if (flag !== undefined || !ABBREVIATES.has(this.#name)) return flag;
    for (const [full, candidate] of this.#table ?? []) {
      if (candidate.value === "none" && full.startsWith(spelling)) return candidate;
    }
    return undefined;
  }

  #add(spelling: string, flag: Flag | undefined, value: Word | undefined, key: string = spelling): void {
    this.flags.push(spelling);
    for (const name of flag?.implies ?? []) this.options.push({ name, value: undefined, isText: true });
    this.options.push({ name: flag?.name ?? key, value, isText: flag?.value === "text" });
  }
}

/** A word that is not fully known counts as a flag only if its name is: `--output=$FILE`. */
function isFlag(word: Word): boolean {
  return typeof word === "string" ? word.length > 1 && word.startsWith("-") : /^--?[\w-]+=/.test(word.text);
}

/** Without its folder, and as a case-blind file system or Windows would find it. */
export function programName(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1).toLowerCase();
  return name.endsWith(".exe") ? name.slice(0, -4) : name;
}
