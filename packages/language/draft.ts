import { compileCondition } from "#cel/condition";
import { parseCondition } from "#cel/parse";
import { print } from "#cel/print";
import { InterlockError } from "#core/errors";
import type { Verdict } from "#core/vocabulary";
import { assemble } from "./assemble.ts";
import { quote } from "./english.ts";
import { scan } from "./scan.ts";
import { notUnderstood, type Part, ruleName, Sentence, tidy } from "./sentence.ts";
import type { Draft, Vocabulary } from "./vocabulary.ts";

/** Writes a rule from a sentence with the built-in grammar. Throws `not_understood`, naming the part that it cannot use. */
export function draftRule(text: string, vocabulary: Vocabulary): Draft {
  const sentence = tidy(text);
  const parts = scan(new Sentence(sentence, vocabulary));
  const verdict = verdictOf(sentence, parts);
  if (!parts.some(({ type }) => type === "clause" || type === "anything")) {
    throw notUnderstood(sentence, "does not say which actions it is about");
  }
  const condition = print(parseCondition(assemble(parts, vocabulary.tools, zoneOf(parts)).yes));
  try {
    compileCondition(condition);
  } catch (error) {
    if (!(error instanceof InterlockError)) throw error;
    throw notUnderstood(sentence, `cannot be a rule: ${error.problems.map(({ message }) => message).join("; ")}`);
  }
  const draft = { name: ruleName(sentence), condition, verdict };
  const redactClasses = verdict === "redact" ? maskedClasses(parts) : [];
  return redactClasses.length === 0 ? draft : { ...draft, redactClasses };
}

/** What is to be masked is the finding that stands next to the verdict, as in "mask cards" and "cards are masked". */
function maskedClasses(parts: readonly Part[]): string[] {
  const meaningful = parts.filter(({ type }) => type !== "filler");
  const at = meaningful.findIndex(({ type }) => type === "verdict");
  const object = at === 0 || meaningful[at - 1]?.type === "comma" ? meaningful[at + 1] : meaningful[0];
  return object?.type === "clause" && object.kind.endsWith("findings") ? (object.values ?? []) : [];
}

function verdictOf(sentence: string, parts: readonly Part[]): Verdict {
  const [first, second, third] = parts.filter((part) => part.type === "verdict");
  if (first === undefined || first.tail !== undefined) {
    throw notUnderstood(
      sentence,
      "does not say what happens: allow, mask, need approval, escalate, block or quarantine",
    );
  }
  if (second === undefined) return first.verdict;
  const completes =
    second.tail === "agrees" && (second.verdict === first.verdict || /^(?:hold|pause)$|held$/i.test(first.text));
  // "Never refund without approval" asks for the approval.
  const lifts = second.tail === "overrides" && first.verdict === "block";
  if (third === undefined && (completes || lifts)) return second.verdict;
  throw notUnderstood(
    (completes || lifts ? (third ?? second) : second).text,
    "is a second verdict; write one rule for each",
  );
}

function zoneOf(parts: readonly Part[]): string {
  const zones = parts.filter((part) => part.type === "zone");
  const [first] = zones;
  if (first === undefined) return "";
  const other = zones.find(({ zone }) => zone !== first.zone);
  const example = "block refunds after 10 pm in Paris";
  if (other !== undefined) throw notUnderstood(other.text, "is a second time zone", example);
  const isTime = (part: Part | undefined): boolean =>
    part?.type === "clause" && (part.kind === "hours" || part.kind === "days");
  // Away from a time, a city is a place, of which a rule knows nothing.
  const meaningful = parts.filter(({ type }) => type !== "filler" && type !== "comma");
  const stray = zones.find((zone) => !isTime(meaningful[meaningful.indexOf(zone) - 1]));
  if (stray !== undefined)
    throw notUnderstood(stray.text, "is a time zone, which must follow a time or a day", example);
  return quote(first.zone);
}
