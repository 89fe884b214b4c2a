import { Compass, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link, redirect, type RouteObject } from "react-router";
import { AgentPage } from "./agents/agent-page.tsx";
import { AgentsPage } from "./agents/agents-page.tsx";
import { signIn } from "./api/session.ts";
import { ApprovalsPage } from "./approvals/approvals-page.tsx";
import { GroupsPage } from "./approvals/groups-page.tsx";
import { AuditPage } from "./audit/audit-page.tsx";
import { DecisionSheet } from "./decisions/decision-sheet.tsx";
import { DecisionsPage } from "./decisions/decisions-page.tsx";
import { PoliciesPage } from "./policies/policies-page.tsx";
import { PolicyPage } from "./policies/policy-page.tsx";
import { RuleSheet } from "./rules/rule-sheet.tsx";
import { RulesPage } from "./rules/rules-page.tsx";
import { Home, Shell } from "./shell.tsx";
import { Empty, Page } from "./ui/layout.tsx";

export const ROUTES: RouteObject[] = [
  {
    path: "sign-in/:code",
    hydrateFallbackElement: <></>,
    // The code is in the fragment, which no server or proxy logs, and it is spent before anything is drawn.
    loader: ({ params: { code = "" } }) =>
      signIn({ code }).then(
        () => redirect("/"),
        () => redirect("/?link=spent"),
      ),
    element: null,
  },
  {
    Component: Shell,
    ErrorBoundary: Broken,
    children: [
      { index: true, Component: Home },
      { path: "decisions", Component: DecisionsPage, children: [{ path: ":sequence", Component: DecisionSheet }] },
      { path: "approvals/groups", Component: GroupsPage },
      { path: "approvals/:id?", Component: ApprovalsPage },
      { path: "rules", Component: RulesPage, children: [{ path: ":id", Component: RuleSheet }] },
      { path: "policies", Component: PoliciesPage },
      { path: "policies/new", Component: PolicyPage },
      { path: "policies/id/:id", Component: PolicyPage },
      { path: "agents", Component: AgentsPage },
      { path: "agents/:name", Component: AgentPage },
      { path: "audit", Component: AuditPage },
      { path: "*", Component: Lost },
    ],
  },
];

function Lost(): ReactNode {
  return (
    <Page title="Not found">
      <Empty
        icon={Compass}
        title="Nothing is at this address"
        action={
          <Link className="button" to="/">
            Go to the start
          </Link>
        }
      >
        The link may be incomplete.
      </Empty>
    </Page>
  );
}

function Broken(): ReactNode {
  return (
    <main>
      <Empty
        icon={TriangleAlert}
        title="The console met an error"
        action={<button onClick={() => location.reload()}>Reload</button>}
      >
        Decisions are not affected. If Interlock was upgraded just now, reloading fetches the new console.
      </Empty>
    </main>
  );
}
