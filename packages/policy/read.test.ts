import { describe, expect, it } from "vitest";
import { compileCondition } from "#cel/condition";
import { formatProblem } from "#core/errors";
import { readPolicy } from "./read.ts";

const HEAD = 'version: "1.0"\nid: p\nrules:\n';
const rule = (when, decision = "deny", id = "r") => `  - id: ${id}\n    when: ${when}\n    decision: ${decision}\n`;
const one = (when, decision) => HEAD + rule(when, decision);

function mistakes(text) {
  try {
    readPolicy(text);
  } catch (error) {
    return error.problems.map(formatProblem);
  }
  return [];
}

describe("mistakes", () => {
  it("reports all at once, in order, each with its place and the nearest word", () => {
    const text = `defaultDecision: allow\n${one("{target: [wiki], data_classes_any: [pii.snn]}", "no")}`;
    expect(mistakes(text)).toEqual([
      '1:1: a policy has no key "defaultDecision" (did you mean "default_decision"?)',
      '6:12: when has no key "target" (did you mean "targets"?)',
      '6:47: there is no data class "pii.snn" (did you mean "pii.ssn"?)',
      expect.stringMatching(/^7:15: decision cannot be "no" \(use one of allow, /),
    ]);
  });

  it.each([
    [one("\n      targets:"), /^6:7: targets is empty/],
    [one("{targets: []}"), /targets is empty/],
    [one(""), /^5:5: when is empty.*when: \{\}/],
    [one("[]"), /when must be a map/],
    [one("{session: {}}"), /session is empty/],
    [`${HEAD}  - {id: r, decision: deny}`, /a rule needs "when"/],
    [`${HEAD}  - {id: r, when: {}, decison: deny}`, /did you mean "decision"/],
    [`${one("{}")}rules: []`, /^7:1: "rules" is given twice.*line 3/],
    [one("{}") + rule("{}"), /^7:5: the id "r" is used twice/],
    [`${one("{}")}---\n${one("{}")}`, /^7:1: a second document/],
    [one("\n      condition: !has(params.x)"), /^6:18: .*starts with !.*quotes/],
    [one("\n      condition: !has(params.x) || params.x > 1"), /^6:18: .*starts with !.*quotes/],
    [one("\n      condition: ! has(params.x)"), /^6:.*starts with !.*quotes/],
    [one('\n      condition: params.to == "a #b"'), /comment.*quotes/],
    [one("\n      condition: params.a ? true : false"), /quotes/],
    [one("{targets: [*]}"), /^5:22: .*starts with \*.*quotes/],
    [one("{paths: [**/.env]}"), /starts with \*.*quotes/],
    [one("\n      targets: crm, wiki"), /read as one pattern/],
    [one("{targets: [“crm”]}"), /typographic quotes/],
    [one("{hosts: ['https://example.com']}"), /no scheme/],
    [`lists: {approved: []}\n${one("{hosts: lists.aproved}")}`, /did you mean "approved"/],
    [`lists: {approved: ['a/b']}\n${one("{hosts: lists.approved}")}`, /^1:20: a host pattern/],
    [
      one("\n      condition: >-\n        params.a == 1 &&\n        tool.nmae == 'x'"),
      /^8:(9|14): .*did you mean "name"/,
    ],
    [one(`{condition: "true) || (true"}`), /^5:/],
    ["id: p\nrules:\n\t- id: r\n", /^3:1: .*indent with spaces/],
    ["id:\u00A0p\nrules: []", /^1:1: .*no-break space/],
    [`\`\`\`yaml\n${one("{}")}\`\`\``, /^1:1: .*code fence/],
    ["# nothing\n", /the file is empty/],
    ["id: p\0", /UTF-8/],
    ["version: 2\nid: p\nrules: []", /version "2"/],
    ["id: p\nrules: &a [*a]", /no such anchor/],
  ])("refuses %j", (text, expected) => expect(mistakes(text)).toEqual([expect.stringMatching(expected)]));

  it("refuses aliases that expand past the limit", () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);
    expect(() => readPolicy(["a0: &a0 [x]", ...levels].join("\n"))).toThrow(/aliases expanded/);
  });
});

describe("files as people write them", () => {
  it("reads each value as its author meant it", () => {
    const clean = one('{targets: ["no", "007", "1.10"], agents: ["crm"]}');
    const typed = `\uFEFF---\nversion: 1.0\nid: p\nrules:\n${rule("{targets: [no, 007, 1.10], agents: crm}", "Deny")}---\n`;
    expect(readPolicy(typed.replaceAll("\n", "\r\n"))).toEqual(readPolicy(clean));
  });

  it("follows anchors and merge keys", () => {
    const text = `${HEAD}  - &base {id: a, when: {targets: &t [x]}, decision: deny}\n  - {id: b, <<: *base, when: {targets: [*t, y]}}`;
    expect(readPolicy(text).policy.rules[1]).toMatchObject({
      id: "b",
      verdict: "block",
      condition: expect.stringContaining('["x","y"]'),
    });
  });

  it("keeps a long list out of the condition, and the condition indexed", () => {
    const names = Array.from({ length: 3000 }, (_, n) => `tool-${n}`);
    const { policy } = readPolicy(one(`{targets: [${names.join(", ")}]}`) + rule("{targets: [a, b*]}", "deny", "s"));
    expect(Object.values(policy.lists)).toEqual([names]);
    const compiled = policy.rules.map(({ condition }) => compileCondition(condition, policy.lists));
    expect(compiled[1].requirements).toHaveLength(1);
  });

  it("denies by default", () => expect(readPolicy(one("{}")).policy.defaultVerdict).toBe("block"));
});

it.each([
  ["{}", "deny", "{targets: a}", true],
  ["{targets: 'a*'}", "allow", "{targets: [ab, 'ac*'], agents: x}", true],
  ["{commands: git}", "deny", "{commands: git push}", true],
  ["{paths: /a/**}", "deny", "{paths: /a/b}", true],
  ["{hosts_not: a}", "deny", "{hosts_not: [a, b]}", true],
  ["{hosts_not: [a, b]}", "deny", "{hosts_not: a}", false],
  ["{commands: git}", "allow", "{commands: git push}", false],
  ["{targets: a, agents: x}", "deny", "{targets: a}", false],
  ["{condition: params.a == 1}", "deny", "{}", false],
  ["{}", "deny", "{action_types: tool_result}", false],
])("after %s (%s), %s is unreachable: %s", (first, decision, second, expected) => {
  const { warnings } = readPolicy(one(first, decision) + rule(second, "deny", "s"));
  expect(warnings).toMatchObject(expected ? [{ line: 7, message: 'rule "s" can never be reached' }] : []);
});
