import { readFileSync, writeFileSync } from "node:fs";
import { fit } from "./fit.ts";

const KEPT_BACK = new Set(["tasktracker", "toolalpaca-results", "tau-retail-results", "seal-tools-args"]);

const rows = readFileSync(process.argv[2] ?? "", "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line) as { text: string; label: string; source: string })
  .filter(({ source }) => !KEPT_BACK.has(source));
const network = fit(
  rows.map(({ text, label }) => ({
    texts: [text],
    injected: label === "injection",
    weight: label === "injection" ? 0.5 : 2,
  })),
);
writeFileSync("packages/injection/weights.json", `${JSON.stringify(network, null, 2)}\n`);
