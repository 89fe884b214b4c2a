import { spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdtempSync, openSync, readdirSync, readFileSync } from "node:fs";
import { renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InterlockError } from "#core/errors";
import { obtainPostgres, type Program, type Say } from "../programs/obtain.ts";
import { run } from "../programs/run.ts";
import { choosePort, LOOPBACK } from "./ports.ts";
import { type Recipe, spawnServer } from "./supervised.ts";

const NAME = "interlock";
/** The shortest limit on the path of a Unix socket, which is that of macOS. */
const SOCKET_PATH_BYTES = 103;

const SETTINGS = `# Interlock writes this file at every start. Put settings of your own in with ALTER SYSTEM.
listen_addresses = '${LOOPBACK}'
unix_socket_directories = '.'
max_connections = 200
timezone = 'GMT'

# A decision is answered only once it is on disk.
fsync = on
synchronous_commit = on
full_page_writes = on

# The journal appends, and reads mostly what it has just written. Rare checkpoints mean few full-page images.
shared_buffers = 64MB
wal_buffers = 8MB
checkpoint_timeout = 15min
max_wal_size = 1GB
# Making a new log file stalls every commit, so those that exist are kept for reuse.
min_wal_size = 1GB
maintenance_work_mem = 32MB
random_page_cost = 1.1
jit = off

# A few small rows change at every commit.
autovacuum_naptime = 15s
autovacuum_max_workers = 2

# Statements and the details of errors can quote callers' values.
log_min_error_statement = panic
log_error_verbosity = terse
log_checkpoints = off
`;

export interface PrivatePostgres {
  url: string;
  /** Through the Unix socket, which costs less per commit, where the folder's path is short enough for one. */
  serviceUrl: string;
  recipe: Recipe;
}

/** A private PostgreSQL in `folder`, on loopback. */
export async function preparePostgres(folder: string, password: string, say: Say): Promise<PrivatePostgres> {
  const cluster = join(folder, "postgres");
  const versionFile = join(cluster, "PG_VERSION");
  const major = existsSync(versionFile) ? Number(readFileSync(versionFile, "utf8")) : undefined;
  const program = await obtainPostgres(say, major);
  if (major === undefined) {
    say(`Creating the database in ${cluster}`);
    await createCluster(program, cluster, password);
  }
  writeFileSync(join(cluster, "postgresql.conf"), SETTINGS);
  await handOver(program, cluster);

  const port = await choosePort(0);
  const socket = join(cluster, `.s.PGSQL.${port}`);
  const url = `postgres://${NAME}:${password}@${LOOPBACK}:${port}/${NAME}`;
  const fits = Buffer.byteLength(socket) <= SOCKET_PATH_BYTES;
  return {
    url,
    serviceUrl: fits ? `${url}?host=${encodeURIComponent(cluster)}` : url,
    recipe: {
      name: "postgres",
      spawn: () => {
        disownLocks(cluster, socket);
        return within(program, cluster, (path, descriptors) =>
          spawnServer(program, ["-D", path, "-p", String(port)], descriptors),
        );
      },
      readyLine: /database system is ready to accept connections/,
      stopSignal: "SIGINT",
    },
  };
}

/** Built aside and then moved into place, so that a start cut short leaves no half-made cluster. */
async function createCluster(program: Program, cluster: string, password: string): Promise<void> {
  // A new name each time, since the initdb of a launcher that was killed may still be writing to the last one.
  const partial = mkdtempSync(`${cluster}.partial-`);
  await handOver(program, partial);

  within(program, partial, (path, descriptors) => {
    const step = (tool: string, args: string[], input: string = ""): void => {
      const { status, stderr, error } = spawnSync(join(dirname(program.path), tool), args, {
        cwd: "/",
        env: { PATH: process.env["PATH"], LC_ALL: "C", ...program.env },
        stdio: ["pipe", "ignore", "pipe", ...descriptors],
        encoding: "utf8",
        input,
        ...program.account,
      });
      if (status !== 0) throw new InterlockError("unavailable", `${tool} failed: ${stderr || error?.message}`);
    };
    step("initdb", ["-D", path, "-U", NAME, "--auth=reject", "--encoding=UTF8", "--locale=C", "--data-checksums"]);
    step(
      "postgres",
      ["--single", "-D", path, "-c", "exit_on_error=on", "-c", "log_min_error_statement=panic", "postgres"],
      `alter role ${NAME} password '${password}'\ncreate database ${NAME}\n`,
    );
  });
  const access = ["local all all", `host all all ${LOOPBACK}/32`, `host replication all ${LOOPBACK}/32`];
  writeFileSync(join(partial, "pg_hba.conf"), access.map((who) => `${who} scram-sha-256\n`).join(""), { flush: true });
  renameSync(partial, cluster);
  for (const name of readdirSync(dirname(cluster)).filter((entry) => entry.startsWith("postgres.partial-"))) {
    rmSync(join(dirname(cluster), name), { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Gives the files to the account that PostgreSQL runs as, also after a backup was copied in by root. */
async function handOver({ account }: Program, cluster: string): Promise<void> {
  if (account === undefined || statSync(cluster).uid === account.uid) return;
  await run("chown", ["-R", `${account.uid}:${account.gid}`, cluster]);
}

/**
 * PostgreSQL will not run as root, and the account that runs it instead may be unable to pass the folders above its
 * own, such as /root. On Linux an inherited descriptor leads straight there, so no folder's mode has to be loosened.
 */
function within<Result>(
  { account }: Program,
  cluster: string,
  use: (path: string, descriptors: number[]) => Result,
): Result {
  if (account === undefined || process.platform !== "linux") return use(cluster, []);
  const descriptor = openSync(cluster, "r");
  try {
    return use("/proc/self/fd/3", [descriptor]);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * After a crash, the pid in PostgreSQL's lock file can belong to a stranger or a zombie, and it would refuse to start.
 * It ignores its own parent's pid there, and still checks by shared memory that no server or backend is left.
 */
function disownLocks(cluster: string, socket: string): void {
  rmSync(`${socket}.lock`, { force: true });
  const lock = join(cluster, "postmaster.pid");
  if (existsSync(lock)) writeFileSync(lock, readFileSync(lock, "utf8").replace(/^.*/, String(process.pid)));
}
