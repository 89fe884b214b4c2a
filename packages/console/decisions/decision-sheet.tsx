import type { ReactNode } from "react";
import { Link, useLocation, useNavigate, useParams } from "react-router";
import { INJECTED } from "#core/vocabulary";
import type { DecisionRecord, RecordedMatch } from "#journal/record";
import { AuditService } from "#proto/audit";
import { RuleService } from "#proto/rules";
import { useRead } from "../api/queries.ts";
import { policyPath } from "../policies/policies-page.tsx";
import { Badge, Risk, VerdictBadge } from "../ui/badges.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { CopyButton } from "../ui/form.tsx";
import { dollars, number, pathTo, words } from "../ui/format.ts";
import { Facts, Loaded, Notice, Section } from "../ui/layout.tsx";
import { Findings, Params } from "../ui/params.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { type Listed, readRecord } from "./records.ts";

const OWN_CHECK = "interlock:";

export function DecisionSheet(): ReactNode {
  const navigate = useNavigate();
  const { search } = useLocation();
  const { sequence: named = "" } = useParams();
  const sequence = /^[1-9]\d{0,14}$/.test(named) ? BigInt(named) : 0n;
  const query = useRead(
    AuditService.method.listRecords,
    { order: "desc", after: sequence + 1n, limit: 1 },
    { once: true },
  );
  return (
    <Dialog
      kind="sheet"
      title={`Decision ${number(sequence)}`}
      onClose={() => void navigate({ pathname: "/decisions", search })}
    >
      <div className="dialog-body" tabIndex={-1} data-first>
        <Loaded query={query}>
          {({ data }) => {
            const [record] = data.map(readRecord);
            if (record?.type === "decision" && record.sequence === Number(sequence))
              return <Decision record={record} />;
            return <Notice tone="grey">The journal has no decision with this number.</Notice>;
          }}
        </Loaded>
      </div>
    </Dialog>
  );
}

function Decision({ record }: { record: Listed<DecisionRecord> }): ReactNode {
  const {
    agent,
    tool,
    verdict,
    reason,
    matched,
    observed,
    findings,
    params,
    session,
    session_id,
    trace_id,
    injection = 0,
  } = record;
  const approvalId = record.approval?.id ?? (record.passed && record.approval_id);
  return (
    <>
      <div className="section">
        <div className="spread">
          <VerdictBadge verdict={verdict} />
          <small>
            <Moment at={record.at} />
          </small>
        </div>
        <p className="headline">
          <Link to={pathTo("agents", agent.name)}>
            <Text>{agent.name}</Text>
          </Link>{" "}
          <span className="muted">{record.action_type === "tool_result" ? "got a result from" : "called"}</span>{" "}
          <Text>{tool.name}</Text>
        </p>
        {reason && (
          <p className="reason">
            <Text>{reason}</Text>
          </p>
        )}
        {approvalId && (
          <Link to={pathTo("approvals", approvalId)}>
            {record.approval ? "Open the approval that it asked for" : "Open the approval that it used"}
          </Link>
        )}
      </div>
      <Section title="Rules that matched">
        {matched ? <Matches of={matched} /> : <p className="muted">None.</p>}
      </Section>
      {observed && (
        <Section title="Rules that only observed">
          <Matches of={observed} />
        </Section>
      )}
      <Section title="Parameters">
        {params === undefined ? <p className="muted">The parameters were erased.</p> : <Params json={params} />}
      </Section>
      <Section title="Findings">
        {findings && <Findings of={findings} />}
        {injection >= INJECTED && (
          <p>
            <Badge tone="red">Prompt injection</Badge>{" "}
            <span className="muted">with a score of {injection.toFixed(2)}</span>
          </p>
        )}
        {!findings && injection < INJECTED && <p className="muted">No sensitive data, and no prompt injection.</p>}
      </Section>
      <Section
        title="Session"
        aside={session_id && <Link to={`/decisions?session=${encodeURIComponent(session_id)}`}>See its decisions</Link>}
      >
        {session ? (
          <Facts
            of={{
              Id: <Code>{session_id}</Code>,
              "Data seen": session.data_classes.join(", ") || "None",
              Untrusted: session.untrusted ? "Yes, it has seen content from outside" : "No",
              "Injection score": session.injection.toFixed(2),
              "Tools used": session.tools.join(", ") + (session.more_tools ? " and more" : ""),
            }}
          />
        ) : (
          <p className="muted">This action named no session.</p>
        )}
      </Section>
      <Section title="Details">
        <Facts
          of={{
            "Trace id": trace_id ? (
              <>
                <Code>{trace_id}</Code> <CopyButton label="Copy the trace id" text={trace_id} />
              </>
            ) : (
              <span className="muted">Not traced</span>
            ),
            "Action id": <Code>{record.action_id}</Code>,
            "Agent’s risk": <Risk level={agent.risk} score={agent.risk_score} />,
            Server: tool.server,
            Folder: record.cwd && <Code>{record.cwd}</Code>,
            "Estimated cost": record.cost?.estimated_usd !== undefined && dollars(record.cost.estimated_usd),
            "Masked in reply": record.masked?.join(", "),
            "Sent by": record.actor,
          }}
        />
      </Section>
    </>
  );
}

function Matches({ of }: { of: readonly RecordedMatch[] }): ReactNode {
  return (
    <ul className="boxed">
      {of.map((match, index) => (
        <li key={index}>
          <div className="spread">
            <div className="cluster">
              <RuleName id={match.rule_id} policy={match.policy_id} revision={match.revision} />
              {match.revision !== undefined && <small>revision {match.revision}</small>}
              {match.owasp?.map((tag) => (
                <Badge key={tag}>
                  <Text>{tag}</Text>
                </Badge>
              ))}
            </div>
            <VerdictBadge verdict={match.verdict} />
          </div>
          {match.error && (
            <small>
              It could not be judged: <Text>{match.error}</Text>
            </small>
          )}
        </li>
      ))}
    </ul>
  );
}

/** A lone rule goes by the name that it had at that revision, or without one by its name now. */
export function RuleName({
  id,
  policy,
  revision,
}: {
  id: string;
  policy: string | undefined;
  revision?: number;
}): ReactNode {
  const lone = !policy && !id.startsWith(OWN_CHECK);
  const { listRuleVersions, getRule } = RuleService.method;
  const then = useRead(listRuleVersions, lone && revision ? { id, after: String(revision - 1), limit: 1 } : undefined, {
    once: true,
  });
  const now = useRead(getRule, lone && !revision ? { id } : undefined);
  if (policy)
    return (
      <Link to={policyPath(policy)}>
        <Text>{`${policy} / ${id === "default_decision" ? "its default" : id}`}</Text>
      </Link>
    );
  if (!lone) return <span>{words(id.slice(OWN_CHECK.length))} check</span>;
  const rule = then.data?.data[0] ?? now.data;
  return (
    <Link to={pathTo("rules", id)}>
      <Text>{rule?.name ?? rule?.condition.slice(0, 80) ?? id}</Text>
    </Link>
  );
}
