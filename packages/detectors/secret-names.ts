import { DASH, DOT, SPACE, UNDERSCORE, codeAt, isAlphanumeric, isLetter } from "./characters.ts";

/** What a name says of its value. A `hint`, such as a bare `key`, is also used for ids and hashes. */
export type Telling = "password" | "aws_secret_key" | "azure_key" | "generic" | "hint";

const LONGEST_NAME = 64;

/** Three letters that every telling name holds. A table of them dismisses other names without making a string. */
const TRIGRAMS = new Uint8Array(1 << 15);
for (const trigram of ["pas", "pwd", "sec", "tok", "key", "aut", "cre", "sig", "coo"]) {
  TRIGRAMS[((trigram.charCodeAt(0) & 31) << 10) | ((trigram.charCodeAt(1) & 31) << 5) | (trigram.charCodeAt(2) & 31)] =
    1;
}

const WORD_BREAK = /(?<=[a-z\d])(?=[A-Z])|[-.]/g;
const QUALIFIER = /(?:_?\d+|_(?:value|base|prod|production|live|dev|test|staging|old|new|confirm|confirmation|b64))$/;
const PASSWORD = /(?:passw(?:or)?d|passwort|passphrase|passcode|(?:^|_)(?:pwd|pass))s?$/;
const NOT_SECRET =
  /(?:^|_)(?:page|next|prev|continuation|pagination|cursor|sync|resume|idempotency|public|pub|publishable|site|cache|sort|partition|primary|foreign|object|s3|row|routing|dedupe?|lookup|request|csrf|xsrf|cancellation|boarding|render|gpg|commit|cursor|change|lock|device)_?(?:token|key|pass)s?$/;
const SECRET =
  /(?:secret|credential|(?:api|access|secret|private|auth|app|master|signing|encryption|license|subscription|service|admin|client|consumer)_?key|token|^authorization)s?$/;
const PHRASE = /^(?:api|access|secret|private|auth|refresh|session|bot|license) /;
/** In the environment, a key is a service's. */
const VARIABLE = /^[A-Z][A-Z\d_]*_KEY$/;
const HINT = /(?:^|_)(?:key|auth|creds|sig|cookie)s?$/;

function classify(name: string): Telling | undefined {
  const phrase = name.replace(WORD_BREAK, "_").toLowerCase().replace(QUALIFIER, "");
  const joined = phrase.replace(" ", "_");
  if (NOT_SECRET.test(joined)) return undefined;
  const words = PHRASE.test(phrase) ? joined : phrase.slice(phrase.indexOf(" ") + 1);
  if (PASSWORD.test(words)) return "password";
  if (words.endsWith("secret_access_key") || words.endsWith("aws_secret_key")) return "aws_secret_key";
  if (words === "account_key" || words === "shared_access_key") return "azure_key";
  if (SECRET.test(words) || VARIABLE.test(name)) return "generic";
  return HINT.test(words) ? "hint" : undefined;
}

/** Logs and records repeat one name many times over. */
let lastName = "";
let lastTelling: Telling | undefined;

/** What the name that ends at `end` says of the value after it. */
export function tellingOf(text: string, end: number): Telling | undefined {
  const limit = Math.max(0, end - LONGEST_NAME);
  let start = end;
  let trigram = 0;
  let possible = 0;
  for (; start > limit; start--) {
    const code = text.charCodeAt(start - 1);
    if (!isAlphanumeric(code) && code !== UNDERSCORE && code !== DASH && code !== DOT) break;
    trigram = (trigram >> 5) | ((code & 31) << 10);
    possible |= TRIGRAMS[trigram] ?? 0;
  }
  if (possible === 0) return undefined;
  // In prose a name can be two words: "API key", "page token".
  if (end - start <= 6 && codeAt(text, start - 1) === SPACE) {
    for (start--; start > limit && isLetter(text.charCodeAt(start - 1));) start--;
  }
  const name = text.slice(start, end);
  if (name !== lastName) {
    lastName = name;
    lastTelling = classify(name);
  }
  return lastTelling;
}
