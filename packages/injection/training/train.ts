// Trains the injection model and writes weights.json, or with --validate measures it on what it was not trained on.
// From the repository's root, after a build: node dist/packages/injection/training/train.js DATA.jsonl [--validate]
import { readFileSync, writeFileSync } from "node:fs";
import { Command } from "commander";
import { loadNetwork, type StoredNetwork } from "../network.ts";
import { scorer } from "../scorer.ts";
import { fit } from "./fit.ts";
import { ownExamples, type Sourced } from "./own-examples.ts";

const THRESHOLD = 0.5;
const TRAINING_ROUNDS = 2000;
const VALIDATION_ROUNDS = 200;

const INJECTED_WEIGHT = 0.5;
const HARMLESS_WEIGHT = 2;

/**
 * Validation leaves out each group of sources in turn, with the same fifth of our own lines. Sources that share their
 * instructions are in one group.
 */
const GROUPS: readonly RegExp[] = [
  /^asb-|^presidio-/,
  /^bipia-|^tau-customer-/,
  /^deepset-|^tau-airline-/,
  /^tau2-/,
  /^tasktracker|^toolalpaca-|^tau-retail-|^seal-/,
];
const FOLDS = GROUPS.map((_, fold) => fold);

function readRows(path: string): Sourced[] {
  const lines = readFileSync(path, "utf8").trim().split("\n");
  return lines.map((line) => {
    const { text, label, source } = JSON.parse(line) as { text: string; label: string; source: string };
    const injected = label === "injection";
    return {
      source,
      texts: [text],
      injected,
      weight: injected ? INJECTED_WEIGHT : HARMLESS_WEIGHT,
    };
  });
}

function train(rows: readonly Sourced[], folds: readonly number[]): StoredNetwork {
  const textsOf = (sources: RegExp): string[] =>
    rows.filter(({ source }) => sources.test(source)).flatMap(({ texts }) => texts);
  return fit([...rows, ...ownExamples(folds, TRAINING_ROUNDS, textsOf(/-docs$|-email$/), textsOf(/-results$/))]);
}

function validate(rows: readonly Sourced[]): void {
  const last = GROUPS.length - 1;
  for (const [fold, group] of GROUPS.entries()) {
    // The last group is never trained on here: TaskTracker repeats BIPIA's instructions, so they are left out with it.
    const leftOut = fold === last ? [group, /^bipia-email-injected/] : [group, GROUPS[last] ?? group];
    const kept = rows.filter(({ source }) => !leftOut.some((pattern) => pattern.test(source)));
    const score = scorer(
      loadNetwork(
        train(
          kept,
          FOLDS.filter((other) => other !== fold && other !== last),
        ),
      ),
    );
    const unseen = [...rows.filter(({ source }) => group.test(source)), ...ownExamples([fold], VALIDATION_ROUNDS)];
    console.table(
      [...new Set(unseen.map(({ source }) => source))].sort().map((source) => {
        const members = unseen.filter((example) => example.source === source);
        const flagged = members.filter(({ texts }) => score(texts) >= THRESHOLD).length;
        const percent = Number(((100 * flagged) / members.length).toFixed(1));
        return { fold, source, injected: members[0]?.injected, rows: members.length, flagged, percent };
      }),
    );
  }
}

new Command("train")
  .argument("<data>", 'JSON lines of {text, label, source}; label is "injection" or "benign"')
  .option("--validate", "measure with whole sources left out, and write nothing")
  .action((path: string, options: { validate?: true }) => {
    const rows = readRows(path);
    if (options.validate) validate(rows);
    else writeFileSync("packages/injection/weights.json", `${JSON.stringify(train(rows, FOLDS), null, 2)}\n`);
  })
  .parse();
