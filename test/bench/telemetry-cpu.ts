// The CPU that telemetry itself spends on an action, which a busy machine disturbs far less than it does throughput:
// sampling, the metrics, a sampled action's four spans, and exporting them. The receiver's share is counted too.
//   node dist/test/bench/telemetry-cpu.js [RATIO]
import { setImmediate as nextTurn } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import { DecisionSchema } from "#proto/decision";
import type { Service } from "#runtime/service";
import { Observer } from "#services/decision/observe";
import { createLog } from "#telemetry/log";
import { startTelemetry } from "#telemetry/start";
import { startMessageSpans } from "#telemetry/tracing";
import { Receiver } from "#test/support/otlp";

const ACTIONS = 500_000;
const BATCH = 100;
const STAGES = ["firewall", "risk", "journal"];

const ratio = process.argv[2] ?? "0.01";
const receiver = await Receiver.start();
Object.assign(process.env, {
  OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
  OTEL_TRACES_SAMPLER: "parentbased_traceidratio",
  OTEL_TRACES_SAMPLER_ARG: ratio,
});
const log = createLog("decision");
const stop = await startTelemetry("decision", log);
const observer = new Observer({ log, bus: { timeCalls: () => {} } } as unknown as Service);
const decision = create(DecisionSchema, { verdict: "allow" });

const before = process.cpuUsage();
for (let count = 1; count <= ACTIONS; count++) {
  const spans = startMessageSpans("interlock.v1.default.decide", [], true);
  const clock = observer.clock();
  if (spans.recording) for (const stage of STAGES) startMessageSpans(stage, spans.traces).end();
  observer.finished("default", spans, clock, undefined, decision);
  if (count % BATCH === 0) await nextTurn();
}
await stop();
const { user, system } = process.cpuUsage(before);
const each = ((user + system) / ACTIONS).toFixed(2);
console.log(`at ${ratio}: ${each} µs of CPU an action, ${receiver.spans.length} spans (target: 2.5 µs at 0.01)`);
await receiver.close();
