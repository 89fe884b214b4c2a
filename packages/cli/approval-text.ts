import type { Approval, AskedGroup } from "#proto/approvals";
import { details } from "./table.ts";
import { visibleJson } from "./terminal.ts";

/** All that an approver needs to know. The parameters are shown whole, since a part of them could mislead. */
export function describeApproval(approval: Approval): string {
  const { id, state, agent, tool, risk, riskScore, withdrawal } = approval;
  const open = state === "pending" || state === "approved";
  const head = details({
    id,
    state,
    agent: agent?.name,
    owner: agent?.owner,
    team: agent?.team,
    tool: tool?.name,
    server: tool?.server,
    folder: approval.cwd,
    parameters: shownParams(approval),
    "estimated cost": approval.estimatedUsd === undefined ? undefined : `$${approval.estimatedUsd}`,
    reasons: approval.reasons.join("; "),
    risk: risk === undefined ? "unknown" : `${risk} (${riskScore})`,
    [state === "approved" ? "use by" : "answer by"]: open ? approval.expiresAt : undefined,
    "withdrawn by": withdrawal?.actor,
    because: withdrawal?.reason,
  });
  return [head, ...approval.groups.map(describeAsked)].join("\n\n");
}

function shownParams({ id, params, paramsBytes }: Approval): string {
  if (params !== undefined) return visibleJson(params);
  return paramsBytes === 0 ? "erased" : `${paramsBytes} bytes; see \`interlock approvals show ${id}\``;
}

/** Such as `Finance 1/2`. */
export function tally({ id, name, quorum, answers }: AskedGroup): string {
  return `${name ?? id} ${answers.filter(({ answer }) => answer === "approve").length}/${quorum}`;
}

function describeAsked(group: AskedGroup): string {
  const answers = group.answers.map(({ approver, answer, via, comment }, index): [string, string] => [
    `answer ${index + 1}`,
    `${answer} by ${approver}${via === undefined ? "" : ` through ${via}`}${comment === undefined ? "" : `: ${comment}`}`,
  ]);
  return details({ group: tally(group), asks: group.eligible, note: group.note, ...Object.fromEntries(answers) });
}
