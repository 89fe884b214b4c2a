import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError } from "commander";
import { VERDICTS } from "#core/vocabulary";
import { furnish } from "#demo/company";
import { notableActions, ordinaryAction } from "#demo/traffic";
import type { ActionInput } from "#proto/plain";
import type { Interlock } from "#sdk/client";
import { connect } from "#sdk/connect";
import { findSettings } from "#sdk/settings";
import { wholeNumber } from "../input.ts";
import { type JsonOption, printLine, withJson } from "../output.ts";
import { interlock } from "../remote.ts";
import { signInLink } from "../sign-in-link.ts";
import { details } from "../table.ts";

const ACTIONS_PER_SECOND = 5;
const MAX_SECONDS = 3600;

export function define(demo: Command): void {
  withJson(demo)
    .description(
      "Makes an organisation of its own, with a small shop's agents and rules, and sends their actions through Interlock.\n" +
        "It needs the key that creates organisations. No tool is really run.",
    )
    .option("--seconds <count>", "how long to send for", seconds, 60)
    .action(run);
}

async function run({ seconds, json }: JsonOption & { seconds: number }): Promise<void> {
  const say = json ? (): void => {} : printLine;
  const { url } = findSettings();
  const { name: org, adminKey: key = "" } = await (
    await interlock()
  ).api.createOrg({ name: `demo-${randomBytes(3).toString("hex")}` });
  const shop = await connect({ url, key });
  await furnish(shop.api);
  const link = await signInLink({ url, key });
  say(`Watch in the console. This link works once, and signs you in to the organisation ${org}:\n\n  ${link.url}\n`);

  const verdicts = await send(shop, seconds, say);
  const pending = (await shop.api.listApprovals({ state: "pending" })).data.length;
  if (json)
    return printLine(
      JSON.stringify({ org, admin_key: key, sign_in_url: link.url, verdicts, pending_approvals: pending }),
    );
  say(`\n${details(verdicts)}\n`);
  if (pending > 0) say(`Approvals that wait for your answer: ${pending}. They are at ${url}/#/approvals`);
  say("`interlock console` prints a link back to your own organisation.");
}

/** Sends ordinary actions, with the notable ones spread over the first two thirds. Answers the count of each verdict. */
async function send(shop: Interlock, seconds: number, say: (line: string) => void): Promise<Record<string, number>> {
  const verdicts: Record<string, number> = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0]));
  const held = new Map<string, ActionInput>();
  const decide = async (action: ActionInput, tell: boolean): Promise<void> => {
    const { verdict, reason, approval } = await shop.decide(action);
    verdicts[verdict] = (verdicts[verdict] ?? 0) + 1;
    if (approval !== undefined) held.set(approval.id, action);
    if (tell) say(`${verdict.padEnd(17)} ${action.agent?.name?.padEnd(15)} ${action.tool.name.padEnd(18)} ${reason}`);
  };

  const notable = notableActions();
  const gapMs = (seconds * 1000 * 2) / 3 / notable.length;
  const start = Date.now();
  for (let told = 0; told < notable.length || Date.now() < start + seconds * 1000;) {
    const due = Date.now() >= start + told * gapMs ? notable[told] : undefined;
    if (due !== undefined) told++;
    await decide(due ?? ordinaryAction(), due !== undefined);
    if (due !== undefined) continue;
    // As a real agent does, it sends an action again once a person has approved it.
    for (const { id } of (await shop.api.listApprovals({ state: "approved" })).data) {
      const action = held.get(id);
      if (held.delete(id) && action !== undefined) await decide({ ...action, approvalId: id }, true);
    }
    await sleep((Math.random() * 2000) / ACTIONS_PER_SECOND);
  }
  return verdicts;
}

function seconds(text: string): number {
  const count = wholeNumber(text);
  if (count < 1 || count > MAX_SECONDS) throw new InvalidArgumentError(`It must be from 1 to ${MAX_SECONDS}.`);
  return count;
}
