import { type Command, Option } from "commander";
import { ROLES } from "#core/vocabulary";
import { AccessService, type Key } from "#proto/access";
import type { Caller } from "#proto/common";
import { repeated } from "../input.ts";
import { dataCommand, type JsonOption } from "../output.ts";
import { listCommand, type ListOptions, show, showList } from "../remote.ts";
import { details } from "../table.ts";

const { createKey, listKeys, getKey, revokeKey, getCaller } = AccessService.method;

interface CreateOptions extends JsonOption {
  role: string;
  name?: string;
  agent?: string;
  email?: string;
  group?: string[];
}

export function define(keys: Command): void {
  dataCommand(keys, "create", "make a key; its secret is shown this once")
    .addOption(new Option("--role <role>", "what the key may do").choices(ROLES).makeOptionMandatory())
    .option("--name <name>", "what the key is for")
    .option("--agent <name>", "the one agent of an agent key")
    .option("--email <address>", "the person who holds the key")
    .option("--group <id>", "an approval group that a bot answers in (repeatable)", repeated)
    .action(async (options: CreateOptions) => {
      const { role, name, agent, email, group: groups } = options;
      const readable = (key: Key): string => `${describe(key)}\n\nKeep the key now: it cannot be shown again.`;
      await show(options, createKey, { role, name, agent, email, groups }, readable);
    });

  listCommand(keys, "list", "list the keys that are not revoked").action((options: ListOptions) =>
    showList(options, listKeys, {}, (key) => key.id, {
      id: (key) => key.id,
      role: (key) => key.role,
      name: (key) => key.name,
      for: (key) => key.agent ?? key.email ?? key.groups,
      created: (key) => key.createdAt,
    }),
  );

  dataCommand(keys, "show <id>", "show a key, without its secret").action(async (id: string, options: JsonOption) => {
    await show(options, getKey, { id }, describe);
  });

  dataCommand(keys, "revoke <id>", "revoke a key and end its connections")
    .alias("delete")
    .action(async (id: string, options: JsonOption) => {
      await show(options, revokeKey, { id }, describe);
    });

  dataCommand(keys, "whoami", "say whose key this command uses").action(async (options: JsonOption) => {
    await show(options, getCaller, {}, describeCaller);
  });
}

function describe({ id, key, role, name, agent, email, groups, inboxPrefix, createdAt, revokedAt }: Key): string {
  const times = { created: createdAt, revoked: revokedAt };
  return details({ id, key, role, name, agent, email, groups, "inbox prefix": inboxPrefix, ...times });
}

function describeCaller({ org, keyId, role, name, agent, email, groups }: Caller): string {
  return details({ organisation: org, id: keyId, role, name, agent, email, groups });
}
