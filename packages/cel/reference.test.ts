import { celEnv, isCelError, parse, plan } from "@bufbuild/cel";
import { strings } from "@bufbuild/cel/ext";
import fc from "fast-check";
import { expect, it } from "vitest";
import { variables } from "#test/support/variables";
import { compileCondition } from "./condition.ts";
import { parseCondition } from "./parse.ts";
import { print } from "./print.ts";

// What is generated stays clear of the documented differences: our extensions, and the library's faults with a null
// in a map, with time zones and with text that is not a number.
const pick = fc.constantFrom;
const word = pick("", "a", "ab", "A b", "ba,c", "é");
const scalar = fc.oneof(word, pick(0, 1, 2, 2.5, -3, 1300000000000000001n, true, false));
const json = fc.oneof(
  scalar,
  fc.array(fc.oneof(scalar, pick(null)), { maxLength: 3 }),
  fc.dictionary(pick("a", "b"), scalar),
);
const request = fc.record({
  params: fc.record({
    s: word,
    n: pick(0, 1, 2.5, 7),
    l: fc.array(scalar, { maxLength: 3 }),
    x: json,
    o: fc.dictionary(pick("a", "b"), json),
  }),
  agent: fc.record({ name: word, team: word }, { requiredKeys: ["name"] }),
  omitted: pick("s", "n", "l", "x", "", "", ""),
});

/** Fills each `%type` in one of the forms with an expression of that type. */
function forms(tie, ...texts) {
  return fc.oneof(
    ...texts.map((text) => {
      const parts = text.split(/%([a-z]+)/);
      return fc
        .tuple(...parts.map((part, at) => (at % 2 ? tie(part) : fc.constant(part))))
        .map((all) => `(${all.join("")})`);
    }),
  );
}

const { bool } = fc.letrec((tie) => {
  const type = (leaves, ...texts) =>
    fc.oneof({ maxDepth: 4, depthIdentifier: "cel", depthSize: "medium" }, leaves, {
      weight: 3,
      arbitrary: forms(tie, ...texts),
    });
  return {
    op: pick("==", "!=", "<", "<=", ">", ">="),
    any: pick(
      "params.x",
      "params.s",
      "params.n",
      "params.l",
      "params.o.a",
      'params["o"].b',
      "params.o.a.b",
      "params.l[1]",
    ),
    int: type(
      pick("0", "1", "2", "-3", "9223372036854775807"),
      "size(%str)",
      "%list.size()",
      "%int + %int",
      "%int * %int",
      "%int / %int",
      "%int % %int",
      "-%int",
      "int(%num)",
      "%bool ? %int : %int",
    ),
    num: type(pick("params.n", "2.5", "1.0"), "%num + %num", "%num * %num", "%num - %num", "double(%int)"),
    str: type(
      fc.oneof(
        word.map((text) => JSON.stringify(text)),
        pick("params.s", "agent.name", "agent.team"),
      ),
      "%str + %str",
      "%str.lowerAscii()",
      "%str.upperAscii()",
      "%str.trim()",
      '%str.replace("a", %str)',
      "%str.substring(%int)",
      "string(%int)",
      '%str.split(",").join(%str)',
    ),
    list: type(
      pick("params.l", "[]", "dyn([1, 2.5])"),
      "dyn([%any, %str])",
      "%list + %list",
      "%list.filter(e, e != %any)",
      "%list.map(e, dyn([e]))",
      "%list.map(e, %bool, dyn(e))",
      'dyn(%str.split("b"))',
    ),
    bool: type(
      pick("true", "false", "has(params.x)", "has(agent.team)", "has(params.o.a)", "(params.n > 1)"),
      "%bool && %bool",
      "%bool || %bool",
      "%bool && %bool || %bool",
      "!%bool",
      "%bool ? %bool : %bool",
      "%any || %bool",
      "%int %op %int",
      "%num %op %num",
      "%str %op %str",
      "%any %op %any",
      "%any %op 1",
      "%any %op %str",
      "%list == %list",
      "%any in %list",
      '%any in ["a", 1, true]',
      "%str in params.o",
      "%any in %any",
      "size(%any) > 1",
      "%str.contains(%str)",
      "%any.startsWith(%str)",
      "%str.endsWith(%any)",
      '%str.matches("^a|c$")',
      "%list.exists(e, dyn(e) > 1 || %bool)",
      "%list.all(e, dyn(e) != %any && %bool)",
      "%list.exists_one(e, dyn(e) == %any)",
      'params.o.all(k, k == "a")',
      'dyn({"a": %any, "b": %str}) == params.o',
    ),
  };
});

const environment = celEnv({ funcs: strings });

it("gives the same outcome as the library's evaluator", () => {
  const seen = new Map();
  fc.assert(
    fc.property(bool, fc.array(request, { minLength: 4, maxLength: 4 }), (source, requests) => {
      let condition;
      try {
        condition = compileCondition(source);
      } catch (error) {
        fc.pre(!/always fails|is never equal/.test(error.message));
        throw error;
      }
      const printed = compileCondition(print(parseCondition(source)));
      const reference = plan(environment, parse(source));
      for (const { params: all, agent, omitted } of requests) {
        const params = {};
        for (const [key, value] of Object.entries(all)) if (key !== omitted) params[key] = value;
        const result = reference({ params: asMaps(params), agent: asMaps(agent) });
        const expected = isCelError(result) ? "fails" : result;
        for (const compiled of [condition, printed]) {
          const outcome = compiled.evaluate(variables({ params, agent }), { remaining: 1_000_000 });
          expect(typeof outcome === "boolean" ? outcome : "fails").toBe(expected);
        }
        seen.set(expected, (seen.get(expected) ?? 0) + 1);
      }
    }),
    { numRuns: 1500 },
  );
  expect(Math.min(...[true, false, "fails"].map((outcome) => seen.get(outcome)))).toBeGreaterThan(500);
});

function asMaps(value) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return new Map(Object.entries(value).map(([key, inner]) => [key, asMaps(inner)]));
}
