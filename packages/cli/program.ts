import { inspect } from "node:util";
import { Command, CommanderError } from "commander";
import { ERROR_CODES, InterlockError } from "#core/errors";
import { VERSION } from "#core/package-root";
import { COMMANDS } from "./command-list.ts";
import { visible } from "./terminal.ts";

/** Runs one command line, and turns whatever it throws into a message and an exit status. */
export async function runProgram(args: string[]): Promise<void> {
  // The reader has left, as `head` does.
  process.stdout.on("error", (error: NodeJS.ErrnoException) =>
    process.exit(error.code === "EPIPE" ? undefined : report(error)),
  );
  const program = new Command("interlock")
    .description("Decides, before each action of each AI agent: run it, mask it, ask a person, or stop it.")
    .version(VERSION)
    .enablePositionalOptions()
    .showHelpAfterError("(add --help for usage)")
    .exitOverride();
  const asked = args[0] === "help" ? args[1] : args[0];
  try {
    for (const entry of COMMANDS) {
      const command = program.command(entry.name).summary(entry.summary);
      if (entry.name === asked && "load" in entry) (await entry.load()).define(command);
    }
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = report(error);
  }
}

function report(error: unknown): number {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : ERROR_CODES.invalid.exit;
  const known = error instanceof InterlockError;
  const lines = (known ? error.message : inspect(error)).split("\n").map(visible);
  if (known && (error.cause as NodeJS.ErrnoException | undefined)?.code === "ECONNREFUSED") {
    lines.push("Is it running? Start it with `interlock up`, or set INTERLOCK_URL and INTERLOCK_KEY.");
  }
  process.stderr.write(`error: ${lines.join("\n")}\n`);
  return ERROR_CODES[known ? error.code : "internal"].exit;
}
