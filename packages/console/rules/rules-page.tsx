import { ListChecks, Plus, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, Outlet } from "react-router";
import { type Rule, RuleService } from "#proto/rules";
import { PAGE_SIZE, SLOW_MS, useChange, useCursor, useRead } from "../api/queries.ts";
import { useMay } from "../api/session.ts";
import { VerdictBadge } from "../ui/badges.tsx";
import { SearchBox, Segments } from "../ui/form.tsx";
import { pathTo } from "../ui/format.ts";
import { Empty, Failure, Loaded, Page } from "../ui/layout.tsx";
import { type Column, PagedTable } from "../ui/table.tsx";
import { Code, plain, Text } from "../ui/text.tsx";
import { useSettled } from "../ui/time.tsx";
import { COUNTED_DAYS, Effect, useRuleCounts } from "./counts.tsx";

const { listRules, createRule, updateRule } = RuleService.method;
const MODE_FILTERS = [
  ["", "All"],
  ["active", "Active"],
  ["observe", "Observe"],
] as const;

export function RulesPage(): ReactNode {
  const may = useMay();
  const [typed, setTyped] = useState("");
  const [mode, setMode] = useState("");
  const filters = { search: useSettled(typed.trim()) || undefined, mode: mode || undefined };
  const cursor = useCursor(filters);
  const rules = useRead(
    listRules,
    { ...filters, order: "desc", limit: PAGE_SIZE, after: cursor.after },
    { every: SLOW_MS, keep: true },
  );
  const counts = useRuleCounts();

  const write = may(createRule) && (
    <Link className="button primary" to="/rules/new">
      <Plus /> New rule
    </Link>
  );
  const empty =
    (filters.search ?? filters.mode) ? (
      <Empty icon={SearchX} title="No rule matches">
        Try other words, or another mode.
      </Empty>
    ) : (
      <Empty icon={ListChecks} title="No rules yet" action={write}>
        {write
          ? "Say what should happen, such as “refunds above 500 need approval”, and see what it would have changed before you save it."
          : "An admin can write the first one here."}
      </Empty>
    );
  const columns: Column<Rule>[] = [
    {
      title: "Rule",
      kind: "main",
      cell: (rule) => (
        <>
          <Link className="row-link clip" to={pathTo("rules", rule.id)}>
            <Text>{nameOf(rule)}</Text>
          </Link>
          <span className="clip muted">
            <Code>{rule.condition.slice(0, 200)}</Code>
          </span>
        </>
      ),
    },
    { title: "Verdict", width: 164, cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
    { title: `Last ${COUNTED_DAYS} days`, width: 200, cell: (rule) => <Effect rule={rule} counts={counts} /> },
    { title: "Mode", width: 136, cell: (rule) => <ModeSwitch rule={rule} /> },
  ];

  return (
    <Page title="Rules" lead="Every rule sees every action, and the strictest verdict wins." actions={write}>
      <div className="spread">
        <SearchBox label="Search rules" value={typed} onChange={setTyped} />
        <Segments label="Filter by mode" value={mode} onChange={setMode} options={MODE_FILTERS} />
      </div>
      <Loaded query={rules}>
        {(page) => <PagedTable label="Rules" keyOf={({ id }) => id} {...{ page, cursor, columns, empty }} />}
      </Loaded>
      <Outlet />
    </Page>
  );
}

function nameOf({ name, readback }: Rule): string {
  return name ?? readback.slice(0, 120);
}

/** It moves only once the server has said so: a rule must never look active while it is not. */
function ModeSwitch({ rule }: { rule: Rule }): ReactNode {
  const may = useMay();
  const change = useChange(updateRule);
  const { mode } = change.data !== undefined && change.data.revision > rule.revision ? change.data : rule;
  const active = mode === "active";
  const label = active ? "Active" : "Observe";
  if (!may(updateRule))
    return (
      <span className="dot" data-tone={active ? "green" : "grey"}>
        {label}
      </span>
    );
  return (
    <>
      <button
        type="button"
        role="switch"
        className="switch"
        aria-checked={active}
        aria-label={`${label}: ${plain(nameOf(rule))}`}
        onClick={() => change.mutate({ id: rule.id, patch: JSON.stringify({ mode: active ? "observe" : "active" }) })}
      >
        {label}
      </button>
      <Failure error={change.error} />
    </>
  );
}
