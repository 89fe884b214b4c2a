// What Recommended costs over NATS: two organisations with the same rules take turns, one of them with Recommended too.
// The argument is the seconds of each turn.
import { join } from "node:path";
import { PACKAGE_ROOT } from "#core/package-root";
import { startInterlock } from "#test/support/interlock";
import { load, median } from "./race/load.ts";
import { organisationWith } from "./race/ours.ts";
import { workload } from "./race/workload.ts";

const IN_FLIGHT = 64;
const WARM_TURNS = 4;
const TURNS = 9;
const seconds = Number(process.argv[2] ?? 2);

const work = workload(100);
const interlock = await startInterlock();
try {
  const [bare, guarded] = [
    await organisationWith(interlock, work.rules),
    await organisationWith(interlock, work.rules),
  ];
  const applied = await guarded.admin.cli(["policy", "apply", join(PACKAGE_ROOT, "policies", "recommended.yaml")]);
  if (applied.status !== 0) throw new Error(applied.stderr);
  const costs: number[] = [];
  for (let turn = 0; turn < WARM_TURNS + TURNS; turn++) {
    // The order changes each turn, so that warming up favours neither.
    const order = turn % 2 === 0 ? [bare, guarded] : [guarded, bare];
    const rates = new Map<object, number>();
    for (const side of order) rates.set(side, (await load(side.nats, work, IN_FLIGHT, seconds)).perSecond);
    if (turn >= WARM_TURNS) costs.push(100 * (1 - (rates.get(guarded) ?? NaN) / (rates.get(bare) ?? NaN)));
  }
  const range = `${Math.min(...costs).toFixed(0)} to ${Math.max(...costs).toFixed(0)}`;
  console.log(`Recommended costs ${median(costs).toFixed(1)}% of throughput (turns: ${range})   target: 20%`);
  await Promise.all([bare.close(), guarded.close()]);
} finally {
  await interlock.stop();
}
