import { once } from "node:events";
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { SERVICE_NAMES } from "#bus/subjects";
import { defaultDataFolder } from "#core/data-folder";
import { type Baseline, BASELINES } from "#deploy/local/baseline";
import { type Connection, launch, type LaunchOptions } from "#deploy/local/launch";
import { labelled, wholeNumber } from "../input.ts";
import { printLine } from "../output.ts";
import { signInLink } from "../sign-in-link.ts";
import { details } from "../table.ts";
import { visible } from "../terminal.ts";

/** Each replica that has a database holds a few of the private server's connections. */
const MAX_REPLICAS = 8;

interface UpOptions {
  dataDir: string;
  port: number;
  natsPort: number;
  baseline: Baseline;
  replicas?: LaunchOptions["replicas"];
}

export function define(up: Command): void {
  up.description(
    "Runs a private NATS, a private PostgreSQL and every service on loopback until stopped, and restarts any that dies.\n" +
      "NATS_URL and DATABASE_URL name existing servers to use instead.",
  )
    .option("--data-dir <folder>", "where data and secrets are kept", defaultDataFolder())
    .option("--port <port>", "for HTTP and the console; 0 picks a free one", port, 7420)
    .option("--nats-port <port>", "for NATS; 0 picks a free one", port, 4222)
    .addOption(new Option("--baseline <policy>", "applied at the first start").choices(BASELINES).default(BASELINES[0]))
    .option("--replicas <list>", "such as decision=2,journal=2", replicas)
    .action(run);
}

async function run({ dataDir, replicas = {}, ...options }: UpOptions): Promise<void> {
  const stop = new AbortController();
  const stopped = once(stop.signal, "abort");
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop.abort());

  const interlock = await launch({
    ...options,
    dataFolder: dataDir,
    replicas,
    env: { INTERLOCK_LOG_LEVEL: "warn", ...process.env },
    output: (name, line) => process.stderr.write(`${name === "interlock" ? "" : `${name} | `}${visible(line)}\n`),
    signal: stop.signal,
  }).catch((error: unknown) => {
    if (!stop.signal.aborted) throw error;
  });
  if (interlock === undefined) return;

  const { url, admin_key: key } = interlock.connection;
  // A link is a convenience: Interlock runs on without one, as when the first admin key has been revoked.
  const link = await signInLink({ url, key }).catch(() => undefined);
  printLine(welcome(interlock.connection, link?.url ?? url, resolve(dataDir)));
  await stopped;
  await interlock.stop();
  printLine("Interlock has stopped.");
}

function welcome({ url, nats_url }: Connection, link: string, folder: string): string {
  const isDefault = process.env["INTERLOCK_DATA_DIR"] === undefined && folder === defaultDataFolder();
  const setting = isDefault ? "" : `INTERLOCK_DATA_DIR='${folder.replaceAll("'", String.raw`'\''`)}' `;
  // Under npm, the command is not on the PATH of the user's own shell.
  const command = process.env["npm_command"] === undefined ? "interlock" : "npx interlock";
  return [
    "Interlock is ready.",
    details({ "HTTP and console": url, NATS: nats_url, "Admin key": `in ${join(folder, "connection.json")}` }),
    `Sign in to the console (the link works once; \`${command} console\` prints another):`,
    `  ${link}`,
    "Try it from another terminal:",
    `  ${setting}${command} decide --agent demo --tool Bash --params '{"command": "terraform destroy"}'\n  ${setting}${command} demo`,
    "Ctrl-C stops it.",
  ].join("\n\n");
}

function port(text: string): number {
  const number = wholeNumber(text);
  if (number > 65_535) throw new InvalidArgumentError("It must be a port, from 0 to 65535.");
  return number;
}

function replicas(text: string, earlier: LaunchOptions["replicas"] = {}): LaunchOptions["replicas"] {
  const counts = { ...earlier };
  for (const [given, value] of text.split(",").flatMap((item) => Object.entries(labelled(item)))) {
    const name = SERVICE_NAMES.find((each) => each === given.trim());
    if (name === undefined) throw new InvalidArgumentError(`The services are ${SERVICE_NAMES.join(", ")}.`);
    const count = wholeNumber(value.trim());
    if (count < 1 || count > MAX_REPLICAS) throw new InvalidArgumentError(`A count is from 1 to ${MAX_REPLICAS}.`);
    counts[name] = count;
  }
  return counts;
}
