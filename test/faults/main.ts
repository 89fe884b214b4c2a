import { Command } from "commander";
import picomatch from "picomatch";
import { SERVICE_NAMES } from "#bus/subjects";
import { wholeNumber } from "#cli/input";
import { printLine } from "#cli/output";
import { FAULTS } from "./faults.ts";
import { applyFaults, type Episode, type Outcome, type Plan } from "./harness.ts";
import type { Run } from "./load.ts";
import { groupBy } from "./promises.ts";
import { mountSmallDisk } from "./small-disk.ts";

const RESUME_MS = 5000;

const command = new Command("faults")
  .description("Applies faults to an Interlock of its own under load, and checks its promises.")
  .argument("[faults...]", `names or globs, by default all: ${Object.keys(FAULTS).join(", ")}`)
  .option("--seed <number>", "decides the actions, the victims and the moments", wholeNumber, 1)
  .option("--replicas <number>", "of every service", wholeNumber, 2)
  .option("--nats-nodes <number>", "3 gives a cluster", wholeNumber, 1)
  .option("--freeze-ms <number>", "how long a process stays frozen, or a node lost", wholeNumber, 6000)
  .option("--logs", "print what the processes logged during each fault")
  .parse();
const options = command.opts<Pick<Plan, "seed" | "natsNodes" | "freezeMs"> & { replicas: number; logs?: true }>();

const chosen = (command.args.length > 0 ? command.args : ["*"]).flatMap((glob) => {
  const names = Object.keys(FAULTS).filter((name) => picomatch.isMatch(name, glob));
  return names.length > 0 ? names : command.error(`no fault is called ${glob}`, { exitCode: 2 });
});
const interrupted = new Promise<never>((_resolve, reject) => {
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => reject(new Error(`interrupted by ${signal}`)));
});
// It counts from the next fault on.
interrupted.catch(() => {});
const plan = {
  ...options,
  replicas: Object.fromEntries(SERVICE_NAMES.map((name) => [name, options.replicas])),
  onStrike: (fault: string) => console.error(`${Math.round(process.uptime())} s: ${fault}`),
  interrupted,
};
const onSmallDisk = chosen.filter((name) => FAULTS[name]?.fillsDisk);
const others = chosen.filter((name) => !onSmallDisk.includes(name));

printLine(`Seed ${options.seed}, ${options.replicas} of every service, ${options.natsNodes} of NATS`);
if (others.length > 0) report(await applyFaults({ ...plan, faults: others }));
if (onSmallDisk.length > 0) {
  const disk = await mountSmallDisk();
  if (disk === undefined) printLine(`SKIPPED ${onSmallDisk.join(", ")}: a tmpfs cannot be mounted here`);
  else report(await applyFaults({ ...plan, faults: onSmallDisk, disk }).finally(() => disk.unmount()));
}

function report({ episodes, runs, answered, broken }: Outcome): void {
  const problems = [...broken];
  for (const [index, episode] of episodes.entries()) {
    const { fault, struckAt, leftAt, resumed } = episode;
    const endedAt = episodes[index + 1]?.struckAt ?? Infinity;
    const started = runs.filter(({ startedAt }) => startedAt >= struckAt && startedAt < endedAt);
    describe(episode, started, endedAt);
    if (resumed.endedAt - leftAt > RESUME_MS) problems.push(`${fault}: service did not resume within ${RESUME_MS} ms`);
  }
  for (const problem of problems) printLine(`BROKEN ${problem}`);
  printLine(`${answered} decisions were answered; ${problems.length} promises were broken`);
  if (problems.length > 0) process.exitCode = 1;
}

function describe(episode: Episode, runs: readonly Run[], nextStruckAt: number): void {
  const { fault, struckAt, leftAt, resumed, wholeAt, note, logs } = episode;
  const decided = runs.filter(({ activity, failure }) => ["nats", "http"].includes(activity) && failure === undefined);
  const times = decided.map(({ startedAt, endedAt }) => endedAt - startedAt).sort((a, b) => a - b);
  const [median, p99] = [0.5, 0.99].map((share) => times[Math.floor(times.length * share)]);
  const ends = decided.map(({ endedAt }) => endedAt).filter((endedAt) => endedAt < nextStruckAt);
  const silence = Math.max(...ends.map((endedAt, at) => endedAt - (ends[at - 1] ?? struckAt)));
  printLine(
    `${fault}: resumed in ${resumed.endedAt - leftAt} ms (last: ${resumed.activity}), whole in ${wholeAt - leftAt} ms;` +
      ` longest silence ${silence} ms; decisions p50 ${median} ms, p99 ${p99} ms`,
  );
  if (note !== undefined) printLine(`    ${note}`);
  for (const [failure, { length }] of groupBy(runs, (run) => run.failure)) {
    if (failure !== undefined) printLine(`    ${length} × ${failure}`);
  }
  if (options.logs) for (const line of logs) printLine(`    ${line}`);
}
