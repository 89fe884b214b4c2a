import { LOWER_CASE, NEWLINE, codeAt, endOfMatch, isForeignLetter, isLetter, isLower, isUpper } from "./characters.ts";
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

const WORDS: Record<Meaning, string> = {
  card: `card cards cardnumber cardno cardnum creditcard debitcard cc ccn ccnum ccnumber pan visa mastercard amex
    maestro discover diners jcb unionpay rupay credit debit carte tarjeta cartão cartao carta karte kreditkarte
    kartennummer kreditkartennummer карта карты 卡号 用卡 カー 카드`,
  ssn: "ssn ssns ss social socialsecurity socialsecuritynumber tin itin taxpayer",
  phone: `phone phones phonenumber phoneno telephone telephonenumber tel ph mobile mobilenumber mobilephone mob cell
    cellphone homephone workphone fax landline hotline helpline msisdn whatsapp telefon telefono teléfono telefone
    téléphone tél telefoon telefonnummer telefoonnummer rufnummer handy mobil móvil movil celular cellulare portable
    телефон тел 电话 電話 手机 手機 携帯 전화`,
  call: `call calls called calling caller callback dial ring contact contacted reach reached reachable text texted sms
    voicemail message messages answering office desk`,
  other: `id ids uid uuid order invoice ref reference tracking account acct routing serial sku isbn ean upc gtin imei
    part item model product ticket case policy claim license licence passport transaction txn confirmation booking
    zip postal code version build timestamp time date created updated amount total balance price size bytes count
    ip port pid hash seed doi issn pages pp patent ein vat npi mrn pin`,
  number: "number numbers",
  owner: "my his her your our their",
  filler: "new num no nr is was of value values home work primary secondary main national raw digits",
};

/** A label further away than this is about something else. */
const REACH = 56;
const BRACKET = 0x5d;
const AFTER_MASK = new RegExp(`(?<=${MASK_PATTERN})`, "y");

function fold(code: number): number {
  return code >= 0x410 && code <= 0x42f ? code + 0x20 : code < 0x100 ? code | LOWER_CASE : code;
}

/** Words are looked up by a hash, read backwards as the text is, so that no string is made for each. */
function mix(hash: number, code: number): number {
  return Math.imul(hash ^ fold(code), 0x01000193) & 0x3fffffff;
}

const MEANINGS = new Map<number, Meaning>();
for (const [meaning, words] of Object.entries(WORDS) as [Meaning, string][]) {
  for (const word of words.split(/\s+/)) {
    let hash = 1;
    for (let index = word.length - 1; index >= 0; index--) hash = mix(hash, word.charCodeAt(index));
    MEANINGS.set(hash, meaning);
  }
}

/**
 * The nearest telling word before `end`, or undefined when there are only fillers. `other` counts only as the
 * number's own label. A mask ends the search: it names a class, and masked text must not find more than the original.
 */
function lastCue(text: string, end: number): Cue | undefined {
  const limit = Math.max(0, end - REACH);
  let adjacent = true;
  let saysNumber = false;
  let index = end - 1;
  while (index >= limit) {
    let code = text.charCodeAt(index);
    let hash = 1;
    if (code >= 0x3040) {
      // These scripts put no spaces between words, so their cues are pairs of characters.
      const meaning = MEANINGS.get(mix(mix(hash, code), codeAt(text, --index)));
      if (meaning === "card" || meaning === "phone") return meaning;
      continue;
    }
    if (!isLetter(code) && !isForeignLetter(code)) {
      if (code === NEWLINE && !adjacent) break;
      if (code === BRACKET && endOfMatch(AFTER_MASK, text, index + 1) >= 0) return "none";
      index--;
      continue;
    }
    for (let startsWord = false; !startsWord;) {
      hash = mix(hash, code);
      const before = --index < limit ? -1 : text.charCodeAt(index);
      startsWord = !(isLetter(before) || isForeignLetter(before)) || (isUpper(code) && isLower(before));
      code = before;
    }
    const meaning = MEANINGS.get(hash);
    saysNumber ||= meaning === "number";
    if (meaning === "filler" || meaning === "number") continue;
    if (meaning === "owner") {
      if (adjacent && saysNumber) return "call";
    } else if (meaning !== undefined && (adjacent || meaning !== "other")) return meaning;
    adjacent = false;
  }
  return adjacent ? undefined : "none";
}

/** The cue for the number at `start`: from the words before it, or where there are none, from its keys. */
export function cueFor(text: string, start: number, { key, parentKey }: Place): Cue {
  return lastCue(text, start) ?? lastCue(key, key.length) ?? lastCue(parentKey, parentKey.length) ?? "none";
}
