import { suggest } from "#core/suggest";
import { VERDICTS, type Verdict } from "#core/vocabulary";
import { type Entries, type Item, type Text, type YamlTree, quote } from "./yaml-tree.ts";

const DECISIONS = [...VERDICTS, "deny"] as const;

export function hintFor(word: string, valid: readonly string[]): string {
  const near =
    suggest(word, valid) ??
    valid.filter((one) => word.length > 2 && one.includes(word)).map((one) => `did you mean "${one}"?`)[0];
  return near ?? `use one of ${valid.slice(0, 12).join(", ")}`;
}

/** One map of a YAML file, read key by key. Each method reports what is wrong and then gives `undefined`. */
export class Fields<Key extends string> {
  readonly tree: YamlTree;
  readonly at: number;
  readonly #what: string;
  readonly #entries: Entries;
  /** Keys that are missing only because they are misspelt, which has been said already. */
  readonly #hints = new Set<string>();

  constructor(tree: YamlTree, item: Item, what: string, keys: readonly Key[]) {
    this.tree = tree;
    this.at = item.at;
    this.#what = what;
    this.#entries = item.kind === "map" ? item.entries : new Map<string, never>();
    if (item.kind !== "map") {
      tree.report(item.at, `${what} must be a map`, `its keys are ${keys.join(", ")}`);
      for (const key of keys) this.#hints.add(hintFor(key, keys));
    }
    for (const [key, { at }] of this.#entries) {
      if ((keys as readonly string[]).includes(key)) continue;
      const hint = /^\S+:\S/.test(key) ? "put a space after the colon" : hintFor(key, keys);
      this.#hints.add(hint);
      tree.report(at, `${what} has no key ${quote(key)}`, hint);
    }
  }

  get(key: Key): Item | undefined {
    return this.#entries.get(key)?.value;
  }

  /** Where the key itself stands, or the map if it has none. */
  where(key: Key): number {
    return this.#entries.get(key)?.at ?? this.at;
  }

  require(key: Key, hint: string): void {
    if (this.#entries.has(key) || this.#hints.has(hintFor(key, [key]))) return;
    this.tree.report(this.at, `${this.#what} needs ${quote(key)}`, hint);
  }

  text(key: Key): Text | undefined {
    const item = this.get(key);
    return item === undefined ? undefined : textOf(this.tree, item, key, this.where(key));
  }

  /** Text for people to read, which may be left empty. */
  prose(key: Key): string | undefined {
    return isNothing(this.get(key)) ? undefined : this.text(key)?.text.trim();
  }

  /** One value stands for a list of one. */
  items(key: Key, mayBeEmpty: boolean = false): Item[] | undefined {
    const item = this.get(key);
    if (item === undefined) return undefined;
    if (isNothing(item) || (item.kind === "list" && item.items.length === 0 && !mayBeEmpty)) {
      const hint = mayBeEmpty ? "write [] for none" : "list at least one, or remove the key";
      return this.tree.report(this.where(key), `${key} is empty`, hint);
    }
    // An alias of a list, among other entries, adds its entries.
    return item.kind === "list"
      ? item.items.flatMap((one) => (one.kind === "list" && one.items.length > 0 ? one.items : [one]))
      : [item];
  }

  texts(key: Key, mayBeEmpty: boolean = false): Text[] | undefined {
    return this.items(key, mayBeEmpty)?.flatMap((item) => textOf(this.tree, item, `an entry of ${key}`, item.at) ?? []);
  }

  word<Word extends string>(key: Key, valid: readonly Word[]): Word | undefined {
    const text = this.text(key);
    return text === undefined ? undefined : wordOf(this.tree, text, key, valid);
  }

  words<Word extends string>(key: Key, valid: readonly Word[]): Word[] | undefined {
    return this.texts(key)?.flatMap((text) => wordOf(this.tree, text, key, valid) ?? []);
  }

  verdict(key: Key): Verdict | undefined {
    const decision = this.word(key, DECISIONS);
    return decision === "deny" ? "block" : decision;
  }

  flag(key: Key): boolean | undefined {
    const word = this.word(key, ["true", "false", "yes", "no"]);
    return word === undefined ? undefined : word === "true" || word === "yes";
  }

  map<Inner extends string>(key: Key, keys: readonly Inner[]): Fields<Inner> | undefined {
    const item = this.get(key);
    return item === undefined ? undefined : new Fields(this.tree, item, key, keys);
  }
}

export function isNothing(item: Item | undefined): boolean {
  return item?.kind === "text" && item.value === null;
}

function textOf(tree: YamlTree, item: Item, what: string, at: number): Text | undefined {
  if (item.kind !== "text") {
    return tree.report(
      item.at,
      `${what} must be text, not a ${item.kind}`,
      'if it holds ": " or brackets, put it in quotes',
    );
  }
  return item.text.trim() === "" ? tree.report(at, `${what} is empty`, "give it a value, or remove it") : item;
}

function wordOf<Word extends string>(
  tree: YamlTree,
  { text, at }: Text,
  key: string,
  valid: readonly Word[],
): Word | undefined {
  const word = text.trim().toLowerCase().replace(/[- ]/g, "_");
  return valid.find((one) => one === word) ?? tree.report(at, `${key} cannot be ${quote(text)}`, hintFor(word, valid));
}
