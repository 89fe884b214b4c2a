import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ActionSchema, DecisionSchema } from "#proto/decision";
import { writeBinary } from "./write-binary.ts";

/** Lengths on both sides of each bound: one byte of length, two, and the scratch buffer. */
const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc
    .tuple(fc.constantFrom("a", "é", "界", "🎉", "\ud800"), fc.constantFrom(127, 128, 2700, 5400, 5470, 20_000))
    .map(([unit, count]) => unit.repeat(count)),
);
const some = (fields) => fc.record(fields, { requiredKeys: [] });

const action = some({
  actionId: text,
  agent: some({ name: text, labels: fc.dictionary(fc.constantFrom("a", "b"), text) }),
  tool: some({ name: text, server: text }),
  params: text,
  cost: some({ estimatedUsd: fc.double() }),
});
const decision = some({
  reason: text,
  matched: fc.array(some({ ruleId: text, revision: fc.nat(2 ** 32 - 1), owasp: fc.array(fc.string()) }), {
    maxLength: 3,
  }),
  sequence: fc.oneof(fc.bigInt(0n, 2n ** 33n), fc.bigInt(0n, 2n ** 64n - 1n)),
  replayed: fc.boolean(),
});

test.each([
  { schema: ActionSchema, values: action },
  { schema: DecisionSchema, values: decision },
])("means the same as toBinary for $schema.name, also after the next call", ({ schema, values }) => {
  fc.assert(
    fc.property(values, values, (init, next) => {
      const message = create(schema, init);
      const bytes = writeBinary(schema, message);
      writeBinary(schema, create(schema, next));
      expect(fromBinary(schema, bytes)).toEqual(fromBinary(schema, toBinary(schema, message)));
    }),
    { numRuns: 300 },
  );
});
