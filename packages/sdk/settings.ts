// `interlock hook` loads this file on every tool call, so it imports nothing heavy.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { defaultDataFolder } from "#core/data-folder";
import { InterlockError } from "#core/errors";

export interface HttpSettings {
  /** The gateway, such as `http://127.0.0.1:7420`. */
  url: string;
  key: string;
}

/** INTERLOCK_URL and INTERLOCK_KEY, and for what they leave out, the file that `interlock up` writes. */
export function findSettings(): HttpSettings {
  const { INTERLOCK_URL: url, INTERLOCK_KEY: key } = process.env;
  if (url && key) return { url, key };
  const local = readConnectionFile();
  if (!url) {
    if (local !== undefined) return { url: local.url, key: key || local.key };
    const advice = "Start it with `interlock up`, or set INTERLOCK_URL and INTERLOCK_KEY";
    throw new InterlockError(
      "unavailable",
      `Interlock is not running: ${defaultDataFolder()} has no connection.json. ${advice}.`,
    );
  }
  // The local admin key is never sent to another server.
  if (local?.url === url.replace(/\/$/, "")) return local;
  throw new InterlockError("unauthenticated", "INTERLOCK_URL is set, so set INTERLOCK_KEY too");
}

function readConnectionFile(): HttpSettings | undefined {
  const path = join(defaultDataFolder(), "connection.json");
  try {
    const { url, admin_key: key } = JSON.parse(readFileSync(path, "utf8")) as Record<string, unknown>;
    if (typeof url === "string" && typeof key === "string") return { url, key };
  } catch (error) {
    // A syntax error would quote the file, and so the key.
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
  }
  throw new InterlockError("unavailable", `cannot read url and admin_key from ${path}`);
}
