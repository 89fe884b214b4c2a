import { InterlockError } from "#core/errors";
import { charge, type Spend, spendAt, spendKey, toMicros, toUsd } from "#engine/spend";
import type { Author } from "#journal/entry";
import type { Transaction } from "#journal/ledger";
import type { StateKey } from "#journal/state";
import type { Charge } from "#proto/cost";

/**
 * The journal says whether a cost was reported before it was asked, and a row of state covers the time from then to the
 * commit. So the row need only outlive an answer of the journal's, which is trusted for this long.
 */
const FRESH_MS = 60_000;

interface Reported {
  micros: number;
  at: number;
  /** An agent's own word, which a platform's report may still replace. */
  claimed?: boolean;
}

/** Only its row remembers a claim, so that is kept until the action's month is over. */
const CLAIM_MS = 32 * 86_400_000;

function reportedKey(sequence: bigint): StateKey<Reported> {
  return {
    key: `cost/${sequence}`,
    upkeep: ({ at, claimed }) => ({ expiresAt: at + (claimed ? CLAIM_MS : FRESH_MS) }),
  };
}

/** What an action really cost. The names are the stored ones. */
export interface Report {
  agent: string;
  actionId: string;
  usd: number;
  author: Author;
}

export interface Receipt {
  usd: number;
  estimatedUsd: number;
  spend: Spend;
  replayed: boolean;
}

/**
 * Replaces an estimate, in the day and month that it was charged to. `found` is what the journal held at `foundAt`.
 * A refusal is returned, not thrown, so that the other reports of the transaction stand.
 */
export function applyReport(
  transaction: Transaction,
  { agent, actionId, usd, author }: Report,
  found: Charge | undefined,
  foundAt: number,
): Receipt | InterlockError {
  const { now } = transaction;
  if (found === undefined) return new InterlockError("not_found", "action_id: this agent has no such decision");
  if (!found.ran) return new InterlockError("conflict", "action_id: only a call that was let through has a cost");
  if (now > foundAt + FRESH_MS) return new InterlockError("unavailable", "the report waited too long");

  const [micros, estimate] = [toMicros(usd), toMicros(found.estimatedUsd)];
  const amounts = { usd: toUsd(micros), estimatedUsd: toUsd(estimate) };
  const key = reportedKey(found.sequence);
  const before = spendAt(transaction.get(spendKey(agent)), now);
  const claimed = author.caller?.role === "agent";
  const earlier: Omit<Reported, "at"> | undefined =
    found.reportedUsd === undefined ? transaction.get(key) : { micros: toMicros(found.reportedUsd) };
  if (earlier !== undefined && (claimed || earlier.claimed !== true)) {
    if (earlier.micros === micros) return { ...amounts, spend: before, replayed: true };
    return new InterlockError("conflict", "action_id: another cost was already reported");
  }
  if (claimed && micros < estimate) {
    return new InterlockError("forbidden", "usd: an agent key cannot report less than the action's estimate");
  }

  const difference = micros - (earlier?.micros ?? estimate);
  const spend = charge(before, difference, found.decidedAt);
  if (difference !== 0) transaction.set(spendKey(agent), spend);
  transaction.set(key, { micros, at: now, claimed: claimed || undefined });
  const data = { decision: Number(found.sequence), usd: amounts.usd, estimated_usd: amounts.estimatedUsd };
  const type = claimed ? "cost.claimed" : "cost.reported";
  transaction.record({ type, agent: { name: agent }, action_id: actionId, data }, author);
  return { ...amounts, spend, replayed: false };
}
