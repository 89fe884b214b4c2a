import type { DescMessage, MessageShape } from "@bufbuild/protobuf";
import type { Command } from "commander";
import { writeJson } from "#api/write-json";
import { visibleJson } from "./terminal.ts";

export interface JsonOption {
  json?: boolean;
}

/** Gives a command that prints data its `--json`. */
export function withJson(command: Command): Command {
  return command.option("--json", "print JSON, in the shape of the HTTP API");
}

/** Adds a subcommand that prints data. `usage` is its name and arguments, such as `show <id>`. */
export function dataCommand(parent: Command, usage: string, description: string): Command {
  return withJson(parent.command(usage).description(description));
}

/** Prints a message as JSON or, through `readable`, for a person. Build that text with `table`, `details` or `visible`. */
export function print<Desc extends DescMessage>(
  { json }: JsonOption,
  schema: Desc,
  message: MessageShape<Desc>,
  readable: (message: MessageShape<Desc>) => string,
): void {
  printLine(json ? visibleJson(writeJson(schema, message)) : readable(message));
}

export function printLine(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Ends with status 1: the command worked, and the answer is no. */
export function answerNo(): void {
  process.exitCode = 1;
}
