import { randomUUID } from "node:crypto";

/** The twelve bits after the version count the ids of one millisecond. */
const MAX_COUNT = 0xfff;
const COUNTS = Array.from({ length: MAX_COUNT + 1 }, (_, count) => count.toString(16).padStart(3, "0"));

let millisecond = 0;
let count = 0;
let prefix = "";

/**
 * A UUIDv7 (RFC 9562) that sorts after every earlier one of this process, which keeps the journal's index compact.
 * `randomUUID` draws from a pool; the uuid package asks the system for each id, which takes longer than encoding an action.
 */
export function newId(): string {
  const now = Date.now();
  if (now > millisecond || ++count > MAX_COUNT) {
    millisecond = Math.max(now, millisecond + 1);
    count = 0;
    const time = millisecond.toString(16).padStart(12, "0");
    prefix = `${time.slice(0, 8)}-${time.slice(8)}-7`;
  }
  return prefix + COUNTS[count] + randomUUID().slice(18);
}
