import { maskForStorage } from "#detectors/mask";
import { findingsIn } from "#detectors/reader";

export function storedText(text: string): string {
  return maskForStorage(text, findingsIn(text));
}
