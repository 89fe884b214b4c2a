import { expect, onTestFinished, test } from "vitest";
import { fillJournal } from "#test/bench/journal-fill";
import { createDatabase } from "#test/support/database";
import { Eraser, recordErasure } from "./erase.ts";
import { headOf } from "./find.ts";

test("retention erases by age and records only what it did; an interrupted erasure is finished", async () => {
  const { database, close } = await createDatabase();
  onTestFinished(close);
  const kept = async () => (await database.query("select from journal.records where params is not null")).length;
  await fillJournal(database, "acme", 512, 10 * 86_400_000);
  const eraser = new Eraser(database, () => false);
  await eraser.retain("acme", 7);
  await eraser.retain("acme", 7);
  expect([await kept(), await headOf(database, "acme")]).toEqual([256, 513]);

  await eraser.finish("acme", await recordErasure(database, "acme", { actionId: "fill-300" }, {}));
  expect(await kept()).toBe(255);
});
