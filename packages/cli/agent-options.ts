import { type Command, InvalidArgumentError } from "commander";
import type { AgentDefaults, Budget, Permission } from "#proto/agent";
import { decimalNumber, repeated } from "./input.ts";
import type { JsonOption } from "./output.ts";
import type { Cell } from "./table.ts";

export type Bounds = Pick<AgentDefaults, "permissions" | "budget">;

export interface BoundsOptions extends JsonOption {
  allow?: string[];
  deny?: string[];
  dailyUsd?: number;
  monthlyUsd?: number;
  unset?: string[];
}

type Patch = Record<string, unknown>;

const BOUNDS = [
  "permissions",
  "permissions.allow",
  "permissions.deny",
  "budget",
  "budget.daily_usd",
  "budget.monthly_usd",
];

/** The options that an agent's settings and the defaults share. `others` are the other settings that can be unset. */
export function withBounds(command: Command, others: readonly string[] = []): Command {
  const fields = [...others, ...BOUNDS];
  // A merge patch would ignore a misspelt one.
  const unset = (field: string, earlier?: string[]): string[] => {
    if (fields.includes(field.replace(/^labels\..+/s, "labels.NAME"))) return repeated(field, earlier);
    throw new InvalidArgumentError(`It must be one of ${fields.join(", ")}.`);
  };
  return command
    .option("--allow <tool[@server]>", "add an allow entry; * is a wildcard (repeatable)", repeated)
    .option("--deny <tool[@server]>", "add a deny entry (repeatable)", repeated)
    .option("--daily-usd <usd>", "the cap for a UTC day", decimalNumber)
    .option("--monthly-usd <usd>", "the cap for a UTC month", decimalNumber)
    .option("--unset <field>", `remove a setting (repeatable): ${fields.join(", ")}`, unset);
}

/**
 * The merge patch that the options ask for. It builds on the bounds `inForce`, which may be the defaults, so that adding
 * one limit never drops another.
 */
export function patchOf(options: BoundsOptions, inForce: Bounds, others: Patch): string {
  const { allow, deny, dailyUsd, monthlyUsd, unset = [] } = options;
  const kept = <Value>(group: string, field: string, value: Value): Value | null =>
    unset.includes(group) || unset.includes(`${group}.${field}`) ? null : value;
  const touches = (group: string, ...given: unknown[]): boolean =>
    given.some((value) => value !== undefined) || unset.some((field) => field.startsWith(`${group}.`));
  const entries = (list: "allow" | "deny"): Patch[] => {
    const all = [...(kept("permissions", list, inForce.permissions?.[list]) ?? []), ...(options[list] ?? []).map(read)];
    return [...new Map(all.map(({ tool, server }) => [`${tool}\n${server}`, { tool, server }])).values()];
  };

  const patch: Patch = { ...others };
  if (touches("permissions", allow, deny)) patch["permissions"] = { allow: entries("allow"), deny: entries("deny") };
  if (touches("budget", dailyUsd, monthlyUsd)) {
    patch["budget"] = {
      daily_usd: dailyUsd ?? kept("budget", "daily_usd", inForce.budget?.dailyUsd),
      monthly_usd: monthlyUsd ?? kept("budget", "monthly_usd", inForce.budget?.monthlyUsd),
    };
  }
  for (const path of unset) {
    const [group = "", field] = path.split(/\.(.*)/s);
    if (field === undefined) patch[group] ??= null;
    else patch[group] = { [field]: null, ...(patch[group] as Patch | undefined) };
  }
  return JSON.stringify(patch);
}

function read(entry: string): Pick<Permission, "tool" | "server"> {
  const at = entry.lastIndexOf("@");
  return at < 1 ? { tool: entry } : { tool: entry.slice(0, at), server: entry.slice(at + 1) };
}

export function permissionCells({ permissions }: Bounds): Record<string, Cell> {
  const shown = ({ tool = "*", server }: Permission): string => (server === undefined ? tool : `${tool}@${server}`);
  return { allow: permissions?.allow.map(shown), deny: permissions?.deny.map(shown) };
}

export function budgetCells(budget: Budget | undefined): Record<string, Cell> {
  return { "daily budget": dollars(budget?.dailyUsd), "monthly budget": dollars(budget?.monthlyUsd) };
}

const DOLLARS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 6 });

export function dollars(usd: number | undefined): string | undefined {
  return usd === undefined ? undefined : DOLLARS.format(usd);
}
