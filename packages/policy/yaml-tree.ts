import { LineCounter, type ParsedNode, type YAMLMap, isAlias, isMap, isScalar, isSeq, parseDocument } from "yaml";
import { type Problem, refusal, tooLarge } from "#core/errors";
import { LIMITS } from "#core/limits";
import type { Json } from "#json/value";

/** A YAML value with its aliases and merge keys resolved. `at` is its offset in the file. */
export type Item = Text | { kind: "list"; at: number; items: Item[] } | { kind: "map"; at: number; entries: Entries };

export interface Text {
  kind: "text";
  at: number;
  end: number;
  /** As the author wrote it, so that `no` and `007` stay what they are. */
  text: string;
  /** As YAML types it; null where nothing is written. */
  value: Json;
  style: "plain" | "quoted" | "block";
}

export type Entries = Map<string, { at: number; value: Item }>;

/** Room for the deepest parameters inside a test, and far from the end of the stack. */
const DEEPEST = LIMITS.paramsDepth + 10;
const QUOTE_IT = "put the whole value in single quotes";

/** A YAML file, and the mistakes found in it so far. */
export class YamlTree {
  readonly source: string;
  readonly root: Item;
  readonly #lines = new LineCounter();
  readonly #problems = new Map<string, Problem>();
  readonly #anchors = new Map<string, { item: Item; size: number }>();
  /** Lines with a mistake in their YAML, where whatever else looks wrong follows from it. */
  readonly #broken = new Set<number | undefined>();
  /** With aliases expanded. */
  #size: number;

