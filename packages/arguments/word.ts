import { Unjudged } from "#core/variables";

/** A word of a command, part of which is only known when the command runs. */
export class RuntimeWord extends Unjudged {
  /** The word with `*` for each part that is not known. */
  readonly shape: string;
  /** Whether the shell may split it into several words, or none. */
  readonly splits: boolean;
  /** False where its source is known to give a name, as `$(mktemp)` does. */
  readonly mayBeFlag: boolean;

  constructor(shape: string, splits: boolean, mayBeFlag: boolean) {
    super("part of a shell command is built at run time");
    this.shape = shape;
    this.splits = splits;
    this.mayBeFlag = mayBeFlag;
  }
}

export type Word = string | RuntimeWord;

export function shapeOf(word: Word): string {
  return typeof word === "string" ? word : word.shape;
}

/** The word from a position that lies in its known start. */
export function sliceWord(word: Word, start: number): Word {
  return typeof word === "string" ? word.slice(start) : new RuntimeWord(word.shape.slice(start), word.splits, false);
}
