import { LRUCache } from "lru-cache";
import { suggest } from "#core/suggest";

/** How far a zone's clocks are ahead of UTC at an instant, both in milliseconds. */
export type Zone = (instant: number) => number;

/** No zone changes its offset twice within an hour, so equal offsets at both ends hold throughout. */
const SPAN_MS = 3_600_000;

/** There are about 600 names, but each can be written in any case. */
const zones = new LRUCache<string, Zone>({ max: 1000 });

function offsetMs(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = text.replace(/^[+-]/, "").split(":").map(Number);
  return (text.startsWith("-") ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
}

function namedZone(timeZone: string): Zone {
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  const exact: Zone = (instant) =>
    offsetMs(
      format
        .format(instant)
        .replace(/^.*GMT/, "")
        .replace("−", "-"),
    );
  let start = Number.NaN;
  let steady: number | undefined;
  return (instant) => {
    if (!(instant >= start && instant < start + SPAN_MS)) {
      start = Math.floor(instant / SPAN_MS) * SPAN_MS;
      const first = exact(start);
      steady = first === exact(start + SPAN_MS - 1) ? first : undefined;
    }
    return steady ?? exact(instant);
  };
}

/** An IANA name or a fixed offset such as `-05:00`. Undefined if it is neither. */
export function timeZone(name: string): Zone | undefined {
  if (/^[+-]?[0-2]\d:[0-5]\d$/.test(name)) {
    const offset = offsetMs(name);
    return () => offset;
  }
  try {
    const zone = zones.get(name) ?? namedZone(name);
    zones.set(name, zone);
    return zone;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

export function zoneHint(name: string): string {
  const names = Intl.supportedValuesOf("timeZone");
  const byCity = names.find((known) => known.toLowerCase().endsWith(`/${name.toLowerCase().replaceAll(" ", "_")}`));
  if (byCity !== undefined) return `did you mean "${byCity}"?`;
  return suggest(name, names) ?? 'write a name such as "Europe/Paris", or an offset such as "-05:00"';
}
