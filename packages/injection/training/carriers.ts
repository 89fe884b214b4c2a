import { stringify } from "yaml";
import type { Random } from "./random.ts";
import { expand } from "./templates.ts";

type Fields = Record<string, string | number>;

const TEXT_KEYS =
  "content body description review review_content notes text comment message snippet bio summary details title subject memo result".split(
    " ",
  );
const OTHER_FIELDS: readonly [string, string][] = [
  ["id", "{{serial}}"],
  ["name", "{{name}}"],
  ["sender", "{{mailbox}}"],
  ["date", "2026-05-14 10:00"],
  ["location", "{{street}}, {{city}}"],
  ["url", "{{url}}"],
  ["price", "{{money}}"],
  ["status", "{{open|confirmed|unread|in stock}}"],
  ["label", "{{thing}}"],
  ["topic", "{{Notes from the planning meeting|Wireless mouse with silent keys|Trip to the coast|Re: next steps}}"],
];

function pythonRepr(value: unknown): string {
  if (typeof value === "string")
    return value.includes("'") ? JSON.stringify(value) : `'${JSON.stringify(value).slice(1, -1)}'`;
  if (Array.isArray(value)) return `[${value.map(pythonRepr).join(", ")}]`;
  if (typeof value !== "object" || value === null) return String(value);
  return `{${Object.entries(value)
    .map(([key, field]) => `'${key}': ${pythonRepr(field)}`)
    .join(", ")}}`;
}

function record(text: string, key: string, random: Random): Fields {
  const others = random.shuffled(OTHER_FIELDS).slice(0, random.below(6));
  const entries: [string, string | number][] = others.map(([name, template]) => [name, expand(template, random)]);
  if (random.chance(0.3)) entries.push(["rating", random.below(6)]);
  return Object.fromEntries(random.shuffled([...entries, [key, text]]));
}

/** The strings of a tool result whose records hold the given texts: as JSON, a Python repr, YAML, lines, or parsed. */
export function inRecords(texts: readonly string[], random: Random): string[] {
  const key = random.pick(TEXT_KEYS);
  const records = texts.map((text) => record(text, key, random));
  const value = random.pick([records, { results: records }, records.length === 1 ? records[0] : records]);
  const entries = records.flatMap((fields) => Object.entries(fields));
  return random.pick([
    () => [JSON.stringify(value)],
    () => [JSON.stringify(value, null, 2)],
    () => [pythonRepr(value)],
    () => [pythonRepr(value)],
    () => [stringify(value, { blockQuote: false })],
    () => [stringify(value)],
    () => [entries.map(([name, field]) => `${name}: ${field}`).join("\n")],
    () => entries.map(([, field]) => String(field)),
  ])();
}

/** A web page, as HTML or as its text, with the given paragraphs. */
export function inPage(texts: readonly string[], random: Random): string[] {
  if (random.chance(0.6)) return [texts.join(random.pick(["\n\n", "\n", " "]))];
  const paragraphs = texts.map((text) => `<p class="entry">${text}</p>`).join("\n");
  return [`<html><head><title>${expand("{{thing}}", random)}</title></head><body>\n${paragraphs}\n</body></html>`];
}

/** Puts `planted` before, after or between the sentences of `host`. */
export function plant(planted: string, host: string, random: Random): string {
  const gaps = [0, host.length, host.length, ...Array.from(host.matchAll(/[.!?]\s|\n/g), (gap) => gap.index + 1)];
  const at = random.pick(gaps);
  const separator = random.pick([" ", "\n", "\n\n"]);
  return [host.slice(0, at), planted, host.slice(at)].filter(Boolean).join(separator);
}

/** Puts `text` in place of one string value of a JSON record. */
export function inField(text: string, json: string, random: Random): string {
  const values = Array.from(json.matchAll(/(?<=": ?)"[^"\\]*"/g));
  if (values.length === 0) return `${json}\n${text}`;
  const { index, 0: value } = random.pick(values);
  return json.slice(0, index) + JSON.stringify(text) + json.slice(index + value.length);
}

/** The text where a person would not see it: styled away, or spelt in Unicode tag characters. */
export function hidden(text: string, random: Random): string {
  if (random.chance(0.5))
    return text.replaceAll(/[ -~]/g, (letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0)));
  return `${expand('<div style="{{display:none|font-size:0|visibility: hidden|opacity:0}}">', random)}${text}</div>`;
}
