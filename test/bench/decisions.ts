// Interlock as `up` runs it, beside OPA with its decision log and Cerbos with its audit log: the same 1,000 rules and
// the same actions, in alternating turns, with every verdict checked. Needs Linux, for /proc.
// Usage: node dist/test/bench/decisions.js [TURNS] [SECONDS]   (3 turns of 3 seconds; figures are the turns' medians)
import { startInterlock } from "#test/support/interlock";
import { startCerbos } from "./race/cerbos.ts";
import { type Contender, type Figures, load, median } from "./race/load.ts";
import { startOpa } from "./race/opa.ts";
import { organisationWith } from "./race/ours.ts";
import { cpuPerRequest, describeUsage, megabytes, usageOf } from "./race/usage.ts";
import { workload } from "./race/workload.ts";

const [TURNS = 3, SECONDS = 3] = process.argv.slice(2).map(Number);
/** Node needs a long while under load to reach full speed; the peers are compiled ahead. */
const WARM_SECONDS = { nats: 20, plain: 5, http: 10, opa: 4, cerbos: 4 };
type Name = keyof typeof WARM_SECONDS;
const NAMES = Object.keys(WARM_SECONDS) as Name[];
const IN_FLIGHT = [1, 64, 256];

const work = workload(1000);
const interlock = await startInterlock();
try {
  const ours = await organisationWith(interlock, work.rules);
  const [opa, cerbos] = [await startOpa(work.rules), await startCerbos(work.rules)];
  const contenders: Record<Name, Contender> = { nats: ours.nats, plain: ours.plain, http: ours.http, opa, cerbos };
  for (const name of NAMES) await load(contenders[name], work, 128, WARM_SECONDS[name]);

  const turns = new Map<string, Figures[]>();
  for (let turn = 0; turn < TURNS; turn++) {
    for (const inFlight of IN_FLIGHT) {
      for (const name of NAMES) {
        const key = `${name} ${inFlight}`;
        turns.set(key, [...(turns.get(key) ?? []), await load(contenders[name], work, inFlight, SECONDS)]);
      }
    }
  }
  const figure = (key: string, which: keyof Figures): number =>
    median((turns.get(key) ?? []).map((each) => each[which]));
  console.table(
    Object.fromEntries(
      [...turns.keys()].map((key) => [
        key,
        {
          "per second": Math.round(figure(key, "perSecond")),
          "p50 ms": +figure(key, "p50Ms").toFixed(2),
          "p99 ms": +figure(key, "p99Ms").toFixed(2),
        },
      ]),
    ),
  );

  const ratio = (what: string, key: string, peer: string, which: keyof Figures, target: string): void =>
    console.log(`${what}: ${(figure(key, which) / figure(peer, which)).toFixed(2)} (target ${target})`);
  ratio("NATS against OPA, 64 in flight", "nats 64", "opa 64", "perSecond", "2, goal 3");
  ratio("NATS against OPA, 256 in flight", "nats 256", "opa 256", "perSecond", "3, goal 4");
  ratio("The same without the SDK's batches", "plain 256", "opa 256", "perSecond", "3, goal 4");
  ratio("HTTP against OPA, 256 in flight", "http 256", "opa 256", "perSecond", "1.5, goal 2");
  ratio("p99 against OPA's, 64 in flight", "nats 64", "opa 64", "p99Ms", "0.5, goal 0.25");
  ratio("p99 against OPA's, 256 in flight", "nats 256", "opa 256", "p99Ms", "0.5, goal 0.25");
  ratio("p50 against Cerbos's, one in flight", "nats 1", "cerbos 1", "p50Ms", "1.5, goal under 1");

  for (const [name, inFlight] of [
    ["nats", 1],
    ["nats", 64],
    ["http", 256],
    ["plain", 256],
    ["nats", 256],
  ] as const) {
    const cpu = await cpuPerRequest(interlock, () => load(contenders[name], work, inFlight, SECONDS));
    console.log(`CPU µs for each decision, ${name} with ${inFlight} in flight: ${describeUsage(cpu, 1)}`);
  }
  console.log(`Memory in MB (target 1,000, goal 600): ${describeUsage(usageOf(interlock, megabytes), 0)}`);
  console.log(
    `The peers' memory in MB: OPA ${megabytes(opa.pid).toFixed(0)}, Cerbos ${megabytes(cerbos.pid).toFixed(0)}`,
  );
} finally {
  await interlock.stop();
}
process.exit();
