import { accessSync, constants, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { InterlockError } from "#core/errors";

/** Writes text, or anything else as JSON, for the owner's eyes only. A reader or a crash never sees half of it. */
export function writePrivateFile(path: string, content: string | object, { flush = true } = {}): void {
  const text = typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`;
  const partial = `${path}.${process.pid}.partial`;
  writeFileSync(partial, text, { mode: 0o600, flush });
  renameSync(partial, path);
}

/** Makes a folder for the owner alone, if it is not there. */
export function makePrivateFolder(path: string): void {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    accessSync(path, constants.W_OK);
  } catch (error) {
    throw new InterlockError("invalid", `cannot use ${path} as a folder (${(error as NodeJS.ErrnoException).code})`);
  }
}
