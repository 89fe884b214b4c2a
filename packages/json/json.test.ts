import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { liftMembers } from "./members.ts";
import { parseJson } from "./parse.ts";
import { canonicalForm, stringifyJson } from "./stringify.ts";

const parse = (text) => parseJson(text, "params");

describe("parseJson", () => {
  test("reads what the native parser reads", () => {
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
        const text = JSON.stringify(value);
        expect(JSON.parse(stringifyJson(parse(text)))).toEqual(JSON.parse(text));
      }),
    );
  });

  test("keeps integers past 2^53 exact", () => {
    const text = '{"a":[1300000000000000001,-1300000000000000001],"b":"1300000000000000001","c":9007199254740991}';
    expect(parse(text)).toEqual({
      a: [1300000000000000001n, -1300000000000000001n],
      b: "1300000000000000001",
      c: 9007199254740991,
    });
    expect(stringifyJson(parse(text))).toBe(text);
    expect(parse("1300000000000000001.0")).toBe(1300000000000000001n);
  });

  test("takes __proto__ for an ordinary key", () => {
    expect(Object.keys(parse('{"__proto__":{"a":1},"n":1300000000000000001}'))).toEqual(["__proto__", "n"]);
  });

  test.each([
    ['{"a":1,"a":900}', /same key twice/],
    ['{"x":[{"a":1,"\\u0061":2}]}', /same key twice/],
    ['{"a":1e999}', /too large/],
    ['{"a":secret}', /^params: not valid JSON$/],
    ["{1300000000000000001:1}", /not valid JSON/],
    ["01300000000000000001", /not valid JSON/],
    ["[".repeat(101) + "]".repeat(101), /101 levels is over the limit of 100/],
  ])("refuses %s", (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });
});

describe("canonicalForm", () => {
  test("ignores key order and the spelling of numbers", () => {
    expect(canonicalForm(parse('{"b":[1.0,"x"],"a":6e2}'))).toBe(canonicalForm(parse('{"a":600,"b":[1,"\\u0078"]}')));
  });

  test("is the same for any order of any keys", () => {
    fc.assert(
      fc.property(fc.uniqueArray(fc.string(), { maxLength: 24, size: "max" }), (keys) => {
        const formOf = (order) => canonicalForm(Object.fromEntries(order.map((key) => [key, key])));
        expect(formOf(keys)).toBe(formOf(keys.toSorted()));
      }),
    );
  });

  test("tells different values apart, also as UTF-8", () => {
    const values = [
      "1",
      1,
      [1],
      ["1,"],
      [[1], 2],
      [[1, 2]],
      { 1: 1 },
      ["1", 1],
      null,
      "null",
      "\ud800",
      "\ud801",
      {},
      [],
    ];
    expect(new Set(values.map((value) => Buffer.from(canonicalForm(value)).toString("hex"))).size).toBe(values.length);
  });
});

describe("liftMembers", () => {
  test("gives the member's text as it was sent", () => {
    const { rest, texts } = liftMembers('{"a":{"params":1},"par\\u0061ms" : {"b":1.50,"c":"}\\\\"} ,"z":[1,2]}', [
      "params",
    ]);
    expect(texts.get("params")).toBe('{"b":1.50,"c":"}\\\\"}');
    expect(JSON.parse(rest)).toEqual({ a: { params: 1 }, params: null, z: [1, 2] });
  });

  test("loses nothing", () => {
    fc.assert(
      fc.property(fc.dictionary(fc.constantFrom("a", "params", "z"), fc.jsonValue()), (object) => {
        const text = JSON.stringify(object, null, 1);
        const { rest, texts } = liftMembers(text, ["params"]);
        const lifted = Object.fromEntries([...texts].map(([key, raw]) => [key, JSON.parse(raw)]));
        expect({ ...JSON.parse(rest), ...lifted }).toEqual(JSON.parse(text));
      }),
    );
  });
});
