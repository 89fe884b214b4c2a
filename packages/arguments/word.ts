import { Unjudged } from "#core/variables";

const GAP = /\$\{\w*\}/g;

export const BUILT_AT_RUN_TIME = new Unjudged("part of a shell command is built at run time");

/** A word of a command, part of which is only known when the command runs. */
export class RuntimeWord extends Unjudged {
  /** The word with `${NAME}` for each variable, and `${_}` for any other part that is not known. */
  readonly text: string;
  /** Whether the shell may split it into several words, or none. */
  readonly splits: boolean;
  /** False where it is known to give a name, as `out/$X` and `$(mktemp)` are. */
  readonly mayBeFlag: boolean;

  constructor(text: string, splits: boolean, mayBeFlag: boolean) {
    super(BUILT_AT_RUN_TIME.cause);
    this.text = text;
    this.splits = splits;
    this.mayBeFlag = mayBeFlag;
  }
}

export type Word = string | RuntimeWord;

export const ANY_WORDS = new RuntimeWord("${_}", true, true);
export const SOME_NAME = new RuntimeWord("${_}", false, false);

export function textOf(word: Word): string {
  return typeof word === "string" ? word : word.text;
}

/** The word as a glob. */
export function shapeOf(word: Word): string {
  return typeof word === "string" ? word : word.text.replace(GAP, "*");
}

/** A piece or a rewriting of the word, which stays unknown for as long as it holds an unknown part. */
export function withText(word: Word, text: string): Word {
  return typeof word === "string" || !text.includes("${") ? text : new RuntimeWord(text, word.splits, false);
}

export function sliceWord(word: Word, start: number): Word {
  return withText(word, textOf(word).slice(start));
}

export function joinWords(words: readonly Word[], separator: string): Word {
  const text = words.map(textOf).join(separator);
  return words.every((word) => typeof word === "string") ? text : new RuntimeWord(text, false, true);
}

/** A set written as words apart, which keeps long tables readable. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
