import { setImmediate as nextTurn } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { expect, test, vi } from "vitest";
import { CallerSchema } from "#proto/common";
import { JsonAnswersSchema } from "#proto/decision";
import { BATCH_BYTES, BATCH_COUNT, DecisionBatches } from "./decision-batches.ts";

const [ana, bo, other] = [
  { org: "a", keyId: "ana" },
  { org: "a", keyId: "bo" },
  { org: "b", keyId: "other" },
].map((caller) => create(CallerSchema, caller));

/** Answers each body with its text, its key and its trace. */
function echoing() {
  const send = vi.fn(async ({ bodies, callers, callerIndexes, traceparents }) =>
    create(JsonAnswersSchema, {
      statuses: bodies.map(() => 200),
      bodies: bodies.map((body, at) => `${body} ${callers[callerIndexes[at]].keyId} ${traceparents[at]}`),
    }),
  );
  const batches = new DecisionBatches(send);
  const add = (caller, text, traceparent?) =>
    new Promise((resolve, fail) => {
      batches.add(caller, Buffer.from(text), traceparent, { answer: (_status, json) => resolve(json), fail });
    });
  return { send, add, sizes: () => send.mock.calls.map(([{ bodies }]) => bodies.length) };
}

test("one turn makes one batch for each organisation, and each caller gets its own answer", async () => {
  const { add, sizes } = echoing();
  const answers = await Promise.all([add(ana, "1"), add(other, "2"), add(bo, "3", "trace"), add(ana, "4")]);
  expect(answers).toEqual(["1 ana undefined", "2 other undefined", "3 bo trace", "4 ana undefined"]);
  await nextTurn();
  await add(ana, "5");
  expect(sizes()).toEqual([3, 1, 1]);
});

test("a batch is bounded in count, and a large body travels alone", async () => {
  const { add, sizes } = echoing();
  await Promise.all(Array.from({ length: BATCH_COUNT + 2 }, () => add(ana, "x")));
  await Promise.all([add(ana, "x"), add(ana, "x".repeat(BATCH_BYTES)), add(ana, "x")]);
  expect(sizes()).toEqual([BATCH_COUNT, 2, 1, 1, 1]);
});

test("a failed or short reply fails its waiters and nobody else", async () => {
  const { add, send } = echoing();
  send.mockRejectedValueOnce(new Error("down")).mockResolvedValueOnce(create(JsonAnswersSchema));
  await expect(add(ana, "1")).rejects.toThrow("down");
  await expect(add(ana, "2")).rejects.toThrow("unanswered");
  expect(await add(ana, "3")).toBe("3 ana undefined");
});
