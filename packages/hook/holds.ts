import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { canonicalForm } from "#json/stringify";
import type { Action } from "./tool-use.ts";

/** Longer than any approval lasts. */
const KEPT_MS = 31 * 24 * 3_600_000;

/**
 * Which approval each held action is waiting for, since every run of the hook is a new process. A file grants nothing:
 * Interlock checks that the approval is for this very action.
 */
export class Holds {
  readonly #folder: string;
  readonly #salt: string;

  /** `salt` tells apart the installations and agents that share a folder, and keeps a file's name from being guessed. */
  constructor(folder: string, salt: string) {
    this.#folder = folder;
    this.#salt = salt;
  }

  recall(action: Action): string | undefined {
    // Most sessions hold nothing, and so never load crypto.
    const prefix = prefixOf(action);
    if (!existsSync(this.#folder) || !readdirSync(this.#folder).some((name) => name.startsWith(prefix)))
      return undefined;
    const path = this.#pathOf(action);
    return existsSync(path) ? readFileSync(path, "utf8") || undefined : undefined;
  }

  remember(action: Action, approvalId: string): void {
    mkdirSync(this.#folder, { recursive: true });
    for (const name of readdirSync(this.#folder)) {
      const path = join(this.#folder, name);
      const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (written < Date.now() - KEPT_MS) rmSync(path, { force: true });
    }
    writeFileSync(this.#pathOf(action), approvalId, { mode: 0o600 });
  }

  forget(action: Action): void {
    rmSync(this.#pathOf(action), { force: true });
  }

  #pathOf(action: Action): string {
    const { type, tool, session_id = "", cwd = "", params } = action;
    const form = canonicalForm([this.#salt, type, tool, session_id, cwd, params]);
    return join(this.#folder, prefixOf(action) + process.getBuiltinModule("node:crypto").hash("sha256", form));
  }
}

function prefixOf({ session_id = "" }: Action): string {
  return `${Buffer.from(session_id.slice(0, 8)).toString("hex")}-`;
}
