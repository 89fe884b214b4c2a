import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Page } from "#api/page";
import type { BusServer, PublicContext } from "#bus/server";
import type { Sql } from "#db/database";
import { type AppliedPolicySchema, type PolicySchema, PolicyService } from "#proto/rules";
import { draftOfPolicy } from "./draft.ts";
import type { Editor } from "./editor.ts";
import { inForce } from "./store.ts";
import { findEarlier, findLatest, type Listed, listInForce, listVersions } from "./versions.ts";

type Policy = MessageInitShape<typeof PolicySchema>;

const LISTED_IN_FORCE = 1000;

export function servePolicies(serve: BusServer, sql: Sql, editor: Editor): void {
  const { method } = PolicyService;

  const apply = async (text: string, context: PublicContext): Promise<MessageInitShape<typeof AppliedPolicySchema>> => {
    const { version, unchanged } = await editor.save(draftOfPolicy(text), context);
    const all = await listInForce(sql, context.caller.org, "policy", { limit: LISTED_IN_FORCE });
    const { id, revision, summary } = version;
    return { id, revision, unchanged, warnings: summary.warnings, inForce: toPolicies(all).data };
  };

  serve.public(method.applyPolicy, ({ text }, context) => apply(text, context));

  serve.public(method.rollBackPolicy, async ({ id, revision }, context) =>
    apply((await findEarlier(sql, context.caller.org, id, revision)).source, context),
  );

  serve.public(method.checkPolicy, async ({ text }, { caller }) => {
    const draft = draftOfPolicy(text);
    await editor.check(draft, caller.org);
    return { id: draft.definition.id, warnings: draft.summary.warnings };
  });

  serve.public(method.getPolicy, async ({ id, revision }, { caller: { org } }) => {
    const version =
      revision === undefined
        ? inForce(await findLatest(sql, org, id), "policy")
        : await findEarlier(sql, org, id, revision);
    return { ...toPolicy(version), text: version.source };
  });

  serve.public(method.removePolicy, async ({ id }, context) => toPolicy(await editor.remove("policy", id, context)));
  serve.public(method.listPolicies, async (request, { caller }) =>
    toPolicies(await listInForce(sql, caller.org, "policy", request)),
  );
  serve.public(method.listPolicyVersions, async (request, { caller }) =>
    toPolicies(await listVersions(sql, caller.org, "policy", request)),
  );
}

function toPolicies({ data, hasMore }: Page<Listed>): Page<Policy> {
  return { data: data.map(toPolicy), hasMore };
}

function toPolicy({ id, revision, removed, saved_at, saved_by, rule_count, summary }: Listed): Policy {
  const { name, mode, defaultDecision, scoped } = summary;
  return {
    id,
    revision,
    name,
    mode,
    defaultDecision,
    scoped,
    ruleCount: rule_count,
    updatedAt: saved_at,
    updatedBy: saved_by,
    removed: removed || undefined,
  };
}
