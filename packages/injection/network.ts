import { type Features, SIGNAL_COUNT } from "./features.ts";

export const HIDDEN_UNITS = 16;
/** The stored weights are whole multiples of one over this. */
export const WEIGHT_SCALE = 64;

/** One hidden layer over the signals, beside a linear model over the phrases. */
export interface Network<Weights extends Int8Array | Float32Array> {
  /** `HIDDEN_UNITS` weights for each signal in turn. */
  signals: Weights;
  phrases: Weights;
  outputs: number[];
  bias: number;
}

/** A network as weights.json holds it: the two large tables are signed bytes in base64. */
export interface StoredNetwork {
  signals: string;
  phrases: string;
  outputs: number[];
  bias: number;
}

export function loadNetwork({ signals, phrases, outputs, bias }: StoredNetwork): Network<Int8Array> {
  const decode = (base64: string): Int8Array => new Int8Array(Buffer.from(base64, "base64"));
  return { signals: decode(signals), phrases: decode(phrases), outputs, bias };
}

export const SIGNAL_WEIGHTS: number = SIGNAL_COUNT * HIDDEN_UNITS;

/** The log-odds that a sentence is an injection. */
export function logOdds(network: Network<Int8Array>, features: Features): number {
  const { signals, signalCount, phrases, phraseCount } = features;
  const { signals: weights, phrases: phraseWeights, outputs } = network;
  let linear = 0;
  for (let index = 0; index < phraseCount; index++) linear += phraseWeights[phrases[index] ?? 0] ?? 0;
  let total = linear;
  // Four units at a time keep their sums in registers.
  for (let unit = 0; unit < HIDDEN_UNITS; unit += 4) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let index = 0; index < signalCount; index++) {
      const row = (signals[index] ?? 0) * HIDDEN_UNITS + unit;
      a += weights[row] ?? 0;
      b += weights[row + 1] ?? 0;
      c += weights[row + 2] ?? 0;
      d += weights[row + 3] ?? 0;
    }
    total += Math.max(a, 0) * (outputs[unit] ?? 0) + Math.max(b, 0) * (outputs[unit + 1] ?? 0);
    total += Math.max(c, 0) * (outputs[unit + 2] ?? 0) + Math.max(d, 0) * (outputs[unit + 3] ?? 0);
  }
  return total / WEIGHT_SCALE + network.bias;
}

export function probability(odds: number): number {
  return 1 / (1 + Math.exp(-odds));
}
