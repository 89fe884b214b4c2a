// The Claude Code hook, which the build bundles into dist/hook.cjs. Whatever it imports is loaded on every tool call.
import { join } from "node:path";
import { defaultDataFolder } from "#core/data-folder";
import { InterlockError } from "#core/errors";
import { stringifyJson } from "#json/stringify";
import { refusalText } from "#sdk/refused-error";
import { findSettings } from "#sdk/settings";
import { gatewayAt, readAll } from "./gateway.ts";
import { Holds } from "./holds.ts";
import { judge } from "./judge.ts";
import { DEFAULT_AGENT, readOptions } from "./options.ts";
import { replyTo, withholding } from "./reply.ts";
import { guessToolUse, readToolUse } from "./tool-use.ts";

/** Claude Code runs the tool after any other failure of a hook. */
const BLOCKING_STATUS = 2;

let input = "";
let finished = false;

async function run(): Promise<void> {
  const { agent: named, ask, timeoutMs } = readOptions(process.argv.slice(2));
  setTimeout(() => fail(new InterlockError("unavailable", "no decision in time")), timeoutMs);
  input = (await readAll(process.stdin)).trim();
  const use = readToolUse(input);
  const settings = findSettings();
  const agent = named ?? (process.env["INTERLOCK_KEY"] ? undefined : DEFAULT_AGENT);
  const holds = new Holds(join(defaultDataFolder(), "hook-holds"), `${settings.key} ${agent}`);
  const reply = replyTo(
    use,
    await judge(use.action, { gateway: gatewayAt(settings), holds, url: settings.url, agent, ask }),
  );
  finish(0, reply && stringifyJson(reply));
}

function fail(error: unknown): void {
  const use = guessToolUse(input);
  const text = refusalText(error, use?.action.type === "tool_result");
  // Once a tool has run, status 2 leaves its output in front of the model. Only a replacement withholds it.
  if (use?.event === "PostToolUse") finish(0, stringifyJson(withholding(use, text)));
  else finish(BLOCKING_STATUS, text);
}

function finish(status: number, text: string | undefined): void {
  if (finished) return;
  finished = true;
  if (text === undefined) process.exit(status);
  const stream = status === 0 ? process.stdout : process.stderr;
  stream.write(`${text}\n`, (error) => process.exit(error ? BLOCKING_STATUS : status));
}

process.exitCode = BLOCKING_STATUS;
process.on("uncaughtException", fail);
run().catch(fail);
