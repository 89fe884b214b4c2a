import { RuntimeWord, type Word, textOf } from "./word.ts";

/** Past this many folders that a script might be in, the rest are one unknown folder. */
const MOST_FOLDERS = 16;
/** Each remembered variable costs a copy of this table. */
const MOST_VARIABLES = 32;
/** Keeps `A=$A$A` chains from growing without bound. */
const LONGEST_VALUE = 4096;
const SOME_FOLDER = new RuntimeWord("${PWD}", false, false);

/** What is known of the shell at one point of a script. */
export interface Scope {
  /** Every folder that it may be in; `""` where the action names none. */
  readonly folders: readonly Word[];
  readonly variables: ReadonlyMap<string, Word>;
}

/** After a branch that may not have run, or a `cd` that may have failed. */
export function either(before: Scope, after: Scope): Scope {
  if (before.folders === after.folders) return before;
  const folders = [...new Map([...after.folders, ...before.folders].map((one) => [textOf(one), one])).values()];
  const bounded = folders.length > MOST_FOLDERS ? [...folders.slice(0, MOST_FOLDERS - 1), SOME_FOLDER] : folders;
  return { folders: bounded, variables: before.variables };
}

export function assign(scope: Scope, name: string, value: Word): Scope {
  if (scope.variables.size >= MOST_VARIABLES || textOf(value).length > LONGEST_VALUE) return scope;
  return { folders: scope.folders, variables: new Map(scope.variables).set(name, value) };
}

/** Says which variables keep the value that they were given, by where the script names them other than to read them. */
export class Assignments {
  readonly #source: string;
  #counts: Map<string, number> | undefined;

  constructor(source: string) {
    this.#source = source;
  }

  count(name: string): number {
    if (this.#counts === undefined) {
      this.#counts = new Map();
      for (const [, bare, defaulted] of this.#source.matchAll(/(?<![\w$/.-]|\$\{)([a-z_]\w*)|\$\{(\w+):?=/gi)) {
        const found = bare ?? defaulted ?? "";
        this.#counts.set(found, (this.#counts.get(found) ?? 0) + 1);
      }
    }
    return this.#counts.get(name) ?? 0;
  }
}
