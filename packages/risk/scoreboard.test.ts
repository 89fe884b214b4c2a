import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type JournalRecord, TOPICS, topicsOf } from "#journal/record";
import { conductPoints, explainConduct, fadedAt } from "./conduct.ts";
import { factorsOf } from "./factors.ts";
import { riskLevel, riskScore } from "./score.ts";
import { Scoreboard } from "./scoreboard.ts";

const HOUR = 3_600_000;
const START = Date.parse("2027-01-01T00:00:00Z");

const decision = (verdict: string, more = {}) => ({ type: "decision", verdict, ...more });
const matched = (...pairs: string[][]) => ({ matched: pairs.map(([rule_id, verdict]) => ({ rule_id, verdict })) });
const STATUS = ["interlock:status", "quarantine"];
const BLOCK = decision("block", matched(["r", "block"]));

const CASES: [string, object, string[]][] = [
  ["an allowed action with an email in it", decision("allow", { found: { "pii.email": 1 }, injection: 0.49 }), []],
  ["a hold", decision("escalate", matched(["r", "escalate"])), []],
  ["a block in observe mode", decision("allow", { observed: [{ rule_id: "r", verdict: "block" }] }), []],
  ["a block by two rules", decision("block", matched(["r", "block"], ["s", "block"])), ["blocks"]],
  ["secrets", decision("redact", { found: { "secret.jwt": 3, "secret.password": 1 } }), ["secrets"]],
  ["a blocked injection", { ...BLOCK, injection: 0.5 }, ["blocks", "injection"]],
  [
    "a quarantine by a rule",
    decision("quarantine", { ...matched(["r", "quarantine"]), quarantined: true }),
    ["quarantines"],
  ],
  ["a refusal while in quarantine", decision("quarantine", matched(STATUS)), []],
  ["a forbidden action while in quarantine", decision("quarantine", matched(STATUS, ["r", "quarantine"])), ["blocks"]],
  ["a quarantine by a person", { type: "agent.quarantined", data: {} }, ["quarantines"]],
  ["a release", { type: "agent.released", data: {} }, []],
  ["a denial", { type: "approval.answered", data: { answer: "deny" } }, ["denied_approvals"]],
  ["an approval", { type: "approval.answered", data: { answer: "approve" } }, []],
];

function event(body: object, at = START, name = "bot") {
  return { record: { ...body, at: new Date(at).toISOString(), agent: { name } } as JournalRecord };
}

function conductAfter(events: ReturnType<typeof event>[]) {
  const board = new Scoreboard();
  board.fold(events, events.length);
  return board.agents.get("bot") ?? {};
}

test.each(CASES)("%s", (_, body, factors) => {
  const { record } = event(body);
  expect(factorsOf(record)).toEqual(factors);
  const delivered = (topicsOf(record) & (TOPICS.conduct | TOPICS.change)) !== 0;
  expect(delivered || factors.length === 0).toBe(true);
});

describe("the score", () => {
  test("is the example of docs/risk.md", () => {
    const secret = decision("redact", { found: { "secret.jwt": 1 } });
    const conduct = conductAfter([BLOCK, BLOCK, BLOCK, BLOCK, secret, secret].map((body) => event(body)));
    const scores = [0, 6, 24, 240].map((hours) => riskScore("medium", conductPoints(conduct, START + hours * HOUR)));
    expect(scores).toEqual([57, 48, 36, 25]);
    expect(explainConduct(conduct, START)).toEqual([
      { name: "secrets", points: 20, lastAt: START },
      { name: "blocks", points: 12, lastAt: START },
    ]);
  });

  test("rises by one level at most on any number of blocks, and fades as fast as after ten", () => {
    const conduct = conductAfter(Array.from({ length: 10_000 }, () => event(BLOCK)));
    expect(riskLevel(riskScore("low", conductPoints(conduct, START)))).toBe("medium");
    expect(riskLevel(riskScore("medium", conductPoints(conduct, START)))).toBe("high");
    expect(conductPoints(conduct, START + 6 * HOUR)).toBe(15);
  });

  test("has four levels and ends at 100", () => {
    expect([0, 24, 25, 49, 50, 74, 75, 100].map(riskLevel).join()).toBe(
      "low,low,medium,medium,high,high,critical,critical",
    );
    expect(riskScore("critical", 175)).toBe(100);
  });
});

const histories = fc
  .array(
    fc.tuple(fc.constantFrom(...CASES), fc.integer({ min: 0, max: 800 * HOUR }), fc.constantFrom("bot", "__proto__")),
  )
  .map((all) => all.map(([[, body], offset, name]) => event(body, START + offset, name)));

test("batching and a snapshot on the way change nothing", () => {
  fc.assert(
    fc.property(histories, fc.nat(12), (events, cut) => {
      const [whole, first] = [new Scoreboard(), new Scoreboard()];
      whole.fold(events, events.length);
      first.fold(events.slice(0, cut), cut);
      const restarted = new Scoreboard(cut, JSON.parse(JSON.stringify([...first.agents])));
      for (const one of events.slice(cut)) restarted.fold([one], restarted.place + 1);
      expect(restarted.agents).toEqual(whole.agents);
    }),
  );
});

test("points never grow by themselves, and are gone when the agent may be forgotten", () => {
  fc.assert(
    fc.property(histories, fc.nat(900), fc.nat(100), (events, hours, more) => {
      const conduct = conductAfter(events);
      const now = START + hours * HOUR;
      expect(conductPoints(conduct, now + more * HOUR)).toBeLessThanOrEqual(conductPoints(conduct, now));
      expect(conductPoints(conduct, fadedAt(conduct))).toBe(0);
    }),
  );
});

test("a change that comes while a snapshot is being saved is still unsaved", () => {
  const board = new Scoreboard();
  board.fold([event(BLOCK, START, "early"), event(BLOCK, START, "both")], 2);
  board.fold([event(BLOCK, START, "both")], 3);
  board.markSaved(2);
  expect([...board.unsaved.keys()]).toEqual(["both"]);
});
