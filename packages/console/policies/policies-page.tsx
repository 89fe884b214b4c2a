import { FileCode2, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { type Policy, PolicyService } from "#proto/rules";
import { PAGE_SIZE, SLOW_MS, useCursor, useRead } from "../api/queries.ts";
import { useMay } from "../api/session.ts";
import { VerdictBadge } from "../ui/badges.tsx";
import { counted, pathTo, words } from "../ui/format.ts";
import { Empty, Loaded, Page } from "../ui/layout.tsx";
import { type Column, PagedTable } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";

const { listPolicies, applyPolicy } = PolicyService.method;

const COLUMNS: Column<Policy>[] = [
  {
    title: "Policy",
    kind: "main",
    cell: ({ id, name, ruleCount, scoped, revision }) => (
      <>
        <Link className="row-link clip" to={policyPath(id)}>
          <Text>{name ?? id}</Text>
        </Link>
        <span className="clip muted">
          {counted(ruleCount, "rule")} · {scoped ? "Scoped" : "All agents"} · Revision {revision}
        </span>
      </>
    ),
  },
  {
    title: "If no rule matches",
    width: 170,
    cell: ({ defaultDecision }) => <VerdictBadge verdict={defaultDecision} />,
  },
  {
    title: "Mode",
    width: 120,
    cell: ({ mode }) => (
      <span className="dot" data-tone={mode === "active" ? "green" : "grey"}>
        {words(mode)}
      </span>
    ),
  },
  {
    title: "Changed",
    width: 130,
    kind: "extra",
    cell: ({ updatedAt }) => (
      <span className="muted">
        <Ago at={updatedAt} />
      </span>
    ),
  },
];

/** Under `id/`, because a policy may be called `new`. */
export function policyPath(id: string): string {
  return pathTo("policies/id", id);
}

export function PoliciesPage(): ReactNode {
  const cursor = useCursor();
  const policies = useRead(listPolicies, { limit: PAGE_SIZE, after: cursor.after }, { every: SLOW_MS });
  const write = useMay()(applyPolicy) && (
    <Link className="button primary" to="/policies/new">
      <Plus /> New policy
    </Link>
  );
  const empty = (
    <Empty icon={FileCode2} title="No policies yet" action={write}>
      {write ? "Write one here" : "An admin can write one here"}, or apply a file with{" "}
      <code>interlock policy apply</code>
    </Empty>
  );
  return (
    <Page
      title="Policies"
      lead="Ordered rules in one YAML file. The first that matches answers for the policy."
      actions={write}
    >
      <Loaded query={policies}>
        {(page) => (
          <PagedTable label="Policies" keyOf={({ id }) => id} columns={COLUMNS} {...{ page, cursor, empty }} />
        )}
      </Loaded>
    </Page>
  );
}
