import { renameSync, writeFileSync } from "node:fs";

/** Writes text, or anything else as JSON, for the owner's eyes only. A reader or a crash never sees half of it. */
export function writePrivateFile(path: string, content: string | object, { flush = true } = {}): void {
  const text = typeof content === "string" ? content : `${JSON.stringify(content, null, 2)}\n`;
  const partial = `${path}.${process.pid}.partial`;
  writeFileSync(partial, text, { mode: 0o600, flush });
  renameSync(partial, path);
}
