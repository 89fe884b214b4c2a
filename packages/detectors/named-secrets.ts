import { APOSTROPHE, BACKSLASH, EQUALS, QUOTE, SPACE, codeAt, endOfMatch, isUpper, matchAt } from "./characters.ts";
import { type Finding, finding } from "./finding.ts";
import { isPlaceholder, looksRandom } from "./randomness.ts";
import type { ContextualKind } from "./secret-formats.ts";
import { type Telling, tellingOf } from "./secret-names.ts";

const SHORTEST_PASSWORD = 6;
const SHORTEST_KEY = 12;
const SHORTEST_HINTED_KEY = 20;

function add(kind: ContextualKind, start: number, value: string, out: Finding[]): void {
  out.push(finding(`secret.${kind}`, start, start + value.length, value));
}

/** Words that schemas, forms and manuals put where a password would go, and paths, as in `PWD=/srv`. */
const NO_PASSWORD =
  /^(?:(?:my|the|new|old|user|your)?[_-]?pass(?:word|wd)?:?|pwd|string|required|optional|hidden|masked|undefined|boolean|example|success|passed|failed|skipped|(?:en|dis)abled|~?\/[\w./-]*|[a-z]:\\.*|https?:\/\/.*)$/i;
/** What else stands there: a state, a time, a hash's name, a type, a YAML tag, a rule, a form's translated label. */
const ABOUT_PASSWORD =
  /^(?:(?:un)?changed|updated|expired|invalid|missing|\d{4}-\d\d-\d\dT[\d:.+-]+Z?|sha-?\d{3}|argon2(?:id?)?|pbkdf2|str(?:ing)?\|\w+|!(?:vault|secret|getatt)|\d+-?(?:char(?:acter)?|hour|minute|day)s?|contraseña|passwort|kennwort|wachtwoord|lösenord|пароль)$/i;
