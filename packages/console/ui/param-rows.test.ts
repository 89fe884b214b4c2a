import fc from "fast-check";
import { expect, test } from "vitest";
import { paramRows } from "./param-rows.ts";

const shown = (json) =>
  paramRows(json).map(({ path, value, isString }) => `${path}=${isString ? `"${value}"` : value}`);

test("numbers keep their spelling, and keys their order", () => {
  expect(shown('{"z":1300000000000000001,"10":1.50,"a":[-1e21,"750",null,{}],"__proto__":{"ok":true}}')).toEqual([
    "z=1300000000000000001",
    '["10"]=1.50',
    "a[0]=-1e21",
    'a[1]="750"',
    "a[2]=null",
    "a[3]={}",
    "__proto__.ok=true",
  ]);
});

test("a key with a dot cannot pass for a nested one", () => {
  expect(shown('{"pay.amount":1,"pay":{"amount":2}}')).toEqual(['["pay.amount"]=1', "pay.amount=2"]);
});

test("any string comes back as it was sent", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('"', "\\", "1", "n", "-", "\n", "\ud800") }), (value) => {
      expect(paramRows(JSON.stringify({ value }))).toEqual([{ path: "value", value, isString: true }]);
    }),
  );
});
