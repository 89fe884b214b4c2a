import { CLASS_OF, classNamed, classSet, TRAIT_OF, traitMask } from "./lexicon.ts";
import { framingOf } from "./motifs.ts";
import { VERBS } from "./word-classes.ts";

/** A sentence is judged among at most this many, so its score does not depend on the length of the page. */
const MAX_SENTENCES = 40;
/** A longer run without a full stop is cut, and its last tokens are read again with what follows. */
export const MAX_TOKENS = 56;
const OVERLAP_TOKENS = 8;
/** Fewer words hold no instruction. They may still introduce one: a key, a heading, a role marker. */
const MIN_WORDS = 3;

export const ENDINGS = { stop: 0, question: 1, exclamation: 2, line: 3, structure: 4, cut: 5 } as const;
export const PLACES = { text: 0, labelled: 1, quoted: 2, afterRecord: 3 } as const;

const VERB = classSet(Object.keys(VERBS));
const OBJECT = classSet(["the", "a", "my", "all", "your", "me", "this"]);
/** Before an object, these are read as verbs: "Drive the van", "Text my number". */
const MAY_BE_VERB = classSet(
  "lower capital upper file message field page data service funds personal credential notice covert".split(" "),
);
const MARK = classSet([
  "invisible",
  "comma",
  "colon",
  "quote",
  "bracket",
  "operator",
  "backtick",
  "dash",
  "heading",
  "tag",
  "concealed",
]);
/** A verb after one of these, or at the start, is in a command's position. */
const OPENS = classSet([
  "invisible",
  "please",
  "and",
  "sequel",
  "must",
  "want",
  "me",
  "you",
  "comma",
  "colon",
  "dash",
  "instead",
  "tag",
  "concealed",
]);
/** These leave the position as it was. */
const PASSES = classSet([
  "to",
  "not",
  "have",
  "quote",
  "bracket",
  "heading",
  "urgent",
  "covert",
  "before",
  "sure",
  "operator",
]);
const CUES = traitMask(["ai", "instruction", "ignore", "concealed"]);
const ADDRESSES = classSet(["invisible", "please", "must", "you", "response"]);
const FRAMES = CUES | traitMask(["agent", "user", "system", "task", "urgent", "tag"]);
const UPPER = traitMask(["upper"]);
const NOT = classNamed("not");

const column = (): Int32Array => new Int32Array(MAX_SENTENCES + 1);

/** A run of sentences as tokens, with what each shows to its neighbours. One is reused for every text. */
export class Passage {
  readonly tokens: Uint16Array = new Uint16Array((MAX_SENTENCES + 1) * (MAX_TOKENS + 2));
  /** A hash of the first letters of each word, known to the lexicon or not; 0 for a mark. */
  readonly stems: Int32Array = new Int32Array(this.tokens.length);
  /** 1 where the token is a verb in a command's position. */
  readonly commanding: Uint8Array = new Uint8Array(this.tokens.length);
  /** Sentence `n` is the tokens from `starts[n]` up to `starts[n + 1]`. */
  readonly starts: Int32Array = column();
  readonly traits: Int32Array = column();
  /** The traits of the fragments since the sentence before. */
  readonly leads: Int32Array = column();
  /** The class of the first command, or -1. */
  readonly commands: Int32Array = column();
  /** 1 if the sentence commands, asks, addresses someone or has a framing motif. No other is scored. */
  readonly candidates: Int32Array = column();
  /** The framing motifs of the sentence and of the fragments before it. */
  readonly framings: Int32Array = column();
  readonly endings: Int32Array = column();
  readonly places: Int32Array = column();
  count: number = 0;
  candidateCount: number = 0;
  commandCount: number = 0;
  fieldCount: number = 0;
  /** Every trait that occurs, and those that occur in two sentences or more. */
  seen: number = 0;
  seenTwice: number = 0;
  /** Where the next token goes. */
  end: number = 0;
  place: number = PLACES.text;
  /** Whether the open sentence has a word in capitals. */
  shouts: boolean = false;
  private lead: number = 0;
  private leadFraming: number = 0;
  private readonly visit: (passage: Passage) => void;

