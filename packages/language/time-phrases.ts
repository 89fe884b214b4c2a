import { timeZone } from "#cel/time-zone";
import { DAYS } from "./english.ts";
import { all, any, type Clause, type Match, oneOf, phrase, type Reader, type Sentence, test } from "./sentence.ts";

const DAY_MINUTES = 24 * 60;

/** A bare "10" could be morning, evening or an amount, so a time needs am, pm or a colon. */
const TIME = String.raw`(?:(?<hour>[01]?\d|2[0-4])(?:[:h](?<minute>[0-5]\d))? ?(?<half>[ap])\.?m\b\.?|(?<hour24>[01]?\d|2[0-4])(?::(?<minute24>[0-5]\d)|h(?<minuteH>[0-5]\d)?)|(?<noon>noon|midday)|midnight)`;

function timeAt(sentence: Sentence, lead: Match | undefined): { end: number; minutes: number } | undefined {
  const match = lead && sentence.match(` ?${TIME}`, lead.end);
  if (match === undefined) return undefined;
  const { hour, minute, half, hour24, minute24, minuteH, noon } = match.groups;
  if (Number(hour) > 12) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour24 ?? (noon ? 12 : 0));
  return { end: match.end, minutes: (hours * 60 + Number(minute ?? minute24 ?? minuteH ?? 0)) % DAY_MINUTES };
}

/** From one time of day up to another, through midnight if it is the earlier. */
function hours(from: number, to: number): Clause {
  return {
    type: "clause",
    kind: "hours",
    test: ({ zone }) => {
      const bound = (minutes: number, yes: string, no: string): ReturnType<typeof test> => {
        const hour = `now.getHours(${zone})`;
        const [time, limit] = minutes % 60 ? [`${hour} * 60 + now.getMinutes(${zone})`, minutes] : [hour, minutes / 60];
        return test(`${time} ${yes} ${limit}`, undefined, `${time} ${no} ${limit}`);
      };
      const bounds = [...(from ? [bound(from, ">=", "<")] : []), ...(to ? [bound(to, "<", ">=")] : [])];
      return to !== 0 && to < from ? any(bounds) : all(bounds);
    },
  };
}

const AFTER = "after|from|past|later than";
const BEFORE = "before|until|earlier than";

/** Each is a first word, and the word before a second time if there is one. */
const SPANS: readonly (readonly [first: string, second: string, reversed?: true])[] = [
  ["between", " and"],
  ["", " (?:to|until|till)| ?[-–]"],
  [AFTER, ` (?:to|until|till|(?:and |but )?(?:${BEFORE}))| ?[-–]`],
  [BEFORE, ` (?:and|but) (?:${AFTER})`, true],
];

const readHours: Reader = (sentence, at) =>
  SPANS.flatMap(([first, second, reversed]) => {
    const one = timeAt(sentence, sentence.match(first, at));
    const other = one && timeAt(sentence, sentence.match(second, one.end));
    if (one === undefined || (other === undefined && (first === "between" || first === ""))) return [];
    const [a, b] = [one.minutes, other?.minutes ?? 0];
    // "After midnight" has no end, and a span with equal ends has no length.
    return a === b ? [] : [{ end: (other ?? one).end, meaning: reversed ? hours(b, a) : hours(a, b) }];
  });

const DAY = DAYS.join("|");

function dayNumber(name: string = ""): number {
  return DAYS.findIndex((day) => day.toLowerCase() === name.toLowerCase());
}

function days(numbers: readonly number[]): Clause {
  return {
    type: "clause",
    kind: "days",
    values: numbers.map(String),
    test: ({ zone }, values) => oneOf(`now.getDayOfWeek(${zone})`, values),
  };
}

function dayRange({ first, last }: Match["groups"]): Clause {
  const start = dayNumber(first);
  const length = ((dayNumber(last ?? first) - start + 7) % 7) + 1;
  return days(Array.from({ length }, (_, offset) => (start + offset) % 7));
}

const ZONE_NAMES = new Map(
  Object.entries({
    utc: "UTC",
    gmt: "UTC",
    cet: "Europe/Paris",
    uk: "Europe/London",
    eastern: "America/New_York",
    pacific: "America/Los_Angeles",
  }),
);

function zoneNamed(name: string): string | undefined {
  const key = name.toLowerCase().replaceAll(" ", "_");
  const known = Intl.supportedValuesOf("timeZone").filter((zone) => `/${zone.toLowerCase()}`.endsWith(`/${key}`));
  if (known.length === 1) return known[0];
  return ZONE_NAMES.get(key) ?? (name.includes("/") && timeZone(name) ? name : undefined);
}

const readZone: Reader = (sentence, at) => {
  const start = sentence.match(String.raw`\(`, at)?.end ?? at;
  return sentence.words(start).flatMap(({ phrase: name, end }) => {
    // Many cities are ordinary words too: Christmas, Easter, Wake.
    const isMarked =
      start > at ||
      /\/|^[a-z]{3}$/i.test(name) ||
      sentence.match("(?<=\\bin )", at) ||
      sentence.match(" time(?:zone)?", end);
    const zone = isMarked ? zoneNamed(name) : undefined;
    const rest = sentence.match(start === at ? "(?: time(?: ?zone)?)?" : String.raw`(?: time)?\)`, end);
    return zone === undefined || rest === undefined
      ? []
      : [{ end: rest.end, meaning: { type: "zone", zone }, rank: -1 }];
  });
};

export const TIME_PHRASES: readonly Reader[] = [
  readHours,
  readZone,
  phrase("(?:over the )?week-?ends?", () => days([6, 0]), 1),
  phrase("week-?days?", () => days([1, 2, 3, 4, 5]), 1),
  phrase(`(?<first>${DAY})s?(?:(?: (?:to|through|until) | ?[-–] ?)(?<last>${DAY})s?)?`, dayRange, 1),
];
