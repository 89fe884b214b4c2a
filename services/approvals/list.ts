import { page, type Page, withinBytes } from "#api/page";
import { approvalAt } from "#approvals/circuit";
import { type Directory, maySee, panelOf } from "#approvals/panel";
import { type ApprovalView, viewOf } from "#approvals/view";
import type { Sql } from "#db/database";
import { ADMINS, type Approval, approvalKey, groupsOfLabel, type HeldGroup, labelPrefix } from "#engine/approval";
import type { ListApprovalsRequest } from "#proto/approvals";
import type { Caller } from "#proto/common";
import { groupsOf, PARAMS, parseApproval, readActions, readDirectory } from "./store.ts";

/** Sorts after every id. */
const PAST_EVERY_ID = "~";

/** Takes time by the page and by the distinct sets of groups that are asked, not by the number of approvals. */
export async function listApprovals(
  sql: Sql,
  request: ListApprovalsRequest,
  caller: Caller,
): Promise<Page<ApprovalView>> {
  const { org } = caller;
  const { state, group } = request;
  const now = Date.now();
  const concerns = (groups: readonly HeldGroup[], directory: Directory): boolean =>
    maySee(caller, { groups }, directory) && (group === undefined || groups.some((one) => asks(one, group, directory)));
  const labels = await readLabels(sql, org, state, concerns);

  return withinBytes(
    await page(request.limit, async (count) => {
      const views: ApprovalView[] = [];
      // A label only narrows the search: the clock may have moved an approval on since it was written.
      for (let after = request.after; ;) {
        const written = await readPage(sql, org, labels, { ...request, after }, count, now);
        const directory = await readDirectory(sql, org, groupsOf(written));
        const listed = written
          .map((approval) => approvalAt(approval, now))
          .filter((approval) => approval.state === (state ?? approval.state) && concerns(approval.groups, directory));
        const actions = await readActions(sql, org, listed, PARAMS.brief);
        views.push(...listed.map((approval) => viewOf(approval, actions.get(approval.id), directory, caller)));
        if (views.length >= count || written.length < count) return views;
        after = written.at(-1)?.id;
      }
    }),
  );
}

function asks(held: HeldGroup, groupId: string, directory: Directory): boolean {
  return held.id === groupId || (groupId === ADMINS && panelOf(held, directory).asksAdmins);
}

async function readLabels(
  sql: Sql,
  org: string,
  state: string | undefined,
  concerns: (groups: readonly HeldGroup[], directory: Directory) => boolean,
): Promise<string[]> {
  const rows = await sql.query<{ label: string }>("select approvals.labels($1, $2) as label", [
    org,
    labelPrefix(state),
  ]);
  const labelled = rows.map(({ label }) => ({ label, groups: groupsOfLabel(label) }));
  const directory = await readDirectory(
    sql,
    org,
    labelled.flatMap(({ groups = [] }) => groups),
  );
  return labelled.filter(({ groups }) => groups === undefined || concerns(groups, directory)).map(({ label }) => label);
}

/** An approval is expired before a sweep labels it so, and is then among those that are due. */
async function readPage(
  sql: Sql,
  org: string,
  labels: readonly string[],
  { state, order, after }: ListApprovalsRequest,
  count: number,
  now: number,
): Promise<Approval[]> {
  const newest = order === "newest";
  const rows = await sql.query<{ value: string }>(
    `with due as materialized (select org, key, value from approvals.holds where due_at <= $6)
     select value from (
       select * from approvals.labelled($1, $2, $3, $4, $5)
       union all select key, value from due where org = $1 and key ${newest ? "<" : ">"} $3
     ) found order by key collate "C" ${newest ? "desc" : ""} limit $5`,
    [
      org,
      labels,
      approvalKey(after ?? (newest ? PAST_EVERY_ID : "")).key,
      newest,
      count,
      state === "expired" ? new Date(now) : null,
    ],
  );
  return rows.map(parseApproval);
}
