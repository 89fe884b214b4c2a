import type { Command } from "commander";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { InterlockError } from "#core/errors";
import { LIMITS } from "#core/limits";
import { type AppliedPolicy, type Policy, PolicyService } from "#proto/rules";
import { readText, wholeNumber } from "../input.ts";
import { dataCommand, type JsonOption, printLine } from "../output.ts";
import { call, listCommand, type ListOptions, pages, show, showList } from "../remote.ts";
import { type Columns, table } from "../table.ts";
import { visible, visibleJson } from "../terminal.ts";
import { defineOffline } from "./policy-offline.ts";
import { definePolicyReplay, describeWarnings } from "./replay.ts";

const { applyPolicy, listPolicies, getPolicy, listPolicyVersions, rollBackPolicy, removePolicy } = PolicyService.method;

const COLUMNS: Columns<Policy> = {
  id: (policy) => policy.id,
  revision: (policy) => policy.revision,
  mode: (policy) => (policy.removed ? "removed" : policy.mode),
  rules: (policy) => policy.ruleCount,
  default: (policy) => `${policy.defaultDecision}${policy.scoped ? " (in its scope)" : ""}`,
  saved: (policy) => policy.updatedAt,
  by: (policy) => policy.updatedBy,
};

export function define(policy: Command): void {
  defineOffline(policy);
  dataCommand(policy, "apply <file>", "put a policy file in force; - reads standard input").action(
    async (file: string, options: JsonOption) => {
      await show(options, applyPolicy, { text: await readText(file, LIMITS.policyBytes) }, describeApplied);
    },
  );

  definePolicyReplay(policy);

  listCommand(policy, "list", "list the policies in force")
    .option("--at <time>", "those in force at this time, such as 2027-01-31T09:00:00Z")
    .action((options: ListOptions & { at?: string }) =>
      showList(options, listPolicies, { at: options.at }, ({ id }) => id, COLUMNS),
    );

  dataCommand(policy, "show [id]", "print a policy as it was written; the id can be left out if there is only one")
    .option("--revision <number>", "an earlier revision", wholeNumber)
    .action(async (given: string | undefined, options: JsonOption & { revision?: number }) => {
      const id = given ?? (await onlyPolicy());
      if (id === undefined) return showList(options, listPolicies, {}, (each) => each.id, COLUMNS);
      const request = { id, revision: options.revision };
      if (options.json) await show(options, getPolicy, request, () => "");
      else printFile((await call(getPolicy, request)).text ?? "");
    });

  listCommand(policy, "history [id]", "list every version of a policy, or of all that are in force").action(
    async (id: string | undefined, options: ListOptions) => {
      for (const each of id === undefined ? await idsInForce() : [id]) {
        await showList(options, listPolicyVersions, { id: each }, ({ revision }) => revision, COLUMNS);
      }
    },
  );

  dataCommand(policy, "diff <id>", "compare two revisions; by default the one in force and the one before")
    .argument("[from]", "the older revision", wholeNumber)
    .argument("[to]", "the newer revision", wholeNumber)
    .action(printDiff);

  dataCommand(policy, "rollback <id>", "put an earlier revision back in force, as a new revision")
    .argument("[revision]", "by default the one before the latest", wholeNumber)
    .action(async (id: string, revision: number | undefined, options: JsonOption) => {
      await show(options, rollBackPolicy, { id, revision }, describeApplied);
    });

  dataCommand(policy, "remove <id>", "take a policy out of force; its versions are kept").action(
    async (id: string, options: JsonOption) => {
      await show(options, removePolicy, { id }, (removed) => `Removed policy ${visible(removed.id)}.`);
    },
  );
}

async function idsInForce(): Promise<string[]> {
  const ids: string[] = [];
  for await (const { data } of pages({}, listPolicies, {}, ({ id }) => id)) ids.push(...data.map(({ id }) => id));
  return ids;
}

async function onlyPolicy(): Promise<string | undefined> {
  const ids = await idsInForce();
  return ids.length === 1 ? ids[0] : undefined;
}

async function printDiff(
  id: string,
  from: number | undefined,
  to: number | undefined,
  { json }: JsonOption,
): Promise<void> {
  const newer = await call(getPolicy, { id, revision: to });
  if (from === undefined && newer.revision === 1)
    throw new InterlockError("not_found", "the policy has no earlier revision");
  const older = await call(getPolicy, { id, revision: from ?? newer.revision - 1 });
  const [oldName, newName] = [`${id}@${older.revision}`, `${id}@${newer.revision}`];
  const diff = createTwoFilesPatch(oldName, newName, older.text ?? "", newer.text ?? "", undefined, undefined, {
    headerOptions: FILE_HEADERS_ONLY,
  });
  if (json) printLine(visibleJson(JSON.stringify({ id, from: older.revision, to: newer.revision, diff })));
  else printFile(diff);
}

/** Byte for byte into a file or pipe; on a terminal, with anything that it would act on spelt out. */
function printFile(text: string): void {
  process.stdout.write(process.stdout.isTTY ? text.split(/\r?\n/).map(visible).join("\n") : text);
}

function describeApplied({ id, revision, unchanged, warnings, inForce }: AppliedPolicy): string {
  return (
    [
      unchanged
        ? `Policy ${visible(id)} is unchanged, at revision ${revision}.`
        : `Applied policy ${visible(id)}, revision ${revision}.`,
      `\nIn force now:\n${table(inForce, COLUMNS)}`,
    ].join("\n") + describeWarnings(warnings)
  );
}
