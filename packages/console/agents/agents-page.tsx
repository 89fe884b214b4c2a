import { Bot, Lock, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { type Agent, AgentService } from "#proto/agent";
import { PAGE_SIZE, SLOW_MS, useCursor, useRead } from "../api/queries.ts";
import { Badge, Meter, Risk } from "../ui/badges.tsx";
import { SearchBox, Segments } from "../ui/form.tsx";
import { dollars, pathTo } from "../ui/format.ts";
import { Empty, Loaded, Page } from "../ui/layout.tsx";
import { type Column, PagedTable } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { useSettled } from "../ui/time.tsx";
import { StopButton } from "./stop.tsx";

const STATUSES = [
  ["", "All"],
  ["active", "Active"],
  ["quarantined", "Quarantined"],
] as const;

const COLUMNS: Column<Agent>[] = [
  {
    title: "Agent",
    kind: "main",
    cell: (agent) => (
      <>
        <Link className="row-link clip" to={pathTo("agents", agent.name)}>
          <Text>{agent.name}</Text>
        </Link>
        <span className="clip muted">
          <Text>{summaryOf(agent)}</Text>
        </span>
      </>
    ),
  },
  { title: "Status", width: 136, cell: (agent) => <Status agent={agent} /> },
  { title: "Risk", width: 150, cell: ({ risk, riskScore }) => <Risk level={risk} score={riskScore} /> },
  {
    title: "Spent today",
    width: 170,
    cell: (agent) => <Spend spent={agent.spentTodayUsd} budget={agent.effectiveBudget?.dailyUsd} />,
  },
  {
    title: "This month",
    width: 200,
    kind: "extra",
    cell: (agent) => <Spend spent={agent.spentMonthUsd} budget={agent.effectiveBudget?.monthlyUsd} />,
  },
];

export function AgentsPage(): ReactNode {
  const [typed, setTyped] = useState("");
  const [status, setStatus] = useState("");
  const filters = { prefix: useSettled(typed.trim()) || undefined, status: status || undefined };
  const cursor = useCursor(filters);
  const agents = useRead(
    AgentService.method.listAgents,
    { ...filters, limit: PAGE_SIZE, after: cursor.after },
    { every: SLOW_MS, keep: true },
  );
  const empty =
    (filters.prefix ?? filters.status) ? (
      <Empty icon={SearchX} title="No agent matches">
        Try the start of another name, or another status.
      </Empty>
    ) : (
      <Empty icon={Bot} title="No agents yet">
        An agent appears with its first action. Send one with{" "}
        <code>interlock decide --agent my-agent --tool search</code>
      </Empty>
    );
  return (
    <Page title="Agents" lead="Who acts, how risky they are, and what they spend." actions={<StopButton />}>
      <div className="spread">
        <SearchBox label="Name starts with" value={typed} onChange={setTyped} />
        <Segments label="Filter by status" value={status} onChange={setStatus} options={STATUSES} />
      </div>
      <Loaded query={agents}>
        {(page) => (
          <PagedTable label="Agents" keyOf={({ name }) => name} columns={COLUMNS} {...{ page, cursor, empty }} />
        )}
      </Loaded>
    </Page>
  );
}

export function summaryOf({ registered, team, environment, owner }: Agent): string {
  return registered ? [team, environment, owner].filter(Boolean).join(" · ") || "Registered" : "Not registered";
}

export function Status({ agent: { status, orgStopped } }: { agent: Agent }): ReactNode {
  if (status === "quarantined")
    return (
      <Badge tone="purple">
        <Lock /> Quarantined
      </Badge>
    );
  return orgStopped ? <Badge tone="red">Stopped</Badge> : <Badge tone="green">Active</Badge>;
}

export function Spend({ spent, budget }: { spent: number; budget: number | undefined }): ReactNode {
  return (
    <div className="spend">
      <span>
        {dollars(spent)} <span className="muted">{budget === undefined ? "· no limit" : `of ${dollars(budget)}`}</span>
      </span>
      {budget !== undefined && <Meter label="Share of the budget" value={spent} max={budget} />}
    </div>
  );
}
