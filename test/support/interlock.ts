import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect, type NatsConnection } from "@nats-io/transport-node";
import { SERVICE_NAMES, serviceInbox, type ServiceName } from "#bus/subjects";
import { secretsIn } from "#deploy/configuration/secrets";
import type { Baseline } from "#deploy/local/baseline";
import type { ProcessStatus } from "#deploy/local/claim";
import { signal } from "#deploy/local/identity";
import { launch, type Launched } from "#deploy/local/launch";
import type { Supervised } from "#deploy/local/supervised";
import { run } from "#deploy/programs/run";
import { cleanEnvironment } from "./cli.ts";
import { Interlock } from "./client.ts";
import { askRun, needRun } from "./run.ts";
import { until } from "./wait.ts";

export type ProcessName = ServiceName | "nats" | "postgres";

export interface StartOptions {
  /** By default, all of them. */
  services?: readonly ServiceName[];
  replicas?: Partial<Record<ServiceName, number>>;
  /** By default, none. */
  baseline?: Baseline;
  /** For the services. NATS_URL and DATABASE_URL work as they do for `up`. */
  env?: NodeJS.ProcessEnv;
  /** 3 gives a NATS cluster. TEST_NATS_NODES sets it for a whole run. */
  natsNodes?: number;
  /** A folder that outlives `stop`, such as one from `newDataFolder`. */
  dataFolder?: string;
}

/** The one Interlock that test files share. Work in `newOrg()`, and harm nothing outside it. There is nothing to stop. */
export async function sharedInterlock(): Promise<Interlock> {
  return new Interlock(await needRun("interlock"));
}

/** An Interlock of the caller's own, run by the launcher of `up`. TEST_LOGS=1 prints its output. */
export async function startInterlock(options: StartOptions = {}): Promise<OwnInterlock> {
  await askRun("build");
  const { services = SERVICE_NAMES } = options;
  const dataFolder = options.dataFolder ?? (await newDataFolder({ database: !options.env?.["DATABASE_URL"] }));
  const discard = (): Promise<void> => (options.dataFolder ? Promise.resolve() : removeFolder(dataFolder));
  const logs: string[] = [];
  const leftOut = SERVICE_NAMES.filter((name) => !services.includes(name));
  try {
    const launched = await launch({
      dataFolder,
      port: 0,
      natsPort: 0,
      baseline: options.baseline ?? "none",
      replicas: { ...options.replicas, ...Object.fromEntries(leftOut.map((name) => [name, 0])) },
      env: { ...cleanEnvironment(), ...options.env },
      natsNodes: options.natsNodes ?? Number(process.env["TEST_NATS_NODES"] ?? 1),
      output: (name, line) => {
        logs.push(`${name} | ${line}`);
        if (process.env["TEST_LOGS"]) process.stderr.write(`${name} | ${line}\n`);
      },
    });
    return new OwnInterlock(launched, dataFolder, logs, discard);
  } catch (error) {
    await discard();
    throw error;
  }
}

/** A temporary data folder. In a test run it starts as a copy of a prepared one, which saves creating the cluster. */
export async function newDataFolder({ database = true } = {}): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "interlock-"));
  const template = database ? await askRun("template") : undefined;
  if (template !== undefined) await run("cp", ["-Rp", `${template}/.`, folder]);
  return folder;
}

export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

/** Its processes can be harmed. `replica` counts from 0, and also picks a node of a NATS cluster. */
export class OwnInterlock extends Interlock {
  readonly dataFolder: string;
  /** Every line printed so far, as `name | line`. */
  readonly logs: readonly string[];
  readonly #launched: Launched;
  readonly #discard: () => Promise<void>;
  readonly #frozen = new Map<Supervised, number[]>();

  constructor(launched: Launched, dataFolder: string, logs: string[], discard: () => Promise<void>) {
    super(launched.connection);
    this.dataFolder = dataFolder;
    this.logs = logs;
    this.#launched = launched;
    this.#discard = discard;
  }

  status(name: ProcessName, replica: number = 0): ProcessStatus {
    return this.#find(name, replica).status;
  }

  /** Resolves once it is dead. The launcher restarts it; `ready` waits for that. */
  async kill(name: ProcessName, replica: number = 0, how: NodeJS.Signals = "SIGKILL"): Promise<void> {
    const pid = await until(() => this.status(name, replica).pid ?? undefined);
    signal(pid, how);
    await until(() => this.status(name, replica).pid !== pid);
  }

  /** Ends it and keeps it down, until `resume`. */
  halt(name: ProcessName, replica: number = 0, how: NodeJS.Signals = "SIGKILL"): Promise<void> {
    return this.#find(name, replica).stop(how);
  }

  /** Resolves once it is ready. */
  resume(name: ProcessName, replica: number = 0): Promise<void> {
    return this.#find(name, replica).start();
  }

  /** SIGSTOP, for PostgreSQL's backends too. */
  async freeze(name: ProcessName, replica: number = 0): Promise<void> {
    const pid = await until(() => this.status(name, replica).pid ?? undefined);
    const backends = name === "postgres" ? await this.sql<{ pid: number }>("select pid from pg_stat_activity") : [];
    const pids = [pid, ...backends.map((backend) => backend.pid)];
    for (const each of pids) signal(each, "SIGSTOP");
    this.#frozen.set(this.#find(name, replica), pids);
  }

  thaw(name: ProcessName, replica: number = 0): void {
    this.#thaw(this.#find(name, replica));
  }

  /** Waits until every process is ready. */
  async ready(): Promise<void> {
    await until(() => this.#launched.processes.every(({ status }) => status.ready));
  }

  /** A NATS connection with a service's own login, to stand in for it. The caller closes it. */
  natsAs(service: ServiceName): Promise<NatsConnection> {
    const pass = secretsIn(this.dataFolder).nats_passwords[service];
    return connect({ servers: this.natsUrl.split(","), user: service, pass, inboxPrefix: serviceInbox(service) });
  }

  async stop(): Promise<void> {
    for (const frozen of this.#frozen.keys()) this.#thaw(frozen);
    await this.#launched.stop();
    await this.#discard();
  }

  #thaw(frozen: Supervised): void {
    for (const pid of this.#frozen.get(frozen) ?? []) signal(pid, "SIGCONT");
    this.#frozen.delete(frozen);
  }

  #find(name: ProcessName, replica: number): Supervised {
    const found = this.#launched.processes.filter(({ status }) => status.name === name)[replica];
    if (found === undefined) throw new Error(`this Interlock has no ${name} number ${replica}`);
    return found;
  }
}
