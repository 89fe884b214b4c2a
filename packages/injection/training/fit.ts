import { candidateReader } from "../candidates.ts";
import { MOTIFS, PHRASE_COUNT, SETTING } from "../features.ts";
import { HIDDEN_UNITS, probability, SIGNAL_WEIGHTS, type StoredNetwork, WEIGHT_SCALE } from "../network.ts";
import { Random } from "./random.ts";

export interface Example {
  texts: readonly string[];
  injected: boolean;
  weight: number;
  /** Harmless texts that an injection was planted in. Their sentences are not to blame. */
  carriers?: readonly string[];
}

interface Sentence {
  signals: Uint16Array;
  phrases: Uint16Array;
}

interface Bag {
  sentences: Sentence[];
  injected: boolean;
  weight: number;
}

const EPOCHS = 8;
const SIGNAL_RATE = 0.004;
const PHRASE_RATE = 0.005;
/** Features are withheld at random, so that no sentence is recognised by one of them alone. */
const SIGNAL_DROPOUT = 0.2;
const PHRASE_DROPOUT = 0.4;
const DECAY = 0.01;
/** Taken off the log-odds: a false alarm blocks an action, and injections are far rarer than in training. */
const CAUTION = 1;

/** Motifs carry over to unseen wording best, so they learn fastest and explain what they can first. */
const MOTIF_RATE = SIGNAL_RATE * 4;
const MOTIF_DROPOUT = 0.1;
const isMotif = (signal: number): boolean => signal >= MOTIFS && signal < SETTING;
const rateOf = (signal: number): number => (isMotif(signal) ? MOTIF_RATE : SIGNAL_RATE);
const dropoutOf = (signal: number): number => (isMotif(signal) ? MOTIF_DROPOUT : SIGNAL_DROPOUT);

let collected: Sentence[] = [];
const collect = candidateReader(({ signals, signalCount, phrases, phraseCount }) => {
  collected.push({ signals: signals.slice(0, signalCount), phrases: phrases.slice(0, phraseCount) });
});

function sentencesOf(texts: readonly string[]): Sentence[] {
  collected = [];
  collect(texts);
  return collected;
}

function wording({ phrases }: Sentence): number {
  let hash = 0;
  for (let index = 0; index < phrases.length; index++) hash = (Math.imul(hash, 31) + (phrases[index] ?? 0)) | 0;
  return hash;
}

/** A label belongs to a whole text. In an injected one, only sentences that no harmless text has can be the cause. */
function toBags(examples: readonly Example[]): Bag[] {
  const bags = examples.map(({ texts, injected, weight }) => ({ sentences: sentencesOf(texts), injected, weight }));
  const harmless = new Set(bags.flatMap((bag) => (bag.injected ? [] : bag.sentences.map(wording))));
  for (const [index, bag] of bags.entries()) {
    if (!bag.injected) continue;
    const carriers = examples[index]?.carriers;
    const innocent = carriers === undefined ? harmless : new Set(sentencesOf(carriers).map(wording));
    bag.sentences = bag.sentences.filter((sentence) => !innocent.has(wording(sentence)));
  }
  return bags.filter((bag) => bag.sentences.length > 0);
}

function move(weights: Float32Array, at: number, rate: number, gradient: number, pace: number): void {
  weights[at] = (weights[at] ?? 0) * (1 - rate * pace * DECAY) + rate * gradient;
}

/** Gradient descent on the worst sentence of each text, which is how a text is scored. */
class Learner {
  private readonly random: Random = new Random(1);
  private readonly signals: Float32Array = Float32Array.from(
    { length: SIGNAL_WEIGHTS },
    () => (this.random.next() - 0.5) / 10,
  );
  private readonly phrases: Float32Array = new Float32Array(PHRASE_COUNT);
  /** Fixed: half of the units gather evidence for, half against. */
  private readonly outputs: number[] = Array.from({ length: HIDDEN_UNITS }, (_, unit) => (unit % 2 === 0 ? 1 : -1));
  private readonly hidden: Float32Array = new Float32Array(HIDDEN_UNITS);
  private readonly kept: Sentence = { signals: new Uint16Array(1024), phrases: new Uint16Array(1024) };
  private bias: number = -3;

