import type { Readable } from "node:stream";
import { finished } from "node:stream/promises";
import { tooLarge } from "#core/errors";

/** Well past what Interlock can decide, so that a message too large for that is still read far enough to be answered. */
export const MAX_MESSAGE_SIZE = 64 * 1024 * 1024;

/**
 * Calls `onLine` for each line that is not blank, until the stream ends. Fails on a line that is too long.
 * `node:readline` has no such limit, and also ends a line at characters that JSON allows inside one.
 */
export function readLines(stream: Readable, onLine: (line: string) => void): Promise<void> {
  let line = "";
  const endLine = (): void => {
    const whole = line.trim();
    line = "";
    if (whole !== "") onLine(whole);
  };
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    for (const [index, part] of chunk.split("\n").entries()) {
      if (index > 0) endLine();
      line += part;
    }
    if (line.length > MAX_MESSAGE_SIZE)
      stream.destroy(tooLarge("a message", line.length, MAX_MESSAGE_SIZE, "characters"));
  });
  return finished(stream, { writable: false }).then(endLine);
}
