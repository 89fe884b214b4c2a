import { create } from "@bufbuild/protobuf";
import { InterlockError, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import type { AgentDefaults, AgentSettings, Bounds, Permission } from "#engine/agent";
import { type Budget, toMicros, toUsd } from "#engine/spend";
import { storedJson, storedText } from "#journal/stored";
import * as api from "#proto/agent";

type ApiBounds = Pick<api.AgentSpec, "permissions" | "budget">;

/** For a text that is matched exactly: masked, it would silently stop meaning what its author wrote. */
export function refuseSensitive(field: string, text: string | undefined): void {
  if (text !== undefined && storedText(text) !== text) {
    throw new InterlockError("invalid", `${field}: looks like a secret or a personal number`);
  }
}

/** An agent's settings as the engine reads them and as they may be stored. */
export function toSettings(spec: api.AgentSpec): AgentSettings {
  const { team, owner, environment, riskLevel, labels } = spec;
  refuseSensitive("team", team);
  return withinLimit({
    team,
    owner: owner && storedText(owner),
    environment: environment && storedText(environment),
    riskLevel,
    labels: Object.keys(labels).length === 0 ? undefined : storedJson(labels),
    ...toBounds(spec),
  });
}

export function fromSettings(name: string, settings: AgentSettings): api.AgentSpec {
  const { team, owner, environment, riskLevel, labels } = settings;
  return create(api.AgentSpecSchema, { name, team, owner, environment, riskLevel, labels, ...fromBounds(settings) });
}

export function toDefaults(defaults: api.AgentDefaults): AgentDefaults {
  return withinLimit({ ...toBounds(defaults), block: defaults.blockUnknown });
}

export function fromDefaults(defaults: AgentDefaults): api.AgentDefaults {
  return create(api.AgentDefaultsSchema, { ...fromBounds(defaults), blockUnknown: defaults.block });
}

export function fromBudget({ dailyMicros, monthlyMicros }: Budget): api.Budget {
  return create(api.BudgetSchema, {
    dailyUsd: dailyMicros && toUsd(dailyMicros),
    monthlyUsd: monthlyMicros && toUsd(monthlyMicros),
  });
}

function toBounds({ permissions, budget }: ApiBounds): Bounds {
  return {
    permissions: permissions && {
      allow: permissions.allow.map((entry, index) => toPermission(entry, `permissions.allow[${index}]`)),
      deny: permissions.deny.map((entry, index) => toPermission(entry, `permissions.deny[${index}]`)),
    },
    budget: budget && {
      dailyMicros: budget.dailyUsd && toMicros(budget.dailyUsd),
      monthlyMicros: budget.monthlyUsd && toMicros(budget.monthlyUsd),
    },
  };
}

function fromBounds({ permissions, budget }: Bounds): ApiBounds {
  return {
    permissions: permissions && create(api.PermissionsSchema, permissions),
    budget: budget && fromBudget(budget),
  };
}

function toPermission({ tool, server }: api.Permission, path: string): Permission {
  if (tool === undefined && server === undefined) {
    throw new InterlockError("invalid", `${path}: give a tool or a server; {"tool": "*"} matches everything`);
  }
  for (const [field, pattern] of Object.entries({ tool, server })) {
    refuseSensitive(`${path}.${field}`, pattern);
    // A deny entry that never matches is worse than none.
    if (pattern !== pattern?.trim())
      throw new InterlockError("invalid", `${path}.${field}: starts or ends with a space`);
  }
  return { tool, server };
}

function withinLimit<Value>(value: Value): Value {
  const bytes = Buffer.byteLength(JSON.stringify(value));
  if (bytes > LIMITS.agentSettingsBytes) throw tooLarge("the settings", bytes, LIMITS.agentSettingsBytes);
  return value;
}
