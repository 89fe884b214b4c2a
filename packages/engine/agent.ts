import { nameMatcher } from "#arguments/match";
import type { State, StateKey, Upkeep } from "#journal/state";
import { type Answer, checkAnswer } from "./answer.ts";
import type { Request } from "./request.ts";
import type { Budget } from "./spend.ts";

/** Globs; one that is left out matches anything. */
export interface Permission {
  tool?: string;
  server?: string;
}

export interface Permissions {
  allow: Permission[];
  deny: Permission[];
}

export interface Bounds {
  permissions?: Permissions;
  budget?: Budget;
}

/** What an admin has set for an agent. */
export interface AgentSettings extends Bounds {
  team?: string;
  owner?: string;
  environment?: string;
  riskLevel?: string;
  labels?: Record<string, string>;
}

/** The bounds of every agent that has none of its own. With `block`, agents that no admin has registered cannot act. */
export interface AgentDefaults extends Bounds {
  block?: boolean;
}

export interface Quarantine {
  at: number;
  reason: string;
  actor: string;
}

/** Written at first sight, which is what registers an agent's name. */
export interface AgentStatus {
  firstSeenAt: number;
  quarantine?: Quarantine;
}

export const AGENT_DEFAULTS: StateKey<AgentDefaults> = { key: "agent-defaults" };
/** Present while the whole organisation is stopped. */
export const ORG_STOP: StateKey<Quarantine> = { key: "stop" };

export function settingsKey(agent: string): StateKey<AgentSettings> {
  return { key: `agent/${agent}` };
}

/** The label of the status of an agent in quarantine, which lets such agents be listed without reading the rest. */
export const QUARANTINED = "quarantined";

const statusUpkeep = ({ quarantine }: AgentStatus): Upkeep => ({ label: quarantine && QUARANTINED });

export function statusKey(agent: string): StateKey<AgentStatus> {
  return { key: `status/${agent}`, upkeep: statusUpkeep };
}

export function statusAnswer(state: State, agent: string): Answer | undefined {
  const stop = state.get(ORG_STOP);
  if (stop !== undefined) return checkAnswer("status", "quarantine", `Every agent is stopped: ${stop.reason}`);
  const quarantine = state.get(statusKey(agent))?.quarantine;
  return quarantine && checkAnswer("status", "quarantine", `The agent is in quarantine: ${quarantine.reason}`);
}

export const UNREGISTERED: Answer = checkAnswer(
  "registration",
  "block",
  "This organisation blocks agents that no admin has registered",
);

const DENIED = checkAnswer("permissions", "block", "The agent's permissions deny this tool");
const UNLISTED = checkAnswer("permissions", "block", "The agent's permissions do not list this tool");

export function permissionAnswer({ allow, deny }: Permissions, tool: Request["tool"]): Answer | undefined {
  if (matcherOf(deny)(tool)) return DENIED;
  return allow.length > 0 && !matcherOf(allow)(tool) ? UNLISTED : undefined;
}

type ToolTest = (tool: Request["tool"]) => boolean;
const matchers = new WeakMap<Permission[], ToolTest>();

/** Servers are often host names, in which case does not count. */
function matcherOf(permissions: Permission[]): ToolTest {
  let matcher = matchers.get(permissions);
  if (matcher === undefined) {
    const tests = permissions.map(({ tool = "*", server = "*" }) => ({
      tool: nameMatcher([tool]),
      server: nameMatcher([server.toLowerCase()]),
    }));
    matcher = ({ name, server = "" }) => tests.some((test) => test.tool(name) && test.server(server.toLowerCase()));
    matchers.set(permissions, matcher);
  }
  return matcher;
}
