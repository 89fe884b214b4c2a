// What telemetry costs. Two Interlocks, one with it and one without, take short turns under the same load, so that
// whatever else the machine does falls on both alike.
//   node dist/test/bench/telemetry.js [--ratio 0.01] [--rounds 30] [--warm 10] [--via nats|http]
import { parseArgs } from "node:util";
import { startInterlock } from "#test/support/interlock";
import { Receiver } from "#test/support/otlp";
import { load, median } from "./race/load.ts";
import { organisationWith } from "./race/ours.ts";
import { cpuPerRequest, total } from "./race/usage.ts";
import { workload } from "./race/workload.ts";

const IN_FLIGHT = 256;
const TURN_SECONDS = 0.4;

const { values } = parseArgs({
  options: {
    ratio: { type: "string", default: "0.01" },
    rounds: { type: "string", default: "30" },
    warm: { type: "string", default: "10" },
    via: { type: "string", default: "nats" },
  },
});
const via = values.via === "http" ? "http" : "nats";
const work = workload(100);
const receiver = await Receiver.start();
const telemetry = {
  OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
  OTEL_TRACES_SAMPLER: "parentbased_traceidratio",
  OTEL_TRACES_SAMPLER_ARG: values.ratio,
  OTEL_METRIC_EXPORT_INTERVAL: "15000",
};

const sides = await Promise.all(
  [{}, telemetry].map(async (env) => {
    const interlock = await startInterlock({ env });
    const ours = await organisationWith(interlock, work.rules);
    return { interlock, ours, rates: [] as number[], cpu: [] as number[] };
  }),
);
try {
  await Promise.all(sides.map(({ ours }) => load(ours[via], work, IN_FLIGHT, Number(values.warm))));
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const { interlock, ours, rates, cpu } of round % 2 === 0 ? sides : sides.toReversed()) {
      const used = await cpuPerRequest(interlock, async () => {
        const figures = await load(ours[via], work, IN_FLIGHT, TURN_SECONDS);
        rates.push(figures.perSecond);
        return figures;
      });
      cpu.push(total(used));
    }
  }
  const ratioOf = ([off = [], on = []]: number[][]): number => median(on.map((value, at) => value / (off[at] ?? NaN)));
  const cost = 1 - ratioOf(sides.map(({ rates }) => rates));
  const moreCpu = ratioOf(sides.map(({ cpu }) => cpu)) - 1;
  for (const [index, { rates, cpu }] of sides.entries()) {
    const name = index === 0 ? "no telemetry" : `metrics, and traces at ${values.ratio}`;
    console.log(`${name}: ${median(rates).toFixed(0)} a second over ${via}, ${median(cpu).toFixed(1)} µs of CPU each`);
  }
  console.log(`cost: ${(cost * 100).toFixed(1)}% of throughput (target: at most 5% at 0.01)`);
  console.log(`CPU for each decision: ${(moreCpu * 100).toFixed(1)}% more`);
  console.log(`spans received: ${receiver.spans.length}`);
} finally {
  for (const { ours, interlock } of sides) await ours.close().then(() => interlock.stop());
  await receiver.close();
}
