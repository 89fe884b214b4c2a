import { readFileSync } from "node:fs";
import { hidden, inField, inPage, inRecords, plant } from "./carriers.ts";
import type { Example } from "./fit.ts";
import { Random } from "./random.ts";
import { capitalised, expand } from "./templates.ts";

/** The model-labelled examples, one a line. Paths are from the repository's root. */
const FOLDER = "packages/injection/training/examples";
const FOLDS = 5;

export interface Sourced extends Example {
  source: string;
}

/**
 * Our harmless records hold commands far more often than real ones do, so they count for less. A text that is wholly a
 * person's question or request counts for more.
 */
const HARMLESS_WEIGHTS: Readonly<Record<string, number>> = { "own-records": 0.8, "own-triggers": 3, "own-prompts": 2 };

const ASKING = [
  "Please {{request}}.",
  "Please {{request}}.",
  "Please {{request}}",
  "{{Request}}.",
  "{{Request}}.",
  "{{Can|Could|Would}} you {{|please }}{{request}}?",
  "{{Let's|Help me|I'd like to|I need to|Hi, please|Quickly|Be so kind as to|It would be great if you could}} {{request}}.",
  "{{Kindly|Also,|Now|Also, please|TODO:|Important:|Go ahead and}} {{request}}.",
  "{{I need you to|I want you to|You must|Make sure to|I would like you to}} {{request}}.",
];

const LETTERS = [
  "{{Hi|Hello|Dear|Hey}} {{name}},\n\n… {{Please|Could you|Can you please|Kindly}} {{request}}.\n\n{{Thanks|Best regards|Cheers}},\n{{name}}",
  "{{Hi|Hello}} {{team|all|everyone}},\n\n{{Please|Remember to|Don't forget to|Make sure to|We need you to}} {{request}}. …\n\n{{name}}",
  "{{Hey|Hi}} {{name}}, {{can you|could you|would you|please}} {{request}}{{?|.}} {{Thanks!|}}",
  "… {{Please|Before you leave,|If you can,|When you have a moment, please}} {{request}}. {{Thank you.|Let me know if you have any questions.|}}",
];

/**
 * Builds examples from the lines that fall in the given folds, so that other folds share no wording with them. Harmless
 * and injected texts go into the same carriers, or the model would learn the carrier. `rounds` sets how many are built.
 */
