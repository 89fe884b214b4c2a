import { celEnv, celUint, isCelError, isCelList, isCelMap, isCelType, isCelUint, parse, plan } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import { getConformanceSuite } from "@bufbuild/cel-spec/testdata/tests.js";
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { expect, it } from "vitest";
import { Checker } from "./check.ts";
import { Compiler } from "./compile.ts";
import { parseCondition } from "./parse.ts";
import { print } from "./print.ts";
import { children, pathOf } from "./tree.ts";
import { failed, keyOf } from "./values.ts";

const FAILS = Symbol("fails");
const environment = celEnv({ funcs: strings });

/** A value of the specification's, with maps made by `map`. Throws on one that no condition can hold. */
function fromSpec({ kind }, map) {
  const inner = (value) => fromSpec(value, map);
  switch (kind.case) {
    case "nullValue":
      return null;
    case "uint64Value":
      return celUint(kind.value);
    case "listValue":
      return kind.value.values.map(inner);
    case "mapValue":
      return map(kind.value.entries.map(({ key, value }) => [inner(key), inner(value)]));
    case "typeValue":
      return { type: kind.value };
    case "objectValue":
    case "enumValue":
      throw new Error("a protobuf value");
    default:
      return kind.value;
  }
}

const ourMap = (entries) => new Map(entries.map((entry) => [keyOf(entry[0]), entry]));

/** One form for the library's values and ours. */
function plain(value) {
  if (isCelUint(value)) return { uint: value.value };
  if (isCelType(value)) return { type: value.name };
  if (Array.isArray(value) || isCelList(value)) return [...value].map(plain);
  if (isCelMap(value)) return new Set([...value].map(plain));
  if (value instanceof Uint8Array) return { bytes: [...value] };
  return value instanceof Map ? new Set([...value.values()].map(plain)) : value;
}

function bindingsOf(test, map) {
  return Object.fromEntries(Object.entries(test.bindings).map(([name, { kind }]) => [name, fromSpec(kind.value, map)]));
}

function expected({ resultMatcher: { case: kind, value } }) {
  if (kind === undefined) return true;
  if (kind === "evalError" || kind === "anyEvalErrors") return FAILS;
  return plain(fromSpec(kind === "typedResult" ? value.result : value, ourMap));
}

function byLibrary(test) {
  try {
    const result = plan(environment, parse(test.expr))(bindingsOf(test, (entries) => new Map(entries)));
    return isCelError(result) ? FAILS : plain(result);
  } catch {
    return FAILS;
  }
}

/** A test's variables become constants. One that it leaves unchecked runs in spite of our checker's objections. */
function byUs(test, source = test.expr) {
  const bindings = bindingsOf(test, ourMap);
  const bind = (node) => {
    const name = node.kind === "has" ? "" : (pathOf(node)?.join(".") ?? "");
    if (Object.hasOwn(bindings, name))
      Object.assign(node, {
        kind: "call",
        name: "dyn",
        method: false,
        args: [{ kind: "literal", value: bindings[name] }],
      });
    else children(node).forEach(bind);
  };
  let tree;
  try {
    tree = parseCondition(source);
  } catch {
    return FAILS;
  }
  bind(tree);
  let refused = false;
  new Checker({}, () => (refused = true)).check(tree);
  const run = new Compiler(tree, { report() {}, counters: [] }).compile();
  const result = run({}, { remaining: 1_000_000 });
  return failed(result) || (refused && (!test.disableCheck || expected(test) === FAILS)) ? FAILS : plain(result);
}

function isWithinOurTypes(test) {
  try {
    expected(test);
    bindingsOf(test, ourMap);
  } catch {
    return false;
  }
  const namesMessage =
    /TestAllTypes|TestRequired|Nested|GlobalEnum|cel\.expr\.|google\.protobuf\.(?!(Timestamp|Duration)\b(?!\s*\{))/;
  return !test.checkOnly && test.container === "" && !namesMessage.test(test.expr);
}

function testsOf(suite) {
  return [...suite.tests.map(({ original }) => original), ...suite.suites.flatMap(testsOf)];
}

/** The library lacks these too, and passes only the tests that expect an error. */
const NOT_OFFERED = new Set(["macros2", "math_ext", "optionals"]);

const sections = getConformanceSuite().suites.map((suite) => {
  const tests = testsOf(suite);
  const ours = NOT_OFFERED.has(suite.name) ? [] : tests.filter(isWithinOurTypes);
  const passes = (evaluate) => ours.filter((test) => isDeepStrictEqual(evaluate(test), expected(test)));
  return { name: suite.name, tests, library: passes(byLibrary), passed: passes(byUs) };
});

it.each(sections)("passes every test of $name that the library passes", ({ library, passed }) => {
  expect(library.filter((test) => !passed.includes(test)).map(({ expr }) => expr)).toEqual([]);
});

it("prints each expression so that it means the same", () => {
  for (const test of sections.flatMap(({ passed }) => passed).filter((test) => expected(test) !== FAILS)) {
    expect([test.expr, byUs(test, print(parseCondition(test.expr)))]).toEqual([test.expr, expected(test)]);
  }
});

it("has the counts that the manual gives", () => {
  const manual = readFileSync("docs/rules.md", "utf8");
  const count = (key) => sections.flatMap((section) => section[key]).length.toLocaleString("en-US");
  expect(manual).toContain(`passes ${count("passed")} of the ${count("tests")} tests`);
  for (const { name, tests, passed } of sections.filter((s) => s.passed.length < s.tests.length)) {
    expect(manual).toContain(`\`${name}\` (${tests.length - passed.length})`);
  }
});
