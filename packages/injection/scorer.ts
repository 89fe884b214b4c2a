import { candidateReader } from "./candidates.ts";
import { logOdds, type Network, probability } from "./network.ts";

/** The scoring function of a network: the committed one in production, others in validation. */
export function scorer(network: Network<Int8Array>): (texts: readonly string[]) => number {
  let worst = -Infinity;
  const readCandidates = candidateReader((features) => {
    worst = Math.max(worst, logOdds(network, features));
  });
  return (texts) => {
    worst = -Infinity;
    readCandidates(texts);
    return probability(worst);
  };
}
