import { closest, distance } from "fastest-levenshtein";

/** "did you mean …?" when one of the valid words is near enough to be what the author meant. */
export function suggest(word: string, valid: readonly string[]): string | undefined {
  if (valid.length === 0 || word.length > 200) return undefined;
  const nearest = closest(word.toLowerCase(), valid);
  const near = distance(word.toLowerCase(), nearest) <= Math.max(2, nearest.length / 3);
  return near ? `did you mean "${nearest}"?` : undefined;
}
