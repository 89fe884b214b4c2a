import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { Scanner } from "./scanner.ts";

const LARGE = { params: JSON.stringify({ text: "word ".repeat(800_000) }) };

function scannerWith(body: string) {
  const folder = mkdtempSync(join(tmpdir(), "interlock-worker-"));
  const file = join(folder, "worker.mjs");
  writeFileSync(file, `export default () => { ${body} };`);
  const scanner = new Scanner(() => {}, pathToFileURL(file));
  onTestFinished(async () => {
    await scanner.close();
    rmSync(folder, { recursive: true });
  });
  return scanner;
}

test.each(["throw new Error('broken')", "process.exit(1)"])("a thread that fails gives an error: %s", async (body) => {
  await expect(scannerWith(body).run("batch", LARGE)).rejects.toThrow(/broken|exited/);
});

test("with the threads stuck, small scans go on and large ones are refused past the bound", async () => {
  const scanner = scannerWith("return new Promise(() => setInterval(() => {}, 1000));");
  for (let count = 0; count < 25; count++) Promise.resolve(scanner.run("batch", LARGE)).catch(() => {});
  await expect(scanner.run("batch", LARGE)).rejects.toMatchObject({ code: "overloaded" });
  expect(await scanner.run("report", { text: "ana@example.org" })).toMatchObject({ total: 1 });
});
