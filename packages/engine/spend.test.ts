import { create } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { ActionSchema } from "#proto/decision";
import { settingsKey } from "./agent.ts";
import { Simulator } from "./simulator.ts";
import { type Budget, charge, spendAt } from "./spend.ts";

/** Gives the verdict on an action of that cost at that time. */
function agentWith(budget: Budget) {
  const simulator = new Simulator([]);
  simulator.state.set(settingsKey("bot"), { budget });
  return (estimatedUsd: number | undefined, at: string, type?: string) => {
    const action = create(ActionSchema, {
      type,
      agent: { name: "bot" },
      tool: { name: "model" },
      cost: { estimatedUsd },
    });
    return simulator.decide(action, Date.parse(at)).verdict;
  };
}

test("a spent month blocks until its last second, and no longer", () => {
  const act = agentWith({ monthlyMicros: 1_000_000 });
  expect(act(1, "2027-12-01T00:00:00Z")).toBe("allow");
  expect(act(undefined, "2027-12-31T23:59:59Z")).toBe("block");
  expect(act(1, "2028-01-01T00:00:01Z")).toBe("allow");
  expect(act(1, "2029-01-01T00:00:01Z")).toBe("allow");
});

test("a new day reopens the daily budget but not the monthly one", () => {
  const act = agentWith({ dailyMicros: 2_000_000, monthlyMicros: 3_000_000 });
  expect([act(2, "2027-01-01T10:00Z"), act(1, "2027-01-01T23:59Z")]).toEqual(["allow", "block"]);
  expect([act(2, "2027-01-02T00:00Z"), act(1, "2027-01-02T00:00Z")]).toEqual(["block", "allow"]);
});

test("a replica whose clock is behind reopens nothing", () => {
  const act = agentWith({ dailyMicros: 1_000_000 });
  expect([act(1, "2027-01-02T00:00:01Z"), act(1, "2027-01-01T23:59:59Z")]).toEqual(["allow", "block"]);
});

test("nothing with a price is free, and a result needs no budget", () => {
  const act = agentWith({ dailyMicros: 1 });
  const at = "2027-01-01T10:00Z";
  expect([act(1e-9, at), act(1e-9, at), act(5, at, "tool_result")]).toEqual(["allow", "block", "allow"]);
});

test("a correction goes only to the windows that held the action", () => {
  const spend = charge(spendAt(undefined, Date.parse("2027-02-02T10:00Z")), 100);
  const corrected = (at: string) => charge(spend, -30, Date.parse(at));
  expect(corrected("2027-02-02T00:00Z")).toMatchObject({ todayMicros: 70, monthMicros: 70 });
  expect(corrected("2027-02-01T23:59Z")).toMatchObject({ todayMicros: 100, monthMicros: 70 });
  expect(corrected("2027-01-31T23:59Z")).toEqual(spend);
});
