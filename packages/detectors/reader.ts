import { NOWHERE, type Place } from "./cues.ts";
import { type Finding, relocate } from "./finding.ts";
import { type Visit, findInJson, startsAsJson } from "./json.ts";
import { type Decodings, SHORTEST_VALUE, findInText } from "./text.ts";

/** JSON in strings deeper than this is read as text. Each level costs a pass. */
const DEEPEST_NESTING = 4;
/** A shorter key is a name, and cannot hold a sentence. */
const SHORTEST_SCORED_KEY = 24;

/** Reads one input through its layers of JSON and base64, and gathers the decoded strings as it goes. */
export class Reader implements Decodings {
  /** What a model would read, for the injection score. */
  readonly texts: string[] = [];
  base64: Decodings["base64"] = (decoded, place) => {
    const { base64 } = this;
    const findings: Finding[] = [];
    this.base64 = undefined;
    this.readText(decoded, place, findings);
    this.base64 = base64;
    return findings;
  };
  #nesting = 0;

  unescaped(decoded: string): void {
    this.texts.push(decoded);
  }

  /** Adds the findings in JSON text, with their paths. What turns out not to be JSON is read as text. */
  readJson(json: string, out: Finding[]): void {
    if (!this.#tryJson(json, NOWHERE, out)) this.#readPlain(json, NOWHERE, out);
  }

  /** Adds the findings in a text, which may itself be JSON, with spans within it. */
  readText(text: string, place: Place, out: Finding[]): void {
    const first = out.length;
    if (this.#nesting < DEEPEST_NESTING && startsAsJson(text) && this.#tryJson(text, place, out)) {
      for (const found of out.slice(first)) {
        relocate(found, found.from, found.to);
        found.path = "";
      }
    } else this.#readPlain(text, place, out);
  }

  #readPlain(text: string, place: Place, out: Finding[]): void {
    this.texts.push(text);
    if (text.length >= SHORTEST_VALUE) findInText(text, place, this, out);
  }

  #tryJson(json: string, place: Place, out: Finding[]): boolean {
    const findings = out.length;
    const texts = this.texts.length;
    this.#nesting++;
    const isJson = findInJson(json, place, this.#visit, out);
    this.#nesting--;
    if (!isJson) {
      out.length = findings;
      this.texts.length = texts;
    }
    return isJson;
  }

  readonly #visit: Visit = (text, place, role, out) => {
    if (role === "string" || (role === "key" && text.length >= SHORTEST_SCORED_KEY)) this.readText(text, place, out);
    else findInText(text, place, this, out);
  };
}

/** The findings in a text, without an injection score. Importing it from here does not load the model. */
export function findingsIn(text: string): Finding[] {
  const findings: Finding[] = [];
  if (text.length >= SHORTEST_VALUE) new Reader().readText(text, NOWHERE, findings);
  return findings;
}