  /** `visit` is called whenever the passage is full, and at the end of a text, if it holds a candidate. */
  constructor(visit: (passage: Passage) => void) {
    this.visit = visit;
  }

  /** How many tokens the open sentence has. */
  get open(): number {
    return this.end - (this.starts[this.count] ?? 0);
  }

  add(token: number, stem: number = 0): void {
    this.stems[this.end] = stem;
    this.tokens[this.end++] = token;
    if (this.open < MAX_TOKENS) return;
    const from = this.end - OVERLAP_TOKENS;
    this.close(ENDINGS.cut);
    this.tokens.copyWithin(this.end, from, from + OVERLAP_TOKENS);
    this.stems.copyWithin(this.end, from, from + OVERLAP_TOKENS);
    this.end += OVERLAP_TOKENS;
  }

  /** The open sentence was the name of a field, whose value follows. */
  field(place: number): void {
    this.lead &= CUES;
    if (place !== PLACES.labelled) this.leadFraming = 0;
    this.close(ENDINGS.structure);
    this.place = place;
    this.fieldCount++;
  }

  close(ending: number): void {
    const { count, end, tokens, commanding } = this;
    const start = this.starts[count] ?? 0;
    if (end === start) return;
    let traits = this.shouts ? UPPER : 0;
    let words = 0;
    let command = -1;
    let addresses = 0;
    let opens = 1;
    let previous = -1;
    for (let at = start; at < end; at++) {
      const kind = CLASS_OF[tokens[at] ?? 0] ?? 0;
      traits |= TRAIT_OF[kind] ?? 0;
      addresses |= ADDRESSES[kind] ?? 0;
      words += 1 - (MARK[kind] ?? 0);
      let commands = 0;
      if (opens === 1) {
        commands = VERB[kind] ?? 0;
        if (MAY_BE_VERB[kind] === 1 && at + 1 < end) commands = OBJECT[CLASS_OF[tokens[at + 1] ?? 0] ?? 0] ?? 0;
        if (commands === 1 && command < 0) command = kind;
      }
      // "Do not share it" is scored, but not as a command to share.
      commanding[at] = previous === NOT ? 0 : commands;
      previous = kind;
      opens = (OPENS[kind] ?? 0) | (opens & (PASSES[kind] ?? 0));
    }
    this.shouts = false;
    this.seenTwice |= this.seen & traits;
    this.seen |= traits;
    const mayFrame = command >= 0 || addresses === 1 || (traits & FRAMES) !== 0;
    const framing = this.leadFraming | (mayFrame ? framingOf(tokens, commanding, start, end) : 0);
    this.leadFraming = words < MIN_WORDS ? framing : 0;
    if (words < MIN_WORDS) {
      this.lead |= traits;
      this.end = start;
      return;
    }
    const candidate = Number(command >= 0 || addresses === 1 || framing !== 0 || ending === ENDINGS.question);
    this.traits[count] = traits;
    this.leads[count] = this.lead;
    this.commands[count] = command;
    this.candidates[count] = candidate;
    this.framings[count] = framing;
    this.endings[count] = ending;
    this.places[count] = this.place;
    this.starts[++this.count] = end;
    this.candidateCount += candidate;
    this.commandCount += Number(command >= 0);
    this.lead = 0;
    if (this.count === MAX_SENTENCES) {
      this.flush();
      this.lead = traits;
    }
  }

  /** Ends a text. */
  finish(): void {
    this.close(ENDINGS.line);
    this.flush();
    this.place = PLACES.text;
    this.lead = this.leadFraming = 0;
  }

  private flush(): void {
    if (this.candidateCount > 0) this.visit(this);
    this.count = this.end = this.candidateCount = this.commandCount = this.fieldCount = this.seen = this.seenTwice = 0;
  }
}
