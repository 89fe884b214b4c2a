import type { Attributes } from "@opentelemetry/api";
import { ERROR_CODES, InterlockError } from "#core/errors";
import { VERDICTS } from "#core/vocabulary";
import type { Request } from "#engine/request";
import type { Decision, Match } from "#proto/decision";
import { FirewallService } from "#proto/firewall";
import { JournalService } from "#proto/journal";
import { RiskService } from "#proto/risk";
import type { Service } from "#runtime/service";
import { atMostEvery, type Log } from "#telemetry/log";
import { counter, histogram } from "#telemetry/metrics";
import { type Spans, traceFieldsOf } from "#telemetry/tracing";
import type { Result } from "./job.ts";

const COMPLAIN_MS = 1000;
const STAGE_OF_CALL = new Map<unknown, string>([
  [FirewallService.method.scanBatch, "firewall"],
  [RiskService.method.getConduct, "risk"],
  [JournalService.method.commit, "journal"],
]);

interface Tally {
  verdicts: Map<string, number>;
  unjudged: number;
}

let recordStage: ((stage: string, seconds: number) => void) | undefined;

/** Times the one stage that is not a call to another service. */
export function timeRules<Value>(evaluate: () => Value): Value {
  const startedAt = performance.now();
  const value = evaluate();
  recordStage?.("rules", (performance.now() - startedAt) / 1000);
  return value;
}

/** Turns each action's end into a span, metrics and a log line. Names are in their stored form; parameters never appear. */
export class Observer {
  readonly #log: Log;
  readonly #logsEach: boolean;
  readonly #mayComplain = atMostEvery(COMPLAIN_MS);
  readonly #duration = histogram("interlock.decision.duration.seconds");
  readonly #tallies = new Map<string, Tally>();
  /** Every series starts at zero, or Prometheus would miss its first rise. */
  readonly #failures = new Map(Object.keys(ERROR_CODES).map((code) => [code, 0]));

  constructor({ log, bus }: Service) {
    this.#log = log;
    this.#logsEach = log.isLevelEnabled("debug");
    const stages = histogram("interlock.stage.duration.seconds");
    if (stages === undefined) return;
    recordStage = (stage, seconds) => stages.record(seconds, { stage });
    bus.timeCalls((method, seconds) => {
      const stage = STAGE_OF_CALL.get(method);
      if (stage !== undefined) recordStage?.(stage, seconds);
    });
    counter("interlock.decisions", () =>
      [...this.#tallies].flatMap(([org, { verdicts }]) =>
        VERDICTS.map((verdict): [number, Attributes] => [verdicts.get(verdict) ?? 0, { org, verdict }]),
      ),
    );
    counter("interlock.unjudged.rules", () => [...this.#tallies].map(([org, { unjudged }]) => [unjudged, { org }]));
    counter("interlock.decision.failures", () => [...this.#failures].map(([code, total]) => [total, { code }]));
  }

  /** What `finished` needs to time an action. */
  clock(): number {
    return this.#duration === undefined ? 0 : performance.now();
  }

  finished(org: string, spans: Spans, clock: number, request: Request | undefined, result: Result): void {
    if (result instanceof InterlockError) this.#failed(org, spans, result);
    else if (result.$typeName === "interlock.v1.Decision") this.#decided(org, spans, clock, request, result);
    if (spans.recording) {
      spans.end(result instanceof InterlockError ? result.code : undefined, attributesOf(org, request, result));
    }
  }

  #decided(org: string, { traces }: Spans, clock: number, request: Request | undefined, decision: Decision): void {
    if (this.#logsEach)
      this.#log.debug({ ...traceFieldsOf(traces), ...attributesOf(org, request, decision) }, "decided");
    if (this.#duration === undefined) return;
    this.#duration.record((performance.now() - clock) / 1000);
    if (decision.replayed) return;
    let tally = this.#tallies.get(org);
    if (tally === undefined) this.#tallies.set(org, (tally = { verdicts: new Map(), unjudged: 0 }));
    tally.verdicts.set(decision.verdict, (tally.verdicts.get(decision.verdict) ?? 0) + 1);
    for (const { error } of decision.matched) if (error !== undefined) tally.unjudged++;
  }

  #failed(org: string, { traces }: Spans, error: InterlockError): void {
    this.#failures.set(error.code, (this.#failures.get(error.code) ?? 0) + 1);
    const level = error.code === "internal" ? "error" : error.retryable && this.#mayComplain() ? "warn" : "debug";
    if (level === "debug" && !this.#logsEach) return;
    this.#log[level]({ ...traceFieldsOf(traces), err: error, org }, "could not decide an action");
  }
}

function attributesOf(org: string, request: Request | undefined, result: Result): Attributes {
  const answer = result instanceof InterlockError ? undefined : result;
  const deciding = answer?.matched[0];
  return {
    "interlock.org": org,
    "gen_ai.agent.name": request?.stored.agent,
    "gen_ai.tool.name": request?.stored.tool,
    "gen_ai.tool.call.id": request?.stored.actionId,
    "gen_ai.conversation.id": request?.stored.sessionId,
    "interlock.verdict": answer?.verdict,
    "security_rule.uuid": deciding?.ruleId,
    "security_rule.name": deciding !== undefined && isLoneRule(deciding) ? answer?.reason : deciding?.ruleId,
    "security_rule.ruleset.name": deciding?.policyId,
    "security_rule.version": deciding?.revision?.toString(),
    ...(answer?.$typeName === "interlock.v1.Decision" && {
      "interlock.sequence": Number(answer.sequence),
      "interlock.approval.id": answer.approval?.id,
    }),
  };
}

/** Its id says nothing to a reader, and unless it was unjudged the decision's reason is its name or its own reason. */
function isLoneRule({ policyId, revision, error }: Match): boolean {
  return policyId === undefined && revision !== undefined && error === undefined;
}
