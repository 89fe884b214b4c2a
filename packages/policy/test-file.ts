import { readJson } from "#api/read-json";
import { validate } from "#api/validate";
import { InterlockError } from "#core/errors";
import type { Verdict } from "#core/vocabulary";
import { DATA_CLASSES } from "#detectors/classes";
import { stringifyJson } from "#json/stringify";
import { type Json, type JsonObject, isObject } from "#json/value";
import { type Action, ActionSchema } from "#proto/decision";
import { Fields } from "./fields.ts";
import { withSamples } from "./samples.ts";
import { type Entries, type Item, YamlTree } from "./yaml-tree.ts";

const ACTION_KEYS = ["type", "agent", "tool", "params", "cwd", "cost", "session_id"] as const;
const STEP_KEYS = [...ACTION_KEYS, "command", "at", "expect", "result", "expect_result"] as const;
const EXPECT_KEYS = ["verdict", "rule", "reason", "findings", "params", "observed"] as const;
/** Noon on a Monday, so that a rule on the time gives the same answer on every run. */
const START = Date.UTC(2030, 0, 7, 12);

/** What a decision must be. Only the parts that are given are compared. */
export interface Expectation {
  verdict: Verdict | undefined;
  rule?: string | undefined;
  reason?: string | undefined;
  findings?: string[] | undefined;
  params?: Json | undefined;
  observed?: string[] | undefined;
}

export interface TestStep {
  line: number;
  action: Action;
  now: number;
  expected: Expectation;
}

/** Steps that share an organisation and a session, which start empty. */
export interface PolicyTest {
  name: string;
  steps: TestStep[];
}

export interface TestFile {
  /** Relative to the test file. */
  policies: string[];
  tests: PolicyTest[];
}

/** Reads a file of policy tests, or throws a refusal that lists every mistake with its place. */
export function readTestFile(text: string): TestFile {
  const tree = new YamlTree(text);
  if (tree.root.kind === "map" && tree.root.entries.has("rules")) {
    tree.report(tree.root.at, "this is a policy, not a file of tests", "give a file with policy: and tests:");
    tree.finish();
  }
  const fields = new Fields(tree, tree.root, "a test file", ["policy", "defaults", "tests"]);
  fields.require("tests", "list them below tests:");
  const policies = fields.texts("policy")?.map((path) => path.text) ?? [];
  const defaults = stepEntries(fields.map("defaults", STEP_KEYS));
  const tests = fields.items("tests")?.map((item) => readTest(tree, item, defaults)) ?? [];
  tree.finish();
  return { policies, tests };
}

function stepEntries(fields: Pick<Fields<(typeof STEP_KEYS)[number]>, "get" | "where"> | undefined): Entries {
  const entries: Entries = new Map();
  for (const key of STEP_KEYS) {
    const value = fields?.get(key);
    if (fields !== undefined && value !== undefined) entries.set(key, { at: fields.where(key), value });
  }
  return entries;
}

/** A test is one step, or has `steps`, for which its other keys are the defaults. */
function readTest(tree: YamlTree, item: Item, defaults: Entries): PolicyTest {
  const fields = new Fields(tree, item, "a test", ["name", "steps", ...STEP_KEYS]);
  const shared = new Map([...defaults, ...stepEntries(fields)]);
  const given = fields.items("steps")?.map((step) => new Fields(tree, step, "a step", STEP_KEYS)) ?? [fields];
  const steps: TestStep[] = [];
  for (const step of given) {
    const own = stepEntries(step);
    const entries = new Map([...shared, ...own]);
    // A time is kept by the steps that follow it, so a default must not wind the clock back.
    if (steps.length > 0 && !own.has("at")) entries.delete("at");
    steps.push(
      ...readStep(
        new Fields(tree, { kind: "map", at: step.at, entries }, "a step", STEP_KEYS),
        steps.at(-1)?.now ?? START,
      ),
    );
  }
  const [first] = steps;
  return { name: fields.prose("name") ?? fields.prose("command") ?? first?.action.tool?.name ?? "", steps };
}

function readStep(fields: Fields<(typeof STEP_KEYS)[number]>, before: number): TestStep[] {
  const { tree } = fields;
  fields.require("expect", "add expect: allow, or another verdict");
  const action: JsonObject = { agent: { name: "test-agent" }, session_id: "test-session" };
  for (const key of ACTION_KEYS) {
    const item = fields.get(key);
    if (item === undefined) continue;
    if (item.kind !== "text") action[key] = toJson(item);
    else action[key] = key === "agent" || key === "tool" ? { name: item.text } : item.text;
  }
  const command = fields.get("command");
  if (command === undefined) fields.require("tool", "name the tool, or give a command");
  else {
    action.tool ??= { name: "shell" };
    const words =
      command.kind === "list" ? fields.texts("command")?.map(({ text }) => text) : fields.text("command")?.text;
    action.params = { ...(isObject(action.params) ? action.params : {}), command: words ?? "" };
  }
  if (action.params !== undefined && !isObject(action.params))
    tree.report(fields.where("params"), "params must be a map");
  const now = readTime(fields) ?? before;
  const step = (json: JsonObject, expected: Expectation, at: number): TestStep[] => {
    const read = json.tool === undefined ? undefined : toAction(tree, json, fields.at);
    return read === undefined ? [] : [{ line: tree.locate(at, "").line ?? 1, action: read, now, expected }];
  };
  const call = step(action, readExpectation(fields, "expect"), fields.at);
  const result = fields.get("result");
  if (result === undefined) return call;
  const params = { content: toJson(result), input: action.params ?? {} };
  const answer = { ...action, type: "tool_result", params, cost: null };
  return [...call, ...step(answer, readExpectation(fields, "expect_result"), fields.where("result"))];
}

function readTime(fields: Pick<Fields<"at">, "text" | "tree">): number | undefined {
  const time = fields.text("at");
  if (time === undefined) return undefined;
  const instant = /^\d{4}-\d\d-\d\d[T ].*(Z|[+-]\d\d:\d\d)$/.test(time.text) ? Date.parse(time.text) : NaN;
  return Number.isNaN(instant)
    ? fields.tree.report(time.at, "at must be a time with its zone", "write 2030-01-07T12:00:00Z")
    : instant;
}

function readExpectation(step: Fields<(typeof STEP_KEYS)[number]>, key: "expect" | "expect_result"): Expectation {
  const item = step.get(key);
  if (item?.kind !== "map") return { verdict: step.verdict(key) ?? "allow" };
  const fields = new Fields(step.tree, item, key, EXPECT_KEYS);
  fields.require("verdict", "add verdict: allow, or another");
  const params = fields.get("params");
  const findings = fields.get("findings");
  return {
    verdict: fields.verdict("verdict"),
    rule: fields.text("rule")?.text,
    reason: fields.text("reason")?.text,
    findings: findings?.kind === "list" && findings.items.length === 0 ? [] : fields.words("findings", DATA_CLASSES),
    params: params === undefined ? undefined : toJson(params),
    observed: fields.texts("observed", true)?.map(({ text }) => text),
  };
}

function toAction(tree: YamlTree, json: JsonObject, at: number): Action | undefined {
  try {
    const action = readJson(ActionSchema, withSamples(stringifyJson(json)));
    validate(ActionSchema, action);
    return action;
  } catch (error) {
    if (!(error instanceof InterlockError)) throw error;
    return tree.report(at, error.message);
  }
}

function toJson(item: Item): Json {
  if (item.kind === "text") return item.value;
  if (item.kind === "list") return item.items.map(toJson);
  return Object.fromEntries([...item.entries].map(([key, { value }]) => [key, toJson(value)]));
}
