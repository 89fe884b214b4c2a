import { History, Inbox, Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, Navigate, NavLink, useParams } from "react-router";
import { type Approval, ApprovalService } from "#proto/approvals";
import { LIVE_MS, PAGE_SIZE, useCursor, useRead } from "../api/queries.ts";
import { useMay } from "../api/session.ts";
import { Risk } from "../ui/badges.tsx";
import { Segments } from "../ui/form.tsx";
import { pathTo } from "../ui/format.ts";
import { Empty, Loaded, Page } from "../ui/layout.tsx";
import { Pager } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { TimeLeft } from "../ui/time.tsx";
import { ApprovalView, StateBadge } from "./approval-view.tsx";

const { listApprovals, listApprovalGroups } = ApprovalService.method;
const VIEWS = [
  ["pending", "Pending"],
  ["all", "All"],
] as const;
/** As in screens.css: from here up, the list and one approval are side by side. */
const SIDE_BY_SIDE = "(min-width: 1081px)";

export function ApprovalsPage(): ReactNode {
  const { id } = useParams();
  const may = useMay();
  const [view, setView] = useState("pending");
  const cursor = useCursor(view);
  const which = view === "pending" ? { state: "pending" } : { order: "newest" };
  const list = useRead(listApprovals, { ...which, limit: PAGE_SIZE, after: cursor.after }, { every: LIVE_MS });
  const next = list.data?.data.find((each) => each.state === "pending" && each.canAnswer && each.id !== id);
  const first = list.isFetchedAfterMount ? list.data?.data[0] : undefined;
  const actions = (
    <>
      <Segments label="Which approvals" value={view} onChange={setView} options={VIEWS} />
      {may(listApprovalGroups) && (
        <Link className="button" to="/approvals/groups">
          <Users /> Groups
        </Link>
      )}
    </>
  );
  const empty =
    view === "pending" ? (
      <Empty icon={Inbox} title="Nothing is waiting">
        When a rule holds an action for a person, it appears here at once.
      </Empty>
    ) : (
      <Empty icon={History} title="No approvals yet">
        A rule with the verdict Require approval or Escalate sends actions here.
      </Empty>
    );

  return (
    <div className="approvals" data-open={id !== undefined}>
      <Page title="Approvals" lead="Actions that wait for a person. None of them runs unanswered." actions={actions}>
        {/* The approval on screen is always the one in the address, so it never changes under a click. */}
        {id === undefined && first !== undefined && matchMedia(SIDE_BY_SIDE).matches && (
          <Navigate to={pathTo("approvals", first.id)} replace />
        )}
        <div className="inbox">
          <div className="stack inbox-list">
            <Loaded query={list}>
              {(page) => (
                <div className="card">
                  {page.data.length === 0 && empty}
                  <ul aria-label="Approvals">
                    {page.data.map((approval) => (
                      <Item key={approval.id} approval={approval} />
                    ))}
                  </ul>
                  <Pager cursor={cursor} page={page} keyOf={(approval) => approval.id} />
                </div>
              )}
            </Loaded>
          </div>
          {id !== undefined && <ApprovalView key={id} id={id} next={next?.id} />}
        </div>
      </Page>
    </div>
  );
}

function Item({ approval }: { approval: Approval }): ReactNode {
  const { id, tool, agent, reasons, state, expiresAt, risk } = approval;
  return (
    <li>
      <NavLink to={pathTo("approvals", id)}>
        <strong className="clip">
          <Text>{tool?.name}</Text>
        </strong>
        {state === "pending" ? <TimeLeft until={expiresAt} /> : <StateBadge state={state} />}
        <span className="clip whole">
          <Text>{reasons[0]}</Text>
        </span>
        <small className="clip">
          <Text>{agent?.name}</Text>
        </small>
        <small>
          <Risk level={risk} />
        </small>
      </NavLink>
    </li>
  );
}
