import { ADMINS, type HeldGroup } from "#engine/approval";
import { actorOf } from "#journal/record";
import type { Caller } from "#proto/common";
import { askedFirst, distinctPeople, type Roster, samePerson } from "./roster.ts";

/** An organisation's people, as they are now. */
export interface Directory {
  /** Undefined for `admins`, and for a group that has been deleted. */
  rosterOf(groupId: string): Roster | undefined;
  /** Emails, and `key:ID` for an admin key that has none. */
  admins: readonly string[];
}

/** Who is asked for one group of an approval. */
export interface Panel {
  eligible: readonly string[];
  quorum: number;
  asksAdmins: boolean;
  note: string | undefined;
}

/**
 * The admins join people who are too few to reach the quorum. If they are still too few, all of them must approve, so
 * that no approval waits for an answer that nobody can give.
 */
export function panelOf(group: HeldGroup, directory: Directory): Panel {
  const roster = directory.rosterOf(group.id);
  const own = roster === undefined ? [] : audienceOf(roster, group.audience);
  const answered = group.answers.map(({ approver }) => approver);
  const reach = (people: readonly string[]): number =>
    Math.min(group.quorum, answered.length === 0 ? people.length : distinctPeople([...people, ...answered]).length);
  if (own.length > 0 && reach(own) === group.quorum) {
    return { eligible: own, quorum: group.quorum, asksAdmins: false, note: undefined };
  }

  const eligible = distinctPeople([...own, ...directory.admins]);
  const quorum = Math.max(1, reach(eligible));
  const who = group.audience === "managers" ? "managers" : "members";
  const lack = roster === undefined ? "was deleted" : `has ${own.length === 0 ? "no" : "too few"} ${who}`;
  const lowered = quorum < group.quorum ? `; fewer people can answer than its quorum of ${group.quorum}` : "";
  const note = group.id === ADMINS ? undefined : `The group ${lack}, so the admins are asked${lowered}`;
  return { eligible, quorum, asksAdmins: true, note };
}

function audienceOf(roster: Roster, audience: HeldGroup["audience"]): readonly string[] {
  if (audience === "both") return distinctPeople([...roster.members, ...roster.managers]);
  return audience === "managers" ? roster.managers : askedFirst(roster);
}

/** An approver's key with no email is a bot's. */
function isBot({ role, email }: Caller): boolean {
  return role === "approver" && email === undefined;
}

/** The people of a panel for whom this key may answer. `person` narrows them to one. */
export function spokenFor(caller: Caller, group: HeldGroup, directory: Directory, person?: string): readonly string[] {
  if (caller.role !== "admin" && caller.role !== "approver") return [];
  const { eligible, asksAdmins } = panelOf(group, directory);
  const inGroup = caller.groups.includes(group.id) || (caller.groups.length === 0 && !isBot(caller));
  const people = inGroup ? eligible : asksAdmins && caller.groups.includes(ADMINS) ? directory.admins : [];
  const only = person ?? (isBot(caller) ? undefined : actorOf(caller));
  return only === undefined ? people : people.filter((one) => samePerson(one, only));
}

export function hasAnswered({ answers }: HeldGroup, person: string): boolean {
  return answers.some(({ approver }) => samePerson(approver, person));
}

/** Whether this key's person, or someone for whom its bot speaks, is asked and has not answered. */
export function awaitsAnswerFrom(caller: Caller, groups: readonly HeldGroup[], directory: Directory): boolean {
  return groups.some((group) => spokenFor(caller, group, directory).some((person) => !hasAnswered(group, person)));
}

/** An approver sees what asks them or what they answered, and an agent its own. Other roles see everything. */
export function maySee(
  caller: Caller,
  { agent, groups }: { agent?: string; groups: readonly HeldGroup[] },
  directory: Directory,
): boolean {
  if (caller.role === "agent") return caller.agent === agent;
  if (caller.role !== "approver") return true;
  return groups.some((group) => hasAnswered(group, actorOf(caller)) || spokenFor(caller, group, directory).length > 0);
}
