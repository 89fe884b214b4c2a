import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { headers } from "@nats-io/transport-node";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { SERVICE_NAMES } from "#bus/subjects";
import { PACKAGE_ROOT } from "#core/package-root";
import { choosePort } from "#deploy/local/ports";
import { METRICS } from "#telemetry/metrics";
import { addHoldingRule, answer, hold, REFUND } from "#test/support/approvals";
import { type OwnInterlock, startInterlock } from "#test/support/interlock";
import { Receiver } from "#test/support/otlp";
import { card, ssn } from "#test/support/sensitive";
import { until } from "#test/support/wait";

const PROCESS = "process interlock.internal";
const STAGES = [
  `firewall: ${PROCESS}.firewall.ScanBatch`,
  `journal: ${PROCESS}.journal.Commit`,
  `risk: ${PROCESS}.risk.GetConduct`,
];

let receiver: Receiver;
let interlock: OwnInterlock;
let ports: number[];

beforeAll(async () => {
  receiver = await Receiver.start();
  ports = await until(async () => {
    const first = await choosePort(0);
    return Promise.all(SERVICE_NAMES.map((_, index) => choosePort(first + index)));
  });
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
    OTEL_SERVICE_NAME: "left-over-in-the-shell",
    OTEL_BSP_SCHEDULE_DELAY: "50",
    OTEL_METRICS_EXPORTER: "otlp,prometheus",
    OTEL_METRIC_EXPORT_INTERVAL: "1000",
    OTEL_EXPORTER_PROMETHEUS_PORT: String(ports[0]),
    INTERLOCK_LOG_LEVEL: "debug",
  };
  interlock = await startInterlock({ env });
});

afterAll(async () => {
  await interlock?.stop();
  await receiver.close();
});

function newTrace(flags = "01") {
  const [traceId, id] = [randomBytes(16).toString("hex"), randomBytes(8).toString("hex")];
  return { traceId, id, traceparent: `00-${traceId}-${id}-${flags}` };
}

function childrenOf({ traceId, id }) {
  return receiver.spans.filter((span) => span.traceId === traceId && span.parent === id);
}

/** Waits until these, as `service: name`, are the spans directly under `parent`, and gives them in that order. */
function expectChildren(parent, names: string[]) {
  const label = ({ service, name }) => `${service}: ${name}`;
  return until(() => {
    const children = childrenOf(parent);
    // A commit that finds its state stale is made again.
    expect([...new Set(children.map(label))].sort()).toEqual(names.toSorted());
    return names.map((name) => children.find((child) => label(child) === name)!);
  }, 10_000);
}

async function decisionUnder(caller) {
  const [gateway] = await expectChildren(caller, ["gateway: POST /v1/decisions"]);
  return (await expectChildren(gateway, [`decision: ${PROCESS}.decision.DecideMany`]))[0];
}

async function scrape() {
  const pages = await Promise.all(ports.map(async (port) => (await fetch(`http://127.0.0.1:${port}/metrics`)).text()));
  return pages.join("\n");
}

async function valueOf(series: string) {
  const line = (await scrape()).split("\n").find((each) => each.startsWith(`${series} `));
  return line === undefined ? undefined : Number(line.slice(series.length));
}

test("one trace runs from the caller through every service and on to the approval", async () => {
  const admin = await interlock.newOrg();
  const ruleId = await addHoldingRule(admin);
  const caller = newTrace("03");
  const action = { ...REFUND, action_id: "a-1", session_id: "s-1" };
  const { body } = await admin.post("/v1/decisions", action, { traceparent: caller.traceparent });
  await answer(await admin.newKey({ role: "admin", email: "ana@example.org" }), body.approval.id);

  const decision = await decisionUnder(caller);
  expect(decision.attributes).toMatchObject({
    "messaging.system": "nats",
    "messaging.operation.name": "process",
    "messaging.operation.type": "process",
    "gen_ai.agent.name": "support-bot",
    "gen_ai.tool.name": "refund",
    "gen_ai.tool.call.id": "a-1",
    "gen_ai.conversation.id": "s-1",
    "interlock.verdict": "require_approval",
    "interlock.approval.id": body.approval.id,
    "security_rule.uuid": ruleId,
    "security_rule.name": "Refunds need approval",
  });
  const [answered] = await expectChildren(decision, [
    "approvals: answer approval",
    "approvals: announce approval",
    ...STAGES,
  ]);
  await expectChildren(answered, [STAGES[1]]);

  const [{ record }] = await interlock.sql("select record from journal.records where org = $1 and sequence = $2", [
    admin.org,
    body.sequence,
  ]);
  expect(JSON.parse(record as string)).toMatchObject({ trace_id: caller.traceId, span_id: decision.id });
  const line = interlock.logs.find((each) => each.includes(caller.traceId))!;
  expect(JSON.parse(line.replace("decision | ", ""))).toMatchObject({ msg: "decided", span_id: decision.id });
});

