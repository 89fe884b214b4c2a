import type { MessageInitShape } from "@bufbuild/protobuf";
import { newId } from "#core/id";
import type { Page } from "#api/page";
import { applyPatch } from "#api/patch";
import { readJson } from "#api/read-json";
import type { BusServer } from "#bus/server";
import type { Sql } from "#db/database";
import { readback } from "#language/readback";
import { type RuleSchema, RuleService, RuleSpecSchema } from "#proto/rules";
import { draftOfRule } from "./draft.ts";
import type { Editor } from "./editor.ts";
import { inForce } from "./store.ts";
import { findLatest, type Listed, listInForce, listVersions } from "./versions.ts";

type Rule = MessageInitShape<typeof RuleSchema>;

export function serveRules(serve: BusServer, sql: Sql, editor: Editor): void {
  const { method } = RuleService;

  serve.public(method.createRule, async (spec, context) =>
    toRule((await editor.save(draftOfRule(newId(), spec), context)).version),
  );

  serve.public(method.checkRule, async (spec, { caller }) => {
    const draft = draftOfRule("", spec);
    await editor.check(draft, caller.org);
    return toRule({ ...draft, id: "", revision: 0, removed: false, saved_at: "", saved_by: "", rule_count: 1 });
  });

  serve.public(method.updateRule, async ({ id, patch }, context) => {
    // Two patches at once both count: the one that comes second is applied again, to the first's result.
    for (;;) {
      const current = inForce(await findLatest(sql, context.caller.org, id), "rule");
      const spec = applyPatch(RuleSpecSchema, readJson(RuleSpecSchema, current.source), patch);
      const saved = await editor.save(draftOfRule(id, spec), context, current.revision);
      if (saved !== undefined) return toRule(saved.version);
    }
  });

  serve.public(method.deleteRule, async ({ id }, context) => toRule(await editor.remove("rule", id, context)));
  serve.public(method.getRule, async ({ id }, { caller }) =>
    toRule(inForce(await findLatest(sql, caller.org, id), "rule")),
  );
  serve.public(method.listRules, async (request, { caller }) =>
    toRules(await listInForce(sql, caller.org, "rule", request)),
  );
  serve.public(method.listRuleVersions, async (request, { caller }) =>
    toRules(await listVersions(sql, caller.org, "rule", request)),
  );
}

function toRules({ data, hasMore }: Page<Listed>): Page<Rule> {
  return { data: data.map(toRule), hasMore };
}

function toRule({ id, revision, removed, saved_at, saved_by, source, summary }: Listed): Rule {
  const spec = readJson(RuleSpecSchema, source);
  return {
    ...spec,
    $typeName: undefined,
    id,
    mode: summary.mode,
    revision,
    updatedAt: saved_at,
    updatedBy: saved_by,
    removed: removed || undefined,
    warnings: summary.warnings,
    readback: readback(spec.condition),
  };
}
