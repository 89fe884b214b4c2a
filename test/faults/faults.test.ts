import { expect, test } from "vitest";
import { SEED } from "#test/support/seed";
import { applyFaults } from "./harness.ts";

const FAULTS = ["delete-stream", "rolling-restart", "freeze-journal", "kill-postgres", "kill-nats"];

test("every promise holds through faults under load", { timeout: 180_000 }, async () => {
  const replicas = { decision: 2, journal: 2 };
  const { broken, answered } = await applyFaults({
    seed: SEED,
    faults: FAULTS,
    replicas,
    natsNodes: 1,
    freezeMs: 1000,
  });
  expect(broken).toEqual([]);
  expect(answered).toBeGreaterThan(100);
});
