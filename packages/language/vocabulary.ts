import type { Verdict } from "#core/vocabulary";

export type FieldType = "number" | "string" | "boolean" | "list" | "object";

export interface Tool {
  name: string;
  server?: string;
  /** By dotted path. */
  fields: Record<string, FieldType>;
}

/** The names that a sentence may use. It holds no value of any parameter. */
export interface Vocabulary {
  tools: Tool[];
  teams: string[];
  environments: string[];
}

export interface Draft {
  name: string;
  condition: string;
  verdict: Verdict;
  /** For `redact`, when the sentence names what to mask. */
  redactClasses?: string[];
}

const SYNONYMS = new Map(
  Object.entries({
    deletion: "delete",
    removal: "remove",
    creation: "create",
    execution: "execute",
    exec: "execute",
    deployment: "deploy",
    cancellation: "cancel",
    sent: "send",
    written: "write",
    db: "database",
    mail: "email",
    prod: "production",
    dev: "development",
    qty: "quantity",
    people: "recipient",
  }),
);

/** Words that may stand between the words of a name: "deleting from the database". */
const LINKS = new Set(["a", "an", "the", "of", "from", "in", "to", "on"]);

/** One form for "refund", "refunds" and "refunding". It need not be a word. */
function stem(word: string): string {
  const singular = word.replace(/ies$/, "y").replace(/(?<=..[^s])s$/, "");
  const plain = SYNONYMS.get(singular) ?? singular;
  return plain.replace(/(?<=...)(?:ing|ed|e)$/, "").replace(/(.)\1$/, "$1");
}

function wordsOf(name: string): string[] {
  const spaced = name.replaceAll(/(?<=\p{Ll})(?=\p{Lu})/gu, " ").replaceAll(/\be-(?=mail)/gi, "e");
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Finds names by the words that people use for them. */
export class Names {
  readonly #stems: [name: string, stems: string[]][];

  constructor(names: Iterable<string>) {
    this.#stems = Array.from(new Set(names), (name) => [name, wordsOf(name).map(stem)]);
  }

  /** The name that was typed exactly; or else each name that has all the words, and that `accepts` them. */
  find(phrase: string, accepts: (said: string[], stems: string[], name: string) => boolean = () => true): string[] {
    if (this.#stems.some(([name]) => name === phrase)) return [phrase];
    const words = wordsOf(phrase);
    const ends = [words[0], words.at(-1)];
    if (ends.some((word) => word === undefined || (LINKS.has(word) && words.length > 1)) || words.every(isLink))
      return [];
    const said = words.filter((word) => !isLink(word)).map(stem);
    if (new Set(said).size < said.length) return [];
    const found = this.#stems.filter(
      ([name, stems]) => said.every((word) => stems.includes(word)) && accepts(said, stems, name),
    );
    return found.map(([name]) => name);
  }

  /** Only the names whose every word was said. */
  findWhole(phrase: string): string[] {
    return this.find(phrase, (said, stems) => stems.length === said.length);
  }

  /** The dotted paths whose last step was said in full. */
  findPath(phrase: string): string[] {
    return this.find(phrase, (said, _, path) =>
      wordsOf(path.replace(/^.*\./, "")).every((word) => said.includes(stem(word))),
    );
  }
}

function isLink(word: string): boolean {
  return LINKS.has(word);
}
