import { create } from "@bufbuild/protobuf";
import { Piscina } from "piscina";
import { InterlockError } from "#core/errors";
import type { Sql } from "#db/database";
import { storedText } from "#journal/stored";
import { draftRule } from "#language/draft";
import { draftWithModel, type Model } from "#language/model";
import { readback } from "#language/readback";
import { type ReplayRequest, ReplayService } from "#proto/replay";
import { RuleSpecSchema } from "#proto/rules";
import type { Service } from "#runtime/service";
import { requiredSetting } from "#runtime/settings";
import { type Draft, draftOfPolicy, draftOfRule } from "./draft.ts";
import type { ReplayTask, Report } from "./replay-worker.ts";
import { vocabularies } from "./vocabulary.ts";

/** Keeps a draft's answer to about a second. */
const DRAFT_RECORDS = 100_000;
/** No saved rule or policy can have it, so a draft under this id replaces nothing. */
const DRAFT_ID = "(draft)";
const THREADS = 2;
const MAX_WAITING = 16;
const IDLE_THREAD_MS = 10_000;
/** As long as the route waits. A replay that nobody waits for is ended. */
const REPLAY_MS = 600_000;

export function serveReplays(service: Service, sql: Sql): void {
  const { serve } = service;
  const { method } = ReplayService;
  const model = configuredModel();
  const vocabularyOf = vocabularies(sql);
  const filename = new URL("replay-worker.js", import.meta.url).href;
  const threads = new Piscina<ReplayTask, Report>({
    filename,
    minThreads: 0,
    maxThreads: THREADS,
    idleTimeout: IDLE_THREAD_MS,
    atomics: "disabled",
  });
  service.onStop(() => threads.destroy());

  const replay = async (org: string, draft: Draft, range: Partial<ReplayTask>): Promise<Report> => {
    if (threads.queueSize >= MAX_WAITING) throw new InterlockError("overloaded", "too many replays are waiting");
    const signal = AbortSignal.any([service.stopping, AbortSignal.timeout(REPLAY_MS)]);
    const report = await threads.run({ ...range, org, draft: draft.definition }, { signal }).catch((cause: unknown) => {
      service.log.warn({ err: cause }, "a replay failed");
      throw new InterlockError("unavailable", "the replay could not finish; try again, or with a later since");
    });
    return { ...report, $typeName: undefined, warnings: draft.summary.warnings };
  };

  serve.public(method.replay, (request, { caller }) => {
    const { since, after, step } = request;
    return replay(caller.org, draftOf(request), {
      since: since === undefined ? since : Date.parse(since),
      after: Number(after ?? 0),
      step,
    });
  });

  serve.public(method.getVocabulary, (_, { caller }) => vocabularyOf(caller.org));

  serve.public(method.draftRule, async ({ text }, { caller }) => {
    if (storedText(text) !== text) {
      throw new InterlockError("invalid", "text: holds a secret or a personal number; write that rule in CEL");
    }
    const vocabulary = await vocabularyOf(caller.org);
    const written = model === undefined ? draftRule(text, vocabulary) : await draftWithModel(text, vocabulary, model);
    const draft = draftOfRule(DRAFT_ID, create(RuleSpecSchema, written));
    return {
      ...written,
      readback: readback(written.condition),
      replay: await replay(caller.org, draft, { latest: DRAFT_RECORDS }),
      warnings: draft.summary.warnings,
    };
  });
}

function draftOf({ rule, ruleId, policy }: ReplayRequest): Draft {
  if (rule !== undefined && policy === undefined) return draftOfRule(ruleId ?? DRAFT_ID, rule);
  if (policy !== undefined && rule === undefined && ruleId === undefined) return draftOfPolicy(policy);
  throw new InterlockError("invalid", "give either rule (with rule_id, if it replaces one) or policy");
}

function configuredModel(): Model | undefined {
  const baseUrl = process.env["INTERLOCK_MODEL_URL"];
  return baseUrl
    ? { baseUrl, model: requiredSetting("INTERLOCK_MODEL"), apiKey: process.env["INTERLOCK_MODEL_KEY"] }
    : undefined;
}
