import { all, type Range, type Sentence, type Test, test } from "./sentence.ts";

const SMALL = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const SCALES = new Map(Object.entries({ hundred: 2, k: 3, thousand: 3, million: 6, billion: 9 }));

/** A comma must be followed by three digits, so "1,5" is not read as fifteen. */
const DIGITS = String.raw`-?(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})(?:\.\d+)?(?!,?\d)`;
const NUMBER =
  String.raw`(?:(?<before>[$€£]|usd|eur|gbp) ?)?(?<digits>${DIGITS}|${SMALL.join("|")}|a(?= (?:hundred|thousand|million)))` +
  `(?: ?(?<scale>${[...SCALES.keys()].join("|")}))?(?: ?(?<after>[$€£]|usd|eur|gbp|dollars?|euros?|pounds?))?`;

const BEFORE: readonly (readonly [operator: string, words: string])[] = [
  [">=", ">=|≥|at least|no (?:less|fewer) than|(?:greater than|more than|above) or equal to|reach(?:es|ing)?"],
  ["<=", "<=|≤|at most|up to|no more than|(?:less than|below) or equal to"],
  [">", ">|above|over|beyond|past|(?:more|greater|higher|larger|bigger) than|exceed(?:s|ing)?|in excess of"],
  ["<", "<|below|under|(?:less|fewer|lower|smaller) than"],
  ["==", "==?|exactly|equal to|equals"],
];

const OPPOSITES = new Map(Object.entries({ ">": "<=", ">=": "<", "<": ">=", "<=": ">", "==": "!=" }));

/** "above $500", "10 or more", "between 1 and 5". */
export interface Quantity {
  end: number;
  bounds: { operator: string; value: number }[];
  /** A currency, in lower case. */
  unit: string | undefined;
}

function numberAt(
  sentence: Sentence,
  at: number,
): { end: number; value: number; unit: string | undefined } | undefined {
  const match = sentence.match(` ?${NUMBER}`, at);
  if (match === undefined) return undefined;
  const { before, digits = "", scale = "", after } = match.groups;
  const word = digits.toLowerCase() === "a" ? 1 : SMALL.indexOf(digits.toLowerCase());
  const value = Number(`${word < 0 ? digits.replaceAll(",", "") : word}e${SCALES.get(scale.toLowerCase()) ?? 0}`);
  return { end: match.end, value, unit: (before ?? after)?.toLowerCase() };
}

/** With `bare`, a number on its own means exactly that number. */
export function quantityAt(sentence: Sentence, at: number, bare: boolean = false): Quantity | undefined {
  for (const [operator, words] of BEFORE) {
    const match = sentence.match(` ?(?:${words})`, at);
    const number = match && numberAt(sentence, match.end);
    if (number) return { ...number, bounds: [{ operator, value: number.value }] };
  }
  const between = sentence.match(" ?between", at);
  const first = numberAt(sentence, between?.end ?? at);
  if (first === undefined) return undefined;
  if (between !== undefined) {
    const and = sentence.match(" and", first.end);
    const last = and && numberAt(sentence, and.end);
    if (last === undefined || last.value < first.value) return undefined;
    const bounds = [
      { operator: ">=", value: first.value },
      { operator: "<=", value: last.value },
    ];
    return { end: last.end, bounds, unit: first.unit ?? last.unit };
  }
  // In "500 or more than 10 items" the last words belong to the next clause.
  const open = sentence.match(
    String.raw`(?<up>\+| (?:or|and) (?:more|above|over|higher|up))(?! than| ?[\d$€£])| or (?:less|fewer|below|under|lower)(?! than| ?[\d$€£])`,
    first.end,
  );
  if (open === undefined && !bare) return undefined;
  const operator = open === undefined ? "==" : open.groups["up"] ? ">=" : "<=";
  return { end: open?.end ?? first.end, bounds: [{ operator, value: first.value }], unit: first.unit };
}

export function rangeOf({ bounds }: Quantity): Range {
  const bound = (excluded: string): number | undefined =>
    bounds.find(({ operator }) => !operator.startsWith(excluded))?.value;
  return [bound("<") ?? -Infinity, bound(">") ?? Infinity];
}

export function isDollars({ unit }: Quantity): boolean {
  return unit === undefined || /^(?:\$|usd|dollars?)$/.test(unit);
}

/** That an expression is within the bounds, each written by `write`. */
export function within(
  expression: string,
  { bounds }: Quantity,
  optional?: string,
  write: (value: number) => string = String,
): Test {
  return all(
    bounds.map(({ operator, value }) =>
      test(
        `${expression} ${operator} ${write(value)}`,
        optional,
        `${expression} ${OPPOSITES.get(operator)} ${write(value)}`,
      ),
    ),
  );
}

const WINDOW_HOURS = new Map(Object.entries({ hour: 1, h: 1, day: 24, week: 168 }));

/** "per hour", "in the last 3 days": as a CEL duration. */
export function windowAt(sentence: Sentence, at: number): { end: number; duration: string } | undefined {
  const count = String.raw`(?<count>\d{1,5}|${SMALL.join("|")})`;
  const lead = "(?:(?:in|within|over|during)(?: the (?:last|past)| any| an?| a single)?|per|an?|each|every)";
  const match = sentence.match(` ${lead} (?:${count} ?)?(?<unit>minute|hour|h|day|week)s?`, at);
  if (match === undefined) return undefined;
  const { count: said = "1", unit = "" } = match.groups;
  const number = /\d/.test(said) ? Number(said) : SMALL.indexOf(said.toLowerCase());
  const hours = WINDOW_HOURS.get(unit.toLowerCase());
  return { end: match.end, duration: `duration("${number * (hours ?? 1)}${hours ? "h" : "m"}")` };
}
