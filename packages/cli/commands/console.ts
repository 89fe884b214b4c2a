import type { Command } from "commander";
import { findSettings } from "#sdk/settings";
import { type JsonOption, printLine, withJson } from "../output.ts";
import { signInLink } from "../sign-in-link.ts";

export function define(command: Command): void {
  withJson(command)
    .description("Prints a link that signs one browser in to the console with your key. It works once, for an hour.")
    .action(async ({ json }: JsonOption) => {
      const link = await signInLink(findSettings());
      printLine(json ? JSON.stringify(link) : link.url);
    });
}
