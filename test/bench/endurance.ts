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
const [WARM_TURNS, COMPARED_TURNS] = [3, 5];

const work = workload(1000);
const interlock = await startInterlock();
try {
  const { nats } = await organisationWith(interlock, work.rules);
  const memories: number[] = [];
  for (let records = 0; records < RECORDS || memories.length * TURN_SECONDS < MINUTES * 60;) {
    const { count, perSecond, p99Ms } = await load(nats, work, 256, TURN_SECONDS);
    const memory = total(usageOf(interlock, megabytes));
    records += count;
    memories.push(memory);
    console.log(
      `${memories.length * TURN_SECONDS} s: ${records} records, ${Math.round(perSecond)} a second, p99 ${p99Ms.toFixed(0)} ms, ${memory.toFixed(0)} MB`,
    );
  }
  const memoryOf = (some: number[]): string => median(some).toFixed(0);
  const [early, late] = [
    memoryOf(memories.slice(WARM_TURNS, WARM_TURNS + COMPARED_TURNS)),
    memoryOf(memories.slice(-COMPARED_TURNS)),
  ];
  console.log(
    `Memory: ${early} MB at the start, ${late} MB at the end, ${Math.max(...memories).toFixed(0)} MB at most (target: flat)`,
  );

  // The machine's speed drifts over minutes, so the full journal takes turns with a new one.
  const fresh = await startInterlock();
  try {
    const empty = (await organisationWith(fresh, work.rules)).nats;
    await load(empty, work, 256, 3 * TURN_SECONDS);
    const shares: number[] = [];
    while (shares.length < COMPARED_TURNS) {
      shares.push((await load(nats, work, 256, 2)).perSecond / (await load(empty, work, 256, 2)).perSecond);
    }
    console.log(`Throughput against a new journal: ${(100 * median(shares)).toFixed(0)}% (target 80)`);
  } finally {
    await fresh.stop();
  }
} finally {
  await interlock.stop();
}
process.exit();