test("a quarantine is announced within the trace of its cause", async () => {
  const admin = await interlock.newOrg();
  await addHoldingRule(admin, { verdict: "quarantine" });
  const nats = await (await admin.newKey({ role: "platform" })).nats();
  const subject = `interlock.v1.${admin.org}.agents.quarantined`;
  const heard = nats.subscribe(subject, { max: 1 })[Symbol.asyncIterator]().next();
  await nats.flush();
  const caller = newTrace();
  await admin.post("/v1/decisions", REFUND, { traceparent: caller.traceparent });

  const [sent] = await expectChildren(await decisionUnder(caller), [`registry: send ${subject}`, ...STAGES]);
  expect((await heard).value.headers.get("traceparent")).toBe(`00-${caller.traceId}-${sent.id}-01`);
  await nats.close();
});

test("each action of a batch keeps its own trace, and one that its caller did not sample has none", async () => {
  const platform = await (await interlock.newOrg()).newKey({ role: "platform" });
  const nats = await platform.nats();
  const subject = `interlock.v1.${platform.org}.decide`;
  const [unsampled, ...callers] = [newTrace("00"), ...Array.from({ length: 5 }, () => newTrace())];
  await Promise.all(
    [unsampled, ...callers].map(({ traceparent }) => {
      const all = headers();
      all.set("Content-Type", "application/json");
      all.set("Traceparent", traceparent);
      return nats.request(subject, JSON.stringify(REFUND), { timeout: 10_000, headers: all });
    }),
  );
  await nats.close();

  const sizes: number[] = [];
  for (const caller of callers) {
    const [decision] = await expectChildren(caller, [`decision: process ${subject}`]);
    const [scan] = await expectChildren(decision, STAGES);
    sizes.push(scan.attributes["messaging.batch.message_count"] as number);
  }
  expect(Math.max(...sizes)).toBeGreaterThan(1);
  expect(receiver.spans.filter(({ traceId }) => traceId === unsampled.traceId)).toEqual([]);
  const recorded = await interlock.sql("select 1 from journal.records where strpos(record, $1) > 0", [
    unsampled.traceId,
  ]);
  expect(recorded).toHaveLength(1);
});

test("no parameter or sensitive value reaches a span, a label or a log", async () => {
  const admin = await interlock.newOrg();
  const [number, social] = [card(7), ssn()];
  await addHoldingRule(admin, { name: `About ${number}`, condition: "has(params.note)", verdict: "block" });
  const action = {
    action_id: `a ${number}`,
    session_id: `ssn ${social}`,
    agent: { name: "support-bot" },
    tool: { name: `GET /cards/${number}` },
    params: { note: "plain-parameter" },
  };
  const caller = newTrace();
  await admin.get(`/v1/agents/${number}?prefix=plain-parameter`);
  await admin.post("/v1/decisions", `{"params": plain-parameter ${number}`);
  await admin.post("/v1/decisions", action, { traceparent: caller.traceparent });
  await expectChildren(await decisionUnder(caller), STAGES);

  const everything = [...receiver.exports.map(({ body }) => body.toString()), await scrape(), ...interlock.logs].join();
  expect(everything).toContain("GET /cards/[REDACTED");
  for (const value of [number, social, "plain-parameter", admin.key]) expect(everything).not.toContain(value);
});

