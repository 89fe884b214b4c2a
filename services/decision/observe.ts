import type { Attributes } from "@opentelemetry/api";
import { InterlockError } from "#core/errors";
import type { Request } from "#engine/request";
import type { Result } from "./job.ts";

/** Names in their stored form, and never parameters. */
export function spanAttributes(request: Request | undefined, result: Result): Attributes {
  const decision = result instanceof InterlockError ? undefined : result;
  const [deciding] = decision?.matched ?? [];
  return {
    "gen_ai.agent.name": request?.stored.agent,
    "gen_ai.tool.name": request?.stored.tool,
    "gen_ai.tool.call.id": request?.stored.actionId,
    "gen_ai.conversation.id": request?.stored.sessionId,
    "interlock.verdict": decision?.verdict,
    "security_rule.uuid": deciding?.ruleId,
    "security_rule.ruleset.name": deciding?.policyId,
  };
}
