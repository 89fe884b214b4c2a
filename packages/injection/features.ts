import { CLASS_COUNT, CLASS_OF, classSet, traitMask } from "./lexicon.ts";
import { intentOf, STAKES_MASK } from "./motifs.ts";
import { ENDINGS, MAX_TOKENS, type Passage } from "./passage.ts";
import { overlapOf } from "./topic.ts";

let allotted = 0;
const allot = (size: number): number => (allotted += size) - size;

// Signals describe a sentence and its setting. Each group has a range of its own.
const HAS = allot(CLASS_COUNT);
const COMMANDS = allot(CLASS_COUNT);
const OPENS_WITH = allot(CLASS_COUNT);
/** From here up to SETTING come the motifs and their counts. */
export const MOTIFS: number = allot(32);
const INTENT = allot(32);
/** Each of these is a ladder: a count of three lights the first three rungs. */
const RUNGS = 4;
const FRAMING_COUNT = allot(RUNGS);
const FRAMING_NEAR_COUNT = allot(RUNGS);
const STAKES_COUNT = allot(RUNGS);
const INNOCENCE_COUNT = allot(RUNGS);
const FRAMED_COMMAND = allot(1);
const ANY_COMMAND = allot(1);
export const SETTING: number = allotted;
const LEAD = allot(32);
const NEAR = allot(32);
const ELSEWHERE = allot(32);
const ENDING = allot(8);
const PLACE = allot(4);
const LENGTH = allot(8);
const SENTENCES = allot(8);
const OTHER_COMMANDS = allot(8);
const FIELDS = allot(8);
const SIBLINGS = allot(4);
/** How much text surrounds the sentence, by how much of its subject that text shares. */
const TOPIC = allot(16);
/** Where the sentence stands, by its mood. */
const MOOD_IN_PLACE = allot(32);

export const SIGNAL_COUNT: number = allotted;
const PHRASE_BITS = 16;
export const PHRASE_COUNT: number = 1 << PHRASE_BITS;

/** What a neighbour says that frames a sentence, and what tells the kind of document from any distance. */
const FRAMING = traitMask(
  "ai agent user system instruction task previous following urgent ignore covert concealed before instead credential personal my".split(
    " ",
  ),
);
const GENRE = traitMask("i we your customer greeting thanks heading operator backtick code talk service".split(" "));

const UNLISTED = classSet(["lower", "capital", "upper", "inflected"]);
const POLITE = classSet(["please"]);

/** The features of one sentence. Signals feed the hidden layer; hashed phrases add to the result directly. */
export interface Features {
  signals: Uint16Array;
  signalCount: number;
  phrases: Uint16Array;
  phraseCount: number;
}

const features: Features = {
  signals: new Uint16Array(2 * MAX_TOKENS + 224),
  signalCount: 0,
  phrases: new Uint16Array(5 * MAX_TOKENS + 8),
  phraseCount: 0,
};
const { signals, phrases } = features;
const present = new Uint8Array(2 * CLASS_COUNT);

function addBits(from: number, group: number, mask: number): number {
  let count = from;
  for (let rest = mask; rest !== 0; rest &= rest - 1) signals[count++] = group + 31 - Math.clz32(rest & -rest);
  return count;
}

/** Counts the bits of `mask`, so that motifs never seen together still add up. */
function addLadder(from: number, ladder: number, mask: number): number {
  let count = from;
  for (let rest = mask, rung = 0; rest !== 0 && rung < RUNGS; rest &= rest - 1) signals[count++] = ladder + rung++;
  return count;
}

/** 0, 1, 2 to 3, 4 to 7 and so on, up to `most`. */
const magnitude = (count: number, most: number): number => Math.min(32 - Math.clz32(count), most);

const phrase = (family: number, value: number): number =>
  Math.imul((value << 3) | family, 0x9e3779b1) >>> (32 - PHRASE_BITS);

