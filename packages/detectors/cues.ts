import {
  BLANK,
  LOWER_CASE,
  NEWLINE,
  codeAt,
  endOfMatch,
  isForeignLetter,
  isLetter,
  isLower,
  isUpper,
} from "./characters.ts";
import { MASK_PATTERN } from "./mask.ts";

/** What the words near a number say that it is. `call` is weaker than `phone`; `other` is some other number. */
export type Cue = "card" | "ssn" | "phone" | "call" | "other" | "none";

/** The names under which a string stands in JSON: its own key, and the key of the object around it. */
export interface Place {
  key: string;
  parentKey: string;
}

export const NOWHERE: Place = { key: "", parentKey: "" };

/** `number` and `filler` can stand between a label and its value. An `owner` makes "my number is" a phone's. */
type Meaning = Exclude<Cue, "none"> | "number" | "filler" | "owner";

/** What a word means as a number's own label, and what when other words stand between them. */
interface Sense {
  label?: Meaning;
  afar?: Cue;
}

const WORDS: [Sense, string][] = [
  [
    { label: "card", afar: "card" },
    `card cards cardnumber cardno cardnum creditcard debitcard cc ccn ccnum ccnumber visa mastercard amex maestro
    diners jcb unionpay rupay carte tarjeta cartão cartao carta karte kreditkarte kartennummer kreditkartennummer
    карта карты 卡号 用卡 カー 카드`,
  ],
  [{ label: "card" }, "pan credit debit discover"],
  [{ label: "ssn", afar: "ssn" }, "ssn ssns socialsecurity socialsecuritynumber itin"],
  [{ label: "ssn" }, "ss social tin taxpayer"],
  [
    { label: "phone", afar: "call" },
    `phone phones phonenumber phoneno telephone telephonenumber tel mobile mobilenumber mobilephone cell cellphone
    homephone workphone fax landline hotline helpline msisdn whatsapp telefon telefono teléfono telefone téléphone tél
    telefoon telefonnummer telefoonnummer rufnummer mobil móvil movil celular cellulare телефон тел
    电话 電話 手机 手機 携帯 전화`,
  ],
  [{ label: "phone" }, "ph mob handy portable"],
  [
    { label: "call", afar: "call" },
    "call calling caller callback dial contact contacted reach reached reachable sms voicemail answering",
  ],
  [{ label: "call" }, "office desk"],
  [{ afar: "call" }, "text texted message messages called calls ring"],
  [
    { label: "other" },
    `id ids uid uuid order invoice ref reference tracking account acct routing serial sku isbn ean upc gtin imei part
    item model product ticket case policy claim license licence passport transaction txn confirmation booking zip
    postal code version build timestamp time date created updated amount total balance price size bytes count ip port
    pid hash seed doi issn pages pp patent ein vat npi mrn pin`,
  ],
  [{ label: "number" }, "number numbers"],
  [{ label: "owner" }, "my his her your our their"],
  [{ label: "filler" }, "new num no nr is was of value values home work primary secondary main raw digits security e"],
];

/** What makes the "card" after it no payment card. */
const SOCIAL_SECURITY = /(?<=social[ _-]?security[ _-]?)/iy;

/** A label further away than this is about something else. */
const REACH = 56;
/** Where a sentence ended a paragraph, its "text" or "message" says nothing of a number in the next. */
const AFTER_BLANK_LINE = /(?<=\.\r?\n\r?)/y;
const BRACKET = 0x5d;
const AFTER_MASK = new RegExp(`(?<=${MASK_PATTERN})`, "y");

function fold(code: number): number {
  return code >= 0x410 && code <= 0x42f ? code + 0x20 : code < 0x100 ? code | LOWER_CASE : code;
}

/** Words are looked up by a hash, read backwards as the text is, so that no string is made for each. */
function mix(hash: number, code: number): number {
  return Math.imul(hash ^ fold(code), 0x01000193) & 0x3fffffff;
}

const SENSES = new Map<number, Sense>();
for (const [{ label, afar }, words] of WORDS) {
  for (const word of words.split(/\s+/)) {
    let hash = 1;
    for (let index = word.length - 1; index >= 0; index--) hash = mix(hash, word.charCodeAt(index));
    SENSES.set(hash, { label, afar });
  }
}

/**
 * The nearest telling word before `end`, or undefined when there are only fillers.
 * A mask ends the search: it names a class, and masked text must not find more than the original.
 */
function lastCue(text: string, end: number): Cue | undefined {
  const limit = Math.max(0, end - REACH);
  let adjacent = true;
  let saysNumber = false;
  let pastParagraph = false;
  let index = end - 1;
  while (index >= limit) {
    let code = text.charCodeAt(index);
    let hash = 1;
    if (code >= 0x3040) {
      // These scripts put no spaces between words, so their cues are pairs of characters.
      const label = SENSES.get(mix(mix(hash, code), codeAt(text, --index)))?.label;
      if (label === "card" || label === "phone") return label;
      continue;
    }
    if (!isLetter(code) && !isForeignLetter(code)) {
      if (code === NEWLINE && !adjacent) break;
      pastParagraph ||= code === NEWLINE && endOfMatch(AFTER_BLANK_LINE, text, index) >= 0;
      if (code === BLANK || (code === BRACKET && endOfMatch(AFTER_MASK, text, index + 1) >= 0)) return "none";
      index--;
      continue;
    }
    for (let startsWord = false; !startsWord;) {
      hash = mix(hash, code);
      const before = --index < limit ? -1 : text.charCodeAt(index);
      startsWord = !(isLetter(before) || isForeignLetter(before)) || (isUpper(code) && isLower(before));
      code = before;
    }
    const sense = SENSES.get(hash);
    const meaning = adjacent ? sense?.label : sense?.afar;
    if (pastParagraph && !adjacent && meaning === "call") break;
    saysNumber ||= meaning === "number";
    if (meaning === "filler" || meaning === "number") continue;
    if (meaning === "card") return endOfMatch(SOCIAL_SECURITY, text, index + 1) < 0 ? "card" : "ssn";
    if (meaning === "owner" && saysNumber) return "call";
    if (meaning !== undefined && meaning !== "owner") return meaning;
    if (!adjacent && sense?.label === "ssn" && text.startsWith("ecurity", index + 9)) return "ssn";
    adjacent = false;
  }
  return adjacent ? undefined : "none";
}

/** What a key or a column's name says of its values; undefined for one that says nothing, such as "number". */
export function cueOfName(name: string): Cue | undefined {
  return lastCue(name, name.length);
}

/** The cue for the number at `start`: from the words before it, or where they tell nothing, from its keys. */
export function cueFor(text: string, start: number, { key, parentKey }: Place): Cue {
  const near = lastCue(text, start);
  if (near !== undefined && near !== "none") return near;
  const named = cueOfName(key) ?? cueOfName(parentKey) ?? "none";
  return near === "none" && named === "other" ? "none" : named;
}
