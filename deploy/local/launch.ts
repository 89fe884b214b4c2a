import { spawn } from "node:child_process";
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { SERVICE_NAMES, type ServiceName } from "#bus/subjects";
import { FIRST_ORG } from "#core/keys";
import { PACKAGE_ROOT } from "#core/package-root";
import { telemetryEnvironment } from "#telemetry/settings";
import { secretEnvironment } from "../configuration/environment.ts";
import { makePrivateFolder, writePrivateFile } from "../configuration/private-file.ts";
import { secretsIn } from "../configuration/secrets.ts";
import { applyBaseline, type Baseline } from "./baseline.ts";
import { nodeFlags } from "./tuning.ts";
import { claimFolder } from "./claim.ts";
import { prepareNats } from "./nats.ts";
import { choosePort, LOOPBACK } from "./ports.ts";
import { preparePostgres } from "./postgres.ts";
import { type Recipe, Supervised, type Watcher } from "./supervised.ts";

const REMINDER_MS = 10_000;
/** Each service is given its own logins, and no others. */
const NOT_INHERITED = ["DATABASE_URL", "NATS_USER", "NATS_LEAF_URL", "INTERLOCK_KEY"];

export interface LaunchOptions {
  dataFolder: string;
  port: number;
  natsPort: number;
  baseline: Baseline;
  /** One of each service that is not named; 0 leaves a service out. */
  replicas: Partial<Record<ServiceName, number>>;
  /** What the services inherit. NATS_URL and DATABASE_URL name existing servers to use instead of private ones. */
  env: NodeJS.ProcessEnv;
  natsNodes?: number | undefined;
  /** Each line that a process prints; the launcher's own come as `interlock`. */
  output(name: string, line: string): void;
  /** Gives up a start that is under way. */
  signal?: AbortSignal;
}

/** The content of connection.json. */
export interface Connection {
  url: string;
  nats_url: string;
  org: string;
  admin_key: string;
  database_url: string;
}

export interface Launched {
  connection: Connection;
  processes: readonly Supervised[];
  /** Stops the services, then the servers, and frees the folder. */
  stop(): Promise<void>;
}

/** Runs the servers and every service as children of this process, and resolves once all are ready. */
export async function launch(options: LaunchOptions): Promise<Launched> {
  const { env, replicas, signal, natsNodes = 1 } = options;
  const folder = resolve(options.dataFolder);
  const connectionFile = join(folder, "connection.json");
  const say = (line: string): void => options.output("interlock", line);
  makePrivateFolder(folder);
  const claim = await claimFolder(folder);
  rmSync(connectionFile, { force: true });

  const processes: Supervised[] = [];
  const watcher: Watcher = {
    output: (name, line) => options.output(name, line),
    changed: () => {
      try {
        claim.record(processes.map(({ status }) => status));
      } catch (error) {
        // A full disk must not end supervision.
        say(`cannot record the status: ${String(error)}`);
      }
    },
  };
  const stop = async (): Promise<void> => {
    clearInterval(reminder);
    rmSync(connectionFile, { force: true });
    for (const stage of STOP_ORDER) {
      await Promise.all(processes.filter(({ status }) => stage.includes(status.name)).map((each) => each.stop()));
    }
    claim.release();
  };
  const aborted = new Promise<void>((resolve) => signal?.addEventListener("abort", () => resolve()));
  const start = async (recipes: Recipe[]): Promise<void> => {
    signal?.throwIfAborted();
    const added = recipes.map((recipe) => new Supervised(recipe, watcher));
    processes.push(...added);
    await Promise.race([Promise.all(added.map((each) => each.start())), aborted]);
    signal?.throwIfAborted();
  };
  const reminder = setInterval(() => {
    const late = processes.filter(({ status }) => !status.ready).map(({ status }) => status.name);
    if (late.length > 0) say(`Still waiting for ${late.join(", ")}`);
  }, REMINDER_MS);

  try {
    const secrets = secretsIn(folder);
    const port = await choosePort(options.port);
    const [nats, postgres] = [
      env["NATS_URL"]
        ? { url: env["NATS_URL"], recipes: [] }
        : await prepareNats(folder, secrets, {
            port: options.natsPort,
            nodes: natsNodes,
            leaf: env["NATS_LEAF_URL"],
            say,
          }),
      env["DATABASE_URL"]
        ? { url: env["DATABASE_URL"], serviceUrl: env["DATABASE_URL"], recipe: [] }
        : await preparePostgres(folder, secrets.postgres_password, say),
    ];
    await start(nats.recipes.concat(postgres.recipe));

    const inherited = Object.fromEntries(Object.entries(env).filter(([name]) => !NOT_INHERITED.includes(name)));
    const services: Recipe[] = [];
    for (const name of SERVICE_NAMES) {
      for (let replica = 0; replica < (replicas[name] ?? 1); replica++) {
        services.push(
          serviceRecipe(name, {
            INTERLOCK_STREAM_REPLICAS: String(natsNodes),
            ...inherited,
            ...telemetryEnvironment(env, name, replica * SERVICE_NAMES.length + SERVICE_NAMES.indexOf(name)),
            ...secretEnvironment(name, secrets, postgres.serviceUrl),
            NATS_URL: nats.url,
            ...(name === "journal" && { INTERLOCK_JOURNAL_DIR: join(folder, "journal") }),
            ...(name === "gateway" && {
              INTERLOCK_HOST: LOOPBACK,
              INTERLOCK_PORT: String(replica === 0 ? port : await choosePort(0)),
            }),
          }),
        );
      }
    }
    await start(services);

    const connection: Connection = {
      url: `http://${LOOPBACK}:${port}`,
      nats_url: nats.url,
      org: FIRST_ORG,
      admin_key: secrets.admin_key,
      database_url: postgres.url,
    };
    await applyBaseline(folder, options.baseline, connection);
    writePrivateFile(connectionFile, connection);
    clearInterval(reminder);
    return { connection, processes, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Callers stop before those they call, so that work in hand can finish. */
const STOP_ORDER: readonly (readonly string[])[] = [
  ["gateway", "decision", "approvals", "policy"],
  ["firewall", "risk", "registry"],
  ["journal"],
  ["nats", "postgres"],
];

function serviceRecipe(name: ServiceName, env: NodeJS.ProcessEnv): Recipe {
  const entry = join(PACKAGE_ROOT, "dist", "services", name, "main.js");
  return {
    name,
    spawn: () =>
      spawn(process.execPath, [...nodeFlags(name), entry], {
        env,
        stdio: ["ignore", "pipe", "pipe", "ipc"],
        detached: true,
      }),
    stopSignal: "SIGTERM",
  };
}
