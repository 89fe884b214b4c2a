import { ArrowLeft, ArrowRight, Check, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { type Approval, ApprovalService, type AskedGroup } from "#proto/approvals";
import { LIVE_MS, useChange, useRead } from "../api/queries.ts";
import { Badge, Risk, type Tone, VerdictBadge } from "../ui/badges.tsx";
import { TextArea } from "../ui/form.tsx";
import { dollars, pathTo, words } from "../ui/format.ts";
import { Facts, Failure, Loaded, Notice, Section } from "../ui/layout.tsx";
import { Findings, Params } from "../ui/params.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Ago, Moment, TimeLeft } from "../ui/time.tsx";

const { getApproval, answerApproval } = ApprovalService.method;
const LISTED_PEOPLE = 8;

const STATES: Record<string, { tone: Tone & ("green" | "red" | "amber" | "grey"); outcome: string }> = {
  pending: { tone: "amber", outcome: "Waiting for others to answer." },
  approved: { tone: "green", outcome: "Approved. The agent may run this exact action, once." },
  used: { tone: "green", outcome: "Approved, and the agent has used the approval." },
  denied: { tone: "red", outcome: "Denied. The action will not run." },
  expired: { tone: "grey", outcome: "Expired. The action will not run." },
  withdrawn: { tone: "grey", outcome: "Withdrawn by its caller. The action will not run." },
};

export function StateBadge({ state }: { state: string }): ReactNode {
  return <Badge tone={STATES[state]?.tone}>{words(state)}</Badge>;
}

export function ApprovalView({ id, next }: { id: string; next: string | undefined }): ReactNode {
  const live = useRead(getApproval, { id, brief: true }, { every: LIVE_MS });
  // Large parameters are left out of the live reads, and fetched once.
  const large = live.data !== undefined && live.data.params === undefined && live.data.paramsBytes > 0;
  const whole = useRead(getApproval, large ? { id } : undefined, { once: true });
  return (
    <div className="stack approval">
      <Link className="back" to="/approvals">
        <ArrowLeft /> Approvals
      </Link>
      <Loaded query={live}>
        {(approval) => (
          <article className="card" aria-label="Approval">
            <Heading approval={approval} />
            <div className="card-body">
              <Section title="Why it is held">
                {approval.reasons.map((reason, index) => (
                  <p key={index} className="reason">
                    <Text>{reason}</Text>
                  </p>
                ))}
              </Section>
              <Section title="Parameters">
                {large ? (
                  <Loaded query={whole}>{({ params }) => <Shown params={params} />}</Loaded>
                ) : (
                  <Shown params={approval.params} />
                )}
              </Section>
              {approval.findings.length > 0 && (
                <Section title="Sensitive data found">
                  <Findings of={approval.findings} />
                </Section>
              )}
              <Section title="Context">
                <Context approval={approval} />
              </Section>
              <Section title="Who answers">
                <ul className="boxed">
                  {approval.groups.map((group) => (
                    <Group key={group.id} group={group} />
                  ))}
                </ul>
              </Section>
            </div>
            <Answer approval={approval} seen={!large || whole.isSuccess} next={next} />
          </article>
        )}
      </Loaded>
    </div>
  );
}

function Heading({
  approval: { agent, tool, verdict, state, expiresAt, risk, riskScore },
}: {
  approval: Approval;
}): ReactNode {
  return (
    <div className="approval-head">
      <div className="spread">
        <div className="cluster">
          {state === "pending" ? <VerdictBadge verdict={verdict} /> : <StateBadge state={state} />}
          <Risk level={risk} score={riskScore} />
        </div>
        {state === "pending" && <TimeLeft until={expiresAt} />}
      </div>
      <h2>
        <Text>{agent?.name}</Text> <span className="muted">asks to run</span> <Text>{tool?.name}</Text>
      </h2>
    </div>
  );
}

function Shown({ params }: { params: string | undefined }): ReactNode {
  return params === undefined ? <p className="muted">The parameters were erased.</p> : <Params json={params} />;
}

function Context({ approval }: { approval: Approval }): ReactNode {
  const { agent, tool, cwd, sessionId, estimatedUsd, createdAt, withdrawal } = approval;
  return (
    <Facts
      of={{
        Owner: agent?.owner,
        Team: agent?.team,
        Environment: agent?.environment,
        Server: tool?.server,
        Folder: cwd && <Code>{cwd}</Code>,
        "Estimated cost": estimatedUsd !== undefined && dollars(estimatedUsd),
        Session: sessionId && <Code>{sessionId}</Code>,
        Asked: <Moment at={createdAt} />,
        "Withdrawn for": withdrawal?.reason,
      }}
    />
  );
}

function Group({ group: { id, name, quorum, eligible, answers, note } }: { group: AskedGroup }): ReactNode {
  const approvals = answers.filter(({ answer }) => answer === "approve").length;
  const others = eligible.length > LISTED_PEOPLE ? ` and ${eligible.length - LISTED_PEOPLE} more` : "";
  return (
    <li>
      <div className="spread">
        <strong>
          <Text>{id === "admins" ? "The admins" : (name ?? "A deleted group")}</Text>
        </strong>
        <small>
          {approvals} of {quorum} approved
        </small>
      </div>
      {eligible.length > 0 && (
        <small>
          <Text>{eligible.slice(0, LISTED_PEOPLE).join(", ") + others}</Text>
        </small>
      )}
      {note !== undefined && (
        <small>
          <Text>{note}</Text>
        </small>
      )}
      {answers.map(({ approver, answer, comment, via, at }) => (
        <p key={approver}>
          <StateBadge state={answer === "approve" ? "approved" : "denied"} /> <Text>{approver}</Text>
          <span className="muted">
            {via !== undefined && ` through ${via}`}, <Ago at={at} />
          </span>
          {comment && (
            <q>
              <Text>{comment}</Text>
            </q>
          )}
        </p>
      ))}
    </li>
  );
}

/** Nobody can approve before the parameters are on screen. */
function Answer({
  approval: { id, state, canAnswer },
  seen,
  next,
}: {
  approval: Approval;
  seen: boolean;
  next: string | undefined;
}): ReactNode {
  const [comment, setComment] = useState("");
  const change = useChange(answerApproval);
  const send = (answer: string): void => change.mutate({ id, answer, comment: comment.trim() || undefined });
  const { tone = "grey", outcome = words(state) } =
    STATES[state === "pending" ? (change.data?.state ?? state) : state] ?? {};
  const onward = next !== undefined && (
    <Link
      className="button small"
      to={pathTo("approvals", next)}
      ref={(link) => {
        // The button that had the focus is gone.
        if (change.isSuccess && document.activeElement === document.body) link?.focus();
      }}
    >
      Next <ArrowRight />
    </Link>
  );
  return (
    <div className="answer">
      <Failure error={change.error} />
      {state === "pending" && canAnswer && !change.isSuccess ? (
        <div>
          <TextArea
            label="Comment (optional)"
            rows={1}
            maxLength={2000}
            value={comment}
            onChange={({ target }) => setComment(target.value)}
          />
          <button type="button" className="danger" disabled={change.isPending} onClick={() => send("deny")}>
            <X /> Deny
          </button>
          <button
            type="button"
            className="approve"
            disabled={change.isPending || !seen}
            onClick={() => send("approve")}
          >
            <Check /> Approve
          </button>
        </div>
      ) : (
        <Notice tone={tone} action={onward}>
          {outcome}
        </Notice>
      )}
    </div>
  );
}
