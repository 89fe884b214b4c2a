import type { Command } from "commander";
import { type AgentSession, AgentSessionListService, AgentSessionService } from "#proto/agent_session";
import { dataCommand, type JsonOption } from "../output.ts";
import { listCommand, type ListOptions, show, showList } from "../remote.ts";
import { details } from "../table.ts";

const { getSession, clearSession } = AgentSessionService.method;

export function define(sessions: Command): void {
  listCommand(sessions, "list", "list the live sessions").action((options: ListOptions) =>
    showList(options, AgentSessionListService.method.listSessions, {}, (session) => session.id, {
      id: (session) => session.id,
      agents: (session) => session.agents,
      untrusted: (session) => (session.untrusted ? "yes" : "no"),
      "data classes": (session) => session.dataClasses,
    }),
  );

  dataCommand(sessions, "show <id>", "show what a session has seen").action(async (id: string, options: JsonOption) => {
    await show(options, getSession, { id }, describe);
  });

  dataCommand(sessions, "clear <id>", "make a session forget what it has seen").action(
    async (id: string, options: JsonOption) => {
      await show(options, clearSession, { id }, (session) => `Cleared. It held:\n${describe(session)}`);
    },
  );
}

function describe({
  id,
  agents,
  dataClasses,
  untrusted,
  injection,
  tools,
  moreTools,
  expiresAt,
}: AgentSession): string {
  return details({
    id,
    agents,
    "data classes": dataClasses,
    untrusted: untrusted ? "yes" : "no",
    injection,
    tools: moreTools ? [...tools, "and more"] : tools,
    expires: expiresAt,
  });
}
