import { InterlockError, toInterlockError } from "#core/errors";
import { statusAnswer } from "#engine/agent";
import { decide, type World } from "#engine/decide";
import type { DecisionEntry } from "#engine/decision-entry";
import { explain } from "#engine/explain";
import { toDecision } from "#engine/reply";
import type { DecisionRecord } from "#journal/record";
import type { StoredRecord } from "#proto/journal";
import type { ReadyJob, Result } from "./job.ts";

/** A batch ends once it has taken this long, so that costly rules cannot keep the process from other organisations. */
const SLICE_MS = 10;

/** One try at deciding a batch. Nothing in it counts until its commit has succeeded. */
export interface Attempt {
  /** Side by side. An entry stands for the decision that it will be once it has its sequence. */
  jobs: ReadyJob[];
  results: (Result | DecisionEntry)[];
  entries: DecisionEntry[];
  superseded: bigint[];
  /** Left for a later batch. */
  deferred: ReadyJob[];
}

export function attempt(batch: readonly ReadyJob[], world: World): Attempt {
  const made: Attempt = { jobs: [], results: [], entries: [], superseded: [], deferred: [] };
  const sliceEnd = performance.now() + SLICE_MS;
  const actionIds = new Set<string>();
  for (const ready of batch) {
    const { actionId } = ready.request.stored;
    // The second of two with one id must see the first's record, so it waits until that is committed.
    if (actionIds.has(actionId) || (made.jobs.length > 0 && performance.now() > sliceEnd)) {
      made.deferred.push(ready);
      continue;
    }
    actionIds.add(actionId);
    const result = resultOf(ready, world);
    made.jobs.push(ready);
    made.results.push(result);
    if (!("record" in result)) continue;
    made.entries.push(result);
    for (const { sequence } of ready.earlier ?? []) made.superseded.push(sequence);
  }
  return made;
}

function resultOf({ job, request, evidence, earlier }: ReadyJob, world: World): Result | DecisionEntry {
  try {
    if (job.explains) return explain(request, evidence, world);
    const last = earlier?.at(-1);
    if (last === undefined) return decide(request, evidence, world, job.traces);
    if (last.record.digest !== request.digest) {
      return new InterlockError("conflict", "action_id: this agent used it for another action in the last ten minutes");
    }
    if (last.record.verdict !== "quarantine" && statusAnswer(world.state, request.stored.agent) !== undefined) {
      return decide(request, evidence, world, job.traces);
    }
    return Object.assign(toDecision(last.record, last.sequence, request, evidence), { replayed: true });
  } catch (error) {
    return toInterlockError(error);
  }
}

/** Hands each job the decisions that the commit found under its action id. */
export function learnEarlier(jobs: readonly ReadyJob[], found: readonly StoredRecord[]): void {
  if (found.length === 0) return;
  const byActionId = new Map(jobs.map((ready) => [ready.request.stored.actionId, ready]));
  for (const stored of found.toSorted((a, b) => Number(a.sequence - b.sequence))) {
    const record = JSON.parse(stored.record) as DecisionRecord;
    const ready = byActionId.get(record.action_id);
    if (ready !== undefined) (ready.earlier ??= []).push({ sequence: stored.sequence, record });
  }
}

/** Replies to a batch that is committed. */
export function deliver({ jobs, results }: Attempt, firstSequence: bigint): void {
  let sequence = firstSequence;
  for (const [index, result] of results.entries()) {
    const ready = jobs[index];
    ready?.job.finish(
      "record" in result ? toDecision(result.record, sequence++, ready.request, ready.evidence) : result,
    );
  }
}
