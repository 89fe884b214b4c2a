import { InterlockError } from "#core/errors";
import type { State, StateKey } from "#journal/state";
import type { Request } from "./request.ts";

const HOUR_MS = 3_600_000;
/** Long enough for a person to resume an agent's work after a week away and still find what it has seen. */
export const SESSION_IDLE_MS: number = 7 * 24 * HOUR_MS;
/** Bounds each of a session's lists of names. */
const MAX_LIST_LENGTH = 8192;

export interface Session {
  dataClasses: readonly string[];
  untrusted: boolean;
  injection: number;
  tools: readonly string[];
  /** More tools were used than fit in the list, so a rule cannot be sure that one was not. */
  moreTools: boolean;
  /** Those that have acted in it, whose own keys may go on doing so. */
  agents: readonly string[];
  expiresAt: number;
}

/** What one action adds to its session. */
export interface Sighting {
  dataClasses: readonly string[];
  untrusted: boolean;
  injection: number;
  tool: string | undefined;
}

export const NEW_SESSION: Session = {
  dataClasses: [],
  untrusted: false,
  injection: 0,
  tools: [],
  moreTools: false,
  agents: [],
  expiresAt: 0,
};

export function sessionKey(id: string): StateKey<Session> {
  return { key: `session/${id}`, upkeep: ({ expiresAt }) => ({ expiresAt }) };
}

export function liveSession(state: State, id: string, now: number): Session | undefined {
  const session = state.get(sessionKey(id));
  return session !== undefined && session.expiresAt > now ? session : undefined;
}

/** The session that an action belongs to, as it stands before the action. */
export function sessionOf({ stored, fromAgent }: Request, state: State, now: number): Session {
  const session = stored.sessionId === undefined ? undefined : liveSession(state, stored.sessionId, now);
  if (session !== undefined && fromAgent && !session.agents.includes(stored.agent)) {
    throw new InterlockError("forbidden", "session_id: the session is another agent's");
  }
  return session ?? NEW_SESSION;
}

/** Returns the same object when there is nothing new, so that most actions write no state. */
export function withSighting(session: Session, { dataClasses, untrusted, injection, tool }: Sighting): Session {
  const newClasses = dataClasses.filter((dataClass) => !session.dataClasses.includes(dataClass));
  const newTool = tool !== undefined && !session.moreTools && !session.tools.includes(tool);
  if (newClasses.length === 0 && !newTool && (session.untrusted || !untrusted) && injection <= session.injection) {
    return session;
  }
  const tools = newTool ? appended(session.tools, tool) : session.tools;
  return {
    dataClasses: session.dataClasses.concat(newClasses),
    untrusted: session.untrusted || untrusted,
    injection: Math.max(session.injection, injection),
    tools,
    moreTools: session.moreTools || (newTool && tools === session.tools),
    agents: session.agents,
    expiresAt: session.expiresAt,
  };
}

/** Keeps the session alive. Its expiry moves an hour at a time, again to spare writes. */
export function withActivity(session: Session, agent: string, now: number): Session {
  const agents = session.agents.includes(agent) ? session.agents : appended(session.agents, agent);
  if (agents === session.agents && session.expiresAt >= now + SESSION_IDLE_MS) return session;
  return { ...session, agents, expiresAt: now + SESSION_IDLE_MS + HOUR_MS };
}

function appended(names: readonly string[], name: string): readonly string[] {
  const length = names.reduce((sum, other) => sum + other.length + 1, name.length);
  return length > MAX_LIST_LENGTH ? names : [...names, name];
}

/** Added to a refusal by a rule that reads the session. The id is quoted, as people will paste this into a shell. */
export function howToClear(id: string): string {
  const word = /^\w[\w.:-]*$/.test(id) ? id : `-- '${id.replaceAll("'", "'\\''")}'`;
  return `This depends on what the session has seen; an admin can reset it with: interlock sessions clear ${word}`;
}
