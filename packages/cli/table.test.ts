import fc from "fast-check";
import { expect, test } from "vitest";
import { details, table } from "./table.ts";
import { visibleJson } from "./terminal.ts";

test("columns line up under wide characters, and empty cells show", () => {
  const rows = [{ name: "世界", n: 1 }, { name: "abcde" }];
  expect(table(rows, { name: (row) => row.name, n: (row) => row.n })).toBe("NAME   N\n世界   1\nabcde  -");
});

test("a user's text cannot move the cursor, add a line or turn the text round", () => {
  const hostile = "a\x1b[2J\x9b1m\r\nb\u202e\u200b";
  const shown = String.raw`a\u001b[2J\u009b1m\r\nb\u202e\u200b`;
  expect(details({ name: hostile, empty: undefined })).toBe(`name:  ${shown}`);
  expect(table([hostile], { name: (row) => row })).toBe(`NAME\n${shown}`);
});

test("JSON is made safe to show without changing its value", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "\\", "\x7f", "\x9b", "\u202e", "\u2028", "\u{e0041}") });
  fc.assert(
    fc.property(fc.array(text), (value) => {
      const json = visibleJson(JSON.stringify(value, undefined, "\t"));
      expect(json).toMatch(/^[ -~]*$/);
      expect(JSON.parse(json)).toEqual(value);
    }),
  );
});
