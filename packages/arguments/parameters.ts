import { LRUCache } from "lru-cache";
import { Unjudged } from "#core/variables";
import { type Json, type JsonObject, isObject, member, typeName } from "#json/value";
import { isUrl } from "./location.ts";
import type { ShellSource } from "./shell.ts";
import { wordsOf } from "./tool-role.ts";

/** What a parameter's name says that it holds. `place` may be a path or a URL; `content` is data, and is not searched. */
type Meaning = "command" | "path" | "url" | "place" | "recipient" | "email" | "content" | "patch" | "other";

const MEANINGS: readonly [Meaning, RegExp][] = [
  ["command", /^(commands?|cmd|script|argv|shell_command|command_line)$/],
  ["recipient", /^(to|cc|bcc|recipients?|attendees)(_(e?mails?|address(es)?|recipients?|list))?$|^(e?mail|send)_to$/],
  ["email", /^e?mails?(_address(es)?)?$/],
  ["path", /(^|_)(paths?|files?|file_?names?|filepaths?|dirs?|directory|directories|folder|attachments?)$/],
  ["url", /(^|_)(urls?|uris?|href|endpoint|webhook|host|hostname)$/],
  ["place", /^(source|src|from|destination|dest|dst|target|output|location)$/],
  ["patch", /^(patch|diff|input)$/],
  [
    "content",
    /(^|_)(contents?|body|text|data|json|payload|messages?|prompt|string|str|description|headers|query|pattern|todos|html|code|value|subject|title|note|comment)$/,
  ],
];

/** Longer keys are data, not names. */
const LONGEST_KEY = 64;
const meanings = new LRUCache<string, Meaning>({ max: 4096 });

/** An action's parameters, sorted by what they name. */
export interface Parameters {
  sources: (ShellSource | Unjudged)[];
  paths: string[];
  urls: string[];
  places: string[];
  recipients: string[];
  emails: string[];
  patches: string[];
}

export function sortParameters(params: JsonObject, runsOtherCode: boolean): Parameters {
  const found: Parameters = { sources: [], paths: [], urls: [], places: [], recipients: [], emails: [], patches: [] };
  const lists = {
    path: found.paths,
    url: found.urls,
    place: found.places,
    recipient: found.recipients,
    email: found.emails,
    patch: found.patches,
  };

  const visit = (value: Json, meaning: Meaning, inContent: boolean): void => {
    if (typeof value === "string") {
      if (meaning === "content" || meaning === "command") return;
      if (inContent && meaning !== "recipient") return;
      if (meaning === "recipient" && !inContent && /^[./~]/.test(value)) found.places.push(value);
      else if (meaning !== "other") lists[meaning].push(value);
      else if (isUrl(value) && !/\s/.test(value)) found.places.push(value);
    } else if (Array.isArray(value)) {
      for (const item of value) visit(item, meaning, inContent);
    } else if (isObject(value)) {
      for (const key of Object.keys(value)) {
        const child = value[key] ?? null;
        // Mail services nest an address under its role: `to: [{ emailAddress: { address } }]`.
        const own = meaning === "recipient" ? meaning : meaningOf(key);
        if (own !== "command") visit(child, own, inContent || own === "content");
        else if (!inContent && isShell(key, value, runsOtherCode)) addSources(found.sources, key, child, value);
      }
    }
  };
  visit(params, "other", false);
  return found;
}

function meaningOf(key: string): Meaning {
  if (key.length > LONGEST_KEY) return "other";
  let meaning = meanings.get(key);
  if (meaning === undefined) {
    const name = wordsOf(key).join("_");
    meaning = MEANINGS.find(([, pattern]) => pattern.test(name))?.[0] ?? "other";
    meanings.set(key, meaning);
  }
  return meaning;
}

function isShell(key: string, holder: JsonObject, runsOtherCode: boolean): boolean {
  const value = holder[key];
  if (key !== "script") {
    // Text editor tools name their operation `command`.
    return !(
      typeof value === "string" &&
      /^(view|create|str_replace|insert|undo_edit)$/.test(value) &&
      "path" in holder
    );
  }
  const language = member(holder, "language");
  return typeof language === "string" ? /sh(ell)?$/i.test(language) : !runsOtherCode;
}

function addSources(sources: Parameters["sources"], key: string, value: Json, holder: JsonObject): void {
  if (value === null) return;
  const extra = member(holder, "args") ?? member(holder, "arguments") ?? [];
  const args = typeof extra === "string" ? extra : wordsIn(extra);
  const words = typeof value === "string" ? value : wordsIn(value);
  if (words === undefined || args === undefined) {
    sources.push(
      new Unjudged(`a command is ${typeName(words === undefined ? value : extra)}, not text or a list of words`),
    );
  } else if (typeof words === "string") {
    const rest = typeof args === "string" ? args : args.map((arg) => `'${arg.replaceAll("'", "'\\''")}'`).join(" ");
    sources.push(rest === "" ? words : `${words} ${rest}`);
  } else if (key === "commands" || key === "script" || /\s/.test(words[0] ?? "")) {
    // A list of lines. One of single words reads equally well as one command, so it is taken both ways.
    for (const line of words) sources.push(line);
    if (words.length > 1 && !/\s/.test(words[0] ?? "") && key === "script") sources.push(words);
  } else {
    sources.push(words.concat(args));
  }
}

function wordsIn(value: Json): string[] | undefined {
  if (!Array.isArray(value)) return undefined;
  const words = value.flatMap((item) => (typeof item === "object" ? [] : [String(item)]));
  return words.length === value.length ? words : undefined;
}