  /** Throws if the text is not YAML. Mistakes that leave the rest readable wait for `finish`. */
  constructor(text: string) {
    this.#size = Buffer.byteLength(text);
    if (this.#size > LIMITS.policyBytes) throw tooLarge("the file", this.#size, LIMITS.policyBytes);
    this.source = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
    const options = { lineCounter: this.#lines, uniqueKeys: false, intAsBigInt: true, prettyErrors: false };
    const document = parseDocument(this.source, options);
    const damaged = this.source.search(/[\0\uFFFD]/);
    if (damaged >= 0) throw refusal([this.locate(damaged, "the file is not UTF-8 text", "save it as UTF-8")]);

    const tags = document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED");
    for (const { code, message, pos } of [...tags, ...document.errors]) {
      const { line } = this.#lines.linePos(pos[0]);
      if (code === "MULTIPLE_DOCS" && /^---\s*$/.test(this.source.slice(pos[0]))) continue;
      // One slip throws the parser off for the rest of its line.
      this.report(pos[0], ...explain(code, message));
      this.#broken.add(line);
    }
    if (document.errors.some(({ code }) => !READABLE.has(code))) {
      const slips = SLIPS.flatMap(([pattern, message, hint]) => {
        const at = this.source.search(pattern);
        return at < 0 ? [] : [this.locate(at, message, hint)];
      });
      if (slips.length > 0) throw refusal(inOrder(slips));
      this.finish();
    }
    if (document.contents === null)
      throw refusal([this.locate(0, "the file is empty", "see docs/policies.md for an example")]);
    this.root = this.#convert(document.contents, 0, 0);
  }

  locate(at: number, message: string, hint?: string): Problem {
    const { line, col } = this.#lines.linePos(at);
    return { message, line: Math.max(line, 1), column: Math.max(col, 1), ...(hint === undefined ? {} : { hint }) };
  }

  /** A mistake inside an anchor is reported once, however often the anchor is used. */
  report(at: number, message: string, hint?: string): undefined {
    const problem = this.locate(at, message, hint);
    if (!this.#broken.has(problem.line)) this.#problems.set(`${at} ${message}`, problem);
    return undefined;
  }

  /** Throws every mistake at once, in the order of the file. */
  finish(): void {
    if (this.#problems.size > 0) throw refusal(inOrder([...this.#problems.values()]));
  }

  #convert(node: ParsedNode | null, near: number, depth: number): Item {
    const [at, end] = node?.range ?? [near, near];
    const nothing: Text = { kind: "text", at, end, text: "", value: null, style: "plain" };
    if (depth > DEEPEST) throw refusal([this.locate(at, `values are nested more than ${DEEPEST} levels deep`)]);
    if (isAlias(node)) return this.#resolve(node.source, at) ?? nothing;
    // A lone `!` is a tag too, and would silently drop the negation from a condition.
    if (node?.tag === "!") this.report(at, ...explain("TAG_RESOLVE_FAILED", ""));
    const before = this.#size;
    let item: Item = nothing;
    if (isMap(node)) item = { kind: "map", at, entries: this.#entries(node, depth) };
    else if (isSeq(node))
      item = { kind: "list", at, items: node.items.map((one) => this.#convert(one, at, depth + 1)) };
    else if (isScalar(node)) {
      const style = node.type === "PLAIN" ? "plain" : node.type?.startsWith("QUOTE") === true ? "quoted" : "block";
      item = { kind: "text", at, end, text: node.source, value: plainValue(node.value, node.source), style };
    }
    if (node?.anchor !== undefined) this.#anchors.set(node.anchor, { item, size: end - at + this.#size - before });
    return item;
  }

  #resolve(name: string, at: number): Item | undefined {
    const anchor = this.#anchors.get(name);
    if (anchor === undefined) {
      this.report(at, "YAML reads a value that starts with * as an alias, and there is no such anchor", QUOTE_IT);
      this.#broken.add(this.#lines.linePos(at).line);
      return undefined;
    }
    this.#size += anchor.size;
    if (this.#size > LIMITS.policyBytes)
      throw tooLarge("the file with its aliases expanded", this.#size, LIMITS.policyBytes);
    return anchor.item;
  }

  #entries(node: YAMLMap.Parsed, depth: number): Entries {
    const entries: Entries = new Map();
    const merged: Item[] = [];
    for (const pair of node.items) {
      const key = this.#convert(pair.key, node.range[0], depth + 1);
      const value = this.#convert(pair.value, key.at, depth + 1);
      const first = key.kind === "text" ? entries.get(key.text) : undefined;
      if (key.kind !== "text") this.report(key.at, "a key must be a word", "if this is text, put it in quotes");
      else if (key.text === "<<" && key.style === "plain")
        merged.push(...(value.kind === "list" ? value.items : [value]));
      else if (first === undefined) entries.set(key.text, { at: key.at, value });
      else
        this.report(
          key.at,
          `${quote(key.text)} is given twice`,
          `join it with the one on line ${this.#lines.linePos(first.at).line}`,
        );
    }
    for (const source of merged) {
      if (source.kind !== "map") this.report(source.at, "<< takes a map, or a list of maps");
      else for (const [key, entry] of source.entries) if (!entries.has(key)) entries.set(key, entry);
    }
    return entries;
  }
}

/** Slips that the parser only trips over some lines later, where its messages would mislead. */
const SLIPS: readonly [RegExp, message: string, hint: string][] = [
  [/^ *\t[ \t]*[^\s#]/m, "YAML does not allow tabs for indentation", "indent with spaces"],
  [/^[ -]*(\w+:)?\u00A0/m, "this line has a no-break space where YAML needs an ordinary one", "type the spaces again"],
  [/^```/m, "this is a Markdown code fence", "remove the lines with ```"],
];

/** After these the parser still has the shape of the file, so the other mistakes in it can be reported too. */
const READABLE: ReadonlySet<string> = new Set(["MULTIPLE_DOCS", "BAD_ALIAS", "BAD_DQ_ESCAPE", "TAG_RESOLVE_FAILED"]);

function explain(code: string, message: string): [message: string, hint: string] {
  if (code === "MULTIPLE_DOCS") return ["a second document starts here", "put each in a file of its own"];
  if (code === "TAG_RESOLVE_FAILED") return ["YAML reads a value that starts with ! as a tag", QUOTE_IT];
  if (code === "BAD_ALIAS") return ["YAML reads a value that starts with * as an alias", 'put it in quotes: "*"'];
  if (code === "BAD_DQ_ESCAPE") return ["a backslash in double quotes starts an escape", "use single quotes"];
  if (code === "BLOCK_AS_IMPLICIT_KEY" || code === "UNEXPECTED_TOKEN" || code === "BAD_SCALAR_START") {
    return [
      "this is not valid YAML",
      `check the indentation; if the value holds ": " or starts with a sign or quote, ${QUOTE_IT}`,
    ];
  }
  return [`this is not valid YAML: ${message.slice(0, 200)}`, "check the indentation, brackets and quotes up to here"];
}

function plainValue(value: unknown, text: string): Json {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  return value === null || typeof value === "boolean" || Number.isFinite(value) ? (value as Json) : text;
}

export function inOrder(problems: Problem[]): Problem[] {
  return problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0));
}

/** An author's word as a message shows it: short, and with nothing in it that a terminal would act on. */
export function quote(word: string): string {
  const shown = JSON.stringify(word.length > 60 ? `${word.slice(0, 60)}…` : word);
  return shown.replace(/[\p{C}\u00A0]/gu, (hidden) => `\\u${hidden.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
