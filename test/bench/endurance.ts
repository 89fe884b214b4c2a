// Steady load on one journal: whether throughput falls as it fills, and whether memory stays flat. Needs Linux.
// Usage: node dist/test/bench/endurance.js [MINUTES]   (10; it goes on until the journal has five million records)
import { startInterlock } from "#test/support/interlock";
import { load, median } from "./race/load.ts";
import { organisationWith } from "./race/ours.ts";
import { megabytes, total, usageOf } from "./race/usage.ts";
import { workload } from "./race/workload.ts";

const MINUTES = Number(process.argv[2] ?? 10);
const RECORDS = 5_000_000;
const TURN_SECONDS = 10;
/** The first turns warm up; these many after them stand for an empty journal, and as many at the end for a full one. */
const [WARM_TURNS, COMPARED_TURNS] = [2, 3];

const work = workload(1000);
const interlock = await startInterlock();
try {
  const { nats } = await organisationWith(interlock, work.rules);
  const turns: { rate: number; memory: number }[] = [];
  for (let records = 0; records < RECORDS || turns.length * TURN_SECONDS < MINUTES * 60;) {
    const { count, perSecond, p99Ms } = await load(nats, work, 256, TURN_SECONDS);
    const memory = total(usageOf(interlock, megabytes));
    records += count;
    turns.push({ rate: perSecond, memory });
    console.log(
      `${turns.length * TURN_SECONDS} s: ${records} records, ${Math.round(perSecond)} a second, p99 ${p99Ms.toFixed(0)} ms, ${memory.toFixed(0)} MB`,
    );
  }
  const [first, last] = [turns.slice(WARM_TURNS, WARM_TURNS + COMPARED_TURNS), turns.slice(-COMPARED_TURNS)];
  const share = (which: "rate" | "memory"): string =>
    ((100 * median(last.map((turn) => turn[which]))) / median(first.map((turn) => turn[which]))).toFixed(0);
  console.log(
    `At the end against the start: throughput ${share("rate")}% (target 80), memory ${share("memory")}% (target: flat)`,
  );
} finally {
  await interlock.stop();
}
process.exit();
