import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { AuditService, type RuleCounts, type VerdictCounts } from "#proto/audit";
import { useRead } from "../api/queries.ts";
import { RuleName } from "../decisions/decision-sheet.tsx";
import { Segments } from "../ui/form.tsx";
import { number, pathTo } from "../ui/format.ts";
import { Card, Loaded, Stat } from "../ui/layout.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";

const DAY_MS = 86_400_000;
const PERIODS = [
  ["1", "24 h"],
  ["7", "7 d"],
  ["30", "30 d"],
  ["", "All time"],
] as const;
const TOP = 10;
const MOST_TAGS = 100;

/** The OWASP Top 10 for Agentic Applications. A rule's tags are free text, so others are shown as they are. */
const OWASP = new Map([
  ["ASI01", "Agent goal hijack"],
  ["ASI02", "Tool misuse and exploitation"],
  ["ASI03", "Identity and privilege abuse"],
  ["ASI04", "Agentic supply chain vulnerabilities"],
  ["ASI05", "Unexpected code execution"],
  ["ASI06", "Memory and context poisoning"],
  ["ASI07", "Insecure inter-agent communication"],
  ["ASI08", "Cascading failures"],
  ["ASI09", "Human-agent trust exploitation"],
  ["ASI10", "Rogue agents"],
]);

const OUTCOMES: Record<string, (counts: VerdictCounts) => bigint> = {
  Decisions: ({ total }) => total,
  Allowed: ({ allow }) => allow,
  Masked: ({ redact }) => redact,
  Held: ({ requireApproval, escalate }) => requireApproval + escalate,
  Stopped: ({ block, quarantine }) => block + quarantine,
};

const RULE_OUTCOMES: Record<string, (counts: RuleCounts) => bigint> = {
  Matched: ({ matched }) => matched,
  Held: ({ held }) => held,
  Stopped: ({ stopped }) => stopped,
  "Would change": ({ wouldHaveChanged }) => wouldHaveChanged,
  "Field absent": ({ absent }) => absent,
};

export function Report(): ReactNode {
  const [period, setPeriod] = useState(() => periodOf("7"));
  const report = useRead(AuditService.method.getReport, { since: period.since }, { keep: true });
  return (
    <>
      <Card
        title="Report"
        aside={
          <Segments
            label="Period of the report"
            value={period.days}
            onChange={(days) => setPeriod(periodOf(days))}
            options={PERIODS}
          />
        }
      >
        <Loaded query={report}>
          {({ verdicts }) => (
            <div className="stats">
              {Object.entries(OUTCOMES).map(([label, of]) => (
                <Stat key={label} label={label}>
                  {number(verdicts ? of(verdicts) : 0)}
                </Stat>
              ))}
            </div>
          )}
        </Loaded>
      </Card>
      {report.data && (
        <>
          <Counts
            title="By OWASP risk"
            heading="Tag"
            rows={report.data.owasp}
            most={MOST_TAGS}
            outcomes={OUTCOMES}
            none="No rule with an OWASP tag answered in this period. Add tags to rules to count them here."
            name={({ name = "" }) => (
              <>
                <strong>
                  <Text>{name}</Text>
                </strong>{" "}
                <span className="muted">{OWASP.get(name)}</span>
              </>
            )}
          />
          <Counts
            title="By rule"
            heading="Rule"
            rows={report.data.rules}
            most={TOP}
            outcomes={RULE_OUTCOMES}
            none="No rule matched in this period."
            name={({ ruleId, policyId }) => <RuleName id={ruleId} policy={policyId} />}
          />
          <Counts
            title="By agent"
            heading="Agent"
            rows={report.data.agents}
            most={TOP}
            outcomes={OUTCOMES}
            none="No agent acted in this period."
            name={({ name = "" }) => (
              <Link to={pathTo("agents", name)}>
                <Text>{name}</Text>
              </Link>
            )}
          />
        </>
      )}
    </>
  );
}

function periodOf(days: string): { days: string; since: string | undefined } {
  return { days, since: days === "" ? undefined : new Date(Date.now() - Number(days) * DAY_MS).toISOString() };
}

interface CountsProps<Row> {
  title: string;
  heading: string;
  rows: Row[];
  most: number;
  outcomes: Record<string, (row: Row) => bigint>;
  name: (row: Row) => ReactNode;
  none: string;
}

function Counts<Row>({ title, heading, rows, most, outcomes, name, none }: CountsProps<Row>): ReactNode {
  const figures = Object.entries(outcomes).map(([label, of]): Column<Row> => ({
    title: label,
    width: 116,
    kind: "end",
    cell: (row) => <span className={of(row) === 0n ? "muted" : undefined}>{number(of(row))}</span>,
  }));
  const aside = rows.length > most && (
    <small>
      The first {most} of {number(rows.length)}. <code>interlock audit report</code> lists them all.
    </small>
  );
  return (
    <Card title={title} aside={aside}>
      {rows.length === 0 ? (
        <p className="muted">{none}</p>
      ) : (
        <Table
          label={title}
          rows={rows.slice(0, most)}
          keyOf={(row) => String(rows.indexOf(row))}
          columns={[{ title: heading, kind: "main", cell: name }, ...figures]}
        />
      )}
    </Card>
  );
}
