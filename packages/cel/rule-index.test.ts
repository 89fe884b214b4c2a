import fc from "fast-check";
import { expect, it } from "vitest";
import { Unjudged } from "#core/variables";
import { variables } from "#test/support/variables";
import { compileCondition } from "./condition.ts";
import { ABSENT } from "./outcome.ts";
import { RuleIndex } from "./rule-index.ts";

const pick = fc.constantFrom;
const word = pick("a", "ab", "a.b", "b", "ba", "");
const field = pick(
  "tool.name",
  "tool.name",
  "agent.name",
  "tool.server",
  "agent.team",
  "params.x",
  "params.o.x",
  'params["o.x"]',
  "agent.labels.x",
);
const test = fc.oneof(
  fc
    .tuple(
      field,
      word,
      pick(
        'F == "V"',
        '"V" == F',
        'F != "V"',
        'F in ["V", "b"]',
        "F in lists.some",
        'F.startsWith("V")',
        'F.contains("V")',
        'F.endsWith("V")',
        'F.glob(["V*", "b"])',
        'F.glob("*V")',
        '(has(F) && F == "V")',
      ),
    )
    .map(([name, text, form]) => form.replaceAll("F", name).replace("V", text)),
  pick("params.x == 1", "params.x in [1.0, true, null]", "params.x > 0", 'agent.risk == "low"', "params.x in []"),
);
const joined = (term, operator) =>
  fc.array(term, { minLength: 1, maxLength: 3 }).map((terms) => `(${terms.join(operator)})`);
const source = joined(fc.oneof(test, test, joined(fc.oneof(test, joined(test, " && ")), " || ")), " && ");

const doubt = new Unjudged("masked");
const value = fc.oneof(word, pick(1, 1.5, true, null, [], doubt));
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const request = fc.record({
  tool: fc.record({ name: word, server: optional(word) }),
  agent: fc.record({
    name: word,
    team: optional(word),
    risk: pick("low", "high", doubt),
    labels: optional(fc.dictionary(pick("x"), word)),
  }),
  params: fc.record(
    { x: value, "o.x": value, o: fc.oneof(value, fc.dictionary(pick("x"), value)) },
    { requiredKeys: [] },
  ),
});

function indexOf(sources) {
  const index = new RuleIndex();
  for (const text of sources) index.add(text, compileCondition(text));
  return index;
}

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

it("finds every rule that evaluating them all would apply, as rules come and go", () => {
  const rules = fc.array(fc.record({ source, removed: pick(false, false, true) }), {
    minLength: 20,
    maxLength: 150,
    size: "max",
  });
  fc.assert(
    fc.property(rules, fc.array(request, { minLength: 15, maxLength: 15 }), (definitions, requests) => {
      const index = new RuleIndex();
      const all = definitions.map((rule) => ({
        ...rule,
        condition: compileCondition(rule.source, { some: ["a", "ba"] }),
      }));
      for (const rule of all) index.add(rule, rule.condition);
      for (const rule of all) if (rule.removed) index.delete(rule);
      for (const input of requests.map(variables)) {
        const candidates = index.candidates(input);
        const applies = ({ condition }) => ![false, ABSENT].includes(condition.evaluate(input, { remaining: 1e6 }));
        expect(new Set(candidates).size).toBe(candidates.length);
        expect(candidates.filter(({ removed }) => removed)).toEqual([]);
        expect(all.filter((rule) => !rule.removed && applies(rule) && !candidates.includes(rule))).toEqual([]);
      }
    }),
    { numRuns: 60 },
  );
});

it.each([
  'tool.name == "t#." && params.amount > 5',
  'tool.name.glob("t#.*") || has(tool.server) && tool.server.glob("s#.*")',
  'action.type == "tool_call" && params.id in ["t#.", #]',
  'agent.name == "support-bot" && params.id.startsWith("t#.")',
  'params.id.contains("t#.")',
])("returns few of a thousand rules like %s", (form) => {
  const index = indexOf(times(1000, (at) => form.replaceAll("#", String(at))));
  const candidates = index.candidates(variables({ tool: { name: "t500." }, params: { id: "t500." } }));
  expect(candidates).toContain(form.replaceAll("#", "500"));
  expect(candidates.length).toBeLessThan(10);
});

it("returns the rules on an absent field only while they are few", () => {
  const index = indexOf(times(65, (at) => `agent.team == "t${at}"`));
  expect(index.candidates(variables())).toHaveLength(0);
  index.delete('agent.team == "t0"');
  expect(index.candidates(variables())).toHaveLength(64);
});

it("finds a needle behind any number of others, and needles that share a long start", () => {
  const long = "x".repeat(40);
  const sources = ["a", "b", `${long}1`, `${long}2`].map((needle) => `params.s.contains("${needle}")`);
  const index = indexOf(sources);
  expect(index.candidates(variables({ params: { s: `${"a".repeat(500)}b` } }))).toContain(sources[1]);
  index.delete(sources[2]);
  expect(index.candidates(variables({ params: { s: `${long}2` } }))).toEqual([sources[3]]);
});