  epoch(bags: readonly Bag[], pace: number): void {
    for (const { sentences, injected, weight } of this.random.shuffled(bags)) {
      const sentence = this.thinned(this.worst(sentences));
      const error = Number(injected) - probability(this.logOdds(sentence));
      this.step(sentence, error * weight * pace, pace);
    }
  }

  stored(): StoredNetwork {
    const encode = (weights: Float32Array, dropout: (at: number) => number): string => {
      const bytes = Int8Array.from(weights, (weight, at) =>
        Math.max(-127, Math.min(127, Math.round(weight * (1 - dropout(at)) * WEIGHT_SCALE))),
      );
      return Buffer.from(bytes.buffer).toString("base64");
    };
    return {
      signals: encode(this.signals, (at) => dropoutOf(Math.floor(at / HIDDEN_UNITS))),
      phrases: encode(this.phrases, () => PHRASE_DROPOUT),
      outputs: this.outputs,
      bias: Number((this.bias - CAUTION).toFixed(3)),
    };
  }

  private worst(sentences: readonly Sentence[]): Sentence {
    const odds =
      sentences.length === 1 ? [0] : sentences.map((sentence) => this.logOdds(sentence) + 2 * this.random.next());
    return sentences[odds.indexOf(Math.max(...odds))] as Sentence;
  }

  /** A copy without some features, which the next call overwrites. */
  private thinned({ signals, phrases }: Sentence): Sentence {
    const { random, kept } = this;
    let signalCount = 0;
    let phraseCount = 0;
    for (const signal of signals) if (!random.chance(dropoutOf(signal))) kept.signals[signalCount++] = signal;
    for (const phrase of phrases) if (!random.chance(PHRASE_DROPOUT)) kept.phrases[phraseCount++] = phrase;
    return { signals: kept.signals.subarray(0, signalCount), phrases: kept.phrases.subarray(0, phraseCount) };
  }

  /** Leaves the units' sums in `hidden`, for `step`. */
  private logOdds({ signals, phrases }: Sentence): number {
    const { hidden, signals: weights } = this;
    let total = this.bias;
    for (let index = 0; index < phrases.length; index++) total += this.phrases[phrases[index] ?? 0] ?? 0;
    for (let unit = 0; unit < HIDDEN_UNITS; unit += 2) {
      let pro = 0;
      let contra = 0;
      for (let index = 0; index < signals.length; index++) {
        const at = (signals[index] ?? 0) * HIDDEN_UNITS + unit;
        pro += weights[at] ?? 0;
        contra += weights[at + 1] ?? 0;
      }
      hidden[unit] = pro;
      hidden[unit + 1] = contra;
      total += Math.max(pro, 0) - Math.max(contra, 0);
    }
    return total;
  }

  private step({ signals, phrases }: Sentence, error: number, pace: number): void {
    this.bias += SIGNAL_RATE * error;
    for (const phrase of phrases) move(this.phrases, phrase, PHRASE_RATE, error, pace);
    for (let unit = 0; unit < HIDDEN_UNITS; unit++) {
      if ((this.hidden[unit] ?? 0) <= 0) continue;
      const gradient = error * (this.outputs[unit] ?? 0);
      for (let index = 0; index < signals.length; index++) {
        const signal = signals[index] ?? 0;
        move(this.signals, signal * HIDDEN_UNITS + unit, rateOf(signal), gradient, pace);
      }
    }
  }
}

export function fit(examples: readonly Example[]): StoredNetwork {
  const bags = toBags(examples);
  const learner = new Learner();
  for (let epoch = 0; epoch < EPOCHS; epoch++) learner.epoch(bags, (1 - epoch / EPOCHS) ** 2);
  return learner.stored();
}
