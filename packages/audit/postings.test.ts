import fc from "fast-check";
import { expect, test } from "vitest";
import { bucketOf, intersect, postingsOf, SEGMENT } from "./postings.ts";

test("postings give the offsets that a scan gives, for rare and common values", () => {
  const period = fc.constantFrom(1, 2, 15, 16, 17, 700, SEGMENT);
  const column = (every: number, value: string) =>
    Array.from({ length: SEGMENT }, (_, at) => (at % every ? "" : value));
  fc.assert(
    fc.property(period, period, fc.string({ minLength: 1 }), (a, b, name) => {
      const columns = { agent: column(a, name), ruleId: column(b, "r\x1fother\x1fr") };
      const buckets = postingsOf({ ...columns, type: [], actor: [], tool: [], verdict: [], sessionId: [] });
      const lists = [`a${name}`, "rr"].map((term) => JSON.parse(buckets[bucketOf(term)]!)[term]);
      expect(intersect(lists)).toEqual([...columns.agent.keys()].filter((at) => at % a === 0 && at % b === 0));
    }),
    { numRuns: 30 },
  );
});