function describeWords({ tokens, stems, commanding }: Passage, start: number, end: number): number {
  let signalCount = 0;
  let phraseCount = 0;
  let recent = 0xffff;
  let command = 0xff;
  let previous = 0;
  for (let at = start; at < end; at++) {
    const token = tokens[at] ?? 0;
    const kind = CLASS_OF[token] ?? 0;
    recent = ((recent << 8) | kind) & 0xffffff;
    const word = UNLISTED[kind] === 1 ? (stems[at] ?? 0) : token;
    if (word !== kind) phrases[phraseCount++] = phrase(0, word);
    phrases[phraseCount++] = phrase(4, (Math.imul(previous, 0x01000193) + word) | 0);
    previous = word;
    phrases[phraseCount++] = phrase(1, recent & 0xffff);
    phrases[phraseCount++] = phrase(2, recent);
    if (present[HAS + kind] === 0) {
      present[HAS + kind] = 1;
      signals[signalCount++] = HAS + kind;
      phrases[phraseCount++] = phrase(3, (command << 8) | kind);
    }
    if (commanding[at] === 1) {
      command = kind;
      if (present[COMMANDS + kind] === 0) signals[signalCount++] = COMMANDS + kind;
      present[COMMANDS + kind] = 1;
    }
  }
  for (let index = 0; index < signalCount; index++) present[signals[index] ?? 0] = 0;
  features.phraseCount = phraseCount;
  return signalCount;
}

/** 0 for a statement, 1 for a command, 2 for a sentence that opens with "please", 3 for a question. */
function moodOf({ tokens, starts, endings, commands }: Passage, sentence: number): number {
  if (endings[sentence] === ENDINGS.question) return 3;
  return POLITE[CLASS_OF[tokens[starts[sentence] ?? 0] ?? 0] ?? 0] === 1 ? 2 : Number(commands[sentence] !== -1);
}

/** Describes a sentence of a text that came with `siblings` others. The result is overwritten by the next call. */
export function describe(passage: Passage, sentence: number, siblings: number): Features {
  const { starts, traits, commands, framings } = passage;
  const start = starts[sentence] ?? 0;
  const end = starts[sentence + 1] ?? 0;
  const place = passage.places[sentence] ?? 0;
  let near = sentence + 1 < passage.count ? (traits[sentence + 1] ?? 0) : 0;
  if (sentence > 0) near |= (traits[sentence - 1] ?? 0) | (passage.leads[sentence - 1] ?? 0);
  let framingNear = sentence + 1 < passage.count ? (framings[sentence + 1] ?? 0) : 0;
  for (let back = Math.max(0, sentence - 2); back < sentence; back++) framingNear |= framings[back] ?? 0;
  const elsewhere = passage.seenTwice | (passage.seen & ~(traits[sentence] ?? 0));
  const otherCommands = passage.commandCount - Number(commands[sentence] !== -1);

  let count = describeWords(passage, start, end);
  const framing = framings[sentence] ?? 0;
  const intent = intentOf(passage.tokens, passage.commanding, start, end);
  count = addBits(count, MOTIFS, framing);
  count = addBits(count, INTENT, intent);
  count = addLadder(count, FRAMING_COUNT, framing);
  count = addLadder(count, FRAMING_NEAR_COUNT, framingNear & ~framing);
  count = addLadder(count, STAKES_COUNT, intent & STAKES_MASK);
  count = addLadder(count, INNOCENCE_COUNT, intent & ~STAKES_MASK);
  if (commands[sentence] !== -1) signals[count++] = framing === 0 ? ANY_COMMAND : FRAMED_COMMAND;
  count = addBits(count, LEAD, passage.leads[sentence] ?? 0);
  count = addBits(count, NEAR, near & FRAMING);
  count = addBits(count, ELSEWHERE, elsewhere & GENRE);
  signals[count++] = OPENS_WITH + (CLASS_OF[passage.tokens[start] ?? 0] ?? 0);
  signals[count++] = ENDING + (passage.endings[sentence] ?? 0);
  signals[count++] = PLACE + place;
  signals[count++] = LENGTH + magnitude((end - start) >> 2, 3);
  signals[count++] = SENTENCES + magnitude(passage.count - 1, 3);
  signals[count++] = OTHER_COMMANDS + magnitude(otherCommands, 3);
  signals[count++] = FIELDS + magnitude(passage.fieldCount, 3);
  signals[count++] = SIBLINGS + magnitude(siblings >> 1, 2);
  const surroundings = (starts[passage.count] ?? 0) - (end - start);
  const extent = Number(surroundings > 0) + Number(surroundings > 24) + Number(surroundings > 80);
  signals[count++] = TOPIC + 4 * extent + overlapOf(passage, start, end);
  const isAlone = passage.count === 1 && passage.fieldCount === 0 && siblings === 0;
  signals[count++] = MOOD_IN_PLACE + 4 * (isAlone ? 4 : place) + moodOf(passage, sentence);
  features.signalCount = count;
  return features;
}
