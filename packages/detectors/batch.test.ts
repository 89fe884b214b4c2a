import { expect, test } from "vitest";
import { LIMITS } from "#core/limits";
import { card } from "#test/support/sensitive";
import { decodeScan, encodeScans } from "./batch.ts";
import { scanJson } from "./scan.ts";

test("findings survive the wire, each under its own action", () => {
  const scans = ["{}", `{"ana@example.org":[${card()},"\\ud800 to.${card(1)}@example.org"]}`].map(scanJson);
  const encoded = encodeScans(scans);
  expect(decodeScan(encoded, 0).findings).toEqual([]);
  expect(decodeScan(encoded, 1).findings).toHaveLength(4);
  expect(scans[1]).toMatchObject(decodeScan(encoded, 1));
});

test("an action that was not scanned is an error", () => {
  expect(() => decodeScan(encodeScans([]), 0)).toThrow("did not scan");
});

test("the densest input grows less than threefold, and only listed findings carry paths", () => {
  const json = JSON.stringify({ to: "a@b.co ".repeat(10_000) });
  const encoded = encodeScans([scanJson(json)]);
  const { findings } = decodeScan(encoded, 0);
  expect(encoded.findings[0].length).toBeLessThan(json.length * 3);
  expect(findings).toHaveLength(10_000);
  expect(findings.filter(({ path }) => path === "/to")).toHaveLength(LIMITS.listedFindings);
});
