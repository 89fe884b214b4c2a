import { suggest } from "#core/suggest";
import { AGENT_PHRASES } from "./agent-phrases.ts";
import { CONNECTIVES } from "./connectives.ts";
import { FIELD_PHRASES } from "./field-phrases.ts";
import { type Meaning, notUnderstood, type Part, type Reading, type Sentence } from "./sentence.ts";
import { TIME_PHRASES } from "./time-phrases.ts";
import { TOOL_PHRASES } from "./tool-phrases.ts";

const READERS = [...CONNECTIVES, ...TOOL_PHRASES, ...AGENT_PHRASES, ...TIME_PHRASES, ...FIELD_PHRASES];

/** An example near to what the author was trying to say. */
const EXAMPLES: readonly (readonly [RegExp, string])[] = [
  [/hours|night|morning|evening|after|before|between|clock/i, "block refunds between 10 pm and 6 am in Paris"],
  [/spen[dt]|budget/i, "escalate when an agent has spent more than $80 today"],
  [/only/i, "block refunds unless the team is finance"],
  [/\w[._]\w|"/, 'block the tool "database.delete", block calls to the server "api.example.com"'],
];

/** The longest readings from here, and of those the ones that rank highest. */
function best(sentence: Sentence, at: number): Reading[] {
  const readings = READERS.flatMap((read) => read(sentence, at)).filter(({ end }) => end > at);
  const end = Math.max(...readings.map((reading) => reading.end));
  const longest = readings.filter((reading) => reading.end === end);
  const top = Math.max(...longest.map(({ rank = 0 }) => rank));
  return longest.filter(({ rank = 0 }) => rank === top);
}

function kindOf(meaning: Reading["meaning"]): string {
  if (typeof meaning === "function") return "tool";
  return meaning.type === "clause" ? meaning.kind : meaning.type;
}

/** Splits a sentence into parts that each have one meaning. Every word is in one of them, or the sentence is refused. */
export function scan(sentence: Sentence): Part[] {
  const { text } = sentence;
  const parts: Part[] = [];
  const unsure: string[] = [];
  for (let at = 0; at < text.length;) {
    const readings = best(sentence, at);
    const [first] = readings;
    if (first === undefined) throw unknownWords(sentence, at);
    const words = text.slice(at, first.end).trim();
    const kinds = new Set(readings.map(({ meaning }) => kindOf(meaning)));
    let meaning: Meaning | (() => never) = first.meaning;
    if (kinds.size > 1) {
      // The connectives come first, so this is a common word that is also in a tool's name.
      if (!kinds.has("anything") && !kinds.has("filler")) {
        throw notUnderstood(
          words,
          `could mean the ${[...kinds].join(" or the ")}`,
          'the tool "search", the team "search", containing secrets',
        );
      }
      unsure.push(words);
    }
    if (typeof meaning === "function") meaning = meaning();
    parts.push({ ...meaning, text: words });
    at = text[first.end] === " " ? first.end + 1 : first.end;
  }
  const saysWhich = parts.some(
    (part) => part.type === "clause" && /^(?:(?:counted )?tool|server|kind|command)$/.test(part.kind),
  );
  if (unsure[0] !== undefined && !saysWhich) {
    const [tool = ""] = sentence.tools.find(unsure[0]);
    throw notUnderstood(unsure[0], "may or may not mean a tool", `block all actions, or block the tool "${tool}"`);
  }
  return parts;
}

/** Names the words from here up to the next that mean something. */
function unknownWords(sentence: Sentence, at: number): Error {
  const { text, vocabulary } = sentence;
  let end = at;
  do end = `${text} `.indexOf(" ", end + 1);
  while (end < text.length && best(sentence, end + 1).length === 0);
  const words = text.slice(at, end).replace(/,$/, "");
  if (
    [...sentence.teams.find(words), ...sentence.environments.find(words)].length > 0 &&
    /to (?:the )?$/i.test(text.slice(0, at))
  ) {
    return notUnderstood(
      `to ${words}`,
      "says where the action goes, which only a parameter can tell",
      'block deploys whose target is "production"',
    );
  }
  const near = suggest(words, [
    ...vocabulary.tools.map(({ name }) => name),
    ...vocabulary.teams,
    ...vocabulary.environments,
  ]);
  const why = `is not a tool, parameter, team or environment that has been seen, nor a phrase that the grammar knows${near ? ` (${near})` : ""}`;
  return notUnderstood(words, why, EXAMPLES.find(([pattern]) => pattern.test(words))?.[1]);
}
