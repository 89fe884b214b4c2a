import { expect, it } from "vitest";
import { FIELDS } from "#cel/fields";
import { readback } from "./readback.ts";

it.each([
  [
    'tool.name == "refund" && agent.risk in ["high", "critical"]',
    'the tool is "refund" and the agent\'s risk is "high" or "critical"',
  ],
  ["cost.spent_today_usd > 1080.5", "the agent's spend today is more than $1,080.50"],
  ["params.channel == 1300000000000000001", "the channel parameter is 1300000000000000001"],
  ["!has(params.a.b) || params.a.b > 50000", "the a.b parameter is missing or the a.b parameter is more than 50,000"],
  [
    '!(action.outbound && (session.untrusted || !(tool.name in ["a", "b"])))',
    'the action is not outbound or (the session has seen no untrusted content and the tool is "a" or "b")',
  ],
  ['!(tool.name in ["a", "b"])', 'the tool is neither "a" nor "b"'],
  ['now.getHours("Europe/Paris") > 22', "it is 23:00 or later in Europe/Paris"],
  ["!(now.getHours() * 60 + now.getMinutes() >= 570)", "it is before 09:30 in UTC"],
  ['now.getDayOfWeek("-05:00") in [6, 0]', "it is Saturday or Sunday in UTC-05:00"],
  ["now.getMonth() == 11", "the month (January is 0) in UTC is 11"],
  ['now < timestamp("2027-02-01T00:00:00Z")', "the current time is before 2027-02-01T00:00:00Z"],
  [
    "size(firewall.cards) > 0 && firewall.emails.size() >= 3",
    "there is at least one card number in the action and the number of email addresses in the action is at least 3",
  ],
  [
    "action.commands.exists(c, c.runs(lists.risky))",
    'at least one shell command runs an entry of the list risky ("rm -rf" or "dd")',
  ],
  ['!action.hosts.exists(h, h.hostGlob("*.a"))', 'no destination matches "*.a"'],
  ['!action.hosts.all(h, h.endsWith(".a"))', 'at least one destination does not end with ".a"'],
  ['action.paths.all(p, p.startsWith("/tmp"))', 'every path, if there is any, starts with "/tmp"'],
  [
    "params.items.exists(i, i.qty > 1 && i.gift)",
    "for at least one entry in the items parameter, called i, (the qty of i is more than 1 and the gift of i is true)",
  ],
  ["(agent.risk_score + 1) * 2 > 9", "(the agent's risk score plus 1) times 2 is more than 9"],
  [
    'history.count("refund", duration("1h")) >= 5',
    'the number of the agent\'s earlier calls to "refund" in the last hour is at least 5',
  ],
  ['params["x y"].lowerAscii().contains("a\\nb")', 'the "x y" parameter in lower case contains "a\\nb"'],
  [
    "action.outbound ? session.untrusted : false",
    "((whether the session has seen untrusted content) if the action is outbound, otherwise false) is true",
  ],
])("%s", (source, expected) => {
  expect(readback(source, { risky: ["rm -rf", "dd"] })).toBe(`Applies when ${expected}.`);
});

it("says what a missing field does", () => {
  expect(readback("params.amount > 500")).toBe(
    "Applies when the amount parameter is more than 500. If the amount parameter is missing, that test does not apply.",
  );
});

it("says what a constant does", () => {
  expect([readback("true"), readback("false")]).toEqual(["Applies to every action.", "Applies to no action."]);
});

it("has words for every field", () => {
  for (const [name, { type }] of FIELDS) {
    expect(readback(type === "bool" ? name : `${name} == ${name}`)).not.toContain(name);
  }
});

it.each([
  "bool(params.a) == has(params.b)",
  "dyn(true)",
  "action.outbound == true && has(session.untrusted)",
  "params.l[0] && params.l.exists_one(x, x)",
  'params.l.filter(x, x > 1).map(x, -x) == [] || {"a": 1u}[params.k] == 1u',
  'matches(params.s, "a") || "%d".format([1]) == string(b"1") || type(params.s) == string',
  'duration(params.d).getHours() > 1 && (now - duration("1h30m")).getHours(params.zone) == 1',
])("has a sentence for %s", (source) => {
  expect(readback(source)).toMatch(/^Applies when (?!.*(?:undefined|object Object|_[=<>!]|%\d)).*\.$/);
});
