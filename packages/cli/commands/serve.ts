import { Argument, type Command } from "commander";
import { SERVICE_NAMES, type ServiceName } from "#bus/subjects";
import { serve } from "#deploy/serve";

export function define(command: Command): void {
  command
    .description("Runs one service until stopped. `interlock configure` writes the environment that each needs.")
    .addArgument(new Argument("<service>").choices(SERVICE_NAMES))
    .action((name: ServiceName) => serve(name));
}
