import { randomUUID } from "node:crypto";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { RESTORE_FILE, type RestoreOrder } from "#audit/restore-order";
import { defaultDataFolder } from "#core/data-folder";
import { InterlockError } from "#core/errors";
import { VERDICTS } from "#core/vocabulary";
import { writePrivateFile } from "#deploy/configuration/private-file";
import { AuditService } from "#proto/audit";
import { timeOrAge, wholeNumber } from "../input.ts";
import { dataCommand, type JsonOption, printLine } from "../output.ts";
import { show } from "../remote.ts";
import { details } from "../table.ts";
import { log, story } from "./audit-log.ts";
import { inForce, report } from "./audit-report.ts";
import { exportTo, verify } from "./audit-verify.ts";

const { listSigningKeys, rotateSigningKey, getCheckpoint, eraseParams } = AuditService.method;

const TIME = "such as 2027-01-31, 2027-01-31T09:00:00Z, or 7d for 7 days ago";

export function define(audit: Command): void {
  dataCommand(audit, "verify", "check the chain, every checkpoint, and everything that queries show")
    .option("--file <export>", "check this export, offline (- for standard input)")
    .option("--key <public key>", "what `audit key` printed, or a file of it")
    .action(verify);

  dataCommand(audit, "export", "print the whole journal as JSON Lines, for `verify --file`")
    .option("--output <file>", "write it to this file")
    .action(exportTo);

  dataCommand(audit, "key", "print the public keys that sign checkpoints, newest first").action(
    async (options: JsonOption) => {
      await show(options, listSigningKeys, {}, ({ data }) => data.map(({ publicKey }) => publicKey.trim()).join("\n"));
    },
  );

  dataCommand(audit, "rotate-key", "sign with a new key, which the old one endorses").action(
    async (options: JsonOption) => {
      await show(options, rotateSigningKey, {}, ({ publicKey }) => publicKey.trim());
    },
  );

  dataCommand(audit, "checkpoint", "sign the chain now and print its checkpoint").action(
    async (options: JsonOption) => {
      await show(options, getCheckpoint, {}, ({ org, sequence, hash, at, keyId, signature }) =>
        details({ organisation: org, sequence, hash, at, key: keyId, signature }),
      );
    },
  );

  withPeriod(dataCommand(audit, "log", "list records, oldest first"))
    .option("--type <type>", "`decision`, or a change such as rule.saved")
    .option("--actor <actor>", "who asked or made the change")
    .option("--agent <name>", "about this agent")
    .option("--tool <name>", "about this tool")
    .addOption(new Option("--verdict <verdict>", "decisions with this verdict").choices(VERDICTS))
    .option("--rule-id <id>", "where this rule matched, observed or changed")
    .option("--session-id <id>", "in this session")
    .option("--action-id <id>", "about this action")
    .addOption(new Option("--order <order>", "start from the oldest or the newest").choices(["asc", "desc"]))
    .option("--limit <count>", "at most this many (default: all, but the latest 100 for a plain table)", wholeNumber)
    .option("--after <sequence>", "start after this record", wholeNumber)
    .addOption(
      new Option("-f, --follow", "go on printing new records; with --json, one a line").conflicts(["order", "until"]),
    )
    .action(log);

  dataCommand(audit, "story <action-id>", "one action in order: decision, approval, who answered, use").action(story);

  withPeriod(dataCommand(audit, "report", "count decisions by verdict, rule, agent and OWASP tag"))
    .addOption(new Option("--csv", "print CSV for a spreadsheet").conflicts("json"))
    .action(report);

  dataCommand(audit, "rules", "list the rules and policies in force, and who last changed each")
    .option("--at <time>", `at this time, ${TIME} (default: now)`, timeOrAge)
    .action(inForce);

  dataCommand(audit, "erase", "erase the stored parameters of the records that match everything given")
    .addOption(new Option("--before <time>", `older than this, ${TIME}`).argParser(timeOrAge).conflicts("olderThan"))
    .option("--older-than <age>", "the same, such as 90d", timeOrAge)
    .option("--agent <name>", "of this agent")
    .option("--action-id <id>", "of this action")
    .action(
      async (options: JsonOption & { before?: string; olderThan?: string; agent?: string; actionId?: string }) => {
        const { olderThan, before = olderThan, agent, actionId } = options;
        await show(options, eraseParams, { before, agent, actionId }, ({ erased, sequence, done }) => {
          const rest = done ? "" : " The journal is erasing the rest.";
          return `Erased the parameters of ${erased} records; record ${sequence} says so.${rest}`;
        });
      },
    );

  dataCommand(audit, "restore", "accept a database that was restored from a backup; run it beside the journal's folder")
    .option("--data-dir <folder>", "the data folder of `up` (default: INTERLOCK_JOURNAL_DIR, else the usual one)")
    .option("--reason <text>", "why, for the journal")
    .action(orderRestore);
}

function withPeriod(command: Command): Command {
  return command
    .option("--since <time>", `from this time on, ${TIME}`, timeOrAge)
    .option("--until <time>", "up to, and without, this time", timeOrAge);
}

/** The order is a file, because the journal is not running, and because whoever holds only the database must not give it. */
async function orderRestore({
  dataDir,
  reason,
  json,
}: JsonOption & { dataDir?: string; reason?: string }): Promise<void> {
  const named = dataDir === undefined ? process.env["INTERLOCK_JOURNAL_DIR"] : undefined;
  const folder = named || join(dataDir ?? defaultDataFolder(), "journal");
  const names = await readdir(folder).catch((): string[] => []);
  if (!names.some((name) => name.startsWith("key-"))) {
    throw new InterlockError(
      "invalid",
      `${folder} is not a journal's folder: give --data-dir or INTERLOCK_JOURNAL_DIR`,
    );
  }
  const order: RestoreOrder = { id: randomUUID(), at: new Date().toISOString(), reason };
  writePrivateFile(join(folder, RESTORE_FILE), order);
  printLine(
    json
      ? JSON.stringify({ id: order.id, folder })
      : "Start Interlock. Before it decides anything, the journal will record the gap, expire open approvals and invalidate every cache.",
  );
}
