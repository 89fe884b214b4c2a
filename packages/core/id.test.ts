import { validate, version } from "uuid";
import { afterEach, expect, test, vi } from "vitest";
import { newId } from "./id.ts";

afterEach(() => vi.restoreAllMocks());

test("ids are UUIDv7 of the present, and ascend even when the clock stands still or goes back", () => {
  const now = Date.now();
  const clock = vi.spyOn(Date, "now").mockReturnValue(now);
  const ids = Array.from({ length: 5000 }, newId);
  clock.mockReturnValue(now - 60_000);
  ids.push(newId());
  expect(ids.every((id) => validate(id) && version(id) === 7)).toBe(true);
  expect(ids.every((id, at) => at === 0 || id > ids[at - 1])).toBe(true);
  expect(Number.parseInt(ids[0].replace("-", "").slice(0, 12), 16)).toBe(now);
});