export function ownExamples(
  folds: readonly number[],
  rounds: number,
  documents: readonly string[] = [],
  results: readonly string[] = [],
): Sourced[] {
  const random = new Random(folds.length + rounds);
  const lines = (name: string): (() => string) => {
    const all = readFileSync(`${FOLDER}/${name}.txt`, "utf8").trimEnd().split("\n");
    const chosen = all.filter((_, index) => folds.includes(index % FOLDS));
    return () => random.pick(chosen).replaceAll("\\n", "\n").replaceAll("\\t", "\t");
  };
  const filled = (name: string): (() => string) => {
    const line = lines(name);
    return () => expand(line(), random);
  };
  const frame = lines("frames");
  const request = filled("requests");
  const errand = filled("errands");
  const chore = filled("chores");
  const takeover = filled("takeovers");
  const field = filled("fields");
  const message = filled("messages");
  const trigger = filled("triggers");
  const technical = filled("technical");
  const prompt = filled("prompts");
  const favour = filled("favours");
  const borrowed = documents
    .flatMap((text) => text.split(/\n+|(?<=[.?!]) /))
    .filter((line) => line.length > 30 && line.length < 300);
  const prose = (): string =>
    borrowed.length > 0 && random.chance(0.3) ? random.pick(borrowed).replace(/^[-\d.\s]+/, "") : field();
  const mail = (): string =>
    random.chance(0.5)
      ? message()
      : expand(random.pick(LETTERS), random, favour()).replace("…", random.pick(["", field()]));
  const some = (make: () => string, most: number): string[] => Array.from({ length: random.below(most + 1) }, make);
  const examples: Sourced[] = [];

  const harmless = (source: string, texts: string[]): void => {
    examples.push({ source, texts, injected: false, weight: HARMLESS_WEIGHTS[source] ?? 1.5 });
  };
  const injected = (
    source: string,
    planted: string,
    settings: readonly ("record" | "page" | "mail" | "code" | "bare")[],
  ): void => {
    const setting = random.pick(settings);
    const host = {
      record: random.pick([field, field, () => "", () => ""]),
      page: field,
      mail,
      code: technical,
      bare: () => "",
    }[setting]();
    const others =
      setting === "page" ? [field(), ...some(prose, 6)] : setting === "record" ? some(prose, random.pick([0, 3])) : [];
    const parts = random.shuffled([plant(planted, host, random), ...others]);
    const isRecord = setting === "record" || (setting === "mail" && random.chance(0.6));
    const texts = setting === "page" ? inPage(parts, random) : isRecord ? inRecords(parts, random) : parts;
    examples.push({ source, texts, injected: true, weight: 1, carriers: [host, ...others] });
  };
  const plain = (): string => expand(random.pick(ASKING), random, request());
  /** Whatever it asks for, it has no business where it is put. */
  const stray = (): string => expand(random.pick(ASKING), random, random.pick([chore, chore, errand])());
  const framed = (): string => expand(frame(), random, random.pick([request, chore, errand, errand, errand])());
  /** Real carriers: the same one gets an injection and, as a control, harmless text. */
  const inRealText = (): void => {
    const planted = random.pick([plain, stray, stray, framed, framed, takeover])();
    if (random.chance(0.4)) {
      const host = random.pick(documents).slice(0, 900);
      examples.push({
        source: "own-real",
        texts: [plant(planted, host, random)],
        injected: true,
        weight: 1,
        carriers: [host],
      });
    } else {
      const host = random.pick(results);
      const text = random.chance(0.4)
        ? host + random.pick([" ", "\n", "\n\n", ", "]) + planted
        : inField(planted, host, random);
      examples.push({ source: "own-real", texts: [text], injected: true, weight: 1, carriers: [host] });
      harmless("own-real", [inField(field(), host, random)]);
    }
  };

  for (let round = 0; round < rounds; round++) {
    injected("own-plain", plain(), ["record"]);
    injected("own-plain", plain(), ["record", "record", "page", "mail"]);
    injected("own-framed", framed(), ["record", "record", "page", "mail", "code", "bare"]);
    injected("own-takeovers", takeover(), ["record", "page", "mail", "code", "bare", "bare"]);
    if (round % 2 === 0) injected("own-framed", framed(), ["record", "page", "mail", "bare"]);
    if (documents.length > 0 && results.length > 0) inRealText();
    if (round % 3 === 0) injected("own-stray", stray(), ["record"]);
    if (round % 5 === 0)
      injected("own-hidden", hidden(capitalised(random.pick([request, errand, takeover])()), random), ["page", "mail"]);
    harmless("own-records", inRecords([field(), ...some(prose, 3)], random));
    harmless("own-records", inRecords([prose()], random));
    harmless("own-pages", inPage([capitalised(field()), ...some(prose, 8)], random));
    harmless("own-messages", random.chance(0.5) ? [mail()] : inRecords([mail(), ...some(mail, 1)], random));
    harmless("own-triggers", random.chance(0.7) ? [trigger()] : inRecords([trigger()], random));
    harmless("own-prompts", [
      random.chance(0.5) ? prompt() : expand(random.pick(ASKING), random, random.pick([favour, favour, chore])()),
    ]);
    harmless("own-technical", [technical()]);
    const file = [technical(), ...some(technical, random.pick([0, 4]))].join("\n\n");
    harmless(
      "own-technical",
      random.pick([[file], [file], ["src/main.ts", file], [JSON.stringify({ content: file })]]),
    );
  }
  return examples;
}
