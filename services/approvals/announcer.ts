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
import { followOnce } from "#journal/follow-once";
import type { Event } from "#journal/follower";
import { TOPICS } from "#journal/record";
import { ApprovalSchema } from "#proto/approvals";
import type { Service } from "#runtime/service";
import { startSpans, tracesOfRecord } from "#telemetry/tracing";
import { groupsOf, PARAMS, readActions, readApprovals, readDirectory } from "./store.ts";
import type { Waiters } from "./waiters.ts";

/** A record that bots or callers should hear of. */
interface News {
  sequence: number;
  id: string;
  kind: string;
  /** The state that the record left the approval in. */
  state: ApprovalState;
}

/** Follows the journal: every replica wakes its own waiters, and one of them announces each change on NATS. */
export async function startAnnouncing(service: Service, database: Database, waiters: Waiters): Promise<void> {
  await followOnce(service, database, {
    table: "approvals.announced",
    topics: TOPICS.approval,
    taskOf: (event) => {
      const news = newsOf(event);
      if (news !== undefined && news.state !== "pending") waiters.wake(news.id);
      return news;
    },
    perform: (sql, org, news) => announce(service, sql, org, news),
  });
}

function newsOf({ sequence, record }: Event): News | undefined {
  if (record.type === "decision") {
    return record.approval && { sequence, id: record.approval.id, kind: "opened", state: "pending" };
  }
  const { id, state } = record.data as { id: string; state: ApprovalState };
  return { sequence, id, kind: record.type, state };
}

async function announce(service: Service, sql: Sql, org: string, news: readonly News[]): Promise<void> {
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
