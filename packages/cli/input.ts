import { createReadStream } from "node:fs";
import { InvalidArgumentError } from "commander";
import { InterlockError } from "#core/errors";
import { LIMITS } from "#core/limits";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The text of a file, or of standard input for `-`. It stops reading once past `maxBytes`. */
export async function readText(path: string, maxBytes: number = LIMITS.requestBytes): Promise<string> {
  const name = path === "-" ? "standard input" : path;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (path === "-" ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > maxBytes) break;
    }
  } catch (error) {
    throw new InterlockError("invalid", `cannot read ${name}: ${(error as Error).message}`);
  }
  if (size > maxBytes) throw new InterlockError("too_large", `${name}: over the limit of ${maxBytes} bytes`);
  try {
    return utf8.decode(Buffer.concat(chunks));
  } catch {
    throw new InterlockError("invalid", `${name}: not UTF-8 text; save it as UTF-8`);
  }
}

/** Reads an option such as `--limit 20`. */
export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** Reads an option such as `--cost 0.02`. */
export function decimalNumber(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError("It must be a number such as 0.25.");
  return Number(text);
}

/** Gathers an option that may be given several times. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Gathers an option such as `--label tier=gold`, which may be given several times. */
export function labelled(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("It must be NAME=VALUE.");
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Reads an option such as `--since 7d`. Anything but an age goes on as it is, for the API to judge. */
export function timeOrAge(text: string): string {
  const [, count, unit = ""] = /^(\d{1,5})([a-z]*)$/i.exec(text) ?? [];
  if (count === undefined) return text;
  const unitMs = UNIT_MS[unit];
  if (unitMs === undefined) throw new InvalidArgumentError("An age ends in s, m, h or d.");
  return new Date(Date.now() - Number(count) * unitMs).toISOString();
}
