import { setTimeout as sleep } from "node:timers/promises";
import type { ServiceName } from "#bus/subjects";
import { LOOPBACK } from "#deploy/local/ports";
import { type OwnInterlock, type ProcessName, startInterlock } from "#test/support/interlock";
import { until } from "#test/support/wait";
import { ACTIVITIES, saveRules } from "./activities.ts";
import { type Effect, FAULTS, type Stage } from "./faults.ts";
import { draw, Load, type Run } from "./load.ts";
import { brokenPromises } from "./promises.ts";
import type { SmallDisk } from "./small-disk.ts";

/** Each fault comes after a drawn pause of up to this long, so that seeds strike at different points of the work. */
const PAUSE_MS = 400;

export interface Plan {
  seed: number;
  /** Keys of `FAULTS`, in order. */
  faults: readonly string[];
  replicas: Partial<Record<ServiceName, number>>;
  natsNodes: number;
  freezeMs: number;
  disk?: SmallDisk;
  /** Told of each fault as it strikes. */
  onStrike?: (fault: string) => void;
  /** Rejects to end the run early, which still thaws and stops every process. */
  interrupted?: Promise<never>;
}

/** One fault, from when it struck until Interlock was whole again. */
export interface Episode extends Effect {
  fault: string;
  struckAt: number;
  /** When the harness stopped doing harm. */
  leftAt: number;
  /** When the last of the activities had succeeded again, and which that was. */
  resumed: Run;
  /** When every process was ready and the event stream was current. */
  wholeAt: number;
  logs: readonly string[];
}

export interface Outcome {
  episodes: Episode[];
  runs: readonly Run[];
  answered: number;
  broken: string[];
}

/** Starts an Interlock, applies the faults to it under load, and then checks its promises. */
export async function applyFaults(plan: Plan): Promise<Outcome> {
  const { seed, replicas, natsNodes, freezeMs, disk } = plan;
  const copiesOf = (name: ProcessName): number => ({ ...replicas, nats: natsNodes, postgres: 1 })[name] ?? 1;
  const interlock = await startInterlock({ replicas, natsNodes, dataFolder: disk?.folder });
  let load: Load | undefined;
  try {
    const admin = await interlock.newOrg();
    const gateways = Array.from({ length: copiesOf("gateway") }, (_, at) => interlock.status("gateway", at).port);
    const urls = gateways.map((port) => `http://${LOOPBACK}:${port}`);
    load = await Load.open(admin, urls, seed);
    await saveRules(load);
    load.start(ACTIVITIES);
    await served(load, Date.now());
    await streamCurrent(interlock);

    const episodes: Episode[] = [];
    for (const fault of plan.faults) {
      plan.onStrike?.(fault);
      const striking = strike({ interlock, load, copiesOf, freezeMs, disk }, fault);
      episodes.push(await Promise.race([striking, plan.interrupted ?? striking]));
    }
    await load.stop();

    const { runs, answered } = load;
    const broken = episodes.flatMap((episode) => brokenIn(episode, runs));
    broken.push(...(await brokenPromises(interlock, admin, load)));
    return { episodes, runs, answered: answered.length, broken };
  } catch (cause) {
    const failures = new Set(load?.runs.slice(-200).map(({ activity, failure }) => `${activity}: ${failure ?? "ok"}`));
    throw new Error(["the run could not go on", ...failures, ...interlock.logs.slice(-30)].join("\n"), { cause });
  } finally {
    await load?.close();
    await interlock.stop();
  }
}

async function strike(stage: Stage, name: string): Promise<Episode> {
  const { interlock, load } = stage;
  const fault = FAULTS[name];
  if (fault === undefined) throw new Error(`there is no fault called ${name}`);
  await sleep(draw(load.seed, `pause before ${name}`, PAUSE_MS));
  const [struckAt, logged] = [Date.now(), interlock.logs.length];
  load.retries = !fault.harmless;
  const effect = await fault.apply(stage);
  load.retries = true;
  const leftAt = Date.now();
  const resumed = await served(load, leftAt);
  await interlock.ready();
  await streamCurrent(interlock);
  const wholeAt = Date.now();
  // A replica that has only just come back must have its turn too.
  await served(load, wholeAt);
  return { ...effect, fault: name, struckAt, leftAt, resumed, wholeAt, logs: interlock.logs.slice(logged) };
}

/** Waits until each activity has been started since `time` and has succeeded, and gives the last to do so. */
function served({ runs }: Load, time: number): Promise<Run> {
  return until(() => {
    const waiting = new Set(Object.keys(ACTIVITIES));
    return runs.find(
      (run) => run.startedAt >= time && run.failure === undefined && waiting.delete(run.activity) && waiting.size === 0,
    );
  });
}

/** Waits until everything that is in the journal now has been published. */
async function streamCurrent(interlock: OwnInterlock): Promise<void> {
  const total = async (table: string): Promise<number> =>
    Number((await interlock.sql(`select sum(sequence) from journal.${table}`))[0]?.["sum"]);
  const recorded = await until(() => total("heads"));
  await until(async () => (await total("published")) >= recorded);
}

function brokenIn({ fault, struckAt, leftAt, logs, broken = [] }: Episode, runs: readonly Run[]): string[] {
  const during = FAULTS[fault]?.harmless
    ? runs.filter((run) => run.startedAt >= struckAt && run.startedAt < leftAt)
    : [];
  const failures = new Set(
    during.flatMap(({ activity, failure }) => (failure ? [`${activity} failed: ${failure}`] : [])),
  );
  // Only the process that was struck may end. PostgreSQL also gives up when it cannot write.
  const mayEnd = fault === "fill-disk" ? "postgres" : /^(?:kill|restart)-(.*)/.exec(fault)?.[1];
  const deaths = logs.filter((line) => line.endsWith("starting it again") && !line.includes(`| ${mayEnd} `));
  return [...broken, ...failures, ...deaths].map((line) => `${fault}: ${line}`);
}