test("metrics count what happened", async () => {
  const admin = await interlock.newOrg();
  await addHoldingRule(admin, { condition: "params.amount > 500" });
  const pending = (await valueOf("interlock_approvals_pending"))!;
  const invalid = (await valueOf('interlock_decision_failures_total{code="invalid"}'))!;
  const id = await hold(admin, { action_id: "held" });
  await hold(admin, { action_id: "held" });
  await hold(admin, { params: { amount: "600" } });
  await admin.post("/v1/decisions", { ...REFUND, params: { amount: 1 } });
  await admin.post("/v1/decisions", {});

  const decisions = (verdict) => valueOf(`interlock_decisions_total{org="${admin.org}",verdict="${verdict}"}`);
  expect(await Promise.all(["allow", "require_approval", "block"].map(decisions))).toEqual([1, 2, 0]);
  expect(await valueOf(`interlock_unjudged_rules_total{org="${admin.org}"}`)).toBe(1);
  expect(await valueOf('interlock_decision_failures_total{code="invalid"}')).toBe(invalid + 1);
  expect(await valueOf("interlock_approvals_pending")).toBe(pending + 2);
  await admin.post(`/v1/approvals/${id}/withdraw`);
  expect(await valueOf("interlock_approvals_pending")).toBe(pending + 1);
  for (const stage of ["firewall", "risk", "rules", "journal"]) {
    expect(await valueOf(`interlock_stage_duration_seconds_count{stage="${stage}"}`)).toBeGreaterThan(0);
  }
  for (const consumer of ["risk", "approvals", "registry"]) {
    expect(await valueOf(`interlock_event_lag_seconds{consumer="${consumer}"}`)).toBeGreaterThan(0);
  }
  await until(async () => (await valueOf('interlock_event_lag_seconds{consumer="stream"}')) === 0);
  await until(async () => (await valueOf("interlock_checkpoint_age_seconds")) === 0);
});

test("the alerts, the dashboard and the docs name only what is exported, and leave nothing out", async () => {
  await interlock.admin.post("/v1/decisions", REFUND);
  await until(() => receiver.metricNames.size === Object.keys(METRICS).length);
  expect(receiver.metricNames).toEqual(new Set(Object.keys(METRICS)));

  const read = (path) => readFileSync(join(PACKAGE_ROOT, path), "utf8");
  const alerts = parse(read("deploy/monitoring/alerts.yaml")).groups[0].rules;
  const panels = JSON.parse(read("deploy/monitoring/dashboard.json")).panels.flatMap(({ targets }) => targets);
  const scraped = await scrape();
  for (const { expr } of [...alerts, ...panels]) {
    const names = expr.match(/interlock_\w+/g);
    const lines = scraped.split("\n").filter((line) => names.includes(/^\w+/.exec(line)?.[0]));
    const labels = [...expr.matchAll(/by \((.*?)\)|\{(\w+)=/g)].flatMap(([, by, one]) => (by ?? one).split(", "));
    for (const word of [...names, ...labels.map((label) => `${label}="`)]) expect(lines.join()).toContain(word);
  }
  for (const name of Object.keys(METRICS).map((each) => each.replaceAll(".", "_"))) {
    expect(JSON.stringify(panels)).toContain(name);
    expect(read("docs/telemetry.md")).toContain(name);
  }
});

test("a collector that hangs, and then is gone, costs no decision", async () => {
  const decideMany = async () => {
    const answers = await Promise.all(Array.from({ length: 50 }, () => interlock.admin.post("/v1/decisions", REFUND)));
    expect(new Set(answers.map(({ body }) => body.verdict))).toEqual(new Set(["allow"]));
  };
  const { pid } = interlock.status("decision");
  const before = receiver.exports.length;
  receiver.hangs = true;
  await decideMany();
  await until(() => receiver.exports.length > before);
  await decideMany();
  await receiver.close();
  await decideMany();
  await until(() => interlock.logs.some((line) => line.includes("cannot export telemetry")));
  await decideMany();
  expect(interlock.status("decision").pid).toBe(pid);
});