/** A call, an index, a member or a name that speaks of a password: code that fetches one. */
const CODE = /[([]|->|^[&*!@:]?[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+!?$|^[&*@:]?[a-z_]*(?:pass|pwd|secret)[a-z_]*$/i;
const PLAIN_WORDS = /^[\p{L}_-]+[.:!?]?$/u;
const KEY_CHARACTERS = /^[\w+/=.~!@#$%^&*|:()-]+$/;
/** A URL, a path, a file, a blockchain address or a public key. */
const NO_KEY = /^(?:\w+:\/\/|\.{0,2}\/[\w.-]*[a-z]{3}\/|0x[\da-f]{40}$|pk_(?:live|test)_)|\.[a-z]{2,4}$/i;
const IDENTIFIER = /^[\da-f-]+$|^[a-z]+[_:/-]|[:/].*[:/].*[._-]/;
const WORD = /^(?:(?:[A-Z]?[a-z]{1,14}|[A-Z]{1,14})\d{0,2}|\d{0,8})$/;
const MESSAGE = /^\p{Lu}|[Pp]ass|[.:]$/u;
const CAMEL_CASE = /[a-z]{2}\d{0,3}[A-Z][a-z]{3}/;
const UNBROKEN_MIX = /^(?=[A-Za-z]*\d)(?=\d*[A-Za-z])(?![A-Za-z]+\d{1,2}[A-Za-z]*$)[A-Za-z\d]{16,}$/;

function isPassword(value: string): boolean {
  if (value.length < SHORTEST_PASSWORD || NO_PASSWORD.test(value) || isPlaceholder(value)) return false;
  if (ABOUT_PASSWORD.test(value)) return false;
  // With spaces it is more often a form's label or message than a passphrase.
  return !value.includes(" ") || (value.length < 100 && !MESSAGE.test(value));
}

function hasSeparatedWords(value: string): boolean {
  return value.length < 100 && value.split(/[_./:-]+/, 32).every((part) => WORD.test(part));
}

function isKey(value: string, telling: Telling): boolean {
  if (value.length < (telling === "hint" ? SHORTEST_HINTED_KEY : SHORTEST_KEY)) return false;
  const head = value.slice(0, 256);
  if (!KEY_CHARACTERS.test(head) || NO_KEY.test(head) || isPlaceholder(head) || hasSeparatedWords(value)) return false;
  if (telling === "hint") return !IDENTIFIER.test(head) && looksRandom(head);
  return looksRandom(head) || (UNBROKEN_MIX.test(head) && !CAMEL_CASE.test(head));
}

function addIfSecret(telling: Telling, start: number, value: string, out: Finding[]): void {
  if (telling === "password" ? isPassword(value) : isKey(value, telling)) {
    add(telling === "hint" ? "generic" : telling, start, value, out);
  }
}

/** Adds all of a JSON value, if its key says that it is a secret. */
export function secretUnderKey(value: string, key: string, out: Finding[]): void {
  const telling = tellingOf(key, key.length);
  if (telling !== undefined) addIfSecret(telling, 0, value, out);
}

const OPERATOR = /(?:=>|:=|:\*\* |: (?:str|string|String) =|[:=>])[ \t]{0,16}/y;
/** In a shell or an env file, only white space ends a value. */
const VARIABLE_VALUE = /(?<=(?:^|\s)[A-Z\d_]{1,64}=)[^\s"'`\\]*[^\s"'`\\;,]/y;
const QUOTED = /(\\{0,3}["'`])([^\n]{0,512}?)\1/y;
const BARE = /[^\s"'`<>,;&\\]+/y;
/** What is alone on the line after its name. A nested key or the next setting is not. */
const NEXT_LINE =
  /(?<=: {0,16})(?:[|>][+-]?)?\r?\n[ \t]{0,64}(?=[^\s:="'`<>,;]{6,512}={0,2} {0,8}(?:[\r\n]|$))|(?<=[:=] {0,16})\r?\n[ \t]{1,64}(?=(["'`])[^\s"'`]{6,512}\1(?! ?:))/y;
/** What a language puts before a string: a YAML tag, `b"`, two of three quotes, CDATA. */
const STRING_OPENING = /!!str |[bru@](?=["'])|""(?="[^\s"])|''(?='[^\s'])|<!\[CDATA\[/y;
/** The name that a `value` goes by, in Kubernetes' `env` and in XML settings. */
const NAME_OF_VALUE = /(?<=\b(?:name|key)(?:: |=)["']?([\w.-]{3,64})["']?\s{1,64}value)/iy;
/** A bare "pass" is also a test's outcome, before the test's name, a count or a time. */
const OUTCOME = /(?<=(?<![\w.-])(?:pass|Pass|PASS)[:=] ?)(?:tests?[_/]|Test[A-Z_]|\w+\/\w|[\d.]+(?:%|m?s\b)|\d+\.\d)/y;
const CLOSERS = /[)}\].]{1,4}:?$/;

/**
 * Adds the value after the `=`, `:` or `>` at `operator`, if the name before it tells of a secret.
 * Returns the end of the value that it read, or -1.
 */
export function assignedSecretAt(text: string, operator: number, out: Finding[]): number {
  let nameEnd = operator;
  while (operator - nameEnd < 16 && isPadding(text, nameEnd - 1)) nameEnd--;
  const telling = tellingOf(text, nameEnd) ?? tellingOfValue(text, nameEnd);
  if (telling === undefined) return -1;
  let start = endOfMatch(OPERATOR, text, operator);
  if (endOfMatch(OUTCOME, text, start) >= 0) return -1;
  start = Math.max(start, endOfMatch(NEXT_LINE, text, start), endOfMatch(STRING_OPENING, text, start));
  const quoted = matchAt(QUOTED, text, start);
  if (quoted !== null) {
    const [, quote = "", value = ""] = quoted;
    addIfSecret(telling, start + quote.length, value, out);
    return -1;
  }
  const variableEnd = telling === "password" ? endOfMatch(VARIABLE_VALUE, text, start) : -1;
  if (variableEnd >= 0) {
    addIfSecret(telling, start, text.slice(start, variableEnd), out);
    return variableEnd;
  }
  const from = isQuote(codeAt(text, start)) ? start + 1 : start;
  const end = endOfMatch(BARE, text, from);
  if (end < 0 || text.charCodeAt(from) === EQUALS || text.startsWith("[REDACTED:", from)) return -1;
  const value = text.slice(from, end).replace(CLOSERS, "");
  if (value.includes("(")) return end;
  if (telling === "password") {
    // `DB_PASSWORD=orchid` and `;Password=orchid` are settings; `password: required` and `password = entry` are not.
    const setting = text.charCodeAt(operator) === EQUALS && start === nameEnd + 1;
    const named = isUpper(text.charCodeAt(nameEnd - 1)) || codeAt(text, end) === 0x3b || codeAt(text, end) === 0x26;
    if (isCode(value) || (PLAIN_WORDS.test(value) && !(setting && named) && !isMixedCase(value))) return end;
  }
  addIfSecret(telling, from, value, out);
  return end;
}

function tellingOfValue(text: string, nameEnd: number): Telling | undefined {
  const name = text.startsWith("alue", nameEnd - 4) ? matchAt(NAME_OF_VALUE, text, nameEnd)?.[1] : undefined;
  return name === undefined ? undefined : tellingOf(name, name.length);
}

function isCode(value: string): boolean {
  return value.length > 128 || CODE.test(value);
}

function isMixedCase(value: string): boolean {
  return value.length >= 10 && /[a-z][A-Z]{2}/.test(value) && looksRandom(value);
}

function isQuote(code: number): boolean {
  return code === QUOTE || code === APOSTROPHE;
}

/** What can stand between a name and its operator: `"name" :`, `["name"] =`, `**name**:`. */
function isPadding(text: string, index: number): boolean {
  const code = codeAt(text, index);
  if (code === 0x5d) return isQuote(codeAt(text, index - 1));
  return code === SPACE || code === 0x09 || isQuote(code) || code === BACKSLASH || code === 0x2a;
}

const SCHEME = /(?<=(bearer|basic|token|key|secret)((?: is)? ["'`]?))[\w+/.~-]+=*/iy;
const LOGIN = /^[\x20-\x39\x3b-\x7e]*:[\x20-\x7e]*$/;

/** Adds the long token at `start` if the word before it announces one: `Bearer …`, `--token …`, "the key is …". */
export function announcedSecretAt(text: string, start: number, out: Finding[]): void {
  const match = matchAt(SCHEME, text, start);
  if (match === null) return;
  const value = match[0].endsWith(".") ? match[0].slice(0, -1) : match[0];
  const word = match[1]?.toLowerCase();
  if (word === "basic") {
    if (LOGIN.test(Buffer.from(value, "base64").toString("latin1"))) add("basic_auth", start, value, out);
  } else if (word === "bearer") {
    if (isKey(value, "generic")) add("bearer_token", start, value, out);
  } else {
    const telling = tellingOf(text, start - (match[2] ?? "").length);
    if (telling !== undefined) addIfSecret(telling, start, value, out);
  }
}

const SPOKEN_PASSWORD = /(?<=[Pp])assword(?: is:?| was| to)? ["'`]?([^\s"'`]{6,64})/g;
const LETTER_AND_DIGIT = /[A-Za-z].*\d|\d.*[A-Za-z]/;

const MYSQL_PASSWORD = /\bmysql\w{0,8}(?: [\w.=-]{1,64}){0,8} -p["']?([^\s"']{1,256})/g;
const CURL_LOGIN = / (?:-u ?|--user[ =])["']?[^\s:"']{1,64}:([^\s"']{1,256})/g;
const LOGIN_OPTION = /\b(?:sshpass|(?:docker|podman|az) login(?: [\w.@:/=-]{1,64}){0,8}) -p ?["']?([^\s"']{1,256})/g;
const SQL_PASSWORD = /\b(?:IDENTIFIED(?: WITH \w{1,32})? BY|PASSWORD) '([^\s']{1,256})(?=')/g;
const DOCKERFILE_PASSWORD = /\bENV \w{0,64}PASSWORD ["']?([^\s"']{1,256})/g;
/** `setPassword("…")`, or a name and its value as a call's arguments: `define('DB_PASSWORD', '…')`. */
const CALL = /\((?:["']([\w.-]{3,64})["'], ?|(?<=[sS]et[A-Z]\w{2,32}\())["']([^\s"']{6,512})(?=["']\))/g;

/** Adds the passwords that no operator marks. */
export function passwordsInProse(text: string, out: Finding[]): void {
  if (text.includes("word ")) spokenPasswordsIn(text, out);
  if (text.includes("WORD ") || text.includes("IDENTIFIED ")) {
    optionsIn(text, SQL_PASSWORD, "password", out);
    optionsIn(text, DOCKERFILE_PASSWORD, "password", out);
  }
  if (text.includes('("') || text.includes("('")) argumentsIn(text, out);
  if (!text.includes(" -")) return;
  if (text.includes(" -p")) optionsIn(text, LOGIN_OPTION, "password", out);
  if (text.includes("curl ")) optionsIn(text, CURL_LOGIN, "basic_auth", out);
  if (text.includes("mysql")) optionsIn(text, MYSQL_PASSWORD, "password", out);
}

function optionsIn(text: string, option: RegExp, kind: ContextualKind, out: Finding[]): void {
  for (const { 0: whole, 1: value = "", index } of text.matchAll(option)) {
    if (isPassword(value)) add(kind, index + whole.length - value.length, value, out);
  }
}

function argumentsIn(text: string, out: Finding[]): void {
  for (const { 0: whole, 1: name, 2: value = "", index } of text.matchAll(CALL)) {
    const telling = name === undefined ? tellingOf(text, index) : tellingOf(name, name.length);
    // The second of two words is more often another field's name than a password.
    if (telling === undefined || !LETTER_AND_DIGIT.test(value) || /^pass/i.test(value)) continue;
    addIfSecret(telling, index + whole.length - value.length, value, out);
  }
}

/** Adds what follows "my password is" or `--password`, where it is no ordinary word. */
function spokenPasswordsIn(text: string, out: Finding[]): void {
  SPOKEN_PASSWORD.lastIndex = 0;
  for (let match = SPOKEN_PASSWORD.exec(text); match !== null; match = SPOKEN_PASSWORD.exec(text)) {
    const written = match[1] ?? "";
    const value = written.replace(/[.,;)]{1,3}$/, "");
    if (LETTER_AND_DIGIT.test(value) && !isCode(value)) {
      addIfSecret("password", SPOKEN_PASSWORD.lastIndex - written.length, value, out);
    }
  }
}

/** The password runs to the last `@`, as people leave one unescaped. Digits before a `/` or `?` are a port. */
const USER_INFO =
  /:\/\/[^\s:/"'<>?#[]{0,128}:(?!(?:\d{1,5}|port)[/?#,]|[$%{][^\s/@]{0,40}\/)([^\s/"<>]{1,256}|[\w+/=]{1,128})@(?=[\w[$%{])/y;

/** Adds the password of the URL whose `://` is at `colon`, and returns the end of the login, or -1. */
export function urlPasswordAt(text: string, colon: number, out: Finding[]): number {
  const value = matchAt(USER_INFO, text, colon)?.[1];
  if (value === undefined) return -1;
  const start = USER_INFO.lastIndex - 1 - value.length;
  if (!isPlaceholder(value) && !NO_PASSWORD.test(value)) add("url_password", start, value, out);
  return USER_INFO.lastIndex;
}
