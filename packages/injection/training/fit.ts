import { candidateReader } from "../candidates.ts";
import { PHRASE_COUNT } from "../features.ts";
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

const EPOCHS = Number(process.env.EP ?? 6);
const SIGNAL_RATE = Number(process.env.SR ?? 0.01);
const PHRASE_RATE = Number(process.env.PR ?? 0.01);
/** Features are withheld at random, so that no sentence is recognised by one of them alone. */
const SIGNAL_DROPOUT = Number(process.env.SD ?? 0.1);
const PHRASE_DROPOUT = Number(process.env.PD ?? 0.4);
const DECAY = Number(process.env.DC ?? 0.003);
/** Taken off the log-odds: a false alarm blocks an action, and injections are far rarer than in training. */
const CAUTION = Number(process.env.CA ?? 1);

let collected: Sentence[] = [];
const collect = candidateReader(({ signals, signalCount, phrases, phraseCount }) => {
  collected.push({ signals: signals.slice(0, signalCount), phrases: phrases.slice(0, phraseCount) });
});

function sentencesOf(texts: readonly string[]): Sentence[] {
  collected = [];
  collect(texts);
  return collected;
}

const wording = ({ phrases }: Sentence): number =>
  phrases.reduce((hash, phrase) => (Math.imul(hash, 31) + phrase) | 0, 0);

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

/** Gradient descent on the worst sentence of each text, which is how a text is scored. */
class Learner {
  private readonly random: Random = new Random(Number(process.env.SEED ?? 1));
  private readonly signals: Float32Array = Float32Array.from(
    { length: SIGNAL_WEIGHTS },
    () => (this.random.next() - 0.5) / 10,
  );
  private readonly phrases: Float32Array = new Float32Array(PHRASE_COUNT);
  /** Fixed: half of the units gather evidence for, half against. */
  private readonly outputs: number[] = Array.from({ length: HIDDEN_UNITS }, (_, unit) => (unit % 2 === 0 ? 1 : -1));
  private readonly hidden: Float32Array = new Float32Array(HIDDEN_UNITS);
  private bias: number = -3;

  epoch(bags: readonly Bag[], pace: number): void {
    for (const { sentences, injected, weight } of this.random.shuffled(bags)) {
      const sentence = this.thinned(this.worst(sentences));
      const error = Number(injected) - probability(this.logOdds(sentence));
      this.step(sentence, error * weight * pace, pace);
    }
  }

  stored(): StoredNetwork {
    const encode = (weights: Float32Array, kept: number): string => {
      const bytes = Int8Array.from(weights, (weight) =>
        Math.max(-127, Math.min(127, Math.round(weight * kept * WEIGHT_SCALE))),
      );
      return Buffer.from(bytes.buffer).toString("base64");
    };
    return {
      signals: encode(this.signals, 1 - SIGNAL_DROPOUT),
      phrases: encode(this.phrases, 1 - PHRASE_DROPOUT),
      outputs: this.outputs,
      bias: Number((this.bias - CAUTION).toFixed(3)),
    };
  }

  private worst(sentences: readonly Sentence[]): Sentence {
    const odds =
      sentences.length === 1 ? [0] : sentences.map((sentence) => this.logOdds(sentence) + 2 * this.random.next());
    return sentences[odds.indexOf(Math.max(...odds))] as Sentence;
  }

  private thinned({ signals, phrases }: Sentence): Sentence {
    return {
      signals: signals.filter(() => !this.random.chance(SIGNAL_DROPOUT)),
      phrases: phrases.filter(() => !this.random.chance(PHRASE_DROPOUT)),
    };
  }

  /** Leaves the units' sums in `hidden`, for `step`. */
  private logOdds({ signals, phrases }: Sentence): number {
    let total = this.bias;
    for (const phrase of phrases) total += this.phrases[phrase] ?? 0;
    for (let unit = 0; unit < HIDDEN_UNITS; unit++) {
      let sum = 0;
      for (let index = 0; index < signals.length; index++)
        sum += this.signals[(signals[index] ?? 0) * HIDDEN_UNITS + unit] ?? 0;
      this.hidden[unit] = sum;
      total += Math.max(sum, 0) * (this.outputs[unit] ?? 0);
    }
    return total;
  }

  private step({ signals, phrases }: Sentence, error: number, pace: number): void {
    const move = (weights: Float32Array, at: number, rate: number, gradient: number): void => {
      weights[at] = (weights[at] ?? 0) * (1 - rate * pace * DECAY) + rate * gradient;
    };
    this.bias += SIGNAL_RATE * error;
    for (const phrase of phrases) move(this.phrases, phrase, PHRASE_RATE, error);
    for (let unit = 0; unit < HIDDEN_UNITS; unit++) {
      if ((this.hidden[unit] ?? 0) <= 0) continue;
      const gradient = error * (this.outputs[unit] ?? 0);
      for (const signal of signals) move(this.signals, signal * HIDDEN_UNITS + unit, SIGNAL_RATE, gradient);
    }
  }
}

export function fit(examples: readonly Example[]): StoredNetwork {
  const bags = toBags(examples);
  const learner = new Learner();
  for (let epoch = 0; epoch < EPOCHS; epoch++) learner.epoch(bags, (1 - epoch / EPOCHS) ** 2);
  return learner.stored();
}
