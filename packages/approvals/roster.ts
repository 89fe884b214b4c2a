import { InterlockError } from "#core/errors";
import type { StateKey } from "#journal/state";

/** The people of a group. */
export interface Roster {
  name: string;
  members: readonly string[];
  managers: readonly string[];
}

/** An answer reads this row in its commit, so someone who has been removed cannot slip one in. */
export function rosterKey(id: string): StateKey<Roster> {
  return { key: `roster/${id}` };
}

/** Emails compare without case. */
export function samePerson(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** Each person once, however their email is spelt. */
export function distinctPeople(people: readonly string[]): string[] {
  return [...new Map(people.map((person) => [person.toLowerCase(), person])).values()];
}

/** Those who answer `require_approval`: the members, or the managers of a group that has none. */
export function askedFirst({ members, managers }: Roster): readonly string[] {
  return members.length > 0 ? members : managers;
}

/** A group with nobody in it is allowed a quorum of 1, since an admin then answers. */
export function checkQuorum(roster: Roster, quorum: number): void {
  const people = askedFirst(roster).length;
  if (quorum <= Math.max(1, people)) return;
  throw new InterlockError("invalid", `quorum: ${quorum} people must approve, but the group asks only ${people}`);
}
