import type { Command } from "commander";
import { defaultDataFolder } from "#core/data-folder";
import { InterlockError } from "#core/errors";
import { processesOn } from "#deploy/local/claim";
import { type JsonOption, printLine } from "../output.ts";
import { table } from "../table.ts";

export function define(status: Command): void {
  status
    .option("--data-dir <folder>", "the data folder of `up`", defaultDataFolder())
    .option("--json", "print JSON")
    .action(({ dataDir, json }: JsonOption & { dataDir: string }) => {
      const processes = processesOn(dataDir);
      if (processes === undefined) {
        throw new InterlockError(
          "unavailable",
          `Interlock is not running on ${dataDir}. Start it with \`interlock up\`.`,
        );
      }
      if (json) return printLine(JSON.stringify({ processes }));
      printLine(
        table(processes, {
          name: ({ name }) => name,
          pid: ({ pid }) => pid ?? undefined,
          state: ({ ready }) => (ready ? "ready" : "starting"),
          restarts: ({ restarts }) => restarts,
          port: ({ port }) => port,
        }),
      );
    });
}
