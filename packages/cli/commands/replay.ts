import { createInterface } from "node:readline/promises";
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { Command } from "commander";
import { LIMITS } from "#core/limits";
import {
  type ReplayReport,
  ReplayReportSchema,
  type ReplayRequestSchema,
  ReplayService,
  type RuleDraft,
} from "#proto/replay";
import { RuleService } from "#proto/rules";
import { readText, timeOrAge } from "../input.ts";
import { answerNo, dataCommand, type JsonOption, print, printLine } from "../output.ts";
import { withProgress } from "../progress.ts";
import { call, show } from "../remote.ts";
import { details, table } from "../table.ts";
import { visible } from "../terminal.ts";

/** About a second's work, so that the progress bar moves. */
const STEP = 100_000;
const COUNTS = ["evaluated", "changed", "stricter", "looser", "unjudged", "observed"] as const;

export interface ReplayOptions extends JsonOption {
  since?: string;
}

export function replayCommand(parent: Command, usage: string, description: string): Command {
  return dataCommand(parent, usage, description).option(
    "--since <time>",
    "a time, or an age such as 7d (default: the whole journal)",
    timeOrAge,
  );
}

export function definePolicyReplay(policy: Command): void {
  replayCommand(
    policy,
    "replay <file>",
    "show which recorded verdicts a policy file would change; applies nothing",
  ).action(async (file: string, options: ReplayOptions) =>
    showReplay({ policy: await readText(file, LIMITS.policyBytes) }, options),
  );
}

export function defineDraft(rules: Command): void {
  dataCommand(
    rules,
    "draft <sentence...>",
    "write a rule from a sentence, read it back and replay it; then ask whether to save it",
  )
    .option("--yes", "save it without asking")
    .option("--observe", "save it in observe mode")
    .action(async (words: string[], options: JsonOption & { yes?: boolean; observe?: boolean }) => {
      const { name, condition, verdict, redactClasses } = await show(
        options,
        ReplayService.method.draftRule,
        { text: words.join(" ") },
        describeDraft,
      );
      const asks = !options.yes && !options.json && process.stdin.isTTY;
      if (asks && !(await confirm("\nSave this rule? [y/N] "))) return answerNo();
      if (!options.yes && !asks)
        return void process.stderr.write("Not saved. To save it, run this again with --yes.\n");
      const mode = options.observe ? "observe" : "active";
      const { id } = await call(RuleService.method.createRule, { name, condition, verdict, redactClasses, mode });
      if (options.json) process.stderr.write(`Saved rule ${id}.\n`);
      else printLine(`Saved rule ${id}, in ${mode} mode.`);
    });
}

async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(question).catch(() => "");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

export async function showReplay(
  draft: MessageInitShape<typeof ReplayRequestSchema>,
  options: ReplayOptions,
): Promise<void> {
  const report = await withProgress("Replaying", async (advance) => {
    const step = (after?: bigint): Promise<ReplayReport> =>
      call(ReplayService.method.replay, { ...draft, $typeName: undefined, since: options.since, step: STEP, after });
    // The head of the first step is the end, or a busy journal would never let the replay finish.
    const whole = await step();
    while (whole.through < whole.head) {
      advance(Number(whole.through - whole.after), Number(whole.head - whole.after));
      add(whole, await step(whole.through));
    }
    return whole;
  });
  print(options, ReplayReportSchema, report, (made) => describeReplay(made) + describeWarnings(made.warnings));
}

function add(whole: ReplayReport, part: ReplayReport): void {
  for (const count of COUNTS) whole[count] += part[count];
  for (const change of part.changes) {
    const alike = ({ from, to }: { from: string; to: string }): boolean => from === change.from && to === change.to;
    const known = whole.changes.find(alike);
    if (known === undefined) whole.changes.push(change);
    else known.count += change.count;
    whole.samples.push(
      ...part.samples.filter(alike).slice(0, LIMITS.replaySamples - whole.samples.filter(alike).length),
    );
  }
  whole.through = part.through > whole.through ? part.through : whole.head;
}

function describeDraft({ name, condition, verdict, redactClasses, readback, replay, warnings }: RuleDraft): string {
  const fields = details({ name, condition, verdict, masks: redactClasses, "read-back": readback });
  return `${fields}\n\n${describeReplay(replay ?? create(ReplayReportSchema))}${describeWarnings(warnings)}`;
}

function describeReplay({
  evaluated,
  changed,
  stricter,
  looser,
  unjudged,
  observed,
  changes,
  samples,
}: ReplayReport): string {
  if (evaluated === 0n) return "The journal has no decision to replay.";
  const lines = [
    `Of ${evaluated} recorded decisions, ${changed} would change${changed > 0n ? `: ${stricter} stricter, ${looser} looser` : ""}.`,
  ];
  if (observed > 0n) lines.push(`${observed} more would be stricter if its observe rules were active.`);
  if (unjudged > 0n) lines.push(`${unjudged} could not be judged, because a value was masked or erased.`);
  if (changed === 0n) return lines.join("\n");
  const from = { was: ({ from: verdict }: { from: string }) => verdict, "would be": ({ to }: { to: string }) => to };
  return [
    lines.join("\n"),
    table(changes, { ...from, decisions: ({ count }) => count }),
    table(samples, {
      sequence: (each) => each.sequence,
      at: (each) => each.at,
      agent: (each) => each.agent,
      tool: (each) => each.tool,
      ...from,
    }),
  ].join("\n\n");
}

export function describeWarnings(warnings: readonly string[]): string {
  return warnings.map((warning) => `\n\nWarning: ${visible(warning)}`).join("");
}
