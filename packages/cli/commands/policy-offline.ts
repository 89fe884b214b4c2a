import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import type { Builder } from "junit-report-builder";
import { InterlockError, type Problem, formatProblem } from "#core/errors";
import { LIMITS } from "#core/limits";
import type { PolicyDefinition } from "#engine/policy";
import type { TestResult } from "#policy/test-run";
import { readText, repeated } from "../input.ts";
import { type JsonOption, answerNo, printLine } from "../output.ts";
import { visible, visibleJson } from "../terminal.ts";

interface TestOptions extends JsonOption {
  policy?: string[];
  junit?: string;
}

interface Report {
  file: string;
  errors: Problem[];
}

interface TestReport extends Report {
  tests: TestResult[];
}

/** The commands that need no server. They load the engine only when run, to keep the other `policy` commands quick. */
export function defineOffline(policy: Command): void {
  policy
    .command("check <files...>")
    .description("report every mistake in policy files, offline")
    .option("--json", "print JSON, one line for each file")
    .action(check);
  policy
    .command("test <files...>")
    .description("run files of actions with expected verdicts, offline")
    .option("--policy <file>", "test this policy instead of those that the file names (repeatable)", repeated)
    .option("--junit <file>", "also write a JUnit report")
    .option("--json", "print JSON, one line for each file")
    .action(test);
}

async function check(files: string[], options: JsonOption): Promise<void> {
  const { readPolicy } = await import("#policy/read");
  for (const file of files) {
    const { value, errors } = await attempt(file, readPolicy);
    const { policy, warnings = [] } = value ?? {};
    if (errors.length > 0) answerNo();
    if (options.json) {
      printJson({ file, ok: errors.length === 0, id: policy?.id, rules: policy?.rules.length, errors, warnings });
      continue;
    }
    printProblems(file, "error", errors);
    printProblems(file, "warning", warnings);
    if (policy !== undefined) printLine(visible(`${file}: ${summary(policy)}`));
  }
}

function summary({ id, rules, defaultVerdict, scope }: PolicyDefinition): string {
  const rest = `any other action${scope === undefined ? "" : " in its scope"}`;
  return `policy ${id} is valid: ${count(rules.length, "rule")}, and ${defaultVerdict} for ${rest}`;
}

async function test(files: string[], options: TestOptions): Promise<void> {
  const reports: TestReport[] = [];
  for (const file of files) reports.push(...(await testFile(file, options.policy)));
  for (const { file, errors, tests } of reports) {
    const failed = tests.filter(({ failures }) => failures.length > 0);
    const ok = errors.length + failed.length === 0;
    if (!ok) answerNo();
    if (options.json) {
      printJson({ file, ok, passed: tests.length - failed.length, failed: failed.length, errors, tests });
      continue;
    }
    printProblems(file, "error", errors);
    for (const { name, failures } of failed) {
      for (const { line, message } of failures) printLine(visible(`${file}:${line}: ${name}: ${message}`));
    }
    if (errors.length === 0)
      printLine(visible(`${file}: ${tests.length - failed.length} passed, ${failed.length} failed`));
  }
  if (options.junit !== undefined) await writeJunit(options.junit, reports);
}

/** The report of the test file, or those of the files that could not be read as written. */
async function testFile(file: string, given: string[] | undefined): Promise<TestReport[]> {
  const [{ readPolicy }, { readTestFile }, { runTests }] = await Promise.all([
    import("#policy/read"),
    import("#policy/test-file"),
    import("#policy/test-run"),
  ]);
  const { value, errors } = await attempt(file, readTestFile);
  if (value === undefined) return [{ file, errors, tests: [] }];
  const paths = given ?? value.policies.map((path) => resolve(dirname(file), path));
  if (paths.length === 0)
    throw new InterlockError("invalid", `${file} names no policy: add policy: FILE, or give --policy`);
  const read = await Promise.all(paths.map((path) => attempt(path, readPolicy)));
  const refused = read.filter((report) => report.errors.length > 0);
  if (refused.length > 0) return refused.map((report) => ({ file: report.file, errors: report.errors, tests: [] }));
  const policies = read.flatMap((report) => report.value?.policy ?? []);
  if (new Set(policies.map(({ id }) => id)).size < policies.length) {
    throw new InterlockError("invalid", `${file}: two of its policies have the same id`);
  }
  return [{ file, errors, tests: runTests(policies, value.tests) }];
}

/** A file that cannot be opened is wrong use, and throws. Mistakes inside one are the command's answer. */
async function attempt<Value>(file: string, read: (text: string) => Value): Promise<Report & { value?: Value }> {
  const text = await readText(file, LIMITS.policyBytes);
  try {
    return { file, errors: [], value: read(text) };
  } catch (error) {
    if (!(error instanceof InterlockError)) throw error;
    return { file, errors: error.problems.length > 0 ? [...error.problems] : [{ message: error.message }] };
  }
}

async function writeJunit(path: string, reports: readonly TestReport[]): Promise<void> {
  // Its types describe the CommonJS build, whose default export lies one level deeper than in the module that loads.
  const junit = (await import("junit-report-builder")).default as unknown as Builder;
  const builder = junit.newBuilder();
  for (const { file, errors, tests } of reports) {
    const suite = builder.testSuite().name(visible(file));
    const add = (name: string): ReturnType<typeof suite.testCase> =>
      suite.testCase().className(visible(file)).name(visible(name));
    if (errors.length > 0) add("reading the file").error(visible(errors.map(formatProblem).join("; ")));
    for (const { name, failures } of tests) {
      const entry = add(name);
      if (failures.length > 0)
        entry.failure(visible(failures.map(({ line, message }) => `line ${line}: ${message}`).join("; ")));
    }
  }
  try {
    builder.writeTo(path);
  } catch (error) {
    throw new InterlockError("invalid", `cannot write ${path}: ${(error as Error).message}`);
  }
}

function printProblems(file: string, kind: string, problems: readonly Problem[]): void {
  for (const problem of problems) {
    const text = formatProblem({ ...problem, message: `${kind}: ${problem.message}` });
    printLine(visible(`${file}:${problem.line === undefined ? " " : ""}${text}`));
  }
}

function printJson(value: object): void {
  printLine(visibleJson(JSON.stringify(value)));
}

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
