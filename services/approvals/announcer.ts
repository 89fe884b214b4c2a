import { create, toBinary } from "@bufbuild/protobuf";
import { headers } from "@nats-io/transport-node";
import { approvalAt } from "#approvals/circuit";
import { panelOf } from "#approvals/panel";
import { type ApprovalView, viewOf } from "#approvals/view";
import { publicSubject } from "#bus/subjects";
import { TRACEPARENT } from "#bus/wire";
import { InterlockError } from "#core/errors";
import type { Database, Sql } from "#db/database";
import { ADMINS, type ApprovalState } from "#engine/approval";
import { type Event, Follower } from "#journal/follower";
import { TOPICS } from "#journal/record";
import { ApprovalSchema } from "#proto/approvals";
import type { Service } from "#runtime/service";
import { startSpans, tracesOfRecord } from "#telemetry/tracing";
import { groupsOf, PARAMS, readActions, readApprovals, readDirectory } from "./store.ts";
import type { Waiters } from "./waiters.ts";

/** Bounds the memory of one transaction, and what is announced twice after a crash. */
const BATCH = 250;
/** With nothing to announce, the place is saved this seldom; a restart reads no more than that again. */
const QUIET_RECORDS = 20_000;

/** A record that bots or callers should hear of. */
interface News {
  sequence: number;
  id: string;
  kind: string;
  /** The state that the record left the approval in. */
  state: ApprovalState;
}

/**
 * Follows the journal, wakes this replica's waiters, and announces each change on NATS. Replicas take turns on a row
 * that holds the place, and move it only once NATS has the messages: so once, or after a crash at least once.
 */
export async function startAnnouncing(service: Service, database: Database, waiters: Waiters): Promise<void> {
  const rows = await database.query<{ org: string; sequence: number }>("select org, sequence from approvals.announced");
  const places = new Map(rows.map(({ org, sequence }) => [org, sequence]));
  const saved = new Map(places);

  const announceThrough = async (org: string, news: readonly News[], through: number): Promise<void> => {
    await database.transaction(async (sql) => {
      const place = await lockPlace(sql, org);
      if (place >= through) return;
      await announce(
        service,
        sql,
        org,
        news.filter(({ sequence }) => sequence > place),
      );
      await sql.query("update approvals.announced set sequence = $2 where org = $1", [org, through]);
    });
    saved.set(org, through);
  };

  new Follower(service, {
    topics: TOPICS.approval,
    places,
    handle: async (org, events, through) => {
      const news = events.flatMap(newsOf);
      for (const { id, state } of news) if (state !== "pending") waiters.wake(id);
      for (let start = 0; start < news.length; start += BATCH) {
        const batch = news.slice(start, start + BATCH);
        await announceThrough(org, batch, batch.at(-1)?.sequence ?? through);
      }
      if (through - (saved.get(org) ?? 0) > QUIET_RECORDS) await announceThrough(org, [], through);
    },
  });
}

function newsOf({ sequence, record }: Event): News[] {
  if (record.type !== "decision") {
    const { id, state } = record.data as { id: string; state: ApprovalState };
    return [{ sequence, id, kind: record.type, state }];
  }
  return record.approval === undefined ? [] : [{ sequence, id: record.approval.id, kind: "opened", state: "pending" }];
}

/** Losing the place only repeats announcements, so its commit need not wait for the disk. */
async function lockPlace(sql: Sql, org: string): Promise<number> {
  const [row] = await sql.query<{ sequence: number }>(
    `insert into approvals.announced as a select $1, 0 where set_config('synchronous_commit', 'off', true) = 'off'
     on conflict (org) do update set sequence = a.sequence returning sequence`,
    [org],
    "lock-place",
  );
  return row?.sequence ?? 0;
}

async function announce(service: Service, sql: Sql, org: string, news: readonly News[]): Promise<void> {
  if (news.length === 0) return;
  const written = await readApprovals(sql, org, [...new Set(news.map(({ id }) => id))]);
  const actions = await readActions(sql, org, written, PARAMS.brief);
  const directory = await readDirectory(sql, org, groupsOf(written));
  const approvals = new Map(written.map((approval) => [approval.id, approvalAt(approval, Date.now())]));
  // nats.js drops what is published while it is away.
  if (!service.connected()) throw new InterlockError("unavailable", "NATS is not connected");

  for (const { id, kind, state } of news) {
    const approval = approvals.get(id);
    if (approval === undefined) continue;
    const action = actions.get(id);
    const view = viewOf(approval, action, directory);
    const options = { attributes: { "interlock.approval.id": id, "interlock.approval.state": state } };
    const spans = startSpans("announce approval", options, tracesOfRecord(action?.record ?? {}));
    const publish = (subjects: Iterable<string>, body: ApprovalView): void =>
      publishTo(service, org, subjects, body, spans.traces[0]);

    if (kind === "approval.answered" || (state === "pending" && approval.state === "pending")) {
      const asked = approval.groups.flatMap((group) =>
        panelOf(group, directory).asksAdmins ? [group.id, ADMINS] : [group.id],
      );
      publish(new Set(asked.map((group) => `pending.${group}`)), view);
    }
    // Every bot can hear this subject, whatever its groups.
    if (state !== "pending") publish([`resolved.${id}`], { ...view, state, params: undefined });
    spans.end();
  }
  await service.nats.flush();
}

function publishTo(
  { nats }: Service,
  org: string,
  subjects: Iterable<string>,
  view: ApprovalView,
  traceparent: string | undefined,
): void {
  const body = toBinary(ApprovalSchema, create(ApprovalSchema, view));
  const all = traceparent === undefined ? undefined : headers();
  all?.set(TRACEPARENT, traceparent ?? "");
  for (const subject of subjects) nats.publish(publicSubject(org, `approvals.${subject}`), body, { headers: all });
}
