import { readFileSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { formatProblem } from "#core/errors";
import { LIMITS } from "#core/limits";
import { Unjudged } from "#core/variables";
import { variables } from "#test/support/variables";
import { compileCondition, guardedForm } from "./condition.ts";
import { ABSENT, OVER_COST } from "./outcome.ts";

/** The outcome, with an unjudged one as its cause. */
function outcome(source, overrides = {}, lists = {}) {
  const result = compileCondition(source, lists).evaluate(variables(overrides), { remaining: LIMITS.costPerRule });
  return result instanceof Unjudged ? result.cause : result;
}

function problems(source, lists = {}) {
  try {
    compileCondition(source, lists);
  } catch (error) {
    return error.problems.map(formatProblem);
  }
  return [];
}

const REFUND = 'tool.name == "refund" && params.amount > 500';
const GUARDED = "!has(params.pay.amount) || params.pay.amount > 500";
const NOT_A_NUMBER = "params.text is a string, not a number";
const doubt = new Unjudged("built at run time");

describe("outcomes", () => {
  it.each([
    [REFUND, {}, ABSENT],
    [REFUND, { amount: 500 }, false],
    [REFUND, { amount: "750.00" }, "params.amount is a string, not a number"],
    [REFUND, { amount: null }, "params.amount is null, not a number"],
    [REFUND, JSON.parse('{"amount":900,"$typeName":"x","__proto__":1,"constructor":2}'), true],
    ["params.__proto__ == 1 && size(params) == 1", JSON.parse('{"__proto__":1}'), true],
    ['has(params.constructor) || "toString" in params', {}, false],
    ['"%s".format([params]) == "{$typeName: x}"', { $typeName: "x" }, true],
    ['tool.server == "api.example.com" && params.body.amount > 50000', { body: "Hello" }, ABSENT],
    ["params.body.amount > 5", { body: "Hello" }, "params.body is a string, not an object"],
    ["params.qty + 1 > 10 && params.qty == 10 && params.qty % 2 == 0", { qty: 10 }, true],
    ["params.price * 2 > 30 && params.price / 2 == 9.75", { price: 19.5 }, true],
    ["params.a / params.a > 1", { a: 0 }, "params.a / params.a is not a number"],
    ["params.channel == 1300000000000000001", { channel: 1300000000000000001n }, true],
    ["params.channel == 1300000000000000001", { channel: 1300000000000000002n }, false],
    ["params.channel in [1300000000000000001]", { channel: 1300000000000000000 }, false],
    ["params.a + params.b == 1300000000000000002", { a: 1300000000000000001n, b: 1 }, true],
    ["params.a + 2 == 9007199254740993", { a: Number.MAX_SAFE_INTEGER }, true],
    ["params.a > 9007199254740992.0", { a: 9007199254740993n }, true],
    [GUARDED, {}, true],
    [GUARDED, { pay: { amount: null } }, "params.pay.amount is null, not a number"],
    [GUARDED, { pay: { amount: 0 } }, false],
    ['has(params.headers["x-id"]) && has(agent.labels.tier) == false', { headers: { "x-id": null } }, true],
    ["params.flag", { flag: "yes" }, "params.flag is a string, not a boolean"],
    ["params.to[0] == 1", { to: [] }, "params.to has no element at this index"],
    ['params.s.split(":", 2) == ["a", "b:c"] && params.s.upperAscii() == "A:B:C"', { s: "a:b:c" }, true],
    ['params.s.replace("", "-", 2) == "-a-bc" && params.s.replace("", "-") == "-a-b-c-"', { s: "abc" }, true],
    ['timestamp(int(params.t)) == timestamp("2027-01-01T00:00:00Z")', { t: 1798761600 }, true],
    ["timestamp(params.t) > now", { t: 1300000000000000001n }, "a timestamp is out of range"],
    ['params.s.lowerAscii() == "Éaz[Ł" && params.s.upperAscii() == "ÉAZ[Ł"', { s: "ÉAz[Ł" }, true],
    ["double(params.s) > 500", { s: "750.00" }, true],
    ["params.s.size() == 2", { s: "🎉a" }, true],
    ["type(params.a) == list && type(now) == google.protobuf.Timestamp", { a: [] }, true],
    ["// one\n// two\nparams.url == 'http://a' // three", { url: "http://a" }, true],
  ])("%s on %o", (source, params, expected) => {
    expect(outcome(source, { params })).toBe(expected);
  });

  it("is false for another tool, whatever the parameters", () => {
    for (const params of [{}, { amount: "750.00" }, { amount: null }]) {
      expect(outcome(REFUND, { params, tool: { name: "search" } })).toBe(false);
    }
  });

  it.each([
    ["A && false", false],
    ["U && false", false],
    ["A || true", true],
    ["U || true", true],
    ["U && A", ABSENT],
    ["(A && true) && U", ABSENT],
    ["A || U", NOT_A_NUMBER],
    ["(A && U) || false", NOT_A_NUMBER],
    ["!(A && U)", NOT_A_NUMBER],
    ["(A) == (U)", NOT_A_NUMBER],
    ["[1, 2].exists(i, i == 1 ? A : U)", NOT_A_NUMBER],
    ["[1, 2].all(i, i == 1 ? U : false)", false],
  ])("joins absent and unjudged: %s", (shape, expected) => {
    const source = shape.replaceAll("A", "params.none > 1").replaceAll("U", "params.text > 1");
    expect(outcome(source, { params: { text: "x" } })).toBe(expected);
  });

  it.each(["", "12 EUR", "0x10", "NaN", "1,000"])("does not read %j as a number", (s) => {
    for (const convert of ["int", "double"]) {
      expect(outcome(`${convert}(params.s) > 5`, { params: { s } })).toMatch(/is not such a number/);
    }
  });

  it.each([
    "timestamp(params.s) < now",
    'duration(params.s) > duration("1s")',
    "bool(params.s)",
    "now.getHours(params.s) > 1",
    '"a".matches(params.s)',
    '{"a": true}[params.s]',
    "params.o.exists(k, params.o[k] > 1)",
  ])("quotes nothing from the request: %s", (source) => {
    const cause = outcome(source, { params: { s: "(hunter2", o: { hunter2: "hunter2" } } });
    expect(cause).toBeTypeOf("string");
    expect(cause).not.toContain("hunter2");
  });

  it("carries an unjudged field or element, unless the rest decides", () => {
    const overrides = { agent: { risk: doubt }, action: { hosts: [doubt, "a.example"] } };
    expect(outcome('agent.risk != "low"', overrides)).toBe(doubt.cause);
    expect(outcome("has(params.a.b)", { params: { a: doubt } })).toBe(doubt.cause);
    expect(outcome('"b.example" in action.hosts', overrides)).toBe(doubt.cause);
    expect(outcome('action.hosts.join(",") == ""', overrides)).toBe(doubt.cause);
    expect(outcome('action.hosts == ["b.example", "a.example"]', overrides)).toBe(doubt.cause);
    expect(outcome('"a.example" in action.hosts && action.hosts.size() == 2', overrides)).toBe(true);
    expect(outcome('action.hosts.exists(h, h.hostGlob("*.example"))', overrides)).toBe(true);
    expect(outcome('action.hosts.all(h, h.hostGlob("*.example"))', overrides)).toBe(doubt.cause);
  });
});

describe("refusals", () => {
  it.each([
    ['"wire"', "1:1: a condition must be true or false, but this is a string"],
    ['tool.nmae == "x"', '1:6: tool has no field nmae (did you mean "name"?)'],
    ["true &&\n  has(tool.nmae)", '2:12: tool has no field nmae (did you mean "name"?)'],
    ['cost.spent_today_usd > "80"', "1:22: > cannot compare a double and a string (write 80 without quotes)"],
    ['params.a.matches("a(?=b)")', /^1:18: this pattern is not valid.*no look-ahead/],
    ['now.getHours("Europe/Pariss") > 1', '1:14: there is no time zone "Europe/Pariss" (did you mean "Europe/Paris"?)'],
    [`${"(".repeat(3000)}true${")".repeat(3000)}`, "1:101: the condition is nested more than 100 levels deep"],
    [`${"true ? true : ".repeat(1100)}true`, /nested more than/],
    [`1${"+1".repeat(7000)} > 1`, /nested more than/],
    [`params.a == "${"é".repeat(9000)}"`, /18014 bytes are over the limit of 16384/],
    ['tool.kind == "htpp"', '1:14: tool.kind is never "htpp" (did you mean "http"?)'],
    ['agent.risk in ["low", "hihg"]', '1:23: agent.risk is never "hihg" (did you mean "high"?)'],
    ['agent.risk >= "high"', /orders agent.risk by the alphabet/],
    ['"pii.emial" in firewall.classes', /never holds "pii.emial" \(did you mean "pii.email"/],
    ["firewall.injection > 50", /goes from 0 to 1/],
    ["agent.team == null", /has\(\)/],
    ["parms.a", '1:1: there is no variable parms (did you mean "params"?)'],
    ["params.a.length() > 1", '1:10: there is no function length() (did you mean "size"?)'],
    ["firewall.cards", /write firewall.cards.size\(\) > 0/],
    ['tool.name = "x"', "1:11: = has no meaning in CEL (write ==)"],
    ["params.a and params.b", "1:10: an operator is missing here (write &&)"],
    ['tool.name == "x', "1:14: this string is never closed"],
    ["tool.name == “x”", /^1:14: “ is not a quote/],
    ['params.a == "C:\\Users"', /^1:16: \\U needs hexadecimal digits/],
    ['params.a.matches("\\bDROP\\b")', /is a backspace/],
    ["params.a.exists(x, x > )", "1:24: a value is missing after >"],
    ["(params.a", "1:1: this ( is never closed"],
    ["params.in > 1", /write \["in"\]/],
    [" ", /the condition is empty/],
    ["params.a == 9223372036854775808", /does not fit in 64 bits/],
    ["tool.name in lists.risky", /lists has no field risky/],
    ["tool.name.glob(params.p)", /patterns must be written out/],
    ['tool.server.hostGlob("https://example.com")', /^1:22: a host pattern is a name alone/],
    ['params.command.runs("rm")', /runs\(\) needs a parsed command/],
    ['history.count(tool.name, duration("1h")) > 1', /must be written out/],
    ['history.count("a", duration("745h")) > 1', /at most 31 days/],
    ['history.count("a", duration("7d")) > 1', /duration\("168h"\)/],
  ])("case %#", (source, expected) => {
    const found = problems(source);
    expect(found).toHaveLength(1);
    expect(found[0]).toMatch(expected);
  });

  it("lists every mistake, in source order", () => {
    const found = problems('now.getHours("Mars") > 1 &&\nagent.taem == "a" && tool.kind == "x"');
    expect(found.map((problem) => problem.split(" ")[0])).toEqual(["1:14:", "2:7:", "2:35:"]);
  });
});

describe("cost", () => {
  const params = { to: Array.from({ length: 3000 }, (_, index) => `user${index}`), text: "a".repeat(4 << 20) };
  const nested = 'params.to.exists(a, params.to.exists(b, params.to.exists(c, a + b == c + "x")))';

  it.each([
    nested,
    "params.to.all(a, params.to == params.to)",
    'params.text.matches("(a|b)*c(d|e)+f")',
    'params.text.replace("a", params.text) == ""',
    'params.to.join(params.text) == ""',
    "params.to.map(a, params.text + a).size() > 0",
    `["ab"]${".map(s, s + s)".repeat(40)}.size() > 0`,
    `[[1]]${".map(l, [l, l])".repeat(40)}.exists(l, l == l)`,
  ])("stops costly case %#", (source) => {
    expect(outcome(source, { params })).toBe(OVER_COST.cause);
  });

  it("is absorbed like any other doubt", () => {
    expect(outcome(`${nested} && tool.name.startsWith("x")`, { params })).toBe(false);
    expect(outcome(`${nested} || tool.name.glob("ref*")`, { params })).toBe(true);
  });

  it("charges by real sizes, and ends below zero when it ran out", () => {
    const condition = compileCondition('params.text.contains("b")');
    const meter = { remaining: 1_000_000 };
    expect(condition.evaluate(variables({ params }), meter)).toBe(false);
    expect(1_000_000 - meter.remaining).toBe(3 + Math.ceil(params.text.length / 10));
    meter.remaining = 2;
    expect(condition.evaluate(variables(), meter)).toBe(OVER_COST);
    expect(meter.remaining).toBeLessThan(0);
  });
});

describe.each(["UTC", "America/Los_Angeles", "Asia/Kolkata"])("time, on a host in %s", (host) => {
  it.each([
    ['now.getHours("Europe/Paris") == 21', "2027-03-27T20:30Z"],
    ['now.getHours("Europe/Paris") == 22', "2027-03-28T20:30Z"],
    ['now.getDayOfWeek("Europe/Paris") == 5 && now.getDate("Europe/Paris") == 15', "2027-01-14T23:30Z"],
    ["now.getHours() == 2 && now.getDayOfYear() == 72", "2027-03-14T02:30Z"],
    ['now.getMinutes("Australia/Lord_Howe") == 59', "2027-10-02T15:29Z"],
    ['now.getMinutes("Australia/Lord_Howe") == 30', "2027-10-02T15:30Z"],
    ['now.getFullYear("-05:00") == 2026', "2027-01-01T04:59Z"],
    [
      '(now - duration("1h")).getHours("Asia/Tokyo") == 8 && now > timestamp("2026-12-31T23:59:59Z")',
      "2027-01-01T00:00Z",
    ],
  ])("%s at %s", (source, time) => {
    vi.stubEnv("TZ", host);
    expect(outcome(source, { now: Date.parse(time) })).toBe(true);
    vi.unstubAllEnvs();
  });
});

describe("product functions", () => {
  it("asks history each question under one key", () => {
    const sum = 'history.sum("refund", "amount", duration("24h")) + params.amount > 1000';
    const { counters, reads } = compileCondition(`${sum} && history.count("re*", duration("1h")) * 2 < 7 || ${sum}`);
    expect(counters).toMatchObject([
      { tool: "refund", field: "amount", windowMs: 86_400_000 },
      { tool: "re*", windowMs: 3_600_000 },
    ]);
    expect([...reads].sort()).toEqual(["history", "params"]);
    expect(compileCondition(sum.replace("24h", "1440m")).counters[0].key).toBe(counters[0].key);
    expect(outcome(sum, { params: { amount: 499 }, history: () => 998.5 })).toBe(true);
    expect(outcome(sum, { params: { amount: 499 }, history: () => doubt })).toBe(doubt.cause);
  });

  it("matches patterns, written out or named", () => {
    const lists = { tools: ["db.*", "refund"] };
    const action = { paths: ["/srv/app/.env"], commands: [{ program: "rm", flags: ["-f", "-r"], args: ["out"] }] };
    expect(outcome("tool.name in lists.tools && tool.name.glob(lists.tools)", {}, lists)).toBe(true);
    expect(outcome('action.paths.exists(p, p.pathGlob(["/etc/**", "**/.env"]))', { action })).toBe(true);
    expect(outcome('action.commands.exists(c, c.runs("rm -rf") && "out" in c.args)', { action })).toBe(true);
    expect(outcome('action.commands.exists(c, c.runs("ls"))', { action })).toBe(false);
  });

  it("compares ints and doubles freely", () => {
    const overrides = { cost: { spent_today_usd: 80.5 }, agent: { risk_score: 7 } };
    expect(outcome("cost.spent_today_usd > 80 && agent.risk_score == 7.0", overrides)).toBe(true);
    expect(outcome("agent.risk_score / 2 == 3", overrides)).toBe(true);
  });
});

describe("guardedForm", () => {
  it.each([
    [REFUND, 'tool.name == "refund" && (!has(params.amount) || params.amount > 500)'],
    ['agent.team != "finance"', '!has(agent.team) || agent.team != "finance"'],
    ['!(agent.team in ["a"])', '!has(agent.team) || !(agent.team in ["a"])'],
    ["!params.dry_run", "!has(params.dry_run) || !params.dry_run"],
    ["params.a.size() * params.b > 1", "!has(params.a) || !has(params.b) || params.a.size() * params.b > 1"],
    ['params["x-n"] < 1', '!has(params["x-n"]) || params["x-n"] < 1'],
    ['params.to.exists(t, !t.endsWith("@a"))', undefined],
    ['agent.team == "finance"', undefined],
    ['params.sql.contains("DROP") || params.force', undefined],
    ["cost.spent_today_usd > 80", undefined],
    ["has(params.a.b) && params.a.b > 1", undefined],
    ['"a" in params && params.a > 1', undefined],
  ])("%s", (source, guarded) => {
    expect(guardedForm(source)?.guarded).toBe(guarded);
    expect(outcome(guarded ?? "true")).toBe(true);
    expect(guardedForm(guarded ?? source)).toBeUndefined();
  });

  it("names the fields", () => {
    expect(guardedForm('params.a > 1 && agent.team != "x"').fields).toEqual(["params.a", "agent.team"]);
  });
});

it("accepts every example in the manual", () => {
  const blocks = [...readFileSync("docs/rules.md", "utf8").matchAll(/```cel\n([^`]*)\n```/g)];
  const examples = blocks.flatMap(([, block]) => block.split("\n"));
  expect(examples.length).toBeGreaterThan(5);
  expect(examples.flatMap((source) => problems(source))).toEqual([]);
});
