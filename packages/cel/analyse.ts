import { refusal } from "#core/errors";
import type { Counter } from "#core/variables";
import { Checker, type Lists } from "./check.ts";
import { Compiler } from "./compile.ts";
import { checkConstants } from "./never.ts";
import { locate, parseCondition } from "./parse.ts";
import type { Mistake } from "./tokens.ts";
import { children, type Node, type Report } from "./tree.ts";
import type { Run } from "./values.ts";

export interface Analysis {
  /** With its types and constants filled in. */
  tree: Node;
  run: Run;
  reads: ReadonlySet<string>;
  counters: readonly Counter[];
}

/** Parses, checks and compiles a condition, or throws its refusal with every mistake in source order. */
export function analyse(source: string, lists: Lists = {}): Analysis {
  const tree = parseCondition(source);
  const mistakes = new Map<Node, Mistake[]>();
  const report: Report = (node, message, hint) => {
    mistakes.set(node, [...(mistakes.get(node) ?? []), { at: node.at, message, hint }]);
  };
  const checker = new Checker(lists, report);
  checker.checkTest(tree, "a condition");
  const isWrong = (node: Node): boolean => mistakes.has(node) || children(node).some(isWrong);
  const counters: Counter[] = [];
  // What fails only because a part of it is wrong is not a second mistake.
  const reportNew: Report = (node, message, hint) => {
    if (!isWrong(node)) report(node, message, hint);
  };
  const run = new Compiler(tree, { report: reportNew, counters }).compile();
  checkConstants(tree, report);
  if (mistakes.size === 0) return { tree, run, reads: checker.reads, counters };
  const ordered = [...mistakes.values()].flat().sort((a, b) => a.at - b.at);
  throw refusal(ordered.map((mistake) => locate(source, mistake)));
}
