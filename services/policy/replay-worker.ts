import type { MessageInitShape } from "@bufbuild/protobuf";
import { isStricter } from "#core/vocabulary";
import { Database } from "#db/database";
import type { PolicyDefinition } from "#engine/policy";
import type { ReplayReportSchema } from "#proto/replay";
import { type Change, Replay } from "#replay/replay";
import { requiredSetting } from "#runtime/settings";
import { eachDecision, stretchSince } from "./decisions.ts";

export interface ReplayTask {
  org: string;
  draft: PolicyDefinition;
  since?: number;
  after?: number;
  step?: number;
  /** No more than this many of the newest records. */
  latest?: number;
}

export type Report = MessageInitShape<typeof ReplayReportSchema>;

const sql = new Database(requiredSetting("DATABASE_URL"), "replay", 1);

/** Runs on a thread of its own, so that costly drafts never delay the snapshots that decisions wait for. */
export default async function replayJournal({ org, draft, since, ...task }: ReplayTask): Promise<Report> {
  const replay = new Replay(draft);
  const whole = await stretchSince(sql, org, since);
  const after = Math.max(whole.after, task.after ?? 0, whole.through - (task.latest ?? Infinity));
  // With history, each step would have to read the window before it again.
  const through = Math.min(whole.through, after + (replay.lookBackMs > 0 ? Infinity : (task.step ?? Infinity)));

  let from = after;
  if (replay.lookBackMs > 0) {
    const [first] = await sql.query<{ at: string }>(
      "select at from journal.decisions where org = $1 and sequence > $2 order by sequence limit 1",
      [org, after],
    );
    if (first !== undefined) from = (await stretchSince(sql, org, Date.parse(first.at) - replay.lookBackMs)).after;
  }

  const earliest = new Date(since ?? 0).toISOString();
  await eachDecision(
    sql,
    org,
    { after: Math.min(from, after), through },
    replay.needsParams,
    ({ sequence, record, params }) => {
      if (sequence > after && record.at >= earliest) replay.take(sequence, record, params);
      else replay.remember(record, params);
    },
  );
  return {
    ...reportOf(replay),
    after: BigInt(Math.min(after, through)),
    through: BigInt(through),
    head: BigInt(whole.through),
  };
}

function reportOf({ evaluated, unjudged, observed, changes }: Replay): Report {
  const all = [...changes.values()].sort((a, b) => b.count - a.count);
  const total = (some: Change[]): bigint => BigInt(some.reduce((sum, { count }) => sum + count, 0));
  return {
    evaluated: BigInt(evaluated),
    changed: total(all),
    stricter: total(all.filter(({ from, to }) => isStricter(to, from))),
    looser: total(all.filter(({ from, to }) => isStricter(from, to))),
    unjudged: BigInt(unjudged),
    observed: BigInt(observed),
    changes: all.map(({ from, to, count }) => ({ from, to, count: BigInt(count) })),
    samples: all.flatMap(({ from, to, samples }) =>
      samples.map(({ sequence, record: { at, action_id, agent, tool }, reason }) => ({
        sequence: BigInt(sequence),
        at,
        actionId: action_id,
        agent: agent.name,
        tool: tool.name,
        from,
        to,
        reason,
      })),
    ),
  };
}
