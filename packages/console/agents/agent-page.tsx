import { Lock, LockOpen, Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useParams } from "react-router";
import { type Agent, AgentService, type Permission } from "#proto/agent";
import { IncidentService } from "#proto/incident";
import { LIVE_MS, SLOW_MS, useChange, useCursor, useRead } from "../api/queries.ts";
import { useMay } from "../api/session.ts";
import { Badge, Meter, Risk } from "../ui/badges.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { words } from "../ui/format.ts";
import { Card, Facts, Loaded, Notice, Page } from "../ui/layout.tsx";
import { Pager } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Ago } from "../ui/time.tsx";
import { AgentSheet } from "./agent-sheet.tsx";
import { Spend, Status, summaryOf } from "./agents-page.tsx";

const { getAgent, getAgentDefaults, updateAgent, quarantineAgent, releaseAgent } = AgentService.method;
const MAX_SCORE = 100;

export function AgentPage(): ReactNode {
  const { name = "" } = useParams();
  const query = useRead(getAgent, { name }, { every: 2 * LIVE_MS });
  const lead = query.data && (
    <>
      <Status agent={query.data} /> <Text>{summaryOf(query.data)}</Text>
    </>
  );
  return (
    <Page
      title={name}
      lead={lead}
      back={{ to: "/agents", label: "Agents" }}
      actions={query.data && <Actions agent={query.data} />}
    >
      <Loaded query={query}>
        {(agent) => (
          <>
            {agent.quarantine && (
              <Notice tone="red">
                <strong>Every action of this agent is refused.</strong> <Text>{agent.quarantine.reason}</Text>
              </Notice>
            )}
            <div className="columns">
              <RiskCard agent={agent} />
              <Card title="Spend against budget">
                <Facts
                  of={{
                    Today: <Spend spent={agent.spentTodayUsd} budget={agent.effectiveBudget?.dailyUsd} />,
                    "This month": <Spend spent={agent.spentMonthUsd} budget={agent.effectiveBudget?.monthlyUsd} />,
                  }}
                />
                <small>A budget is a hard cap. Days and months are in UTC.</small>
              </Card>
              <PermissionsCard agent={agent} />
              <Incidents agent={name} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Actions({ agent }: { agent: Agent }): ReactNode {
  const { name, status } = agent;
  const may = useMay();
  const [editing, setEditing] = useState<Agent>();
  const quarantine = useChange(quarantineAgent);
  const release = useChange(releaseAgent);
  return (
    <>
      <Link className="button" to={`/decisions?agent=${encodeURIComponent(name)}`}>
        See decisions
      </Link>
      {may(updateAgent) && (
        <button onClick={() => setEditing(agent)}>
          <Pencil /> Edit
        </button>
      )}
      {may(releaseAgent) && status === "quarantined" && (
        <Confirm
          button={
            <>
              <LockOpen /> Release
            </>
          }
          className="primary"
          title={`Release ${name}?`}
          verb="Release agent"
          reason="required"
          change={release}
          onConfirm={(reason) => release.mutateAsync({ name, reason })}
        >
          Its actions are judged by the rules again.
        </Confirm>
      )}
      {may(quarantineAgent) && status === "active" && (
        <Confirm
          button={
            <>
              <Lock /> Quarantine
            </>
          }
          className="danger"
          title={`Quarantine ${name}?`}
          verb="Quarantine agent"
          danger
          reason="optional"
          change={quarantine}
          onConfirm={(reason) => quarantine.mutateAsync({ name, reason: reason || undefined })}
        >
          Its very next action is refused, and every one after it until someone releases it.
        </Confirm>
      )}
      {editing && <AgentSheet agent={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function RiskCard({ agent: { risk, riskScore, riskFactors } }: { agent: Agent }): ReactNode {
  return (
    <Card title="Risk" aside={<Risk level={risk} />}>
      {riskScore === undefined ? (
        <p className="muted">The risk service is not answering.</p>
      ) : (
        <p className="score">
          {riskScore} <small>of {MAX_SCORE}</small>
        </p>
      )}
      {riskScore !== undefined && riskFactors.length === 0 && (
        <p className="muted">Nothing counts against this agent.</p>
      )}
      {riskFactors.map(({ name, points, lastAt }) => (
        <div key={name} className="spend">
          <div className="spread">
            <span>
              {words(name)}{" "}
              {lastAt !== undefined && (
                <small>
                  · <Ago at={lastAt} />
                </small>
              )}
            </span>
            <strong>+{Math.round(points)}</strong>
          </div>
          <Meter label={words(name)} value={points} max={MAX_SCORE} tone="orange" />
        </div>
      ))}
    </Card>
  );
}

function PermissionsCard({ agent }: { agent: Agent }): ReactNode {
  const defaults = useRead(getAgentDefaults, {});
  const entry =
    (effect: string) =>
    ({ tool = "*", server }: Permission, index: number) => (
      <li key={effect + index}>
        <Badge tone={effect === "Deny" ? "red" : "green"}>{effect}</Badge>
        <Code>{tool}</Code>{" "}
        {server !== undefined && (
          <>
            <span className="muted">on</span> <Code>{server}</Code>
          </>
        )}
      </li>
    );
  return (
    <Card title="Permissions" aside={agent.permissions === undefined && <small>The organisation’s default</small>}>
      <Loaded query={defaults}>
        {({ permissions, blockUnknown }) => {
          if (blockUnknown && !agent.registered)
            return (
              <Notice tone="amber">Agents that are not registered are blocked. Edit this one to register it.</Notice>
            );
          const { allow = [], deny = [] } = agent.permissions ?? permissions ?? {};
          return (
            <>
              {allow.length + deny.length > 0 && (
                <ul className="lines">{[...deny.map(entry("Deny")), ...allow.map(entry("Allow"))]}</ul>
              )}
              <p className="muted">
                {allow.length > 0
                  ? "Any other tool is blocked."
                  : `Any ${deny.length > 0 ? "other " : ""}tool may be used, as far as the rules allow.`}
              </p>
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function Incidents({ agent }: { agent: string }): ReactNode {
  const cursor = useCursor(agent);
  const incidents = useRead(
    IncidentService.method.listIncidents,
    { agent, limit: 5, after: cursor.after },
    { every: SLOW_MS },
  );
  return (
    <Card title="Incidents">
      <Loaded query={incidents}>
        {(page) =>
          page.data.length === 0 ? (
            <p className="muted">This agent has never been in quarantine.</p>
          ) : (
            <>
              <ul className="boxed">
                {page.data.map(
                  ({ id, state, reason, actor, ruleId, openedAt, releasedAt, releasedBy, releaseReason }) => (
                    <li key={id}>
                      <div className="spread">
                        <strong>
                          <Text>{reason || "No reason was given"}</Text>
                        </strong>
                        <Badge tone={state === "open" ? "purple" : "grey"}>{words(state)}</Badge>
                      </div>
                      <small>
                        Opened <Ago at={openedAt} /> by{" "}
                        {ruleId === undefined ? <Text>{actor}</Text> : <Link to={`/decisions/${id}`}>a decision</Link>}
                      </small>
                      {releasedAt !== undefined && (
                        <small>
                          Released <Ago at={releasedAt} /> by <Text>{releasedBy}</Text>: <Text>{releaseReason}</Text>
                        </small>
                      )}
                    </li>
                  ),
                )}
              </ul>
              <Pager cursor={cursor} page={page} keyOf={({ id }) => id} />
            </>
          )
        }
      </Loaded>
    </Card>
  );
}
