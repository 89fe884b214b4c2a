import { hash } from "node:crypto";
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
    if (!existsSync(this.#folder)) return undefined;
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

  #pathOf({ type, tool, session_id, cwd, params }: Action): string {
    return join(
      this.#folder,
      hash("sha256", canonicalForm([this.#salt, type, tool, session_id ?? "", cwd ?? "", params])),
    );
  }
}
