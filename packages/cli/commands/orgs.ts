import type { Command } from "commander";
import { AccessService, type Org } from "#proto/access";
import { dataCommand, type JsonOption } from "../output.ts";
import { listCommand, type ListOptions, show, showList } from "../remote.ts";
import { details } from "../table.ts";

const { createOrg, listOrgs, getOrg } = AccessService.method;

export function define(orgs: Command): void {
  dataCommand(orgs, "create <name>", "make an organisation and its first admin key").action(
    async (name: string, options: JsonOption) => {
      const readable = (org: Org): string => `${describe(org)}\n\nKeep the key now: it cannot be shown again.`;
      await show(options, createOrg, { name }, readable);
    },
  );

  listCommand(orgs, "list", "list the organisations that this key may see").action((options: ListOptions) =>
    showList(options, listOrgs, {}, (org) => org.name, { name: (org) => org.name, created: (org) => org.createdAt }),
  );

  dataCommand(orgs, "show <name>", "show an organisation").action(async (name: string, options: JsonOption) => {
    await show(options, getOrg, { name }, describe);
  });
}

function describe({ name, adminKey, createdAt }: Org): string {
  return details({ name, "admin key": adminKey, created: createdAt });
}
