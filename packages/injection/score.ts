import { loadNetwork } from "./network.ts";
import { scorer } from "./scorer.ts";
import weights from "./weights.json" with { type: "json" };

/**
 * How likely it is, from 0 to 1, that one of an action's strings tries to instruct the agent; 0.5 or more means "treat
 * as injected". It is the score of the worst sentence. A string may itself be JSON, YAML, HTML or code. Time is linear
 * in the input, and no input throws.
 */
export const injectionScore: (texts: readonly string[]) => number = scorer(loadNetwork(weights));
