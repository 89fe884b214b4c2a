import { type Command, Option } from "commander";
import { LIMITS } from "#core/limits";
import { INJECTED } from "#core/vocabulary";
import { maskForReply } from "#detectors/mask";
import { reportOf, scanInput } from "#detectors/report";
import type { Finding, Scan } from "#detectors/scan";
import { ScanReportSchema } from "#proto/firewall";
import { readText } from "../input.ts";
import { answerNo, type JsonOption, print, withJson } from "../output.ts";
import { table } from "../table.ts";
import { visible } from "../terminal.ts";

interface Options extends JsonOption {
  params?: boolean;
  mask?: boolean;
}

const HELP = `
The scan runs in this process: it needs no server, and sends and records nothing.
The exit status is 1 when something is found or the injection score is ${INJECTED} or more; with --mask it is 0.

Examples:
  interlock scan .env
  interlock scan --mask < app.log > app.masked.log`;

export function define(scan: Command): void {
  withJson(scan)
    .argument("[file]", "a text file; - is standard input", "-")
    .option("--params", "read it as a tool's parameters in JSON, and give each finding's path")
    .addOption(new Option("--mask", "print the input with every finding masked").conflicts("json"))
    .addHelpText("after", HELP)
    .action(async (file: string, options: Options) => {
      const text = await readText(file, LIMITS.paramsBytes);
      const result = scanInput(options.params ? { params: text } : { text });
      if (options.mask) return printMasked(text, result);
      print(options, ScanReportSchema, reportOf(result, Infinity), () => describe(text, result));
      if (result.findings.length > 0 || result.injection >= INJECTED) answerNo();
    });
}

/** A file or a pipe gets the text as it was; a terminal gets its control characters spelt out. */
function printMasked(text: string, { findings }: Scan): void {
  const masked = maskForReply(text, findings, () => true);
  process.stdout.write(process.stdout.isTTY ? masked.replace(/[^\n\t]+/g, visible) : masked);
}

function describe(text: string, { findings, injection }: Scan): string {
  const score = `Injection score: ${injection.toFixed(2)}${injection >= INJECTED ? " (treat as injected)" : ""}`;
  if (findings.length === 0) return `No secrets or personal data found.\n${score}`;
  const positionOf = positionsIn(text);
  const columns = { at: ({ from }: Finding) => positionOf(from), class: (found: Finding) => found.class };
  const hasPaths = findings.some(({ path }) => path !== "");
  return `${table(findings, hasPaths ? { ...columns, path: ({ path }) => path } : columns)}\n\n${score}`;
}

/** Gives `line:column` for offsets that do not go down. */
function positionsIn(text: string): (offset: number) => string {
  let line = 1;
  let lineStart = 0;
  let newline = text.indexOf("\n");
  return (offset) => {
    for (; newline >= 0 && newline < offset; newline = text.indexOf("\n", lineStart)) {
      line++;
      lineStart = newline + 1;
    }
    return `${line}:${offset - lineStart + 1}`;
  };
}
