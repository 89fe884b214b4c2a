import { create } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringifyJson } from "#json/stringify";
import { ActionSchema, DecisionSchema } from "#proto/decision";
import { fromPlain, toPlain } from "./plain.ts";
import { readJson, RESPONSE } from "./read-json.ts";

test("keys inside params and labels are only data, and integers stay exact", () => {
  const key = fc.oneof(
    fc.string(),
    fc.constantFrom("snake_case", "camelCase", "$typeName", "__proto__", "constructor"),
  );
  const value = fc.oneof(fc.string(), fc.integer(), fc.bigInt({ min: 2n ** 53n, max: 2n ** 80n }), fc.constant(null));
  fc.assert(
    fc.property(fc.dictionary(key, value), fc.dictionary(key, fc.string()), (params, labels) => {
      const action = { sessionId: "s", agent: { labels }, tool: { name: "t" }, params };
      expect(stringifyJson(toPlain(ActionSchema, fromPlain(ActionSchema, action)))).toBe(stringifyJson(action));
    }),
  );
});

test("an answer has numbers for counts, values for JSON, and nothing for what is unset", () => {
  const decision = create(DecisionSchema, { verdict: "redact", sequence: 12n, params: '{"id":1300000000000000001}' });
  expect(toPlain(DecisionSchema, decision)).toStrictEqual({
    actionId: "",
    verdict: "redact",
    reason: "",
    matched: [],
    observed: [],
    findings: [],
    params: { id: 1300000000000000001n },
    sequence: 12,
    decidedAt: "",
  });
});

test("what would be dropped or changed in silence is refused", () => {
  const cycle = {};
  cycle.self = cycle;
  expect(() => fromPlain(ActionSchema, { session_id: "s" })).toThrow(
    'session_id: unknown field (did you mean "sessionId"?)',
  );
  expect(() => fromPlain(ActionSchema, { tool: "search" })).toThrow("tool: must be an object, not a string");
  expect(() => fromPlain(ActionSchema, { params: cycle })).toThrow("params: cannot be written as JSON");
});

test("a field of a newer server is skipped", () => {
  expect(readJson(DecisionSchema, '{"verdict":"block","newer":[1]}', RESPONSE).verdict).toBe("block");
});
