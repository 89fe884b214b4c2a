import { Activity, Pause, Play, SearchX, X } from "lucide-react";
import { type ReactNode, useMemo, useRef, useState } from "react";
import { Link, Outlet, useParams, useSearchParams } from "react-router";
import { VERDICTS } from "#core/vocabulary";
import type { DecisionRecord } from "#journal/record";
import { AuditService } from "#proto/audit";
import { LIVE_MS, PAGE_SIZE, useCursor, useRead } from "../api/queries.ts";
import { Badge, VerdictBadge } from "../ui/badges.tsx";
import { OptionList, SearchBox } from "../ui/form.tsx";
import { words } from "../ui/format.ts";
import { Empty, Loaded, Page } from "../ui/layout.tsx";
import { type Column, PagedTable } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Clock, useSettled } from "../ui/time.tsx";
import { type Listed, readRecord } from "./records.ts";
import { VerdictChart } from "./verdict-chart.tsx";

type Row = Listed<DecisionRecord>;

const VERDICT_FILTERS = [
  ["", "Any verdict"] as const,
  ...VERDICTS.map((verdict) => [verdict, words(verdict)] as const),
];
/** Filters that other screens link to, and that have no box of their own. */
const LINKED_FILTERS = ["rule", "session", "action"];
/** How long rows stay put after the pointer last moved over them, so that a click lands where it was aimed. */
const AIM_MS = 2500;

export function DecisionsPage(): ReactNode {
  const [search, setSearch] = useSearchParams();
  const settled = new URLSearchParams(useSettled(search.toString(), 200));
  const [agent, tool, verdict, ruleId, sessionId, actionId] = ["agent", "tool", "verdict", ...LINKED_FILTERS].map(
    (name) => settled.get(name)?.trim() || undefined,
  );
  const filters = { agent, tool, verdict, ruleId, sessionId, actionId };
  const filter =
    (name: string) =>
    (value: string): void => {
      const next = new URLSearchParams(search);
      if (value === "") next.delete(name);
      else next.set(name, value);
      setSearch(next, { replace: true, preventScrollReset: true, flushSync: true });
    };

  const cursor = useCursor(filters);
  const [paused, setPaused] = useState(false);
  const [aiming, aim] = useAim();
  const opened = useParams()["sequence"] !== undefined;
  const live = !paused && !aiming && !opened && cursor.after === undefined;
  const after = cursor.after === undefined ? undefined : BigInt(cursor.after);
  const request = { ...filters, type: "decision", order: "desc", limit: PAGE_SIZE, after, params: false };
  const feed = useRead(AuditService.method.listRecords, request, { every: live ? LIVE_MS : undefined, keep: true });
  const rows = useMemo(() => feed.data?.data.map(readRecord<DecisionRecord>) ?? [], [feed.data?.data]);

  const empty = Object.values(filters).some(Boolean) ? (
    <Empty
      icon={SearchX}
      title="No decision matches"
      action={
        <Link className="button" to="/decisions">
          Clear the filters
        </Link>
      }
    >
      Names of agents and tools must match exactly.
    </Empty>
  ) : (
    <Empty icon={Activity} title="No decisions yet">
      Send an action with <code>interlock decide --agent my-agent --tool search</code> or watch a minute of traffic with{" "}
      <code>interlock demo</code>
    </Empty>
  );
  return (
    <Page title="Decisions" lead="Every action of every agent, as it is decided.">
      <VerdictChart verdict={search.get("verdict") ?? ""} onVerdict={filter("verdict")} />
      <div className="cluster filters">
        <SearchBox label="Agent" list="seen-agents" value={search.get("agent") ?? ""} onChange={filter("agent")} />
        <SearchBox label="Tool" list="seen-tools" value={search.get("tool") ?? ""} onChange={filter("tool")} />
        <Suggestions id="seen-agents" names={rows.map((row) => row.agent.name)} />
        <Suggestions id="seen-tools" names={rows.map((row) => row.tool.name)} />
        <select
          aria-label="Verdict"
          value={search.get("verdict") ?? ""}
          onChange={({ target }) => filter("verdict")(target.value)}
        >
          <OptionList of={VERDICT_FILTERS} />
        </select>
        {LINKED_FILTERS.filter((name) => search.has(name)).map((name) => (
          <button key={name} className="chip" title="Remove this filter" onClick={() => filter(name)("")}>
            {words(name)}{" "}
            <span className="clip">
              <Code>{search.get(name) ?? ""}</Code>
            </span>{" "}
            <X />
          </button>
        ))}
        <span className="dot live" data-tone={live && !feed.isError ? "green" : "grey"}>
          {live && !feed.isError ? "Live" : "Paused"}
        </span>
        <button onClick={() => setPaused(!paused)}>
          {paused ? (
            <>
              <Play /> Resume
            </>
          ) : (
            <>
              <Pause /> Pause
            </>
          )}
        </button>
      </div>
      <div className="stack feed" onPointerMove={aim} onKeyUp={aim}>
        <Loaded query={feed}>
          {({ hasMore }) => (
            <PagedTable
              label="Decisions"
              page={{ data: rows, hasMore }}
              keyOf={({ sequence }) => String(sequence)}
              columns={columnsFor(search)}
              {...{ cursor, empty }}
            />
          )}
        </Loaded>
      </div>
      <Outlet />
    </Page>
  );
}

function columnsFor(search: URLSearchParams): Column<Row>[] {
  return [
    {
      title: "Time",
      width: 148,
      cell: ({ at }) => (
        <span className="muted">
          <Clock at={at} />
        </span>
      ),
    },
    { title: "Verdict", width: 160, cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
    {
      title: "Agent",
      width: 170,
      cell: ({ agent }) => (
        <span className="clip">
          <Text>{agent.name}</Text>
        </span>
      ),
    },
    {
      title: "Tool",
      width: 230,
      kind: "main",
      cell: ({ sequence, tool, action_type }) => (
        <Link className="row-link clip" to={{ pathname: `/decisions/${sequence}`, search: search.toString() }}>
          <Text>{tool.name}</Text> {action_type === "tool_result" && <Badge>Result</Badge>}
        </Link>
      ),
    },
    {
      title: "Reason",
      kind: "extra",
      cell: ({ reason, matched }) => (
        <span className="clip muted">
          <Text>{matched ? reason?.slice(0, 200) : "No rule matched"}</Text>
        </span>
      ),
    },
  ];
}

function Suggestions({ id, names }: { id: string; names: string[] }): ReactNode {
  return (
    <datalist id={id}>
      {[...new Set(names)].sort().map((name) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  );
}

function useAim(): [aiming: boolean, aim: () => void] {
  const [aiming, setAiming] = useState(false);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const aim = (): void => {
    setAiming(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setAiming(false), AIM_MS);
  };
  return [aiming, aim];
}
