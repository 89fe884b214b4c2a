import { InterlockError } from "#core/errors";
import { closes, COLON, COMMA, endOfString, opens, QUOTE } from "./tokens.ts";

export interface Lifted {
  /** The object's text with `null` in the place of each lifted value. */
  rest: string;
  /** The values' texts, byte for byte. They are not yet known to be valid JSON. */
  texts: Map<string, string>;
}

/** Takes the named members out of an object's text unparsed, so that their numbers and escapes stay as they were sent. */
export function liftMembers(text: string, names: readonly string[]): Lifted {
  const texts = new Map<string, string>();
  let rest = "";
  let copied = 0;
  let depth = 0;
  let keyStart = 0;
  let keyEnd = 0;
  let lifting: string | undefined;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      keyStart = at;
      keyEnd = at = endOfString(text, at);
    } else if (opens(code)) {
      depth++;
    } else if (depth === 1 && code === COLON && lifting === undefined) {
      const key = readKey(text.slice(keyStart + 1, keyEnd));
      if (!names.includes(key)) continue;
      lifting = key;
      rest += `${text.slice(copied, at + 1)}null`;
      copied = at + 1;
    } else if (closes(code) ? --depth === 0 : code === COMMA && depth === 1) {
      if (lifting === undefined) continue;
      texts.set(lifting, text.slice(copied, at).trim());
      lifting = undefined;
      copied = at;
    }
  }
  return { rest: lifting === undefined ? rest + text.slice(copied) : rest, texts };
}

function readKey(raw: string): string {
  if (!raw.includes("\\")) return raw;
  try {
    return JSON.parse(`"${raw}"`) as string;
  } catch {
    throw new InterlockError("invalid", "a key of the JSON object has a broken escape");
  }
}
