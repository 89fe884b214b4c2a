import { commandMatcher, hostMatcher, nameMatcher, pathMatcher } from "#arguments/match";
import { InterlockError } from "#core/errors";
import type { Command, Unjudged } from "#core/variables";
import { afford, OVER_COST, textCost } from "./outcome.ts";
import { type CallCompiler, mismatch, onText, type Operand } from "./steps.ts";
import type { Report } from "./tree.ts";
import { failed, isList, type Value } from "./values.ts";

type Matcher<Subject> = (subject: Subject) => boolean | Unjudged;

/** A pattern, or a list of them. */
export function patternsOf(value: Value | undefined): readonly string[] | undefined {
  if (typeof value === "string") return [value];
  return isList(value) && value.every((item) => typeof item === "string") ? value : undefined;
}

interface Compiled<Subject> {
  matches: Matcher<Subject>;
  /** What a match costs for each unit of its subject. Plain names are looked up together; wildcards are tried in turn. */
  weight: number;
}

/** Compiles each list once, so that the rules of a policy share the matchers of its named lists. */
function matcherCache<Subject>(
  build: (patterns: readonly string[]) => Matcher<Subject>,
): (operand: Operand, report: Report) => Compiled<Subject> | undefined {
  const cache = new WeakMap<object, Compiled<Subject>>();
  return ({ node }, report) => {
    const known = isList(node.value) ? cache.get(node.value) : undefined;
    if (known !== undefined) return known;
    const patterns = patternsOf(node.value);
    if (patterns === undefined) {
      report(node, "patterns must be written out", "write a string, a list of strings or lists.NAME");
      return undefined;
    }
    try {
      const wildcards = patterns.filter((pattern) => pattern.includes("*")).length;
      const compiled = { matches: build(patterns), weight: Math.max(1, Math.ceil(wildcards / 4)) };
      cache.set(patterns, compiled);
      return compiled;
    } catch (error) {
      if (!(error instanceof InterlockError)) throw error;
      const [problem = { message: error.message }] = error.problems;
      report(node, problem.message, problem.hint);
      return undefined;
    }
  };
}

/** Splitting a path into its steps takes as long as this many plain steps. */
const PATH_COST = 20;

function glob(build: (patterns: readonly string[]) => Matcher<string>, baseCost: number = 0): CallCompiler {
  const compile = matcherCache(build);
  return (_, [subject, patterns], { report }) => {
    const compiled = patterns && compile(patterns, report);
    if (subject === undefined || compiled === undefined) return undefined;
    const { matches, weight } = compiled;
    return onText(subject, (text, meter) =>
      afford(meter, baseCost + textCost(text.length) * weight) ? matches(text) : OVER_COST,
    );
  };
}

const compileCommands = matcherCache(commandMatcher);

const compileRuns: CallCompiler = (_, [subject, patterns], { report }) => {
  const compiled = patterns && compileCommands(patterns, report);
  if (subject === undefined || compiled === undefined) return undefined;
  const { node, run } = subject;
  if (node.type === "dyn") {
    report(node, "runs() needs a parsed command", 'write action.commands.exists(c, c.runs("rm -rf"))');
  }
  return (variables, meter) => {
    const result = run(variables, meter);
    if (failed(result) || node.type !== "command") return mismatch(node, result, "a command");
    const command = result as Command;
    const cost = (1 + command.flags.length + command.args.length) * compiled.weight;
    return afford(meter, cost) ? compiled.matches(command) : OVER_COST;
  };
};

export const PATTERN_FUNCTIONS: Record<string, CallCompiler> = {
  glob: glob(nameMatcher),
  pathGlob: glob(pathMatcher, PATH_COST),
  hostGlob: glob(hostMatcher),
  runs: compileRuns,
};
