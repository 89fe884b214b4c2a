import { useMutation, useQuery } from "@tanstack/react-query";
import { Activity, Bot, FileCode2, Inbox, KeyRound, ListChecks, LogOut, Moon, ShieldCheck, Sun } from "lucide-react";
import { type ReactNode, use } from "react";
import { Navigate, NavLink, Outlet, ScrollRestoration, useLocation, useSearchParams } from "react-router";
import { AgentService } from "#proto/agent";
import { ApprovalService } from "#proto/approvals";
import { AuditService } from "#proto/audit";
import type { Caller } from "#proto/common";
import { PolicyService, RuleService } from "#proto/rules";
import { StopBanner } from "./agents/stop.tsx";
import { LIVE_MS, PAGE_SIZE, SESSION_KEY, useRead } from "./api/queries.ts";
import { CallerContext, findCaller, signOut, useMay } from "./api/session.ts";
import logo from "./logo.svg";
import { SignIn } from "./sign-in.tsx";
import { words } from "./ui/format.ts";
import { Empty, Failure, Loaded, Notice, Page } from "./ui/layout.tsx";
import { Text } from "./ui/text.tsx";
import { switchTheme, useDark } from "./ui/theme.ts";
import { Toasts } from "./ui/toast.tsx";

/** A screen is offered to the roles that may make the call that it rests on. */
const SCREENS = [
  { path: "decisions", icon: Activity, needs: AuditService.method.listRecords },
  { path: "approvals", icon: Inbox, needs: ApprovalService.method.listApprovals },
  { path: "rules", icon: ListChecks, needs: RuleService.method.listRules },
  { path: "policies", icon: FileCode2, needs: PolicyService.method.listPolicies },
  { path: "agents", icon: Bot, needs: AgentService.method.listAgents },
  { path: "audit", icon: ShieldCheck, needs: AuditService.method.listRecords },
];

export function Shell(): ReactNode {
  // Another tab can sign in with another key, so this is asked again whenever this one regains the focus.
  const session = useQuery({ queryKey: SESSION_KEY, queryFn: findCaller, staleTime: LIVE_MS });
  if (session.data === undefined)
    return <main className="sign-in">{session.isError && <Loaded query={session}>{() => null}</Loaded>}</main>;
  if (session.data === null) return <SignIn />;
  return (
    <CallerContext value={session.data}>
      <Frame key={session.data.keyId} caller={session.data} />
    </CallerContext>
  );
}

function Frame({ caller }: { caller: Caller }): ReactNode {
  const may = useMay();
  const dark = useDark();
  const leave = useMutation({ mutationFn: signOut });
  const section = useLocation().pathname.split("/")[1];
  const screens = SCREENS.filter(({ needs }) => may(needs));
  const refused = SCREENS.some(({ path, needs }) => path === section && !may(needs));
  const themeLabel = dark ? "Use the light theme" : "Use the dark theme";
  return (
    <div className="frame">
      <header className="sidebar">
        <button className="skip" onClick={() => document.querySelector("main")?.focus()}>
          Skip to the content
        </button>
        <div className="brand">
          <img src={logo} alt="" width={30} height={30} />
          <div>
            <strong>Interlock</strong>
            <small title="Organisation">{caller.org}</small>
          </div>
        </div>
        <nav aria-label="Screens">
          {screens.map(({ path, icon: Icon }) => (
            <NavLink key={path} to={`/${path}`}>
              <Icon />
              {words(path)}
              {path === "approvals" && <PendingCount />}
            </NavLink>
          ))}
        </nav>
        <div className="account">
          <div>
            <Text>{caller.email ?? caller.name ?? `Key ${caller.keyId}`}</Text>
            <small>{words(caller.role)}</small>
          </div>
          <button className="icon" aria-label={themeLabel} title={themeLabel} onClick={switchTheme}>
            {dark ? <Sun /> : <Moon />}
          </button>
          <button className="icon" aria-label="Sign out" title="Sign out" onClick={() => leave.mutate()}>
            <LogOut />
          </button>
        </div>
      </header>
      <main tabIndex={-1}>
        <Failure error={leave.error} />
        <StopBanner />
        {refused ? <NotForThisRole /> : <Outlet />}
        <Toasts />
      </main>
      <ScrollRestoration getKey={({ pathname }) => pathname.replace(/^(\/(?:rules|decisions))\/.*/, "$1")} />
    </div>
  );
}

function PendingCount(): ReactNode {
  const request = { state: "pending", limit: PAGE_SIZE };
  const { data } = useRead(ApprovalService.method.listApprovals, request, { every: 2 * LIVE_MS });
  if (data === undefined || data.data.length === 0) return null;
  return (
    <span className="count">
      {data.data.length}
      {data.hasMore && "+"}
      <span className="unseen"> pending</span>
    </span>
  );
}

export function Home(): ReactNode {
  const may = useMay();
  const [search] = useSearchParams();
  const first = SCREENS.find(({ needs }) => may(needs));
  if (first === undefined) return <NotForThisRole />;
  if (!search.has("link")) return <Navigate to={`/${first.path}`} replace />;
  return (
    <Page title="Still signed in">
      <Notice
        tone="amber"
        action={
          <NavLink className="button small" to={`/${first.path}`}>
            Continue
          </NavLink>
        }
      >
        That link was already used, or has expired. You are signed in as before.
      </Notice>
    </Page>
  );
}

function NotForThisRole(): ReactNode {
  return (
    <Page title="Not for this key">
      <Empty icon={KeyRound} title={`A key of role ${use(CallerContext)?.role} cannot see this`}>
        Sign out and use an admin or viewer key. An approver’s key opens the approvals.
      </Empty>
    </Page>
  );
}
