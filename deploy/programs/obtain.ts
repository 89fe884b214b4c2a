import { existsSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import envPaths from "env-paths";
import picomatch from "picomatch";
import { globSync } from "tinyglobby";
import { InterlockError } from "#core/errors";
import { FONTS_FILE, install, unpack } from "./apt.ts";
import { type Account, IS_ROOT, run, unprivilegedAccount } from "./run.ts";

export interface Program {
  path: string;
  /** What its environment must hold, such as the place of unpacked libraries. */
  env: Record<string, string>;
  account?: Account | undefined;
}

interface Wanted {
  title: string;
  /** File names to look for on PATH. */
  names: string[];
  /** Globs of where packages put it, outside PATH. */
  places: string[];
  accepts: (major: number, minor: number) => boolean;
  account?: Account | undefined;
  apt: string;
  /** Whether root installs it for the machine. Servers are only unpacked, since installing one would also start it. */
  installs?: boolean;
  /** The Debian release to take it from on Debian 12, whose own is too old. */
  newerSuite?: string;
  brew: string[];
  instruction: string;
}

const LIBRARY_FOLDERS = ["/lib/*-linux-gnu*", "/usr/lib/*-linux-gnu*", "/usr/lib/*-linux-gnu*/pulseaudio"];

export type Say = (message: string) => void;

/** Root's cache is outside its home because PostgreSQL runs as another user, who must reach the binaries. */
function cacheFolder(): string {
  const standard = IS_ROOT ? "/var/cache/interlock" : envPaths("interlock", { suffix: "" }).cache;
  return process.env["INTERLOCK_CACHE_DIR"] ?? standard;
}

export function obtainNats(say: Say): Promise<Program> {
  return obtain(say, {
    title: "nats-server 2.10 or later",
    names: ["nats-server"],
    places: ["/usr/sbin/nats-server", "/usr/bin/nats-server", "/opt/homebrew/bin/nats-server"],
    accepts: (major, minor) => major > 2 || (major === 2 && minor >= 10),
    apt: "nats-server",
    newerSuite: "trixie",
    brew: ["nats-server"],
    instruction: "Download it from https://github.com/nats-io/nats-server/releases and put nats-server on PATH.",
  });
}

/** A data folder can only be opened by the major version that made it; pass that as `major`. */
export function obtainPostgres(say: Say, major?: number): Promise<Program> {
  return obtain(say, {
    title: major === undefined ? "PostgreSQL 14 or later" : `PostgreSQL ${major} (which made this data folder)`,
    names: ["postgres"],
    places: [
      "/usr/lib/postgresql/*/bin/postgres",
      "/usr/pgsql-*/bin/postgres",
      "/opt/homebrew/opt/postgresql*/bin/postgres",
      "/usr/local/opt/postgresql*/bin/postgres",
    ],
    accepts: (found) => (major === undefined ? found >= 14 : found === major),
    account: unprivilegedAccount(),
    apt: major === undefined ? "postgresql" : `postgresql-${major}`,
    brew: [`postgresql@${major ?? 17}`],
    instruction:
      "Install it (`sudo apt-get install postgresql`, `sudo dnf install postgresql-server`, or see " +
      "https://www.postgresql.org/download/) and put postgres on PATH, or set DATABASE_URL to an existing server.",
  });
}

/** Only the console's tests need a browser. */
export function obtainChromium(say: Say): Promise<Program> {
  return obtain(say, {
    title: "Chromium",
    names: ["chromium", "google-chrome", "chromium-browser"],
    places: ["/usr/lib/chromium/chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"],
    accepts: () => true,
    apt: "chromium",
    installs: IS_ROOT,
    brew: ["--cask", "google-chrome"],
    instruction: "Install Chromium or Chrome (`sudo apt-get install chromium`) and put it on PATH.",
  });
}

/** A binary that is present; else one from the machine's package manager; else an error that says what to do. */
async function obtain(say: Say, wanted: Wanted): Promise<Program> {
  const unpacked = join(cacheFolder(), wanted.apt);
  // The first start fetches `postgresql`, and later ones ask for the `postgresql-15` that came with it.
  const unversioned = unpacked.replace(/-\d+$/, "");
  for (const folder of new Set([unpacked, unversioned])) {
    const present = await find(wanted, folder);
    if (present !== undefined) return present;
  }

  let failure = "";
  try {
    await fetchPackage(say, wanted, unpacked);
  } catch (error) {
    failure = `\n${error instanceof Error ? error.message.trim() : ""}`;
  }
  const fetched = await find(wanted, unpacked);
  if (fetched !== undefined) return fetched;
  throw new InterlockError(
    "unavailable",
    `${wanted.title} is needed and was not found. ${wanted.instruction}${failure}`,
  );
}

async function fetchPackage(say: Say, wanted: Wanted, unpacked: string): Promise<void> {
  if (onPath(["apt-get"]).length > 0) {
    if (wanted.installs === true) {
      say(`Installing ${wanted.title}: apt-get install ${wanted.apt}`);
      return install(wanted.apt);
    }
    const suite = /^VERSION_CODENAME=bookworm$/m.test(readFileSync("/etc/os-release", "utf8"))
      ? wanted.newerSuite
      : undefined;
    say(`Getting ${wanted.title}: unpacking the apt package ${wanted.apt} into ${unpacked}`);
    return unpack(wanted.apt, unpacked, suite);
  }
  if (onPath(["brew"]).length > 0) {
    say(`Installing ${wanted.title}: brew install ${wanted.brew.join(" ")}`);
    await run("brew", ["install", ...wanted.brew]);
  }
}

async function find({ names, places, accepts, account }: Wanted, unpacked: string): Promise<Program | undefined> {
  const libraries = under(unpacked, LIBRARY_FOLDERS).join(delimiter);
  const unpackedEnv = { LD_LIBRARY_PATH: libraries, FONTCONFIG_FILE: join(unpacked, FONTS_FILE) };
  const candidates = [
    ...[...onPath(names), ...under("/", places)].map((path) => ({ path, env: {} })),
    ...under(unpacked, places).map((path) => ({ path, env: unpackedEnv })),
  ];
  for (const { path, env } of candidates) {
    // Asking as the account that will run it also rules out a binary which that account cannot reach.
    const printed = await run(path, ["--version"], { cwd: "/", env: { ...process.env, ...env }, ...account }).then(
      ({ stdout }) => /(\d+)\.(\d+)/.exec(stdout),
      () => null,
    );
    if (printed !== null && accepts(Number(printed[1]), Number(printed[2]))) {
      return { path: realpathSync(path), env, account };
    }
  }
  return undefined;
}

/** What matches below `root`, newest version first. The walk starts at the first wildcard, never at `root` itself. */
function under(root: string, patterns: string[]): string[] {
  return patterns.flatMap((pattern) => {
    const { base, glob } = picomatch.scan(pattern);
    if (glob === "") return existsSync(join(root, base)) ? [join(root, base)] : [];
    const deep = glob.split("/").length;
    return globSync(glob, {
      cwd: join(root, base),
      deep,
      absolute: true,
      onlyFiles: false,
      expandDirectories: false,
    }).sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  });
}

function onPath(names: string[]): string[] {
  const folders = (process.env["PATH"] ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).filter((path) => existsSync(path));
}
