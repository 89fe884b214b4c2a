import { NOWHERE, type Place } from "./cues.ts";
import { type Finding, relocate } from "./finding.ts";
import { type Visit, findInJson, startsAsJson } from "./json.ts";
import { type Decodings, SHORTEST_VALUE, findInText } from "./text.ts";

/** JSON in strings deeper than this is read as text. Each level costs a pass. */
const DEEPEST_NESTING = 4;
/** A shorter key is a name, and cannot hold a sentence. */
const SHORTEST_SCORED_KEY = 24;

/** Reads one input through its layers of JSON and base64, and gathers what a model would read as it goes. */
export class Reader implements Decodings {
  /** For the injection score: each string whole, since its structure is evidence, and what was decoded from it. */
  readonly texts: string[] = [];
  inBase64: boolean = false;
  #nesting = 0;

  /** Adds the findings in JSON text, with their paths. What turns out not to be JSON is read as text. */
  readJson(json: string, out: Finding[]): void {
    const visit: Visit = (text, place, role) => {
      if (role === "string" || (role === "key" && text.length >= SHORTEST_SCORED_KEY)) this.readText(text, place, out);
      else findInText(text, place, this, out);
    };
    if (findInJson(json, NOWHERE, visit, out)) return;
    out.length = 0;
    this.texts.splice(0, Infinity, json);
    findInText(json, NOWHERE, this, out);
  }

  /** Adds the findings in a text, which may itself be JSON, with spans within it. */
  readText(text: string, place: Place, out: Finding[]): void {
    this.texts.push(text);
    this.#read(text, place, out);
  }

  base64(decoded: string, place: Place): Finding[] {
    const findings: Finding[] = [];
    this.inBase64 = true;
    this.readText(decoded, place, findings);
    this.inBase64 = false;
    return findings;
  }

  #read(text: string, place: Place, out: Finding[]): void {
    if (text.length < SHORTEST_VALUE) return;
    if (this.#nesting < DEEPEST_NESTING && startsAsJson(text) && this.#readNested(text, place, out)) return;
    findInText(text, place, this, out);
  }

  #readNested(json: string, outer: Place, out: Finding[]): boolean {
    const findings: Finding[] = [];
    const texts = this.texts.length;
    this.#nesting++;
    const isJson = findInJson(json, outer, (text, place) => this.#read(text, place, findings), findings);
    this.#nesting--;
    if (!isJson) {
      this.texts.length = texts;
      return false;
    }
    for (const found of findings) {
      relocate(found, found.from, found.to);
      found.path = "";
      out.push(found);
    }
    return true;
  }
}

/** The findings in a text, without an injection score. Importing it from here does not load the model. */
export function findingsIn(text: string): Finding[] {
  const findings: Finding[] = [];
  if (text.length >= SHORTEST_VALUE) new Reader().readText(text, NOWHERE, findings);
  return findings;
}
