import { compileCondition } from "#cel/condition";
import { InterlockError, type Problem } from "#core/errors";
import type { Text, YamlTree } from "./yaml-tree.ts";

/** Gives the condition back if it compiles, and else reports each mistake at its place in the file. */
export function readCondition(tree: YamlTree, condition: Text, lists: Record<string, string[]>): Text | undefined {
  const isCut = condition.style === "plain" && tree.source.startsWith(" #", condition.end);
  const problems = problemsIn(condition.text, lists);
  for (const { message, hint, line = 1, column = 1 } of problems) {
    const before = condition.text.split("\n", line - 1).reduce((length, one) => length + one.length + 1, 0);
    const advice = isCut ? 'YAML takes " #" for a comment: put the whole condition in single quotes' : hint;
    tree.report(offsetInFile(tree.source, condition, before + column - 1), message, advice);
  }
  return problems.length === 0 ? condition : undefined;
}

export function problemsIn(condition: string, lists: Record<string, string[]>): readonly Problem[] {
  try {
    compileCondition(condition, lists);
    return [];
  } catch (error) {
    if (!(error instanceof InterlockError)) throw error;
    return error.problems.length > 0 ? error.problems : [{ message: error.message }];
  }
}

/** Quoting, folding and indentation only add characters, so the value's own are found in the file in order. */
function offsetInFile(source: string, { text, at, end, style }: Text, offset: number): number {
  let place = style === "block" ? source.indexOf("\n", at) : style === "quoted" ? at + 1 : at;
  let found = place;
  for (const character of text.slice(0, offset + 1).replace(/\s/g, "")) {
    found = source.indexOf(character, place);
    if (found < 0 || found >= end) return at;
    place = found + character.length;
  }
  return offset < text.trimEnd().length ? found : place;
}
