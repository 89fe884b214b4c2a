import { Unjudged } from "#core/variables";
import { libraryCall } from "./library.ts";
import { afford, type Meter, OVER_COST } from "./outcome.ts";
import { type CallCompiler, label, mismatch, strict } from "./steps.ts";
import { timeZone, type Zone, zoneHint } from "./time-zone.ts";
import { milliseconds, type Result, type Run } from "./values.ts";

const DAY_MS = 86_400_000;

/** Asking the time zone database about an instant other than now, and about a zone that the request named. */
const OFFSET_COST = 200;
const ZONE_COST = 2000;

const UTC: Zone = () => 0;

const toTimestamp = libraryCall({ name: "timestamp", method: false, args: { length: 1 } });
let latest: { now: number; timestamp: Result } = { now: Number.NaN, timestamp: undefined };

/** `now` as a CEL timestamp, built once for all the rules of a decision. */
export const readNow: Run = ({ now }) => {
  if (latest.now !== now) latest = { now, timestamp: toTimestamp([new Date(now).toISOString()], { remaining: 1000 }) };
  return latest.timestamp;
};

/** CEL counts an int in seconds since the epoch, where the library counts milliseconds. */
export function fromSeconds(seconds: bigint, meter: Meter): Result {
  const text = new Date(Number(seconds) * 1000).toJSON() as string | null;
  return toTimestamp([text], meter) ?? new Unjudged("a timestamp is out of range");
}

/** Holds a zone's wall clock as if it were UTC, so that the host's own zone plays no part. */
const clock = new Date(0);

function timePart(part: () => number): CallCompiler {
  const read = (instant: number, zone: Zone): number => {
    clock.setTime(instant + zone(instant));
    return part();
  };
  return (call, operands, { report }) => {
    const [time, zoneName] = operands;
    if (time === undefined) return undefined;
    const name = zoneName?.node.value;
    const fixed = zoneName === undefined ? UTC : typeof name === "string" ? timeZone(name) : undefined;
    if (zoneName !== undefined && typeof name === "string" && fixed === undefined) {
      report(zoneName.node, `there is no time zone ${JSON.stringify(name)}`, zoneHint(name));
    }
    if (time.run === readNow && fixed !== undefined) return ({ now }) => read(now, fixed);
    return strict(operands, (args, meter) => {
      const [value, text] = args;
      const instant = milliseconds(value, "Timestamp");
      if (instant === undefined) return libraryCall(call)(args, meter) ?? mismatch(time.node, value, "a timestamp");
      if (zoneName === undefined) return read(instant, UTC);
      if (!afford(meter, fixed ? OFFSET_COST : ZONE_COST)) return OVER_COST;
      const zone = fixed ?? (typeof text === "string" ? timeZone(text) : undefined);
      return zone ? read(instant, zone) : new Unjudged(`${label(zoneName.node)} is not a time zone`);
    });
  };
}

/** The library's own depend on the host's zone, and are a day ahead in the first hour of a named zone's day. */
export const TIME_FUNCTIONS: Record<string, CallCompiler> = {
  getFullYear: timePart(() => clock.getUTCFullYear()),
  getMonth: timePart(() => clock.getUTCMonth()),
  getDate: timePart(() => clock.getUTCDate()),
  getDayOfMonth: timePart(() => clock.getUTCDate() - 1),
  getDayOfWeek: timePart(() => clock.getUTCDay()),
  getDayOfYear: timePart(() => (clock.getTime() - clock.setUTCMonth(0, 1)) / DAY_MS),
  getHours: timePart(() => clock.getUTCHours()),
  getMinutes: timePart(() => clock.getUTCMinutes()),
  getSeconds: timePart(() => clock.getUTCSeconds()),
  getMilliseconds: timePart(() => clock.getUTCMilliseconds()),
};
