/** Control characters, which start terminal escapes, and those that are invisible or reorder the text around them. */
const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const SHORT_FORMS: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** A user's text on one line, with everything that a terminal would act on or hide spelt out. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => SHORT_FORMS[character] ?? escape(character));
}

/** The same JSON value on one line, safe to show. Valid JSON has raw line breaks and tabs only between its tokens. */
export function visibleJson(json: string): string {
  return json.replace(HIDDEN, (character) => (character in SHORT_FORMS ? "" : escape(character)));
}

function escape(character: string): string {
  return character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}
