import type { ChangeRecord, JournalRecord } from "#journal/record";

export const ERASED = "params.erased";

/** An erasure covers the records before its own that meet everything given here. */
export interface Scope {
  before?: string;
  agent?: string;
  actionId?: string;
}

export function erasureChange({
  before,
  agent,
  actionId,
}: Scope): Pick<ChangeRecord, "type" | "agent" | "action_id" | "data"> {
  return {
    type: ERASED,
    agent: agent === undefined ? undefined : { name: agent },
    action_id: actionId,
    data: before === undefined ? {} : { before },
  };
}

export function scopeOf(record: JournalRecord | undefined): Scope | undefined {
  if (record?.type !== ERASED) return undefined;
  return { before: record.data["before"] as string | undefined, agent: record.agent?.name, actionId: record.action_id };
}

interface Witness {
  sequence: number;
  at: string;
  agent: string | undefined;
  actionId: string | undefined;
}

/** A scope that covers these few records covers all that name the same erasure, however many they are. */
interface Witnesses {
  first: Witness;
  latest: Witness;
  otherAgent?: Witness;
  otherAction?: Witness;
}

/** Records that lack their parameters, by the erasure that each names, until that erasure's record has been read. */
export class Claims {
  readonly #open = new Map<number, Witnesses>();

  get erasures(): number[] {
    return [...this.#open.keys()];
  }

  add(erasure: number, sequence: number, record: JournalRecord): void {
    const witness = { sequence, at: record.at, agent: record.agent?.name, actionId: record.action_id };
    let known = this.#open.get(erasure);
    if (known === undefined) this.#open.set(erasure, (known = { first: witness, latest: witness }));
    if (witness.at > known.latest.at) known.latest = witness;
    if (witness.agent !== known.first.agent) known.otherAgent ??= witness;
    if (witness.actionId !== known.first.actionId) known.otherAction ??= witness;
  }

  /** Given the record at `erasure`, returns the sequence of a record that names it and is not covered by it. */
  settle(erasure: number, record: JournalRecord | undefined): number | undefined {
    const known = this.#open.get(erasure);
    if (known === undefined) return undefined;
    this.#open.delete(erasure);
    const scope = scopeOf(record);
    return [known.first, known.otherAgent, known.otherAction, known.latest]
      .filter((witness) => witness !== undefined)
      .sort((a, b) => a.sequence - b.sequence)
      .find((witness) => scope === undefined || !covers(scope, witness))?.sequence;
  }
}

function covers({ before, agent, actionId }: Scope, witness: Witness): boolean {
  return (
    (before === undefined || witness.at < before) &&
    (agent === undefined || witness.agent === agent) &&
    (actionId === undefined || witness.actionId === actionId)
  );
}
