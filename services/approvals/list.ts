import { page, type Page, withinBytes } from "#api/page";
import { approvalAt } from "#approvals/circuit";
import { type Directory, maySee, panelOf } from "#approvals/panel";
import { type ApprovalView, viewOf } from "#approvals/view";
import type { Sql } from "#db/database";
import {
  ADMINS,
  type Approval,
  APPROVAL_KEYS,
  approvalKey,
  groupsOfLabel,
  type HeldGroup,
  labelPrefix,
} from "#engine/approval";
import type { ListApprovalsRequest } from "#proto/approvals";
import type { Caller } from "#proto/common";
import { groupsOf, PARAMS, readActions, readApprovals, readDirectory } from "./store.ts";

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
  const rows = await sql.query<{ label: string }>("select approvals.labels($1, $2) as label", [
    org,
    labelPrefix(state),
  ]);
  const all = rows.map(({ label }) => label);
  const labels = caller.role === "approver" || group !== undefined ? await narrow(sql, org, all, concerns) : all;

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

async function narrow(
  sql: Sql,
  org: string,
  labels: readonly string[],
  concerns: (groups: readonly HeldGroup[], directory: Directory) => boolean,
): Promise<string[]> {
  const labelled = labels.map((label) => ({ label, groups: groupsOfLabel(label) }));
  const directory = await readDirectory(
    sql,
    org,
    labelled.flatMap(({ groups = [] }) => groups),
  );
  return labelled.filter(({ groups }) => groups === undefined || concerns(groups, directory)).map(({ label }) => label);
}

/** The next `count` approvals of all these labels together, in order. */
async function readPage(
  sql: Sql,
  org: string,
  labels: readonly string[],
  { state, order, after }: ListApprovalsRequest,
  count: number,
  now: number,
): Promise<Approval[]> {
  const newest = order === "newest";
  const from = approvalKey(after ?? (newest ? PAST_EVERY_ID : "")).key;
  const inOrder = (one: string, other: string): number => (one < other === newest ? 1 : -1);
  const first = (keys: string[]): string[] => [...new Set(keys)].sort(inOrder).slice(0, count);
  const read = (wanted: readonly string[], most: number): Promise<{ label: string; key: string }[]> =>
    sql.query("select label, key from approvals.labelled($1, $2, $3, $4, $5)", [org, wanted, from, newest, most]);

  // A page from each of many labels would be most of the table. So each gives a share, and only those whose whole
  // share made the page are read further.
  const share = Math.min(count, Math.ceil((2 * count) / labels.length) + 1);
  const shares = await read(labels, share);
  const keys = first(shares.map(({ key }) => key));
  const taken = new Map<string, number>();
  const onPage = new Set(keys);
  for (const { label, key } of shares) if (onPage.has(key)) taken.set(label, (taken.get(label) ?? 0) + 1);
  const further = share < count ? labels.filter((label) => taken.get(label) === share) : [];
  if (further.length > 0) keys.push(...(await read(further, count)).map(({ key }) => key));

  if (state === "expired") {
    // An approval is expired before a sweep labels it so, and is then among those that are due.
    const due = await sql.query<{ key: string }>(
      `with due as materialized (select org, key from approvals.holds where due_at <= $2)
       select key from due where org = $1 and key ${newest ? "<" : ">"} $3 order by key ${newest ? "desc" : ""} limit $4`,
      [org, new Date(now), from, count],
    );
    keys.push(...due.map(({ key }) => key));
  }
  const ids = first(keys).map((key) => key.slice(APPROVAL_KEYS.length));
  return (await readApprovals(sql, org, ids)).sort((one, other) => inOrder(one.id, other.id));
}
